import { expect } from "vitest";
import { messageEvents, sse } from "../support/sse.js";
import { message, play } from "../support/traffic.js";

export const DELIVERIES = [
  { delivery: "whole", streamed: false },
  { delivery: "streamed", streamed: true },
];

export const names = (tools) => tools.map(({ name, server }) => (server ? `${server}.${name}` : name));

/** Oldest first. */
export const turnsOf = async (sight) => (await sight.turns()).items.toReversed();

export async function onlyTurn(sight) {
  const turns = await turnsOf(sight);
  expect(turns).toHaveLength(1);
  return turns[0];
}

export const signalsOf = async (sight) => (await sight.report()).signals;

/** Labels a turn, and returns its outcome with the hits and totals of the labelled rates. */
export async function judged(sight, { id }, expected) {
  await sight.correct(id, { expected });
  const { retrievalRecall, selectionAccuracy, lookalikeRankedFirst } = (await sight.report()).labelled;
  return {
    outcome: (await turnsOf(sight)).find((turn) => turn.responseIds.includes(id))?.outcome,
    recall: `${retrievalRecall.hits}/${retrievalRecall.total}`,
    selection: `${selectionAccuracy.hits}/${selectionAccuracy.total}`,
    lookalikes: lookalikeRankedFirst.total,
  };
}

/** An Anthropic conversation. The function sends a user message, unless given none, and returns the reply. */
export function dialogue(sight, request, streamed = false) {
  const messages: object[] = [];
  const send = async (content, blocks, more = {}) => {
    if (content !== undefined) messages.push({ role: "user", content });
    const reply = message(blocks, more);
    await play(sight, { model: "test-model", ...request, messages }, streamed ? sse(messageEvents(reply)) : reply);
    messages.push({ role: "assistant", content: blocks });
    return reply;
  };
  return Object.assign(send, { messages });
}
