import { randomUUID } from "node:crypto";
import type { FC, PropsWithChildren } from "hono/jsx";
import { isKnown } from "../../measure/label.js";
import type { TurnDetail } from "../../store/review/detail.js";
import type { Suggestion } from "../../store/review/tools.js";
import type { Answer } from "./protocol.js";

const ORIGINS: Record<Suggestion["from"], string> = {
  called: "called",
  retrieved: "retrieved",
  next: "called next",
  catalogue: "catalogue",
};

/** The script presses whatever names the key in `aria-keyshortcuts`. */
export const Key: FC<PropsWithChildren<{ name: string } & Record<string, unknown>>> = ({ name, children, ...rest }) => (
  <button type="button" aria-keyshortcuts={name} {...rest}>
    <kbd aria-hidden="true">{name}</kbd>
    {children}
  </button>
);

const Whole: FC<PropsWithChildren<{ name: string; answer: Answer }>> = ({ name, answer, children }) => (
  <Key name={name} data-answer={JSON.stringify(answer)}>
    {children}
  </Key>
);

/** Each showing has a label id of its own, so withdrawing that label leaves whatever stood before. */
export const Answers: FC<PropsWithChildren<{ detail: TurnDetail; suggestions: Suggestion[] }>> = (props) => {
  const { turn, labels, hiddenCatalogue } = props.detail;
  const guess = labels.find(({ id, source }) => id === turn.label?.id && !isKnown(source));
  const called = turn.calls.length + turn.builtinCalls.length > 0;
  return (
    <div class="answers" tabindex={-1} data-turn={turn.id} data-label={`review_${randomUUID()}`}>
      <div class="row">
        <Whole name="r" answer={{ confirmed: true }}>
          {called ? "Called right" : "Right to call nothing"}
        </Whole>
        <Whole name="n" answer={{ expected: [] }}>
          No tool
        </Whole>
        {called && (
          <Whole name="w" answer={{ wrongArguments: true }}>
            Wrong arguments
          </Whole>
        )}
        {guess?.expected && (
          <Whole name="g" answer={{ expected: guess.expected, wrongArguments: guess.wrongArguments }}>
            As guessed
          </Whole>
        )}
        {props.children}
      </div>
      <div class="row">
        <div class="finder">
          <input
            role="combobox"
            aria-label="Find a tool"
            aria-autocomplete="list"
            aria-expanded="false"
            aria-controls="matches"
            aria-keyshortcuts="/"
            placeholder={hiddenCatalogue ? "Press / to find or name a tool" : "Press / to find any tool"}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            maxlength={200}
          />
          <div class="popup">
            <ul id="matches" role="listbox" aria-label="Tools" />
            <p role="status" />
          </div>
        </div>
        <Key name="m" data-several aria-pressed="false">
          Several
        </Key>
        <Key name="Enter" data-save class="primary" hidden>
          Save
        </Key>
      </div>
      <div class="row chosen" role="group" aria-label="Chosen tools" hidden />
      <div class="suggestions" role="group" aria-label="Suggested tools">
        {props.suggestions.map(({ id, description, from }, index) => (
          <Key name={String(index + 1)} data-tool={id} title={description}>
            <span>
              <span class="name">
                <code>{id}</code> <small>{ORIGINS[from]}</small>
              </span>
              <span class="description">{description}</span>
            </span>
          </Key>
        ))}
      </div>
    </div>
  );
};
