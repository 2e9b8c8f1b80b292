/** What the browser script and the routes say to each other. It imports nothing, as both are compiled with it. */

export interface Answer {
  expected?: (string | string[])[];
  confirmed?: true;
  wrongArguments?: true;
}

/** A turn that the reviewer has dealt with. With no label, it was skipped. */
export interface Step {
  turn: string;
  label?: string;
}

export interface Routes {
  /** Leases a turn. With `undo`, it takes that step back and leases its turn, if no one else has. */
  next: {
    sent: { reviewer: string; skipped: string[]; undo?: Step };
    reply: { html: string; turn?: string; waiting: Record<string, number> };
  };
  /** `held` is false once another has taken or answered the turn. */
  renew: { sent: { reviewer: string; turn: string }; reply: { held: boolean } };
  /** `label` is the label's id, so to send it again is safe. */
  label: { sent: Required<Step> & { answer: Answer }; reply: { said: string } };
  withdraw: { sent: { label: string }; reply: object };
  audit: { sent: { count: number }; reply: { drawn: number } };
  release: { sent: { reviewer: string }; reply: object };
  progress: { sent: object; reply: { html: string } };
  answers: { sent: { turn: string }; reply: { html: string } };
  tools: {
    sent: { turn: string; typed: string };
    reply: { tools: { id: string; description: string }[]; total: number; hiddenCatalogue: boolean };
  };
}
