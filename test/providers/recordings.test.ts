import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { expectedOf, load, seenIn } from "../support/recordings.js";
import { describeWithShared, sharedPath } from "../support/shared.js";
import { newSight } from "../support/sight.js";
import { chunked, seededSizes } from "../support/sse.js";
import { play, URLS } from "../support/traffic.js";

const BYTE_BY_BYTE = /anthropic-tool-search-bm25-1-stream|openai-tool-search-1-stream|run-stream-sync/;

async function replay({ api, searchTools, exchanges }, cut = (body) => new Blob([body]).stream()) {
  const sight = newSight({ searchTools, captureText: true });
  for (const { request, response } of exchanges) {
    const options = { url: request?.url ?? URLS[api], method: request?.method, status: response.status };
    const body = response.bodyEncoding === "base64" ? Buffer.from(response.body, "base64") : response.body;
    const read = await play(sight, request?.body, cut(body), options);
    expect(read).toBe(body.toString());
  }
  const turns = (await sight.turns()).items.toReversed();
  expect(sight.warnings).toEqual([]);
  return { turns, signals: (await sight.report()).signals };
}

/** Read off the wire, apart from the product: the last message is a person's, and answers no call. */
function endsWithHuman(body) {
  if (typeof body?.input === "string") return true;
  if (body?.contents) return !JSON.stringify(body.contents.at(-1)).includes('"functionResponse"');
  const last = (body?.messages ?? body?.input ?? []).findLast(({ role }) => role !== "system" && role !== "developer");
  return last?.role === "user" && !/"tool_result"|"toolResult"/.test(JSON.stringify(last.content));
}

describeWithShared("recordings", "recorded traffic", () => {
  const files = readdirSync(sharedPath("recordings")).filter((file) => file.endsWith(".json"));

  it.each(files)("%s gives its searches and calls, whole and in chunks, and no turn splits", async (file) => {
    const recording = load(file);
    const whole = await replay(recording);
    expect(seenIn(whole)).toEqual(expectedOf(recording));

    const sizes = seededSizes(file.length, 300);
    const cut = await replay(recording, (text) => chunked(text, sizes));
    expect(seenIn(cut)).toEqual(expectedOf(recording));

    const answered = recording.exchanges.filter(({ expected }) => !expected.error);
    if (answered.some(({ request }) => request === null)) return;
    const starts = answered.filter(({ request }, index) => index === 0 || endsWithHuman(request.body));
    expect(whole.turns.length).toBeLessThanOrEqual(starts.length);
    expect(whole.turns.slice(1).flatMap((turn) => turn.flags)).not.toContain("partial");
  });

  it.each(files.filter((file) => BYTE_BY_BYTE.test(file)))(
    "%s reads the same byte by byte, with CRLF",
    async (file) => {
      const recording = load(file);
      for (const { response } of recording.exchanges) response.body = response.body.replace(/\r?\n/g, "\r\n");
      const cut = await replay(recording, (text) => chunked(text, () => 1));
      expect(seenIn(cut)).toEqual(expectedOf(recording));
    },
  );
});
