import type { Answer, Step } from "../protocol.js";
import { startFinder } from "./finder.js";
import { element, find, onPress } from "./page.js";

export type Submit = (step: Required<Step>, answer: Answer) => unknown;

/** Brings one turn's answers to life. What was chosen stays in place if saving fails. */
export function startAnswers(answers: HTMLElement, submit: Submit): void {
  const { turn = "", label = "" } = answers.dataset;
  const several = find(HTMLElement, "[data-several]", answers);
  const save = find(HTMLButtonElement, "[data-save]", answers);
  const chips = find(HTMLElement, ".chosen", answers);
  /** Absent while one tool is the whole answer. */
  let chosen: Set<string> | undefined;

  const draw = (): void => {
    const names = [...(chosen ?? [])];
    several.ariaPressed = String(chosen !== undefined);
    Object.assign(save, { hidden: !chosen, disabled: names.length === 0 });
    for (const button of answers.querySelectorAll<HTMLElement>(".suggestions button")) {
      button.ariaPressed = chosen ? String(chosen.has(button.dataset.tool ?? "")) : null;
    }
    chips.hidden = names.length === 0;
    chips.replaceChildren(
      ...names.map((name) => {
        const chip = Object.assign(element("button", name), { ariaLabel: `Remove ${name}` });
        chip.dataset.tool = name;
        return chip;
      }),
    );
    // So that Enter saves, and does not press the last button again.
    answers.focus({ preventScroll: true });
  };
  const pick = (tool: string): void => {
    if (!chosen) return void submit({ turn, label }, { expected: [tool] });
    chosen.add(tool);
    draw();
  };

  onPress(answers, "[data-answer]", ({ dataset }) => submit({ turn, label }, JSON.parse(dataset.answer ?? "")));
  onPress(answers, "[data-tool]", ({ dataset: { tool = "" } }) => (chosen?.delete(tool) ? draw() : pick(tool)));
  onPress(answers, "[data-save]", () => submit({ turn, label }, { expected: [...(chosen ?? [])] }));
  onPress(answers, "[data-several]", () => {
    chosen = chosen ? undefined : new Set();
    draw();
  });
  startFinder(answers, turn, pick);
}
