import { type Command, InvalidArgumentError } from "commander";
import { EXPECTED, periodOf, type Retention } from "../support/retention.js";
import { setting } from "./settings.js";

export interface RetentionFlags {
  keepText?: string;
  keepTurns?: string;
  keepRollups?: string;
}

const SETTINGS = {
  "--keep-text": "delete messages, queries and arguments older than this, such as 12h or 7d",
  "--keep-turns": "delete turns older than this, such as 90d; their figures stay",
  "--keep-rollups": "delete figures older than this, such as 730d",
};

export function addRetentionSettings(command: Command): Command {
  for (const [flag, description] of Object.entries(SETTINGS)) {
    command.addOption(setting(`${flag} <age>`, description).argParser(age));
  }
  return command;
}

/** A variable that is set to nothing counts as not set. */
export function retentionOf({ keepText, keepTurns, keepRollups }: RetentionFlags): Retention {
  return { text: keepText || undefined, turns: keepTurns || undefined, rollups: keepRollups || undefined };
}

function age(text: string): string {
  if (text.trim() === "" || periodOf(text) !== undefined) return text.trim();
  throw new InvalidArgumentError(`Expected ${EXPECTED}.`);
}
