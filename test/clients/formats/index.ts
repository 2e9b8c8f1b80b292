import { BEDROCK_INVOKE, MESSAGES, VERTEX } from "./anthropic.js";
import { CONVERSE } from "./converse.js";
import { GEMINI } from "./gemini.js";
import { CHAT, RESPONSES } from "./openai.js";

/**
 * Both sides of each wire format.
 *
 * The model's: `reply` writes a move, `{ searches, text, calls, unknown }`, as a body, and `chunks` as a stream.
 * The app's: `request` makes a body from a history, which grows by `human`, `echo` and `results`.
 */
export const FORMATS = [MESSAGES, BEDROCK_INVOKE, VERTEX, CONVERSE, RESPONSES, CHAT, GEMINI];
