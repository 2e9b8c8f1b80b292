import type { Step } from "../protocol.js";
import { type Submit, startAnswers } from "./answers.js";
import { ask, attempt, find, onPress, showProblem } from "./page.js";
import { onPresence } from "./presence.js";
import { keepTrail, loadTrail } from "./trail.js";

/** A new turn takes no answer until it has been on show this long with no key pressed. */
const GLANCE_MS = 300;

/** Takes the reviewer through a queue, one leased turn at a time. */
export function startQueue(desk: HTMLElement): void {
  const reviewer = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const status = find(HTMLElement, "#status");
  const undoButton = find(HTMLButtonElement, "#undo");
  const drawing = find(HTMLFormElement, "#draw");
  const trail = loadTrail();
  let working = false;
  let glance: number | undefined;
  let estimating: Promise<unknown> | undefined;

  const waitForGlance = (): void => {
    desk.ariaBusy = "true";
    clearTimeout(glance);
    if (!working) glance = setTimeout(() => (desk.ariaBusy = "false"), GLANCE_MS);
  };
  /** One thing at a time. What is pressed meanwhile is dropped, since it would fall on a turn not yet seen. */
  const act = async (work: () => Promise<unknown>): Promise<void> => {
    if (working) return;
    working = true;
    waitForGlance();
    showProblem("");
    await work();
    working = false;
    undoButton.disabled = trail.steps.length === 0;
    keepTrail(trail);
    waitForGlance();
  };

  /** Apart from the queue, as a report may be slow. Changes that come while one is made share the next. */
  let isStale = false;
  const estimate = (): void => {
    isStale = true;
    estimating ??= attempt("The estimate could not be renewed", async () => {
      while (isStale) {
        isStale = false;
        find(HTMLElement, "#estimate").innerHTML = (await ask("progress", {})).html;
      }
    }).finally(() => (estimating = undefined));
  };

  const show = async (undo?: Step): Promise<string | undefined> => {
    const skipped = trail.skipped.filter((turn) => turn !== undo?.turn);
    const { html, turn, waiting } = await ask("next", { reviewer, skipped, undo });
    trail.skipped = skipped;
    desk.innerHTML = html;
    for (const [queue, turns] of Object.entries(waiting)) {
      find(HTMLElement, `[data-waiting="${queue}"]`).textContent = turns.toLocaleString("en");
    }
    if (turn !== undefined) startAnswers(find(HTMLElement, ".answers", desk), submit);
    desk.focus({ preventScroll: true });
    // All of the turn where it fits, and else its start.
    const fits = desk.offsetHeight < innerHeight - Number.parseInt(getComputedStyle(desk).scrollMarginTop, 10);
    if (status.textContent !== "") desk.scrollIntoView({ block: fits ? "nearest" : "start" });
    return turn;
  };
  const showNext = async (): Promise<void> => {
    if (await attempt("The next turn could not be had", show)) return;
    desk.replaceChildren(find(HTMLTemplateElement, "#stalled").content.cloneNode(true));
  };

  const submit: Submit = (step, answer) =>
    act(async () => {
      const saved = await attempt("Not saved, so answer again", async () => {
        status.textContent = `Saved: ${(await ask("label", { ...step, answer })).said}.`;
      });
      if (!saved) return void (status.textContent = "");
      trail.steps.push(step);
      await showNext();
      estimate();
    });
  const skip = (): Promise<void> => {
    const { turn = "" } = find(HTMLElement, ".answers", desk).dataset;
    trail.steps.push({ turn });
    trail.skipped.push(turn);
    status.textContent = desk.querySelector("#skipping") ? "Skipped, which widens the interval." : "Skipped.";
    return showNext();
  };
  const undo = async (): Promise<void> => {
    const step = trail.steps.at(-1);
    const isBack = (await show(step)) === step?.turn;
    trail.steps.pop();
    status.textContent = isBack ? "Undone. Here is that turn again." : "Undone. Someone else has that turn now.";
    estimate();
  };
  const draw = async (): Promise<void> => {
    const { drawn } = await ask("audit", { count: find(HTMLInputElement, "input", drawing).valueAsNumber });
    if (drawn > 0 && drawing.dataset.then) return location.assign(drawing.dataset.then);
    status.textContent = drawn > 0 ? `Drew ${drawn.toLocaleString("en")} at random.` : "No turn is left to draw.";
    await showNext();
    estimate();
  };

  const renew = async (): Promise<void> => {
    const answers = desk.querySelector<HTMLElement>(".answers");
    const turn = answers?.dataset.turn;
    if (working || turn === undefined) return;
    const { held } = await ask("renew", { reviewer, turn }).catch(() => ({ held: true }));
    if (held || working || !answers?.isConnected) return;
    status.textContent = "Someone else has taken or answered that turn.";
    await act(showNext);
  };

  const holdBack = (event: Event): void => {
    if (desk.ariaBusy !== "true" || !(event.target instanceof Element) || !event.target.closest(".answers button"))
      return;
    event.stopPropagation();
    waitForGlance();
  };
  desk.addEventListener("click", holdBack, { capture: true });
  onPress(desk, "[data-skip]", () => act(skip));
  onPress(desk, "[data-retry]", () => act(showNext));
  onPress(desk, "[data-again]", () => {
    trail.skipped = [];
    return act(showNext);
  });
  undoButton.addEventListener("click", () => void act(() => attempt("Not undone", undo)));
  drawing.addEventListener("submit", (event) => {
    event.preventDefault();
    void act(() => attempt("No audit was drawn", draw));
  });
  onPresence(renew);
  // If this is lost, the lease runs out by itself.
  addEventListener("pagehide", () => void ask("release", { reviewer }).catch(() => undefined));
  addEventListener("pageshow", ({ persisted }) => persisted && void act(showNext));
  void act(showNext);
}
