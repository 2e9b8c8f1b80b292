import type { Upstream } from "./upstream.js";

interface Client {
  /** Tells its provider by an upstream's name or URL. */
  provider: RegExp;
  lines: (url: string, upstream: Upstream) => [setting: string, note: string][];
}

const CLIENTS: Client[] = [
  {
    provider: /anthropic|claude/i,
    lines: (url) => [
      [`ANTHROPIC_BASE_URL=${url}`, "Anthropic's SDKs, Claude Code and the Agent SDK"],
      ["ENABLE_TOOL_SEARCH=true", "or Claude Code may turn tool search off behind a proxy"],
    ],
  },
  {
    provider: /openai/i,
    // These SDKs expect the version in the base URL, where the others add it themselves.
    lines: (url, { base }) => [[`OPENAI_BASE_URL=${url}${/^$|\/v1$/.test(base) ? "/v1" : ""}`, "OpenAI's SDKs"]],
  },
  {
    provider: /gemini|generativelanguage/i,
    lines: (url) => [[`GOOGLE_GEMINI_BASE_URL=${url}`, "Google's Gen AI SDKs"]],
  },
];

/** What to put in an agent's environment. An upstream that names no provider gets the lines of all. */
export function setUpLines(proxyUrl: string, upstream: Upstream): string[] {
  const known = CLIENTS.filter(({ provider }) => provider.test(upstream.prefix + upstream.url.href));
  const lines = (known.length > 0 ? known : CLIENTS).flatMap((each) =>
    each.lines(proxyUrl + upstream.prefix, upstream),
  );
  const width = Math.max(...lines.map(([setting]) => setting.length));
  return [
    // The path is left out, since some gateways take a key in it.
    `To reach ${upstream.url.origin}${upstream.base && "/…"}, give the agent:`,
    ...lines.map(([setting, note]) => `  export ${setting.padEnd(width)}  # ${note}`),
  ];
}
