import type { Catalogue } from "../measure/catalogue.js";
import { groupBy, sum, uniqueBy } from "../measure/collections.js";
import { serverOf, toolId, WHOLE_SERVER } from "../measure/tool.js";
import type { Point } from "./change.js";
import type { Reading } from "./readings.js";

/** Tools by server. A server whose tools the provider keeps to itself has `Infinity`: it is there, size unknown. */
export type ServerSizes = ReadonlyMap<string, number>;

export function serverSizes(catalogues: Catalogue[]): ServerSizes {
  const listed = new Set(catalogues.map(({ server }) => server));
  const tools = uniqueBy(
    catalogues.flatMap((catalogue) => catalogue.tools),
    toolId,
  ).filter(({ name, server }) => name !== WHOLE_SERVER || !listed.has(server));
  const sizes = new Map<string, number>();
  for (const [server, members] of groupBy(tools, serverOf)) {
    if (server !== undefined)
      sizes.set(server, members.some(({ name }) => name === WHOLE_SERVER) ? Infinity : members.length);
  }
  return sizes;
}

/** For each server that some turn lacked, the share of turns that did. A server can have several such series. */
export function absences(
  readings: Reading[],
  sizesOf: (lists: string) => ServerSizes | undefined,
): [server: string, points: Point[]][] {
  const uses = groupBy(
    readings.flatMap(({ lists }) => [...lists]),
    ([lists]) => lists,
  );
  const known = [...uses]
    .map(([lists, rows]) => ({ lists, sizes: sizesOf(lists), turns: sum(rows.map(([, turns]) => turns)) }))
    .filter(({ sizes }) => sizes !== undefined)
    .sort((a, b) => b.turns - a.turns);

  // A server's usual size is the one in the most used catalogue that has it, until that is itself the shrunken one.
  const usual = new Map<string, number>();
  const common = 0.1 * sum(known.map(({ turns }) => turns));
  for (const { sizes = new Map<string, number>(), turns } of known) {
    for (const [server, size] of sizes) {
      const finite = Number.isFinite(size) ? size : 1;
      if (!usual.has(server) || turns >= common) usual.set(server, Math.max(finite, usual.get(server) ?? 0));
    }
  }

  const all = known.map(({ lists }) => lists);
  // Side calls without tools would hide a server's loss among the rest, yet losing its only server leaves an agent none.
  const frames = all.includes("") ? [all, all.filter((lists) => lists !== "")] : [all];
  return [...usual].flatMap(([server, size]) =>
    frames.flatMap((frame) => {
      const withAtMost = (tools: number): string[] =>
        frame.filter((lists) => (sizesOf(lists)?.get(server) ?? 0) <= tools);
      // A server that has lately doubled was "half gone" before, so its going altogether is tested apart.
      const ways = uniqueBy([withAtMost(size / 2), withAtMost(0)], (lacking) => lacking.join("\n"));
      return ways.flatMap((lacking): [string, Point[]][] =>
        lacking.length > 0 ? [[server, readings.map((reading) => pointOf(reading, frame, lacking))]] : [],
      );
    }),
  );
}

function pointOf({ from, lists }: Reading, frame: string[], lacking: string[]): Point {
  const turnsWith = (some: string[]): number => sum(some.map((each) => lists.get(each) ?? 0));
  return { from, trials: turnsWith(frame), events: turnsWith(lacking), weight: 1, leastWeight: 1 };
}
