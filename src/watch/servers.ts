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

/** For each server that some turn lacked: the share of turns that began with no more than half of its tools. */
export function absences(
  readings: Reading[],
  sizesOf: (lists: string) => ServerSizes | undefined,
): Map<string, Point[]> {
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

  const series = new Map<string, Point[]>();
  for (const [server, size] of usual) {
    const lacking = new Set(
      known.filter(({ sizes }) => (sizes?.get(server) ?? 0) <= size / 2).map(({ lists }) => lists),
    );
    if (lacking.size === 0) continue;
    const points = readings.map(({ from, lists }) => {
      const rows = [...lists].filter(([each]) => sizesOf(each) !== undefined);
      const events = sum(rows.map(([each, turns]) => (lacking.has(each) ? turns : 0)));
      return { from, trials: sum(rows.map(([, turns]) => turns)), events, maturity: 1 };
    });
    series.set(server, points);
  }
  return series;
}
