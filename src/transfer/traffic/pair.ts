import { count, isObject, type Json, numeric, object, string } from "../../providers/json.js";
import { bodyOf, type Call, failureIn, headerReader } from "./call.js";

const REQUEST = ["request", "request_body", "requestBody", "req"];
const RESPONSE = ["response", "response_body", "responseBody", "res"];
const BODY = ["body", "body_raw", "json"];
const STATUS = ["status", "status_code", "statusCode"];
const TIME = [
  "at",
  "time",
  "timestamp",
  "ts",
  "started_at",
  "startedAt",
  "start_time",
  "startTime",
  "created_at",
  "createdAt",
  "@timestamp",
  "datetime",
];
/** The end of the call, or only its day. */
const ROUGH_TIME = ["logged_at", "date"];

function first(record: Json, names: string[]): unknown {
  return names.map((name) => record[name]).find((value) => value !== undefined && value !== null && value !== "");
}

function has(record: Json, names: string[]): boolean {
  return names.some((name) => name in record);
}

function statusIn(record: Json): number | undefined {
  const status = count(numeric(first(record, STATUS)));
  return status >= 100 && status < 600 ? status : undefined;
}

export function isPair(record: Json): boolean {
  const [sent, received] = [first(record, REQUEST), first(record, RESPONSE)];
  if (!has(record, REQUEST)) return isObject(received);
  return (has(record, RESPONSE) || "error" in record) && [sent, received].some(isWireData);
}

/** As opposed to what a person asked and was told, which a sheet of labels may show under the same names. */
function isWireData(value: unknown): boolean {
  return typeof value === "string" ? /^\s*(\[?\s*\{|event:|data:)/.test(value) : typeof value === "object";
}

function timeIn(record: Json, names: string[]): unknown {
  // A small number, as under `time`, is how long the call took.
  return first(
    record,
    names.filter((name) => !(numeric(record[name]) < 1e8)),
  );
}

/** Each side is an envelope with a `body`, or the bare body. */
export function pairCall(record: Json): Call {
  const [sent, received] = [first(record, REQUEST), first(record, RESPONSE)];
  const [request, response] = [object(sent), object(received)];
  const status = statusIn(response) ?? statusIn(record) ?? statusIn(object(record.error));
  const isEnvelope = (side: Json): boolean => has(side, [...BODY, "url", "headers"]) || statusIn(side) !== undefined;
  return {
    url: string(request.url ?? request.path ?? record.url ?? record.path),
    method: string(request.method ?? record.method),
    request: isEnvelope(request) ? bodyOf(first(request, BODY), request.bodyEncoding) : bodyOf(sent),
    status,
    response: isEnvelope(response) ? bodyOf(first(response, BODY), response.bodyEncoding) : bodyOf(received),
    header: headerReader(response.headers),
    failure: failureIn(record.error),
    time: timeIn(record, TIME) ?? timeIn(request, TIME) ?? timeIn(record, ROUGH_TIME),
  };
}
