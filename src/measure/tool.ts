/** A tool. `server` is its namespace or MCP server, where it has one. */
export interface Tool {
  name: string;
  server?: string;
}

/** The name that stands for every tool of a server whose members the provider lists by itself. */
export const WHOLE_SERVER = "*";

/** What tells tools apart, and how reports and labels spell them: `name`, or `server.name`. */
export function toolId(tool: Tool): string {
  return tool.server === undefined ? tool.name : `${tool.server}.${tool.name}`;
}

/** The server that the wire gives, else the one in a name such as `mcp__github__create_issue`. */
export function serverOf(tool: Tool): string | undefined {
  return tool.server ?? /^(?:mcp__)?(.+?)__./.exec(tool.name)?.[1];
}

/** Drops whatever else a record says about the tool. */
export function bareTool({ name, server }: Tool): Tool {
  return server === undefined ? { name } : { name, server };
}

const NO_TOOLS = new Map<string, Tool>();

/** Tools in the order first added. A whole server holds each of its members. */
export class ToolSet implements Iterable<Tool> {
  /** For speed it is made at the first tool: a turn has a dozen sets, and most stay empty. */
  #tools: Map<string, Tool> | undefined;

  constructor(tools?: Iterable<Tool>) {
    if (tools) for (const tool of tools) this.add(tool);
  }

  get size(): number {
    return this.#tools?.size ?? 0;
  }

  add(tool: Tool): void {
    const id = toolId(tool);
    if (!this.#tools?.has(id)) (this.#tools ??= new Map()).set(id, bareTool(tool));
  }

  delete(tool: Tool): void {
    this.#tools?.delete(toolId(tool));
  }

  has(tool: Tool): boolean {
    if (!this.#tools) return false;
    if (this.#tools.has(toolId(tool))) return true;
    return tool.server !== undefined && this.#tools.has(toolId({ name: WHOLE_SERVER, server: tool.server }));
  }

  [Symbol.iterator](): Iterator<Tool> {
    return (this.#tools ?? NO_TOOLS).values();
  }
}
