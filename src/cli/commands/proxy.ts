import type { Command } from "commander";

export function addProxy(_program: Command): void {}
