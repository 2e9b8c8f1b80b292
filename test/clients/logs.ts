// The files that `toolsight import` reads, made from the calls that the scripted model saw.

const received = ({ sent }) => Buffer.concat(sent).toString("base64");

export const asJsonLines = (calls) =>
  calls
    .map((call) => ({
      at: call.at,
      request: { url: `http://127.0.0.1${call.url}`, method: "POST", body: JSON.parse(call.body) },
      response: {
        status: 200,
        headers: { "x-amzn-requestid": call.requestId },
        body: received(call),
        bodyEncoding: "base64",
      },
    }))
    .map((pair) => `${JSON.stringify(pair)}\n`)
    .join("");

export function asHar(calls) {
  const entries = calls.map((call) => ({
    startedDateTime: call.at,
    request: { method: "POST", url: `http://127.0.0.1${call.url}`, postData: { text: call.body } },
    response: {
      status: 200,
      headers: [{ name: "x-amzn-RequestId", value: call.requestId }],
      content: { text: received(call), encoding: "base64" },
    },
  }));
  return JSON.stringify({ log: { version: "1.2", entries } });
}

export const asLabelLines = (labels) => labels.map((label) => `${JSON.stringify(label)}\n`).join("");
