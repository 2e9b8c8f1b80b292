import { count, isObject, type Json, object, string } from "../../providers/json.js";
import { bodyOf, type Call, failureIn, headerReader } from "./call.js";

export function isHarEntry(record: Json): boolean {
  return "startedDateTime" in record && isObject(record.request);
}

export function harCall(entry: Json): Call {
  const [request, response] = [object(entry.request), object(entry.response)];
  const [sent, received] = [object(request.postData), object(response.content)];
  // Browsers write 0 or -1 for a request that got no answer.
  const status = count(response.status) || undefined;
  const error = response["_error"] ?? response["_failureText"];
  return {
    url: string(request.url),
    method: string(request.method),
    request: bodyOf(sent.text, sent.encoding ?? sent["_encoding"]),
    status,
    response: bodyOf(received.text, received.encoding),
    header: headerReader(response.headers),
    failure: failureIn(error) ?? (status === undefined ? "network" : undefined),
    time: entry.startedDateTime,
    unfiltered: true,
  };
}
