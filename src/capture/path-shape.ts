const MAX_PATH = 2000;
const MAX_SEGMENTS = 12;
const VERSION = /^v\d{1,2}(?:(?:alpha|beta)\d?)?$/;
/** A segment is kept only if it is made of these. Any other may be a tenant's name, an id or a key. */
const WORDS = new Set(
  `accounts agent agents ai aigc answer anthropic api ask assistant async azure bedrock call chat claude cohere complete
  completion completions content conversation conversations converse create custom deployments endpoints engines gateway
  gemini generate generation generations google infer inference interactions internal invocations invoke language llm
  llms locations message messages mistral model models ollama openai predict predictions projects prompt proxy publishers
  query raw reply respond response responses run runs server services serving stream streaming text threads vertex with`.split(
    /\s+/,
  ),
);

/** Without the host, the query and the fragment. */
export function pathOf(url: string): string {
  const [start = ""] = url.slice(0, MAX_PATH).split(/[?#]/, 1);
  return start.replace(/^(?:[a-z][a-z\d+.-]*:)?\/\/[^/]*/i, "").replace(/\/$/, "");
}

/** A path that is safe to store and to log: `/tenants/acme/models/m-7:predict` keeps `models` and `predict`. */
export function shapeOf(path: string): string {
  const segments = path.split("/").filter(Boolean).slice(-MAX_SEGMENTS);
  return `/${segments.map((segment) => segment.split(":").slice(-2).map(masked).join(":")).join("/")}`;
}

function masked(part: string): string {
  const words = part.split(/[-_]|(?<=[a-z])(?=[A-Z])/);
  return words.length <= 4 && words.every((word) => WORDS.has(word.toLowerCase()) || VERSION.test(word)) ? part : "*";
}
