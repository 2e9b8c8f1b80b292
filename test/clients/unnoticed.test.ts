import { setTimeout } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { failed, recorded } from "../support/mock-provider.js";
import { newSight } from "../support/sight.js";
import { CLIENTS } from "./apps/index.js";
import { MODEL, scriptedModel } from "./model.js";
import { FORECAST, movesOf, namesOf } from "./tools.js";

const TURN = { queries: ["forecast"], call: FORECAST };
const LONG = { text: "It will be sunny all week. ☀" };
const DELIVERIES = [
  { delivery: "whole", streamed: false },
  { delivery: "streamed", streamed: true },
];
const PATIENT = { timeout: 30_000 };
/** These differ between two runs of one program: by a random id, a random delay or the clock. */
const VOLATILE = ["amz-sdk-invocation-id", "amz-sdk-request", "x-amz-date", "totalRetryDelay"];

const stable = (value) =>
  JSON.parse(
    JSON.stringify(value, (key, each) => {
      if (VOLATILE.includes(key)) return undefined;
      return key === "authorization" ? each.replace(/Signature=\w+/, "") : each;
    }),
  );

const describeError = (error) =>
  error instanceof Error
    ? { type: error.constructor.name, name: error.name, message: error.message, status: error.status }
    : error;

async function readAll(events, onEvent = () => {}) {
  for await (const _ of await events) onEvent();
  return "ended";
}

describe.each(CLIENTS)("$name", (client) => {
  /** Runs a scene unrecorded and then recorded, and checks that neither the app nor the model can tell which. */
  async function bothWays(scene, options = {}) {
    const [model, sight] = [await scriptedModel(), newSight()];
    const runs = [];
    for (const each of [undefined, sight]) {
      const outcome = await scene(client.start(model, { ...options, sight: each }), model).then(
        (value) => ({ value }),
        (error) => ({ error: describeError(error) }),
      );
      runs.push(stable({ outcome, sent: model.calls.map(({ url, headers, body }) => ({ url, headers, body })) }));
    }
    expect(runs[1]).toEqual(runs[0]);
    expect(sight.warnings).toEqual([]);
    return { ...runs[1].outcome, sight };
  }

  describe.each(DELIVERIES)("$delivery", ({ streamed }) => {
    it.each(client.hosted ? ["own", "hosted"] : ["own"])(
      "gives the same replies with %s search, and an id that corrects the turn",
      async (search) => {
        const hosted = search === "hosted";
        const scene = (app, model) => {
          model.play(...movesOf(TURN, hosted));
          return app.say("Will it rain?");
        };
        const { value, error, sight } = await bothWays(scene, { streamed, hosted });
        expect(error).toBeUndefined();
        expect(await sight.correct(value.id, { expected: [FORECAST.name] })).toMatchObject({ status: "joined" });
        const [turn, ...others] = (await sight.turns()).items;
        const exchanges = value.replies.length;
        expect(others).toEqual([]);
        expect(turn).toMatchObject({ model: MODEL, outcome: "correct", flags: [] });
        expect(turn.usage).toMatchObject({ input: 100 * exchanges, output: 10 * exchanges });
        expect(turn.searches.map(({ results }) => namesOf(results))).toEqual([[FORECAST.name]]);
        expect(namesOf(turn.calls)).toEqual([FORECAST.name]);
      },
    );

    it("gives the same error when the request is refused", async () => {
      const scene = (app, model) => {
        model.play((call) => call.refuse(400));
        return app.say("Hi");
      };
      const { error, sight } = await bothWays(scene, { streamed });
      expect(error.message).toContain("Refused");
      expect(await recorded(sight)).toEqual(failed("http_400"));
    });

    it("gives the same error when the app aborts before the reply, and hangs up", async () => {
      const scene = (app, model) => {
        const controller = new AbortController();
        model.play(() => controller.abort());
        return app.say("Hi", controller.signal).finally(() => model.calls[0].closed);
      };
      const { error, sight } = await bothWays(scene, { streamed });
      expect(`${error.name} ${error.message}`).toMatch(/abort/i);
      await expect.poll(() => recorded(sight), PATIENT).toEqual(failed("aborted"));
    });
  });

  it("retries as before, and the turn counts once", async () => {
    const scene = (app, model) => {
      const [first, ...rest] = movesOf(TURN);
      model.play(first, (call) => call.refuse(503), ...rest);
      return app.say("Will it rain?");
    };
    const { sight } = await bothWays(scene, { retries: 1 });
    expect(await recorded(sight)).toEqual({ ...failed("http_503"), exchanges: 4, calls: 1 });
    expect(await sight.report()).toMatchObject({ turns: 1, signals: { searches: 1, partialTurns: 0 } });
  });

  it.each([
    ["sends an error", "stream_error", (call) => call.endWithError()],
    ["hangs up", "network", (call) => call.hangUp()],
  ])("ends the same way when the provider %s in mid-stream", async (_how, cause, end) => {
    const scene = (app, model) => {
      const ending = vi.fn().mockImplementationOnce(() => end(model.calls[0]));
      model.play((call) => call.begin(LONG));
      return readAll(app.stream("Hi"), ending);
    };
    const { sight } = await bothWays(scene);
    await expect.poll(() => recorded(sight), PATIENT).toEqual(failed(cause));
  });

  it("ends the same way when the app aborts in mid-stream, and hangs up", async () => {
    const scene = (app, model) => {
      const controller = new AbortController();
      model.play((call) => call.begin(LONG));
      const events = app.stream("Hi", controller.signal);
      return readAll(events, () => controller.abort("the user left")).finally(() => model.calls[0].closed);
    };
    const { sight } = await bothWays(scene);
    await expect.poll(() => recorded(sight), PATIENT).toEqual(failed("aborted"));
  });

  it("lets the app break out of a stream, and makes no turn of it", async () => {
    const scene = async (app, model) => {
      const controller = new AbortController();
      model.play((call) => call.begin(LONG));
      for await (const _ of await app.stream("Hi", controller.signal)) break;
      const closed = model.calls[0].closed.then(() => "closed");
      if (!client.lingers) return closed;
      // These leave the connection open, with or without us, until the app aborts.
      return Promise.race([closed, setTimeout(50, "open")]).finally(() => controller.abort());
    };
    const { value, sight } = await bothWays(scene);
    expect(value).toBe(client.lingers ? "open" : "closed");
    await expect.poll(() => recorded(sight), PATIENT).toEqual(failed("aborted"));
  });
});
