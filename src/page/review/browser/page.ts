import type { Routes } from "../protocol.js";

const PATIENCE_MS = 70_000;

export function find<T extends Element>(kind: new () => T, selector: string, within: ParentNode = document): T {
  const found = within.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** For text that comes as data. Only HTML that the server has escaped is ever inserted as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, text = ""): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** The agent, the range and the queue go along in the query. */
export async function ask<Name extends keyof Routes>(
  name: Name,
  sent: Routes[Name]["sent"],
): Promise<Routes[Name]["reply"]> {
  const response = await fetch(`${location.pathname.endsWith("/") ? "../" : ""}review-${name}${location.search}`, {
    method: "POST",
    headers: { accept: "application/json", "content-type": "application/json" },
    body: JSON.stringify(sent),
    keepalive: name === "release",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => Promise.reject(new Error("the server did not answer")));
  const reply: (Routes[Name]["reply"] & { error?: string }) | undefined = await response.json().catch(() => undefined);
  if (!response.ok || !reply) throw new Error(reply?.error ?? `unexpected reply (HTTP ${response.status})`);
  return reply;
}

/** Shows a failure, after the words `failing`, until something else is tried. Resolves to whether the work was done. */
export async function attempt(failing: string, work: () => Promise<unknown>): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    showProblem(`${failing}: ${error instanceof Error ? error.message : String(error)}.`);
    return false;
  }
}

export function showProblem(text: string): void {
  Object.assign(find(HTMLElement, "#problem"), { textContent: text, hidden: text === "" });
}

/** Calls `act` when something in `within` that matches is clicked, or its key is pressed. */
export function onPress(within: Element, selector: string, act: (pressed: HTMLElement) => unknown): void {
  within.addEventListener("click", ({ target }) => {
    const pressed = target instanceof Element ? target.closest(selector) : null;
    if (pressed instanceof HTMLElement) act(pressed);
  });
}
