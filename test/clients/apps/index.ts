import { AI_SDK } from "./ai-sdk.js";
import { AWS_SDK } from "./aws.js";
import { LANGCHAIN } from "./langchain.js";
import { ANTHROPIC_BEDROCK, ANTHROPIC_VERTEX, AZURE, GOOGLE_GENAI } from "./sdks.js";

/**
 * One small agent on each real client. `start(model, { sight, streamed, hosted, retries })` gives its `say()`, which
 * runs a whole turn, and its `stream()`, which gives the events of one reply. With no `sight` it is not recorded.
 */
export const CLIENTS = [
  ...AI_SDK,
  ...ANTHROPIC_BEDROCK,
  ...ANTHROPIC_VERTEX,
  ...AWS_SDK,
  ...AZURE,
  GOOGLE_GENAI,
  ...LANGCHAIN,
];
