import { type Json, object, objects, string, textOf } from "../json.js";
import { RecentMap } from "../recent.js";
import { type Inventory, namesIn, PLACEHOLDER, SEARCH_TOOLS, SEARCHING } from "./inventory.js";
import { deferredIn, LIST } from "./reminders.js";

const MAX_SHAPES = 32;
const MAX_REQUESTS = 64;
const MAX_GONE = 1000;

/** What a transcript says of an agent's tools. Each version of Claude Code says more than the one before. */
export class Announcements {
  /** The tools that each shape of request has at hand. */
  readonly #shapes = new RecentMap<unknown, string[]>(MAX_SHAPES);
  readonly #requests = new RecentMap<unknown, string[] | undefined>(MAX_REQUESTS);

  /** Reads a line that is no part of the conversation. */
  note(line: Json): void {
    if (line.type === "api-request") this.#requests.set(line.id, this.#shapes.get(line.shapeHash));
    if (line.type !== "api-request-shape") return;
    const sent = objects(object(line.shape).tools).filter((tool) => !tool.defer_loading && tool.name !== PLACEHOLDER);
    this.#shapes.set(line.shapeHash, namesIn(sent.map(({ name }) => name)));
  }

  /** The inventory, with the tools that were at hand in the request that this line answers. */
  sentWith(line: Json, inventory: Inventory): Inventory {
    const atHand = string(line.requestRef) === undefined ? undefined : this.#requests.get(line.requestRef);
    if (!atHand || atHand === inventory.atHand) return inventory;
    const untold = inventory.deferred.length === 0 && !inventory.gone && atHand.some((it) => SEARCH_TOOLS.includes(it));
    return { ...inventory, atHand, listing: untold ? undefined : "complete" };
  }

  changed(inventory: Inventory, { addedNames, removedNames, whole }: Json): Inventory {
    const [added, removed] = [namesIn(addedNames), namesIn(removedNames)];
    const deferred = new Set([...(whole === true ? [] : inventory.deferred), ...added]);
    for (const name of removed) deferred.delete(name);
    const gone = [...new Set([...(inventory.gone ?? []), ...inventory.deferred])].filter((it) => !deferred.has(it));
    const sawRequest = inventory !== SEARCHING && inventory.listing !== "partial";
    return {
      atHand: sawRequest ? inventory.atHand : SEARCH_TOOLS.slice(0, 1),
      deferred: [...deferred],
      gone: gone.slice(-MAX_GONE),
      listing: sawRequest ? "complete" : "partial",
    };
  }

  /** The list that earlier versions put in a message, as the attachment that later ones write. */
  inMessage(line: Json): Json {
    const list = LIST.exec(textOf(object(line.message).content).trimStart())?.[0];
    return list === undefined ? {} : { type: "deferred_tools_delta", addedNames: deferredIn([list]), whole: true };
  }
}
