import fc from "fast-check";
import { describe, expect } from "vitest";
import { collector } from "../collector/helpers.js";
import { describeWithShared } from "../support/shared.js";
import { newSight, sample } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { readEverything } from "./afterwards.js";
import { bytesOf, recorded, renumbered, SIMULATED } from "./calls.js";
import { damage, damaged, edits, mutated, pick } from "./mutate.js";
import { jsonOf, wordsIn } from "./odd.js";
import { fuzz } from "./rounds.js";

const WORDS = wordsIn("providers");
const OPTIONS = { captureText: true, searchTools: ["search_tools"] };
const RESET = new Error("the connection was reset");

const cases = fc.record({
  conversation: fc.nat(),
  // Made to the whole conversation, so that one can reach several of its calls.
  shared: edits(WORDS, 2),
  calls: fc.array(
    fc.record({
      request: edits(WORDS, 1),
      answer: edits(WORDS, 2),
      requestBytes: damage(12),
      answerBytes: damage(6),
      chunk: fc.constantFrom(7, 100, 1000, 100_000),
      ending: fc.constantFrom(...Array(14).fill("end"), "reset", "cancel"),
    }),
    { minLength: 3, maxLength: 3 },
  ),
});

/** Sends one call through a wrapped fetch, and checks that each side has the other's very bytes. */
async function pass(sight, { url, method = "POST", status = 200 }, request, answer, { chunk, ending }) {
  const size = Math.max(chunk, answer.length >> 7);
  let sent = 0;
  const stream = new ReadableStream(
    {
      pull(controller) {
        if (sent < answer.length) controller.enqueue(new Uint8Array(answer.subarray(sent, (sent += size))));
        else if (ending === "reset") controller.error(RESET);
        else controller.close();
      },
    },
    { highWaterMark: 0 },
  );
  const body = request.length % 2 ? String(request) : Buffer.from(request);
  const response = await sight.fetch(async (_, init) => {
    expect(init.body).toBe(body);
    return new Response(stream, { status });
  })(url, { method, body });

  const chunks = [];
  let failure;
  try {
    for await (const bytes of response.body) if (chunks.push(bytes) && ending === "cancel") break;
  } catch (error) {
    failure = error;
  }
  expect(failure).toBe(ending === "reset" ? RESET : undefined);
  expect(Buffer.concat(chunks).equals(ending === "cancel" ? answer.subarray(0, size) : answer)).toBe(true);
}

const round = (conversations, count, open) => async (tryCases) => {
  const { sight, shown = sight } = await open();
  await tryCases(cases, count, async ({ conversation, shared, calls }) => {
    const sound = renumbered(pick(conversations, conversation));
    const bodies = mutated(
      sound.map(({ request, reply, events, frames }) => ({ request, reply, events, frames })),
      shared,
    );
    for (const [index, call] of sound.entries()) {
      const how = pick(calls, index);
      const { request, ...answer } = { ...bodies[index] };
      const asked = damaged(jsonOf(mutated(request, how.request)), how.requestBytes);
      await pass(sight, call, asked, damaged(bytesOf({ ...mutated(answer, how.answer) }), how.answerBytes), how);
    }
    await sight.flush();
    expect(sight.warnings).toEqual([]);
  });
  expect(sample(await sight.metrics(), "toolsight_dropped_exchanges_total")).toBe(0);
  expect((await readEverything(shown)).report.turns).toBeGreaterThan(count / 4);
};

async function throughCollector() {
  const { url, sight: shown } = await collector();
  return { sight: newSight({ ...OPTIONS, store: url }), shown };
}

describe("mutated calls through a wrapped fetch", () => {
  for (const { name, create } of STORES) {
    const open = async () => ({ sight: newSight({ ...OPTIONS, store: await create() }) });
    fuzz(`reach the app unchanged and are stored on ${name}`, round(SIMULATED, 50, open));
  }
  fuzz("are all taken by a collector", round(SIMULATED, 50, throughCollector));
});

describeWithShared("recordings", "mutated recordings through a wrapped fetch", () => {
  fuzz("reach the app unchanged, as recorded, and a collector", round(recorded(), 60, throughCollector));
});
