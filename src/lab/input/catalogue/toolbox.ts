import { groupBy } from "../../../measure/collections.js";
import { bareTool, serverOf, toolId, WHOLE_SERVER } from "../../../measure/tool.js";
import { mcpToolOf } from "../../../providers/identity.js";
import { isObject, object, string, stringify } from "../../../providers/json.js";
import type { Offer } from "../../../providers/reader.js";
import { Gateways, SearchTools } from "../../../providers/roles.js";
import { definitionJson, ToolList, tokensIn } from "../../../providers/tool-list.js";
import { number } from "../../../support/numbers.js";
import { quoted } from "../../../transfer/quoted.js";
import type { LabTool, Toolbox } from "../../toolbox.js";
import { isJson, JsonFile, type Located } from "../json-file.js";
import { namesRequests, sheetHeader } from "../requests/columns.js";
import { inputError, type Text } from "../text.js";
import { entriesOf, lacksPages } from "./entries.js";
import { type Definition, definitionsOf, keyOf, UNNAMED } from "./formats.js";
import { withDescriptions } from "./rewrite.js";

export const MAX_TOOLS = 200_000;
const SWAPPED = "it holds requests, where a catalogue of tools was expected: give the catalogue first";

export interface CatalogueSource extends Toolbox {
  /** The catalogue in the format that it came in, with these descriptions, by id, and nothing else changed. */
  rewrite(descriptions: Map<string, string>): string;
}

export async function parseCatalogue(source: Text): Promise<CatalogueSource> {
  if (!isJson(source.text)) {
    throw inputError(source.name, sheetHeader(source.text) ? SWAPPED : "a catalogue must be JSON or JSON Lines");
  }
  const file = await JsonFile.parse(source);
  const all = withServers(definitionsIn(file));
  const listed = all.filter(({ offer }) => !offer.kind && !offer.disabled && !isWholeServer(offer));
  const defers = all.some(({ offer }) => offer.deferred && !offer.disabled);
  const roles = rolesOf(defers ? listed : []);
  const definitions = listed.filter((each) => !roles.searches.has(each) && !roles.gateways.has(each));

  const notes = notesOn(file, all);
  if (definitions.length === 0) throw file.error(["it defines no tools.", ...notes].join(" "));
  const firsts = new Map<string, { tool: LabTool; at: Located }>();
  const duplicates: LabTool[] = [];
  // Where only a server's unlisted tools are deferred, there would be nothing to search.
  const searched = definitions.some(({ offer }) => offer.deferred);
  for (const { offer, at, home } of definitions) {
    const tool = labTool(offer, offer.deferred || !searched, file, at);
    if (home !== undefined && serverOf(offer) !== home) tool.home = home;
    if (firsts.has(tool.id)) duplicates.push(tool);
    else firsts.set(tool.id, { tool, at });
  }
  const search = searchOf(all) ?? (roles.searches.size > 0 ? "other" : undefined);
  return {
    source: file.name,
    tools: [...firsts.values()].map(({ tool }) => tool),
    duplicates,
    deferral: deferralOf(definitions),
    ...(search && { search }),
    notes,
    rewrite: (descriptions) =>
      withDescriptions(
        file,
        [...descriptions].flatMap(([id, description]): [Located, string][] => {
          const first = firsts.get(id);
          return first && first.tool.description !== description ? [[first.at, description]] : [];
        }),
      ),
  };
}

function definitionsIn(file: JsonFile): Definition[] {
  const first = object([file.documents[0]?.value].flat()[0]);
  const hasDefinitions = Array.isArray(first.tools) && first.tools.some(isObject);
  const isRequest = !hasDefinitions && keyOf(first, "description") === undefined && namesRequests(Object.keys(first));
  if (isRequest) throw file.error(SWAPPED);
  if (isObject(first.mcpServers)) {
    throw file.error("it configures MCP servers, and lists no tools: give one as mcp:<command>, or by its URL");
  }

  const entries = entriesOf(file);
  const tooMany = (): Error => file.error(`it has more than the limit of ${number(MAX_TOOLS)} tools`);
  if (entries.length > MAX_TOOLS) throw tooMany();
  const definitions = entries.flatMap(definitionsOf);
  if (definitions.length > MAX_TOOLS) throw tooMany();
  for (const { offer, at } of definitions) {
    if (offer.name === UNNAMED || offer.name.trim() === "") throw file.error("this tool has no `name`", at);
    if (typeof (offer.description ?? "") !== "string") {
      throw file.error(`the description of ${quoted(offer.name)} is not text`, at);
    }
  }
  return definitions;
}

/** As in the `catalogue` option, a `server` beside a name is part of the id only where nothing else tells two apart. */
function withServers(definitions: Definition[]): Definition[] {
  const namesakes = groupBy(definitions, ({ offer }) => toolId(offer));
  return definitions.map((definition) => {
    const { offer, home } = definition;
    const isShared = (namesakes.get(toolId(offer))?.length ?? 0) > 1;
    if (home === undefined || !isShared || serverOf(offer) === home) return definition;
    return { ...definition, offer: { ...offer, ...mcpToolOf(offer.name, home) } };
  });
}

function isWholeServer({ name, server }: Offer): boolean {
  return name === WHOLE_SERVER && server !== undefined;
}

/** The app's own means to find and call the deferred tools, which production does not count as tools either. */
function rolesOf(definitions: Definition[]): Record<"searches" | "gateways", Set<Definition>> {
  const atHand = definitions.filter(({ offer }) => !offer.deferred);
  const list = new ToolList(
    atHand.map(({ offer }) => offer),
    "request",
  );
  const having = (role: SearchTools | Gateways): Set<Definition> =>
    new Set(atHand.filter(({ offer }) => role.has(offer, list)));
  return { searches: having(new SearchTools([])), gateways: having(new Gateways([])) };
}

function labTool(offer: Offer, deferred: boolean, file: JsonFile, at: Located): LabTool {
  // Production goes on without such a schema, but here it would be sent, copied and written out.
  if (offer.schema !== undefined && stringify(offer.schema) === undefined) {
    throw file.error(`the schema of ${quoted(offer.name)} is nested too deeply`, at);
  }
  // Not a spread, which makes 14,000 of these several times as slow.
  return Object.assign(bareTool(offer), {
    id: toolId(offer),
    description: string(offer.description) ?? "",
    input_schema: offer.schema,
    deferred,
    tokens: tokensIn(definitionJson(offer)),
  });
}

function deferralOf(definitions: Definition[]): Toolbox["deferral"] {
  if (definitions.every(({ offer }) => offer.deferred)) return "all";
  if (definitions.some(({ offer }) => offer.deferred)) return "some";
  return definitions.some(({ deferrable }) => deferrable) ? "none" : "unstated";
}

function searchOf(definitions: Definition[]): Toolbox["search"] {
  const search = definitions.find(({ offer }) => offer.kind === "search");
  const type = string(object(search?.at.value).type) ?? "";
  return search && ((["bm25", "regex"] as const).find((kind) => type.includes(kind)) ?? "other");
}

function notesOn(file: JsonFile, definitions: Definition[]): string[] {
  const servers = definitions.flatMap(({ offer }) => (isWholeServer(offer) ? [offer.server] : []));
  const notes = [...new Set(servers)].map(
    (server) => `The provider lists the tools of ${quoted(server)} by itself, so their definitions are not here.`,
  );
  if (lacksPages(file)) notes.push("The last page has a `nextCursor`, so the server has more tools than these.");
  return notes;
}
