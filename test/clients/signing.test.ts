import { createHmac, hash } from "node:crypto";
import { expect, it } from "vitest";
import { newSight } from "../support/sight.js";
import { AWS_SDK } from "./apps/aws.js";
import { AWS } from "./apps/credentials.js";
import { ANTHROPIC_BEDROCK } from "./apps/sdks.js";
import { scriptedModel } from "./model.js";
import { FORECAST, movesOf } from "./tools.js";

/** Checks a request's Signature Version 4 as AWS does: from the bytes and the headers that arrived. */
function isSigned({ url, headers, body }) {
  const [, scope, names, given] = /Credential=\w+\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(
    headers.authorization,
  );
  const path = url.split("/").map(encodeURIComponent).join("/");
  const lines = names.split(";").map((name) => `${name}:${headers[name] ?? headers[":authority"]}\n`);
  const request = ["POST", path, "", lines.join(""), names, hash("sha256", body)].join("\n");
  const text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hash("sha256", request)].join("\n");
  const signature = [...scope.split("/"), text].reduce(
    (key, part) => createHmac("sha256", key).update(part).digest(),
    Buffer.from(`AWS4${AWS.secretAccessKey}`),
  );
  return signature.toString("hex") === given;
}

it.each([...ANTHROPIC_BEDROCK, ...AWS_SDK])("$name signs what it sends, on a retry too", async (client) => {
  const [sight, model] = [newSight(), await scriptedModel()];
  for (const streamed of [false, true]) {
    model.play((call) => call.refuse(503), ...movesOf({ queries: ["forecast"], call: FORECAST }));
    await client.start(model, { sight, streamed, retries: 1 }).say("Rain in Zürich? ☀");
    expect(model.calls.map(isSigned)).toEqual([true, true, true, true]);
    expect(isSigned({ ...model.calls[0], body: `${model.calls[0].body} ` })).toBe(false);
  }
  expect((await sight.report()).signals.failures).toEqual({ http_503: 2 });
});
