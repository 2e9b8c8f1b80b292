import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const UNITS = { s: "seconds", ms: "milliseconds", By: "bytes" };

function valueOf({ stringValue, boolValue, intValue, doubleValue, arrayValue }) {
  if (arrayValue) return (arrayValue.values ?? []).map(valueOf);
  return stringValue ?? boolValue ?? Number(intValue ?? doubleValue);
}

const attributesOf = ({ attributes = [] }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, valueOf(value)]));

function spansOf({ resourceSpans }) {
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans.flatMap(({ scope, spans }) =>
      spans.map((span) => ({
        ...span,
        scope: scope.name,
        resource: attributesOf(resource),
        attributes: attributesOf(span),
        events: (span.events ?? []).map((event) => ({ name: event.name, attributes: attributesOf(event) })),
      })),
    ),
  );
}

/** The unit becomes a suffix, and a counter ends in `_total`. Neither is added twice. */
function nameOf({ name, unit = "", sum, gauge }) {
  const base = name.replace(/[^\w:]+/g, "_");
  const word = unit === "1" ? (gauge ? "ratio" : "") : (UNITS[unit] ?? unit.replace(/\{.*\}/, ""));
  const words = base.split("_").filter((each) => each !== "" && !(sum?.isMonotonic && each === "total"));
  if (word && !words.includes(word)) words.push(word);
  return [...words, ...(sum?.isMonotonic ? ["total"] : [])].join("_");
}

const quoted = (value) => `"${String(value).replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;

/**
 * An OTLP metrics request as Prometheus text, by the standard translation. `job` and `instance` come from the
 * resource, so scrape it with `honor_labels`, or leave them out with `target: false`.
 */
function toPrometheus({ resourceMetrics }, { target = true } = {}) {
  const lines = resourceMetrics.flatMap(({ resource, scopeMetrics }) => {
    const {
      "service.namespace": space,
      "service.name": service,
      "service.instance.id": instance,
    } = attributesOf(resource);
    const identity = target ? { job: space ? `${space}/${service}` : service, ...(instance && { instance }) } : {};
    return scopeMetrics.flatMap(({ metrics }) => metrics).flatMap((metric) => linesOf(metric, identity));
  });
  return `${lines.join("\n")}\n`;
}

function linesOf(metric, identity) {
  const { sum, gauge, description = "" } = metric;
  // Prometheus refuses deltas, and toolsight has no histograms.
  if (!gauge && sum?.aggregationTemporality !== 2) return [];
  const name = nameOf(metric);
  const samples = (sum ?? gauge).dataPoints.map((point) => {
    const labels = Object.entries({ ...attributesOf(point), ...identity }).map(
      ([key, value]) => `${key.replace(/\W/g, "_")}=${quoted(value)}`,
    );
    return `${name}${labels.length > 0 ? `{${labels.join(",")}}` : ""} ${point.asDouble ?? point.asInt ?? "NaN"}`;
  });
  return [`# HELP ${name} ${description}`, `# TYPE ${name} ${sum?.isMonotonic ? "counter" : "gauge"}`, ...samples];
}

/** An OTLP receiver for http/json on loopback, until the test ends. A `silent` one never answers. */
export async function startReceiver({ silent = false } = {}) {
  const paths: string[] = [];
  const spans = [];
  const exports = [];
  const receive = async (request, response) => {
    const body = await json(request);
    paths.push(request.url);
    if (body.resourceSpans) spans.push(...spansOf(body));
    if (body.resourceMetrics) exports.push(body);
    if (!silent) response.writeHead(200, { "content-type": "application/json" }).end("{}");
  };
  const server = createServer((request, response) => void receive(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    /** Points the SDK here. */
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" },
    paths,
    spans,
    exports,
    /** The last metrics received, as Prometheus text. */
    prometheus: (options = {}) => (exports.length > 0 ? toPrometheus(exports.at(-1), options) : ""),
  };
}
