import { halves, sse } from "../../support/sse.js";

export const partsOf = ({ candidates }) => candidates[0].content.parts;

export const GEMINI = {
  name: "Gemini",
  serves: /\/models\/(?<model>.+):(?:generateContent|(?<stream>streamGenerateContent))$/,
  path: (model, streamed) =>
    `/v1beta/models/${model}:${streamed ? "streamGenerateContent?alt=sse" : "generateContent"}`,

  // As in real replies, calls have no ids and the reason is STOP whether or not there are any.
  reply: ({ text, calls = [], unknown }, id, modelVersion) => ({
    candidates: [
      {
        index: 0,
        finishReason: "STOP",
        content: {
          role: "model",
          parts: [
            ...(unknown ? [{ hologram: { name: "hologram" } }] : []),
            ...(text ? [{ text }] : []),
            ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
          ],
        },
      },
    ],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
    modelVersion,
    responseId: id("gen"),
  }),
  chunks(body, newline = "\r\n") {
    const parts = partsOf(body).flatMap((part) => (part.text ? halves(part.text).map((text) => ({ text })) : part));
    return parts.map((part, index) => {
      const last = index === parts.length - 1;
      const candidate = { index: 0, content: { role: "model", parts: [part] }, ...(last && { finishReason: "STOP" }) };
      const usageMetadata = last ? body.usageMetadata : { promptTokenCount: 100, totalTokenCount: 100 };
      return sse([{ ...body, candidates: [candidate], usageMetadata }], newline);
    });
  },
  errorChunk: sse([{ error: { code: 503, message: "Overloaded", status: "UNAVAILABLE" } }], "\r\n"),

  request: ({ history, tools }) => ({
    contents: history,
    tools: [
      {
        functionDeclarations: tools.map(({ name, description, schema }) => ({
          name,
          description,
          parametersJsonSchema: schema,
        })),
      },
    ],
  }),
  human: (text) => ({ role: "user", parts: [{ text }] }),
  echo: ({ candidates }) => [candidates[0].content],
  callsIn: (body) =>
    partsOf(body).flatMap(({ functionCall: call }) => (call ? { name: call.name, input: call.args } : [])),
  results: (answers) => [
    { role: "user", parts: answers.map(([{ name }, response]) => ({ functionResponse: { name, response } })) },
  ],
};
