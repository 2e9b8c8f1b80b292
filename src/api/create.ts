import { Backlog } from "../capture/backlog.js";
import { Scopes } from "../capture/context.js";
import { guardedHooks } from "../capture/hooks.js";
import { Notices } from "../capture/notices.js";
import { Queue } from "../capture/queue.js";
import { recordSearch } from "../capture/record-search.js";
import { Recorder, type RecorderParts } from "../capture/recorder.js";
import { Reports } from "../capture/reports.js";
import { type Deliver, Spooler } from "../capture/spool/spooler.js";
import { type Fetch, Tap } from "../capture/tap.js";
import { textKeeper } from "../capture/text.js";
import { warnIfUndeferred } from "../capture/undeferred.js";
import { wrapClient } from "../capture/wrap.js";
import type { Host } from "../judge/run.js";
import { createClock } from "../measure/order.js";
import { Interpreter } from "../providers/interpreter.js";
import { checkOfLasting } from "../store/lasting.js";
import { isCollector } from "../store/location.js";
import { RemoteStore } from "../store/remote/remote-store.js";
import type { LiveStore, Written } from "../store/store.js";
import { openStore } from "../store/thread.js";
import { CollectorCounts } from "../support/collector-counts.js";
import { withDeadline } from "../support/deadline.js";
import { Health } from "../support/health.js";
import { Counters } from "../telemetry/counters.js";
import type { Snapshot } from "../telemetry/metric.js";
import { OpenTelemetry } from "../telemetry/otel/index.js";
import { OverviewSource } from "../telemetry/overview-source.js";
import { exposeMetrics } from "../telemetry/prometheus.js";
import { correctionToken } from "./correction-token.js";
import { withInside } from "./inside.js";
import { createService } from "./intake/service.js";
import { type Options, settingsOf } from "./options.js";
import { Requests } from "./requests.js";
import type { Toolsight } from "./toolsight.js";
import { Upkeeper } from "./upkeep.js";

const BATCH_DEADLINE_MS = 15_000;
/** A request costs the agent as much as several model calls do. */
const COLLECTOR_LINGER_MS = 1000;

/** A toolsight, with the parts of it that our own commands need and the public API does not show. */
export interface Assembly {
  sight: Toolsight;
  tap: Tap;
  store: LiveStore;
  health: Health;
}

/** `now` is for replaying the past, as the demo does. */
export function assemble(options: Options, now: () => number): Toolsight {
  return assembleParts(options, { now }).sight;
}

/** `proxied`: the app was pointed at us by a base URL, which may have turned its tool search off. */
export function assembleParts(options: Options, { now = (): number => Date.now(), proxied = false } = {}): Assembly {
  const settings = settingsOf(options);
  const clock = createClock(now);
  const counters = new Counters(settings.agent);
  const isRemote = isCollector(settings.store);
  const store: LiveStore = isRemote ? new RemoteStore(settings.store, settings.token) : openStore(settings.store);
  // Bound, since a registry keeps `health` after close(), and a closure would keep all that is made here.
  const notices = new Notices(store.note.bind(store), settings.agent);
  const health = new Health(settings.onWarning, notices.add.bind(notices));
  let closing: Promise<void> | undefined;

  const counted = async <T>(write: Promise<Written<T>>): Promise<T> => {
    const { result, firstSeen, verdicts = [] } = await write;
    counters.add(firstSeen);
    otel.judged(verdicts);
    return result;
  };
  const readClock = (): void => {
    if (store instanceof RemoteStore) health.clockRead(store.skew);
  };
  const open = async (): Promise<void> => {
    for (const warning of await store.open()) health.warn(warning, warning);
    readClock();
  };
  open().catch((error: unknown) => {
    // close() cuts off a first request that is still under way, which is no fault of the collector's.
    if (!(isRemote && closing)) health.storeFailed(error);
  });

  const linger = isRemote ? COLLECTOR_LINGER_MS : undefined;
  const deliver: Deliver = async (batch) => {
    const write = store.ingest(batch);
    await counted(write);
    readClock();
    return write;
  };
  const requireLasting = checkOfLasting(store, "a store with a spool");
  const deliverForGood: Deliver = isRemote ? deliver : (batch) => requireLasting().then(() => deliver(batch));
  const spooler = settings.spool && new Spooler(settings.spool, deliverForGood, health);
  const queue = new Queue(spooler?.send ?? deliver, health, settings.queue, linger);
  const backlog = new Backlog();
  const scopes = new Scopes(settings.agent, backlog);
  const keep = textKeeper(settings, health);
  const interpreter = new Interpreter({
    ...settings,
    ...guardedHooks(settings, health),
    keep,
  });
  const parts: RecorderParts = {
    interpreter,
    reports: new Reports(interpreter.memory),
    unsettled: new Set(),
    backlog,
    scopes,
    health,
    clock,
    emit(observation, call) {
      queue.add(observation);
      if (proxied) warnIfUndeferred(observation, health);
      otel.observed(observation, call);
    },
  };
  const recorder = new Recorder(parts);
  const tap = new Tap(recorder, health);

  const drain = async (waitFor?: (batch: Promise<boolean>) => Promise<boolean>): Promise<void> => {
    await recorder.settle();
    await Promise.all([queue.flush(waitFor), notices.flush(waitFor)]);
  };
  const emptyQueue = (): Promise<void> => drain(inTime).catch((error: unknown) => health.storeFailed(error));
  const storeAll = (): Promise<void> => emptyQueue().then(() => spooler?.drain());
  const flush = async (): Promise<void> => {
    await storeAll();
    otel.flush();
  };
  const requests = new Requests({ store, health, clock, storeAll, counted });
  const upkeeper = new Upkeeper({ store, retention: settings.retention, health, clock, storeAll });

  const judging = new AbortController();
  const judgeHost: Host = {
    run: requests.task,
    label: (label) => requests.run(() => counted(store.label({ ...label, position: clock() }))),
    withdraw: (id) => requests.run(() => counted(store.withdraw(id, clock()))),
    keep,
    means: [...settings.searchTools, ...(settings.callTools ?? []), ...(settings.codeTools ?? [])].map((each) =>
      typeof each === "string" ? each : each.name,
    ),
    busy: new Set(),
  };

  const overviews = new OverviewSource(
    () => Promise.all([store.open(), drain()]),
    () => store.overview(now()),
  );
  const collector = new CollectorCounts();
  const own = (): Snapshot => {
    const closed = closing !== undefined;
    return { agent: settings.agent, counters, health, closed, queue: queue.size, calls: recorder.calls, collector };
  };
  const snapshot = async (): Promise<Snapshot> => {
    const overview = closing ? undefined : await overviews.get();
    return { ...own(), overview };
  };
  const prometheus = exposeMetrics(settings.registry, snapshot);
  // An export that comes during close() may be the last, so it waits for the last counts.
  const otel = new OpenTelemetry({ own, snapshot: () => closing?.then(own) ?? snapshot() }, health);

  const sight: Toolsight = {
    wrap: (client, options) => wrapClient(client, tap, parts, options),
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- it passes on whatever `inner` takes and gives
    fetch: <F>(inner?: F) => tap.fetch((inner ?? fetch) as Fetch) as F,
    context: (context, work) => scopes.run(context, work),
    recordSearch: (search) => recordSearch(search, parts),
    ...requests.methods,
    ...upkeeper.methods,
    correctionToken: (reference, options) => correctionToken(settings.token, reference, options),
    judge: async (request) => (await import("./judging.js")).judge(request, judgeHost, judging.signal),
    metrics: prometheus.scrape,
    ready: () => requests.run(open),
    flush,
    close() {
      const close = async (): Promise<void> => {
        judging.abort();
        upkeeper.close();
        await Promise.all([flush(), requests.close()]);
        // What came meanwhile is kept too.
        await spooler?.stop().then(() => queue.flush(inTime).catch(() => undefined));
        queue.close();
        otel.close();
        prometheus.release(own());
        await notices.close();
        await inTime(store.close()).catch((error: unknown) => health.storeFailed(error));
      };
      return (closing ??= close());
    },
  };
  const intake = { store, isRemote, counted, overview: overviews.get.bind(overviews), counts: collector };
  const service = createService(intake, requests);
  return { sight: withInside(sight, { run: requests.task, now, service }), tap, store, health };
}

function inTime<T>(write: Promise<T>): Promise<T> {
  return withDeadline(write, BATCH_DEADLINE_MS);
}
