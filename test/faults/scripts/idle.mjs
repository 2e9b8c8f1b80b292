// Starts and closes a toolsight, and logs the modules that it loads.
import { register } from "node:module";

const [options, log] = process.argv.slice(2);
register("../../start/scripts/log-hook.mjs", import.meta.url, { data: log });
const { createToolsight } = await import("toolsight");
await createToolsight({ ...JSON.parse(options), onWarning() {} }).close();
