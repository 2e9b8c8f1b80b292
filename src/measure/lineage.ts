import { groupBy } from "./collections.js";
import type { Exchange } from "./exchange.js";
import { byPosition, type Positioned, positionAt } from "./order.js";

/**
 * Exchanges find each other by marks. An `id` is unique at the provider. Many exchanges can share a `history`
 * hash or a `thread` (a conversation that the provider holds), and then time decides.
 */
export type MarkKind = "id" | "history" | "thread";

/** How far apart the clocks of two hosts may be. */
const SKEW = positionAt(60_000);

export function mark(kind: MarkKind, value: string): string {
  return `${kind}:${value}`;
}

export function isShared(token: string): boolean {
  return !token.startsWith(mark("id", ""));
}

/** The latest position that the exchange before `exchange` may have, if found by this mark. */
export function latestFor(exchange: Exchange, token: string): number {
  if (!isShared(token)) return Number.MAX_SAFE_INTEGER;
  const allowsSkew = !exchange.opens && token.startsWith(mark("history", ""));
  return exchange.position + (allowsSkew ? SKEW : 0);
}

/** Of the exchanges that bear a mark: the last one before `exchange`, else the first that skew can explain. */
export function choosePrevious(exchange: Exchange, token: string, bearers: Positioned[]): string | undefined {
  const latest = latestFor(exchange, token);
  const others = bearers.filter(({ id, position }) => id !== exchange.id && position <= latest).sort(byPosition);
  const before = others.findLast((other) => byPosition(other, exchange) < 0);
  return (before ?? (isShared(token) && latest === exchange.position ? undefined : others[0]))?.id;
}

/** The exchanges of one turn, each after the one that it continues. The first gives the turn its id. */
export type Members = [Exchange, ...Exchange[]];

/** Splits exchanges into turns. `exchanges` must hold every exchange that one of them continues. */
export function intoTurns(exchanges: Exchange[], previousOf: (id: string) => string | undefined): Members[] {
  const ordered = exchanges.toSorted(byPosition);
  const parentOf = (exchange: Exchange): string | undefined => (exchange.opens ? undefined : previousOf(exchange.id));
  const children = groupBy(ordered, parentOf);
  const byId = new Map(ordered.map((exchange) => [exchange.id, exchange]));
  const placed = new Set<string>();

  const grow = (root: Exchange): Members => {
    const members: Members = [root];
    placed.add(root.id);
    for (const member of members) {
      const next = (children.get(member.id) ?? []).filter((child) => !placed.has(child.id));
      for (const child of next) placed.add(child.id);
      members.push(...next);
    }
    return members;
  };
  const firstOfLoop = (start: Exchange): Exchange => {
    const path: Exchange[] = [];
    let at = start;
    while (!path.includes(at)) {
      path.push(at);
      at = byId.get(parentOf(at) ?? "") ?? at;
    }
    return path.slice(path.indexOf(at)).sort(byPosition)[0] ?? at;
  };

  const turns = (children.get(undefined) ?? []).map(grow);
  // A host that reuses ids can make exchanges continue each other in a loop, which then stands as a partial turn.
  for (const exchange of ordered) if (!placed.has(exchange.id)) turns.push(grow(firstOfLoop(exchange)));
  return turns;
}
