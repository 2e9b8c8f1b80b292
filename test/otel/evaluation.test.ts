import { describe, expect, it } from "vitest";
import { SqlStore } from "../../src/store/sql-store.js";
import { start } from "../support/command.js";
import { newBuiltSight, newSight } from "../support/sight.js";
import { STORES } from "../support/stores.js";
import { conversation, result, search, use } from "../support/traffic.js";
import { startReceiver } from "./receiver.js";
import { NO_OTEL, PARENT, sendTurn, startSdk, TOOLS, under } from "./sdk.js";

const DRAFT = { expected: ["mail__draft"] };
const carriers = (spans) => spans.filter(({ events }) => events.length > 0);
const told = (spans) =>
  carriers(spans).map(({ events: [{ attributes }] }) =>
    ["gen_ai.evaluation.score.label", "gen_ai.evaluation.score.value", "toolsight.label.source"]
      .map((key) => attributes[key])
      .join(" "),
  );

describe.each(STORES)("the evaluation event, on $name", ({ create }) => {
  it("joins the original trace after a restart, and not the corrector's", async () => {
    const [sdk, store] = [await startSdk(), await create()];
    const first = newSight({ store });
    const reply = await under(PARENT, () => sendTurn(first));
    await first.close();
    const second = newBuiltSight({ store });
    const { id } = await under({ ...PARENT, traceId: "c".repeat(32) }, () => second.correct(reply.id, DRAFT));

    const [span, ...rest] = carriers(await sdk.spans());
    expect([span.name, span.traceId, span.parentSpanId, rest]).toEqual([
      "evaluate turn",
      PARENT.traceId,
      PARENT.spanId,
      [],
    ]);
    expect(span.events).toEqual([
      {
        name: "gen_ai.evaluation.result",
        attributes: {
          "gen_ai.response.id": reply.id,
          "gen_ai.evaluation.name": "toolsight.outcome",
          "gen_ai.evaluation.score.value": 0,
          "gen_ai.evaluation.score.label": "wrong_pick",
          "toolsight.label.id": id,
          "toolsight.label.source": "user",
          "toolsight.tools.missing": ["mail__draft"],
          "toolsight.tools.unexpected": ["mail__send"],
        },
      },
    ]);
  });

  it("comes once for each change of verdict, whichever replica writes", async () => {
    const [sdk, store] = [await startSdk(), await create()];
    const [first, second] = [newSight({ store }), newSight({ store })];
    const reply = await sendTurn(first);
    await sendTurn(first);
    const { id } = await first.correct(reply.id, DRAFT);
    await second.correct(reply.id, DRAFT);
    const rebuilt = new SqlStore(store);
    await rebuilt.rebuild();
    await rebuilt.close();
    await first.correct(reply.id, DRAFT);
    const review = await second.confirm(reply.id, { source: "reviewer" });
    await first.correct(reply.id, { expected: [], source: "judge", id: "lesser" });
    await first.withdraw("lesser");
    await first.withdraw(review.id);
    await first.withdraw(id);
    expect(told(await sdk.spans())).toEqual(["wrong_pick 0 user", "correct 1 reviewer", "wrong_pick 0 user"]);
  });

  it("comes with the turn when the label came first, and not again as the turn grows", async () => {
    const sdk = await startSdk();
    const sight = newSight({ store: await create() });
    expect(await sight.correct("m1", DRAFT)).toMatchObject({ status: "pending" });
    const [chat, call] = [conversation(sight, { tools: TOOLS }), use("mail__send")];
    await under(PARENT, () => sight.context({ key: "m1" }, () => chat.say("Go.", [...search(["mail__send"]), call])));
    await sight.flush();
    await chat.answer([result(call)]);

    const spans = await sdk.spans(sight);
    expect([told(spans), carriers(spans)[0].traceId]).toEqual([["not_retrieved 0 user"], PARENT.traceId]);
  });

  it("comes from `toolsight serve`, unless the original trace was not sampled", async () => {
    await startSdk();
    const [receiver, store] = [await startReceiver(), await create()];
    const sight = newSight({ store });
    const replies = [
      await under({ ...PARENT, traceFlags: 0 }, () => sendTurn(sight)),
      await under(PARENT, () => sendTurn(sight)),
    ];
    await sight.close();

    const command = start(["serve", "--store", store, "--port", "0"], { env: { ...NO_OTEL, ...receiver.env } });
    const [url] = await command.until(/http:\/\/127\.0\.0\.1:\d+/);
    for (const { id } of replies) {
      const body = JSON.stringify({ reference: id, ...DRAFT });
      await fetch(`${url}/v1/labels`, { method: "POST", headers: { "content-type": "application/json" }, body });
    }
    command.child.kill("SIGTERM");
    await command.ended;
    expect(receiver.spans).toMatchObject([
      {
        traceId: PARENT.traceId,
        parentSpanId: PARENT.spanId,
        events: [{ attributes: { "gen_ai.response.id": replies[1].id } }],
      },
    ]);
  });
});
