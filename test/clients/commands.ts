import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { run, start } from "../support/command.js";
import { newSight } from "../support/sight.js";
import { tempFolder } from "../support/stores.js";
import { asLabelLines } from "./logs.js";

/** Runs `talk` with the address of `toolsight proxy`, posts the labels that it returns, and reads the store. */
export async function reportByProxy(upstream, talk) {
  const store = join(tempFolder(), "toolsight.db");
  const proxy = start(["proxy", "--upstream", upstream, "--port", "0", "--store", store]);
  const [url] = await proxy.until(/http:\/\/127\.0\.0\.1:\d+/);
  for (const label of await talk(url)) {
    const headers = { "content-type": "application/json" };
    const receipt = await fetch(`${url}/v1/labels`, { method: "POST", headers, body: JSON.stringify(label) });
    expect(await receipt.json()).toMatchObject({ status: "joined" });
  }
  proxy.child.kill("SIGTERM");
  expect(await proxy.ended).toMatchObject({ code: 0, stderr: "" });
  return newSight({ store }).report();
}

/** Runs `toolsight import` on some traffic and its labels, and reads the store. */
export async function reportByImport(path, labels) {
  const folder = tempFolder();
  const [store, labelFile] = [join(folder, "toolsight.db"), join(folder, "labels.jsonl")];
  writeFileSync(labelFile, asLabelLines(labels));
  expect(await run(["import", path, labelFile, "--store", store])).toMatchObject({ code: 0 });
  return newSight({ store }).report();
}
