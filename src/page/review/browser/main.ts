import { startAnswers } from "./answers.js";
import { ask, attempt, find, onPress } from "./page.js";
import { startQueue } from "./queue.js";

/** A key presses the control on show that names it. A key that is held down counts once. */
function pressByKey(event: KeyboardEvent): void {
  const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
  if (repeat || ctrlKey || metaKey || altKey || !(target instanceof Element)) return;
  if (key === "Escape" && target instanceof HTMLInputElement) target.blur();
  if (target.matches(key === "Enter" ? "input, select, button, a, summary" : "input, select")) return;
  const control = [...document.querySelectorAll<HTMLElement>("[aria-keyshortcuts]")].find(
    (each) => each.ariaKeyShortcuts?.toLowerCase() === key.toLowerCase() && each.checkVisibility(),
  );
  if (!control) return;
  event.preventDefault();
  if (!(control instanceof HTMLInputElement)) return control.click();
  control.focus();
  control.select();
}

/** On a turn's own page. Its keys work only while the answers are open, so a stray one labels nothing. */
function startLabelling(card: HTMLElement): void {
  const labeller = find(HTMLDetailsElement, "details", card);
  const place = find(HTMLElement, "div", labeller);
  let working = false;
  const change = async (failing: string, work: () => Promise<unknown>): Promise<void> => {
    if (working) return;
    working = true;
    if (await attempt(failing, work)) location.reload();
    else working = false;
  };
  const open = async (): Promise<void> => {
    place.innerHTML = (await ask("answers", { turn: labeller.dataset.of ?? "" })).html;
    const answers = find(HTMLElement, ".answers", place);
    startAnswers(answers, (step, answer) =>
      change("Not saved, so answer again", () => ask("label", { ...step, answer })),
    );
    answers.focus();
  };
  labeller.addEventListener("toggle", () => {
    if (labeller.open && !place.hasChildNodes()) void attempt("The answers could not be had", open);
  });
  onPress(card, "[data-withdraw]", ({ dataset: { withdraw: label = "" } }) =>
    change("Not withdrawn", () => ask("withdraw", { label })),
  );
}

addEventListener("keydown", pressByKey);
const desk = document.getElementById("desk");
if (desk) startQueue(desk);
else startLabelling(find(HTMLElement, "#labelling"));
