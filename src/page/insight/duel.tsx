import type { Child, FC } from "hono/jsx";
import type { Turn } from "../../measure/view.js";
import type { Definition } from "../../store/insight/catalogues.js";
import { cut } from "../../support/cut.js";
import { Badge, Card, ToolLink } from "../components.js";
import { plural } from "../format.js";
import { lackedWords, queriesOf, WORD } from "./words.js";

const WORDS_SHOWN = 16;
const TEXT_SHOWN = 2000;

export interface Contender {
  name: string;
  definition?: Definition;
}

interface DuelProps {
  loser: Contender;
  winner?: Contender;
  /** Those that the loser lost. */
  turns: Turn[];
}

/** A tool's description, beside that of the tool which gets its requests. */
export const Duel: FC<DuelProps> = ({ loser, winner, turns }) => {
  const asked = turns.filter((turn) => queriesOf(turn).length > 0);
  const words = loser.definition ? lackedWords(asked, loser.definition, winner?.definition) : [];
  const marked = new Set(words.map(({ word }) => word));
  const isTextKept = asked.length > 0 || turns.every(({ searches }) => searches.length === 0);
  return (
    <Card id="descriptions" title={winner ? "The two descriptions" : "Its description"}>
      <div class="duel">
        <Described {...loser} badge={winner && <Badge>needed</Badge>} />
        {winner && <Described {...winner} badge={<Badge tone="bad">got ahead</Badge>} marked={marked} />}
      </div>
      {!isTextKept && (
        <p class="muted">
          No query text is kept, so the words that it lacks cannot be told. Turn on <code>captureText</code> to see
          them.
        </p>
      )}
      {asked.length > 0 && loser.definition && (
        <div class="stack">
          <h3>
            Query words that <code>{loser.name}</code> lacks
          </h3>
          <ul class="words">
            {words.slice(0, WORDS_SHOWN).map(({ word, turns, winnerHas }) => (
              <li class={winnerHas ? "won" : undefined}>
                {winnerHas ? <mark>{word}</mark> : word} <small>{turns}</small>
                {winnerHas && <span class="unseen">, which the other has</span>}
              </li>
            ))}
          </ul>
          <small>
            {words.length === 0 ? "It has every word of" : "With how many searched for each, of"} the latest{" "}
            {plural(asked.length, "turn")} that it lost.{" "}
            {words.some(({ winnerHas }) => winnerHas) && "The other tool has those in bold."}
          </small>
        </div>
      )}
    </Card>
  );
};

const Described: FC<Contender & { badge?: Child; marked?: Set<string> }> = ({ name, definition, badge, marked }) => (
  <div>
    <div class="row">
      <ToolLink tool={name} /> {badge}
    </div>
    {definition?.description ? (
      <blockquote dir="auto">
        {cut(definition.description, TEXT_SHOWN)
          .split(WORD)
          .map((part) => (marked?.has(part.toLowerCase()) ? <mark>{part}</mark> : part))}
      </blockquote>
    ) : (
      <p class="muted">{definition ? "No description was seen." : "It is in no catalogue that was seen here."}</p>
    )}
  </div>
);
