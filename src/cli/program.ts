import { Command } from "commander";
import { runtimeRequire } from "../support/bundle.js";
import { addDemo } from "./commands/demo.js";
import { addDistribute } from "./commands/distribute.js";
import { addDoctor } from "./commands/doctor.js";
import { addEval } from "./commands/eval.js";
import { addGate } from "./commands/gate.js";
import { addLint } from "./commands/lint.js";
import { addProxy } from "./commands/proxy.js";
import { addReplay } from "./commands/replay.js";
import { addReport } from "./commands/report.js";
import { addServe } from "./commands/serve.js";
import { addSuggest } from "./commands/suggest.js";
import { addTransfer } from "./commands/transfer.js";
import { addUpkeep } from "./commands/upkeep.js";

/** Each command loads its own code when it runs, so that none pays for another's. */
export function createProgram(): Command {
  const manifest: unknown = runtimeRequire()("toolsight/package.json");
  const program = new Command("toolsight")
    .description("Was it the search that missed, or the model that picked wrong?")
    .version(String(Reflect.get(Object(manifest), "version")))
    .showHelpAfterError("(add --help for usage)");
  for (const add of [
    addDemo,
    addServe,
    addProxy,
    addReport,
    addTransfer,
    addDoctor,
    addUpkeep,
    addDistribute,
    addLint,
    addReplay,
    addSuggest,
    addGate,
    addEval,
  ])
    add(program);
  return program;
}
