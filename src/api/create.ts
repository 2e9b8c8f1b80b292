import { Backlog } from "../capture/backlog.js";
import { Scopes } from "../capture/context.js";
import { Queue } from "../capture/queue.js";
import { Recorder } from "../capture/recorder.js";
import { type Fetch, Tap } from "../capture/tap.js";
import { textKeeper } from "../capture/text.js";
import { wrapClient } from "../capture/wrap.js";
import { createClock } from "../measure/order.js";
import { Interpreter } from "../providers/interpreter.js";
import type { Written } from "../store/store.js";
import { openStore } from "../store/thread.js";
import { withDeadline } from "../support/deadline.js";
import { InvalidInputError } from "../support/errors.js";
import { Health } from "../support/health.js";
import { Counters } from "../telemetry/counters.js";
import type { Snapshot } from "../telemetry/metric.js";
import { OpenTelemetry } from "../telemetry/otel/index.js";
import { OverviewSource } from "../telemetry/overview-source.js";
import { exposeMetrics } from "../telemetry/prometheus.js";
import type * as Input from "./input.js";
import { type Options, settingsOf } from "./options.js";
import type { Toolsight } from "./toolsight.js";

const FLUSH_DEADLINE_MS = 15_000;
const CALL_DEADLINE_MS = 60_000;

/** `now` is for replaying the past, as the demo does. */
export function assemble(options: Options, now: () => number): Toolsight {
  const settings = settingsOf(options);
  const clock = createClock(now);
  const health = new Health(settings.onWarning);
  const counters = new Counters(settings.agent);
  const store = openStore(settings.store);
  let closing: Promise<void> | undefined;

  const counted = async <T>(write: Promise<Written<T>>): Promise<T> => {
    const { result, firstSeen, verdicts = [] } = await write;
    counters.add(firstSeen);
    otel.judged(verdicts);
    return result;
  };
  const open = async (): Promise<void> => {
    for (const warning of await store.open()) health.warn(warning, warning);
  };
  open().catch((error: unknown) => health.storeFailed(error));

  const queue = new Queue((batch) => counted(store.ingest(batch)), health, settings.queue);
  const backlog = new Backlog();
  const scopes = new Scopes(settings.agent, backlog);
  const interpreter = new Interpreter({ ...settings, keep: textKeeper(settings, health) });
  const recorder = new Recorder({
    interpreter,
    backlog,
    scopes,
    health,
    clock,
    emit(observation, call) {
      queue.add(observation);
      otel.observed(observation, call);
    },
  });
  const tap = new Tap(recorder, health);

  const drain = async (): Promise<void> => {
    await recorder.settle();
    await queue.flush();
  };
  const flush = async (): Promise<void> => {
    await withDeadline(drain(), FLUSH_DEADLINE_MS).catch((error: unknown) => health.storeFailed(error));
    otel.flush();
  };

  const underWay = new Set<Promise<unknown>>();
  /** Checks the input, and then uses a store that knows all that was seen before the call. */
  const useStore = <I, T>(read: (input: typeof Input) => I, use: (input: I) => Promise<T>): Promise<T> => {
    if (closing) return Promise.reject(new Error("this toolsight is closed"));
    const run = async (): Promise<T> => {
      // Loaded here, since zod is slow to load and recording does not need it.
      const input = read(await import("./input.js"));
      await drain();
      return use(input);
    };
    const call = withDeadline(run(), CALL_DEADLINE_MS);
    const settled = call.catch((error: unknown) => error instanceof InvalidInputError || health.storeErrors++);
    underWay.add(settled);
    return call.finally(() => underWay.delete(settled));
  };

  const overviews = new OverviewSource(
    () => Promise.all([store.open(), drain()]),
    () => store.overview(now()),
  );
  const own = (): Snapshot => {
    const closed = closing !== undefined;
    return { agent: settings.agent, counters, health, closed, queue: queue.size, calls: recorder.calls };
  };
  const snapshot = async (): Promise<Snapshot> => {
    const overview = closing ? undefined : await overviews.get();
    return { ...own(), overview };
  };
  // An export that comes during close() may be the last, so it waits for the last counts.
  const otel = new OpenTelemetry({ own, snapshot: () => closing?.then(own) ?? snapshot() }, health);

  return {
    wrap: (client) => wrapClient(client, tap, health),
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- it passes on whatever `inner` takes and gives
    fetch: <F>(inner?: F) => tap.fetch((inner ?? fetch) as Fetch) as F,
    context: (context, work) => scopes.run(context, work),
    correct(reference, correction = {}) {
      const at = clock();
      return useStore(
        (input) => input.readCorrection(reference, correction, at),
        (label) => counted(store.label(label)),
      );
    },
    confirm(reference, confirmation = {}) {
      const at = clock();
      return useStore(
        (input) => input.readConfirmation(reference, confirmation, at),
        (label) => counted(store.label(label)),
      );
    },
    withdraw(labelId) {
      const at = clock();
      return useStore(
        (input) => input.readLabelId(labelId),
        (id) => counted(store.withdraw(id, at)),
      );
    },
    report: (query = {}) =>
      useStore(
        (input) => input.readReportQuery(query),
        (read) => store.report(read, read.top),
      ),
    turns: (query = {}) =>
      useStore(
        (input) => input.readTurnsQuery(query),
        (read) => store.turns(read),
      ),
    metrics: exposeMetrics(settings.registry, snapshot),
    ready: () =>
      closing ? Promise.reject(new Error("this toolsight is closed")) : withDeadline(open(), CALL_DEADLINE_MS),
    flush,
    close() {
      const close = async (): Promise<void> => {
        await Promise.all([flush(), ...underWay]);
        queue.close();
        otel.close();
        await withDeadline(store.close(), FLUSH_DEADLINE_MS).catch((error: unknown) => health.storeFailed(error));
      };
      return (closing ??= close());
    },
  };
}
