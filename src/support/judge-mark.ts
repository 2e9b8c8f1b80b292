/**
 * Every prompt of the judge opens with this. The mark travels with the call itself, so any toolsight knows it: in
 * another process, or behind a queue that the app's calls share, where an async context would fall on the wrong call.
 */
export const JUDGE_MARK = "[toolsight judge: this call is not agent traffic]";

/** No prompt of the judge's comes near it, so the large requests of agents are never searched. */
const MAX_CHARACTERS = 500_000;
const OFFERS_TOOLS = /"tools"\s*:\s*\[\s*\{/;

/** The judge offers no tools, so a user who types the mark cannot hide an agent's turn. */
export function isJudgeCall(body: unknown): boolean {
  return (
    typeof body === "string" && body.length <= MAX_CHARACTERS && body.includes(JUDGE_MARK) && !OFFERS_TOOLS.test(body)
  );
}
