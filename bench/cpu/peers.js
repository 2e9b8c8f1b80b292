import { refuse } from "../support/fence.js";

/** Spans go through the batch processor and OTLP's protobuf encoding, as they would on their way to a collector. */
async function startTracing(exported) {
  const { NodeTracerProvider } = await import("@opentelemetry/sdk-trace-node");
  const { BatchSpanProcessor } = await import("@opentelemetry/sdk-trace-base");
  const { ProtobufTraceSerializer } = await import("@opentelemetry/otlp-transformer");
  const processor = new BatchSpanProcessor({
    export(spans, done) {
      exported(ProtobufTraceSerializer.serializeRequest(spans));
      // oxlint-disable-next-line typescript/no-unsafe-enum-assignment -- the enum is in a package that we do not list
      done({ code: 0 });
    },
    shutdown: () => Promise.resolve(),
  });
  new NodeTracerProvider({ spanProcessors: [processor] }).register();
  return () => processor.forceFlush();
}

const ownTracing =
  (contentMode) =>
  async ({ newClient, exported }) => {
    const flush = await startTracing(exported);
    return { client: newClient({ openTelemetry: { traces: { contentMode } } }), flush };
  };

const instrumentation =
  (load) =>
  async ({ sdk, newClient, exported }) => {
    const flush = await startTracing(exported);
    const { AnthropicInstrumentation } = await load();
    new AnthropicInstrumentation().manuallyInstrument(sdk);
    return { client: newClient(), flush };
  };

/** A `fetch` that plays a vendor's service: it gives the `answers` by path, and takes all else as an export. */
function service({ url, exported }, answers) {
  globalThis.fetch = async (target, { body } = {}) => {
    const { origin, pathname } = new URL(target);
    if (origin !== url) refuse(origin);
    if (pathname in answers) return Response.json(answers[pathname]);
    if (typeof body === "string" || ArrayBuffer.isView(body)) exported(body);
    else if (body) exported(await new Response(body).arrayBuffer());
    return Response.json({});
  };
  return globalThis.fetch;
}

async function langsmith(host) {
  const batch_ingest_config = { use_multipart_endpoint: true, size_limit: 100, size_limit_bytes: 20 * 2 ** 20 };
  const fetchImplementation = service(host, { "/info": { batch_ingest_config } });
  const { Client } = await import("langsmith");
  const { wrapAnthropic } = await import("langsmith/wrappers/anthropic");
  const client = new Client({ apiUrl: host.url, apiKey: "simulated", fetchImplementation });
  return {
    client: wrapAnthropic(host.newClient(), { client, tracingEnabled: true }),
    flush: () => client.awaitPendingTraceBatches(),
  };
}

async function braintrust(host) {
  const { url } = host;
  const organisation = { id: "bench", name: "bench", api_url: url, proxy_url: url };
  const fetch = service(host, { "/api/apikey/login": { org_info: [organisation] } });
  const { initLogger, wrapAnthropic } = await import("braintrust");
  const logger = initLogger({ projectName: "bench", projectId: "bench", appUrl: url, apiKey: "simulated", fetch });
  return { client: wrapAnthropic(host.newClient()), flush: () => logger.flush() };
}

async function sentry({ url, newClient, exported }) {
  const Sentry = await import("@sentry/node");
  const send = async ({ body }) => {
    exported(body);
    return { statusCode: 200 };
  };
  Sentry.initWithoutDefaultIntegrations({
    dsn: `http://simulated@${new URL(url).host}/1`,
    tracesSampleRate: 1,
    sendClientReports: false,
    // With its default buffer it would drop most of a round, and so be measured on less.
    transport: (options) => Sentry.createTransport({ ...options, bufferSize: 10_000 }, send),
  });
  return {
    client: Sentry.instrumentAnthropicAiClient(newClient(), { recordInputs: true, recordOutputs: true }),
    flush: () => Sentry.flush(60_000),
  };
}

const peer = (title, start, more) => ({ title, start, peer: true, against: "bare", ...more });

export const PEERS = {
  sdk: peer("the SDK's tracing", ownTracing("metadata_only")),
  "sdk-content": peer("the SDK's tracing, with content", ownTracing("content")),
  // It patches a class that SDK 1.x no longer has, so it runs on the last 0.x, against a bare client of that.
  traceloop: peer(
    "Traceloop",
    instrumentation(() => import("@traceloop/instrumentation-anthropic")),
    { sdk: "anthropic-0", against: "bare-0" },
  ),
  sentry: peer("Sentry", sentry),
  langsmith: peer("LangSmith", langsmith),
  openinference: peer(
    "OpenInference",
    instrumentation(() => import("@arizeai/openinference-instrumentation-anthropic")),
  ),
  braintrust: peer("Braintrust", braintrust),
};
