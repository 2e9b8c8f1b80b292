import { EventStreamCodec } from "@smithy/eventstream-codec";

export const FRAMES = "application/vnd.amazon.eventstream";

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

function frame(headers, payload) {
  const all = Object.entries({ ...headers, ":content-type": "application/json" });
  return codec.encode({
    headers: Object.fromEntries(all.map(([name, value]) => [name, { type: "string", value }])),
    body: Buffer.from(JSON.stringify(payload)),
  });
}

export const eventFrame = (type, payload) => frame({ ":message-type": "event", ":event-type": type }, payload);

export const exceptionFrame = (type) =>
  frame({ ":message-type": "exception", ":exception-type": type }, { message: "Overloaded" });
