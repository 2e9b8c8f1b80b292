import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { tempFolder } from "../support/stores.js";
import { AWS_SDK } from "./apps/aws.js";
import { FIRST_PARTY, GOOGLE_GENAI } from "./apps/sdks.js";
import { reportByImport, reportByProxy } from "./commands.js";
import { asHar, asJsonLines } from "./logs.js";
import { scriptedModel } from "./model.js";
import { referenceReport } from "./reports.js";
import { converse, scriptMoves } from "./script.js";

const [ANTHROPIC, OPENAI, CHAT] = FIRST_PARTY;

/** A client for each kind of stream. */
const WAYS = [
  ...[CHAT, ...AWS_SDK, GOOGLE_GENAI].map((client) => ({ client, hosted: false })),
  ...[ANTHROPIC, OPENAI].map((client) => ({ client, hosted: true })),
].map((way) => ({ ...way, title: `${way.client.format.name}, with ${way.hosted ? "hosted" : "the app's"} search` }));

describe("the scripted conversation gives the same report", () => {
  it.each(WAYS)("through the proxy and from a HAR file, streamed in $title", async ({ client, hosted }) => {
    const expected = await referenceReport(hosted ? { client, hosted } : {});
    const model = await scriptedModel(...scriptMoves(hosted));
    let labels;
    const talk = async (url) => (labels = await converse(client.start({ url }, { hosted, streamed: true })));
    expect(await reportByProxy(model.url, talk)).toEqual(expected);

    const file = join(tempFolder(), "traffic.har");
    writeFileSync(file, asHar(model.calls));
    expect(await reportByImport(file, labels)).toEqual(expected);
  });

  it.each([ANTHROPIC, AWS_SDK[0]])("from JSON Lines, whole in $format.name", async (client) => {
    const expected = await referenceReport();
    const model = await scriptedModel(...scriptMoves());
    const labels = await converse(client.start(model, {}));
    const file = join(tempFolder(), "traffic.jsonl");
    writeFileSync(file, asJsonLines(model.calls));
    expect(await reportByImport(file, labels)).toEqual(expected);
  });
});
