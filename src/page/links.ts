import type { Query } from "./scope.js";

/** `undefined` drops a parameter. */
export type Params = Record<string, string | number | undefined>;

/** The URL of a path under /ui: `""` is the overview. It keeps the agent and the range, unless `params` says otherwise. */
export type Link = (path: string, params?: Params) => string;

/** From a path under /ui up to where the app is mounted. Links are relative, so they survive any prefix or gateway. */
export function rootOf(path: string): string {
  return "../".repeat(path.split("/").length - 2);
}

export function linker(root: string, { agent, from, to }: Query): Link {
  return (path, params) => {
    const given = Object.entries({ agent, from, to, ...params }).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
    return `${root}ui${path && `/${path}`}${search.size > 0 ? `?${search.toString()}` : ""}`;
  };
}
