/** What a function that stands for the model should pass on to it. */
export interface JudgeCall {
  signal: AbortSignal;
  /** The most that the answer may take, thinking included. The budget counts on it. */
  maxTokens: number;
}

/** `tokens` is what the call used, in and out. Without it, the budget is charged the most that it could have. */
type Completion = string | { text: string; tokens?: number };
type Resource = { create: (...args: never[]) => unknown };

export interface JudgeOptions {
  /** A client of the Anthropic or OpenAI SDK, wrapped or not, or a function from a prompt to the model's text. */
  client:
    | { messages: Resource }
    | { chat: { completions: Resource } }
    | ((prompt: string, call: JudgeCall) => Completion | Promise<Completion>);
  /** Needed with an SDK's client. */
  model?: string;
  /** Neither is exceeded, retries and failures included. Default: 50 turns and 1,000,000 tokens. */
  budget?: { turns?: number; tokens?: number };
  /** The most that one answer may take, thinking included. Default: 2,000. */
  answerTokens?: number;
  /** Calls at one time. Default: 3. */
  concurrency?: number;
  /** Ends the run. It still resolves, and what was labelled stays. */
  signal?: AbortSignal;
}

export interface JudgeRun {
  /** `turns` and `tokens`: that budget is spent. `no_turns`: no more were found to ask about. */
  stopped: "turns" | "tokens" | "no_turns" | "no_text" | "failures" | "aborted";
  /** What was done and why it ended, for people. */
  message: string;
  /** Turns that the model was asked about. The next five add up to it. */
  asked: number;
  labelled: number;
  unsure: number;
  /** The model said that they take a tool which it was not shown. */
  unlisted: number;
  unreadable: number;
  /** No final answer came, so a later run may draw them again. */
  failed: number;
  /** Of the labelled: those whose calls were not what the judge expected, and those that a reviewer has labelled. */
  foundWrong: number;
  compared: number;
  /** Of the asked: those whose agent may have tools that toolsight has never seen. */
  hiddenCatalogue: number;
  /** `unreportedTokens` is the part of `tokens` that is a ceiling: calls that failed, or did not say what they used. */
  spent: { calls: number; tokens: number; unreportedTokens: number };
}
