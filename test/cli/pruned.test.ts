import { expect, it } from "vitest";
import { diagnose } from "../../src/doctor/diagnose.js";
import { readCatalogue } from "../../src/lab/input/sources.js";
import { run } from "../support/command.js";
import { newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { BM25, deferred, turn } from "../support/traffic.js";

const PRUNED = /Turns from before \d{4}-\d\d-\d\d were pruned/;

it.each(STORES)("the doctor, the lab and an export say so when every turn in $name is pruned", async ({ create }) => {
  const store = await create();
  let now = Date.now() - 10 * 86_400_000;
  const sight = newSight({ store, now: () => now });
  await turn(sight, { tools: [BM25, deferred("send")], searches: [["send"]], calls: ["send"] });
  await sight.flush();
  now = Date.now();
  await sight.prune({ turns: "2d" });
  await sight.close();

  const diagnosis = await diagnose(store);
  expect(diagnosis.findings).toContainEqual(
    expect.objectContaining({ code: "nothing_lately", level: "note", seen: expect.stringContaining("pruned") }),
  );
  expect(JSON.stringify(diagnosis)).not.toContain("1970-");
  await expect(readCatalogue("store:", { store })).rejects.toThrow(PRUNED);
  expect(await run(["export", "--store", store])).toEqual({
    code: 0,
    stdout: "",
    stderr: expect.stringMatching(PRUNED),
  });
});
