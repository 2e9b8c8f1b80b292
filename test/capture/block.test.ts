import { describe, expect, it } from "vitest";
import { ANTHROPIC } from "../support/mock-provider.js";
import { newSight } from "../support/sight.js";
import { URLS } from "../support/traffic.js";

const POST = { method: "POST", body: JSON.stringify(ANTHROPIC.request) };

/** A reply of some 300 kB that calls the tool, in chunks of `size`. The call lies in its middle. */
function replyCalling(name, size) {
  const text = { type: "text", text: `${name} `.repeat(20_000) };
  const content = [text, { type: "tool_use", id: `toolu_01${name}AbCdEfGh1234`, name, input: {} }, text];
  const bytes = Buffer.from(JSON.stringify({ id: `msg_01${name}AbCdEfGh1234`, type: "message", content }));
  let at = 0;
  const pull = (controller) =>
    at < bytes.length ? controller.enqueue(bytes.subarray(at, (at += size))) : controller.close();
  return new Response(new ReadableStream({ pull }));
}

describe("memory that is used again for responses", () => {
  it.each([1000, 20_000, 65_536])("mixes up none that overlap, in chunks of %i bytes", async (size) => {
    const sight = newSight();
    const names = ["first", "second", "third", "fourth", "fifth", "sixth"];
    const readAt = async (name, start) => {
      for (let wait = 0; wait < start; wait++) await sight.flush();
      const response = await sight.fetch(async () => replyCalling(name, size))(URLS["anthropic.messages"], POST);
      let read = 0;
      for await (const { length } of response.body) if ((read += length) % 60_000 < length) await sight.flush();
    };
    await Promise.all(names.map((name, index) => readAt(name, 2 * index)));
    await sight.flush();
    const { items } = await sight.turns();
    expect(items.flatMap(({ calls }) => calls.map(({ name }) => name))).toEqual(names.toReversed());
  });
});
