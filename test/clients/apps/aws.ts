import {
  BedrockRuntimeClient,
  ConverseCommand,
  ConverseStreamCommand,
  InvokeModelCommand,
  InvokeModelWithResponseStreamCommand,
} from "@aws-sdk/client-bedrock-runtime";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { onTestFinished } from "vitest";
import { BEDROCK_INVOKE, messageOf } from "../formats/anthropic.js";
import { CONVERSE, outputOf } from "../formats/converse.js";
import { MODEL } from "../model.js";
import { AWS, REGION } from "./credentials.js";
import { agentLoop, collect } from "./loop.js";

const decode = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

/** With its default handler, which speaks HTTP/2, unless the host has no address for that. */
export function bedrockRuntime({ url, http2Url }, { retries = 0, Client = BedrockRuntimeClient } = {}) {
  const transport = http2Url ? { endpoint: http2Url } : { endpoint: url, requestHandler: new NodeHttpHandler() };
  const client = new Client({ ...transport, region: REGION, credentials: { ...AWS }, maxAttempts: retries + 1 });
  onTestFinished(() => client.destroy());
  return client;
}

const aws = (name, format, transportOf) => ({
  name,
  format,
  hosted: format.hosted,
  lingers: true,
  start(model, { sight, retries, ...options }) {
    const plain = bedrockRuntime(model, { retries });
    const client = sight ? sight.wrap(plain) : plain;
    const run = (Command, input, abortSignal) =>
      client.send(new Command({ modelId: MODEL, ...input }), { abortSignal });
    return agentLoop(format, transportOf(run), options);
  },
});

const converse = (run) => ({
  send: (body, signal) => run(ConverseCommand, body, signal),
  async sendStreamed(body, signal) {
    const { $metadata, stream } = await run(ConverseStreamCommand, body, signal);
    const events = await collect(stream);
    return { ...outputOf(events), $metadata, events };
  },
  stream: async (body, signal) => (await run(ConverseStreamCommand, body, signal)).stream,
  idOf: (reply) => reply.$metadata.requestId,
});

function invoke(run) {
  const input = (body) => ({ contentType: "application/json", body: JSON.stringify(body) });
  return {
    async send(request, signal) {
      const { body, ...rest } = await run(InvokeModelCommand, input(request), signal);
      return { ...decode(body), ...rest };
    },
    async sendStreamed(request, signal) {
      const { body, ...rest } = await run(InvokeModelWithResponseStreamCommand, input(request), signal);
      const events = (await collect(body)).map(({ chunk }) => decode(chunk.bytes));
      return { ...messageOf(events), ...rest, events };
    },
    stream: async (request, signal) => (await run(InvokeModelWithResponseStreamCommand, input(request), signal)).body,
  };
}

export const AWS_SDK = [
  aws("AWS SDK Converse", CONVERSE, converse),
  aws("AWS SDK InvokeModel", BEDROCK_INVOKE, invoke),
];
