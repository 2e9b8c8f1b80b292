import { assertNothingLost, openSight } from "../support/sight.js";
import { PEERS } from "./peers.js";

const bare = ({ newClient }) => ({ client: newClient() });

async function toolsight({ newClient, settings }) {
  const { sight, flush } = await openSight(settings);
  const close = () => assertNothingLost(sight).finally(sight.close);
  return { client: sight.wrap(newClient()), flush, close };
}

/** `start` runs once in a process, and gives its client. `against` names the variant whose CPU is taken from this one's. */
export const VARIANTS = {
  bare: { title: "bare", start: bare },
  control: { title: "control", against: "bare", start: bare },
  toolsight: { title: "toolsight", against: "bare", start: toolsight },
  "bare-0": { title: "bare, SDK 0.x", peer: true, sdk: "anthropic-0", start: bare },
  ...PEERS,
};
