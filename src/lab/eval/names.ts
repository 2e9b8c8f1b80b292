import { type Tool, toolId } from "../../measure/tool.js";
import { digest } from "../../providers/identity.js";
import type { LabTool } from "../toolbox.js";

/** What every host takes. */
const VALID = /^[\w-]{1,64}$/;
const SEARCH_TOOL = /^tool_search(?:$|_tool_)/;
const [HEAD, TAIL, MARK] = [20, 36, 6];

/** The names that tools are sent under. A name that a provider takes is sent as it is. */
export class WireNames {
  readonly #byId = new Map<string, string>();
  readonly #byName = new Map<string, LabTool>();

  constructor(tools: LabTool[]) {
    const isFree = (name: string): boolean => VALID.test(name) && !SEARCH_TOOL.test(name) && !this.#byName.has(name);
    const give = (tool: LabTool, name: string): void => {
      this.#byId.set(tool.id, name);
      this.#byName.set(name, tool);
    };
    for (const tool of tools) if (isFree(tool.id)) give(tool, tool.id);
    for (const tool of tools.filter(({ id }) => !this.#byId.has(id))) {
      const plain = (tool.server === undefined ? tool.name : `${tool.server}__${tool.name}`).replace(/[^\w-]+/g, "_");
      // The end of a long name says what the tool does, so it is the middle that goes.
      const head = plain.slice(0, HEAD).replace(SEARCH_TOOL, "_$&").slice(0, HEAD);
      const tail = plain.slice(HEAD).slice(-TAIL);
      const gap = plain.length > HEAD + TAIL ? "_" : "";
      let name = plain;
      for (let tries = 0; !isFree(name); tries++) {
        name = `${head}${gap}${tail}_${digest(`${tries}${tool.id}`).slice(0, MARK)}`;
      }
      give(tool, name);
    }
  }

  of({ id }: LabTool): string {
    return this.#byId.get(id) ?? id;
  }

  /** A name that the model made up stays as it is. */
  back(called: Tool): Tool {
    return this.#byName.get(called.name) ?? { name: toolId(called) };
  }
}
