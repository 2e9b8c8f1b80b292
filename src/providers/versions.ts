import type { Exchange } from "../measure/exchange.js";
import type { Tool } from "../measure/tool.js";
import { Recent } from "./recent.js";
import type { ToolList } from "./tool-list.js";

const MAX_BASES = 8;

/** The tools that the searches in a history found. */
export interface Revealed {
  /** In plain results, which load nothing: the app has to put such a tool in the request. */
  named: Tool[];
  /** By the format's own references, which mostly point at tools that were in the request all along. */
  referenced: Tool[];
}

/** Gives a request's tools a version that stays the same when the app adds to them what a search found. */
export class Versions {
  /** Lists that were sent before any search. */
  readonly #bases = new Recent<ToolList>(MAX_BASES);

  of(list: ToolList, { named, referenced }: Revealed): Pick<Exchange, "version" | "order"> {
    if (list.catalogue.tools.length === 0) return {};
    const found = [...named, ...referenced].filter((tool) => list.find(tool));
    if (found.length === 0) this.#bases.add(list);
    const added = this.#addedToBase(list, found) ?? named.filter((tool) => list.find(tool));
    return { version: list.version(added), order: added.length > 0 ? undefined : list.order };
  }

  #addedToBase(list: ToolList, found: Tool[]): Tool[] | undefined {
    for (const base of [...this.#bases].reverse()) {
      const added = found.filter((tool) => !base.find(tool));
      if (list.version(added) === base.version()) return added;
    }
    return undefined;
  }
}
