import { readFile } from "node:fs/promises";
import { Marked } from "marked";
import { ownFile } from "../support/bundle.js";

const STYLE = `
  :root { color-scheme: light dark; }
  body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }
  h2, h3 { margin-top: 2.5rem; }
  :target { background: #f5c54255; }
  table { border-collapse: collapse; display: block; overflow-x: auto; }
  th, td { border: 1px solid #8886; padding: 0.3rem 0.6rem; text-align: left; vertical-align: top; }
  pre { background: #8882; padding: 0.75rem; overflow-x: auto; }`;

const markdown = new Marked({
  renderer: {
    heading({ tokens, depth, text }) {
      const id = text.toLowerCase().replace(/[^a-z\d]+/g, "-");
      return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
    },
    // The other pages are not served, so a link to one only names it.
    link({ href, tokens }) {
      return href.startsWith("#") ? false : `${this.parser.parseInline(tokens)} (<code>${href}</code>)`;
    },
  },
});

/** Made once, since anyone may ask for it. */
let page: Promise<string> | undefined;

/** The runbook that ships with the package, so that an alert's link works with no site of ours to point at. */
export function runbookPage(): Promise<string> {
  return (page ??= render());
}

async function render(): Promise<string> {
  const file = ownFile("../../docs/alerts.md");
  if (file === undefined) throw new Error("the runbook is not in this bundle; see docs/alerts.md in the package");
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>toolsight runbook</title>`;
  const body = await markdown.parse(await readFile(file, "utf8"));
  return `<!doctype html><html lang="en">${head}<style>${STYLE}</style>${body}</html>`;
}
