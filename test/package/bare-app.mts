// Only type-checked, against the installed package, with no client's package beside it and no check skipped.
import { createToolsight, type Report } from "toolsight";

const sight = createToolsight({ catalogue: ["mail_send"] });

export const tapped: typeof fetch = sight.fetch();
export const report: Report = await sight.report();

// @ts-expect-error -- not a client
sight.wrap({ name: "mail_send" });
