import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, it } from "vitest";

const PAGES = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];

function tokensOf(page, ...types) {
  const found: any[] = [];
  void marked.walkTokens(marked.lexer(readFileSync(page, "utf8")), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** As GitHub makes them. */
const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function isBroken(page, href) {
  const [path, anchor] = href.split("#");
  const target = path === "" ? page : join(dirname(page), path);
  return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

it("has no broken link or anchor in the docs", () => {
  const links = PAGES.flatMap((page) => tokensOf(page, "link", "image").map(({ href }) => [page, href]));
  const local = links.filter(([, href]) => !/^[a-z]+:/.test(href));
  expect(local.length).toBeGreaterThan(100);
  expect(local.filter(([page, href]) => isBroken(page, href)).map((link) => link.join(": "))).toEqual([]);
});
