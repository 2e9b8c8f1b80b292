import { ask, attempt, element, find } from "./page.js";

/** Type-ahead over the turn's catalogue, as an ARIA combobox. The server does the matching. */
export function startFinder(answers: HTMLElement, turn: string, pick: (tool: string) => void): void {
  const input = find(HTMLInputElement, "[role=combobox]", answers);
  const list = find(HTMLElement, "[role=listbox]", answers);
  const note = find(HTMLElement, ".popup [role=status]", answers);
  let names: string[] = [];
  let active = -1;
  /** The text that the list is for. */
  let listed = "";
  let asking: Promise<unknown> | undefined;
  const typed = (): string => input.value.trim();

  const activate = (index: number): void => {
    active = index;
    for (const [place, option] of [...list.children].entries()) option.ariaSelected = String(place === index);
    const option = list.children[index];
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  };
  const close = (): void => {
    [names, listed, input.ariaExpanded] = [[], "", "false"];
    activate(-1);
  };
  const choose = (name: string | undefined): void => {
    if (name === undefined) return;
    input.value = "";
    close();
    answers.focus({ preventScroll: true });
    pick(name);
  };

  const show = async (text: string): Promise<void> => {
    const { tools, total, hiddenCatalogue } = await ask("tools", { turn, typed: text });
    if (document.activeElement !== input || typed() === "") return;
    const unlisted = {
      id: text,
      description: hiddenCatalogue ? "Use this name. Not every tool is listed." : "A tool that the catalogue lacks",
    };
    const all = tools.some(({ id }) => id === text) ? tools : [...tools, unlisted];
    list.replaceChildren(
      ...all.map(({ id, description }, index) => {
        const option = Object.assign(element("li"), { id: `match-${index}`, role: "option" });
        option.append(element("code", id), element("small", description));
        option.addEventListener("click", () => choose(id));
        return option;
      }),
    );
    const some = total > tools.length ? `The best ${tools.length} of ` : "";
    note.textContent = `${some}${total.toLocaleString("en")} ${total === 1 ? "match" : "matches"}`;
    [names, listed, input.ariaExpanded] = [all.map(({ id }) => id), text, "true"];
    // Where every tool is listed, a name that matches none is most likely a slip.
    activate(total > 0 || hiddenCatalogue ? 0 : -1);
  };
  /** One request at a time, and always for the latest text. */
  const refresh = async (): Promise<void> => {
    for (let text = ""; typed() !== text && typed() !== ""; ) {
      text = typed();
      await attempt("Tools could not be listed", () => show(text));
    }
  };
  const update = (): Promise<unknown> => (asking ??= refresh().finally(() => (asking = undefined)));

  const enter = async (): Promise<void> => {
    const text = typed();
    if (text === listed) return choose(names[active]);
    // The list for this text has not been seen yet, so only a whole name is taken from it.
    await update();
    if (listed === text && names[active] === text) choose(text);
  };

  const onKey: Record<string, (() => unknown) | undefined> = {
    ArrowDown: () => activate(active + 1 < names.length ? active + 1 : 0),
    ArrowUp: () => activate((active > 0 ? active : names.length) - 1),
    Enter: enter,
    Escape() {
      input.value = "";
      answers.focus({ preventScroll: true });
    },
  };
  input.addEventListener("keydown", (event) => {
    const act = event.isComposing ? undefined : onKey[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  });
  for (const type of ["input", "focus"]) input.addEventListener(type, () => (typed() === "" ? close() : void update()));
  input.addEventListener("blur", close);
  // A click in the list must not take the focus, which would close it first.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}
