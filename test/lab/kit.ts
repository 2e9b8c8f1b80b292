import { existsSync } from "node:fs";
import { readCatalogue, readRequests } from "../../src/lab/input/sources.js";
import { sharedPath } from "../support/shared.js";

export const tool = (name, description, more = {}) => ({
  name,
  id: name,
  description,
  input_schema: {},
  deferred: true,
  tokens: 10,
  ...more,
});

/** `expected` is a name, or a list of names and lists of alternatives. */
export const request = (text, expected, more = {}) => ({
  id: text,
  text,
  needs: [expected].flat().map((need) => [need].flat().map((name) => ({ name }))),
  searches: [],
  tags: {},
  ...more,
});

export async function publicSet(name, file = "queries") {
  const pathOf = (part) => {
    const plain = sharedPath(`data/${name}/${part}.jsonl`);
    return existsSync(plain) ? plain : `${plain}.gz`;
  };
  const toolbox = await readCatalogue(pathOf("catalogue"));
  return { toolbox, tools: toolbox.tools, requests: (await readRequests(pathOf(file), [toolbox])).requests };
}
