import { type Asset, asset } from "../assets.js";
import { TURN_STYLES } from "../turns/styles.js";
import type { Viewer } from "../visit.js";
import { SCRIPT } from "./script.generated.js";

const STYLES = `
kbd { text-transform: uppercase; }
button kbd, summary kbd { flex: none; min-width: 20px; background: var(--card); color: var(--text); font-size: 12px; line-height: 17px; text-align: center; }
@media (hover: none) { kbd { display: none; } }
.labeller > summary { list-style: none; }
.labeller[open] > summary { margin-bottom: 12px; }

.progress { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)) minmax(0, 1.35fr); gap: 6px 24px; padding: 12px 16px; }
#estimate { display: contents; }
.progress h2 { color: var(--muted); font-size: 13px; font-weight: 500; }
.progress .rate.large b { font-size: 22px; }
.progress .rate.large { display: block; min-height: 28px; line-height: 28px; }
.progress .drawing { display: grid; grid-area: 1 / 4; gap: 4px; align-content: start; padding-left: 24px; border-left: 1px solid var(--line); }
.progress .basis-note { grid-column: 1 / -1; color: var(--muted); font-size: 13px; }
main:has(#desk .empty) #draw button { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
.drawing input { width: 76px; }
.drawing .segments { justify-self: start; font-size: 13px; }
.band { display: block; width: 100%; height: 8px; margin: 2px 0 4px; border-radius: 4px; background: var(--sunken); }
.band rect { fill: var(--accent); }
.band rect:first-child { opacity: 0.3; }

.queues { justify-content: space-between; }
.queues .segments a { padding: 5px 12px; }
.queues .segments b { margin-left: 2px; }
#status { flex: 1 1 200px; min-width: 0; overflow: hidden; color: var(--muted); text-align: right; text-overflow: ellipsis; white-space: nowrap; }
#problem { position: sticky; top: 8px; z-index: 2; }
#desk { outline: none; scroll-margin-top: 56px; }
#desk .split { grid-template-columns: minmax(0, 5fr) minmax(0, 6fr); }
#desk h3 { margin-bottom: -6px; color: var(--muted); font-weight: 500; }
#desk .results li { padding-block: 1px; }
#desk .aside { color: var(--muted); overflow-wrap: anywhere; }
.answers { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; outline: none; }
[aria-busy="true"] .answers { opacity: 0.55; }
.answers .row { gap: 6px; }
.answers [aria-pressed="true"] { border-color: var(--accent); background: var(--accent-soft); }
.suggestions { display: grid; grid-template-columns: minmax(0, 1fr); }
.suggestions:empty { display: none; }
.suggestions button { gap: 10px; align-items: baseline; justify-content: start; padding: 3px 6px; border-color: transparent; text-align: left; }
.suggestions button > span { flex: 1; min-width: 0; }
.suggestions .name { display: flex; gap: 8px; align-items: baseline; justify-content: space-between; }
.suggestions .name small { flex: none; }
.suggestions .description, .finder li small { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.chosen button { font-family: var(--mono); font-size: 13px; overflow-wrap: anywhere; }
.chosen button::after { content: "×"; color: var(--muted); }
.answers > .row { position: relative; }
.answers [data-skip] { margin-left: auto; }
.finder { flex: 1 1 180px; }
.finder input { width: 100%; }
.finder .popup { position: absolute; top: 100%; z-index: 1; width: 100%; margin-top: 4px; border: 1px solid var(--edge); border-radius: 6px; background: var(--card); box-shadow: 0 8px 24px #0003; }
.finder [aria-expanded="false"] + .popup { display: none; }
.finder ul { max-height: 320px; overflow-y: auto; padding: 4px; list-style: none; }
.finder li { padding: 4px 8px; border-radius: 4px; cursor: pointer; }
.finder li:hover { background: var(--sunken); }
.finder li[aria-selected="true"] { background: var(--accent-soft);  outline: 1px solid var(--accent); }
.finder [role="status"] { padding: 4px 12px; border-top: 1px solid var(--line); color: var(--muted); font-size: 12px; }
@media (max-width: 860px) {
  #desk .split, .progress { grid-template-columns: minmax(0, 1fr); }
  .progress { order: 1; }
  .progress :is(.drawing, .basis-note) { grid-area: auto; }
  .progress .drawing { padding: 12px 0 0; border: 0; border-top: 1px solid var(--line); }
  .queues .segments { flex: 1 1 100%; justify-content: space-between; }
  .queues .segments a { padding-inline: 8px; }
  #status { text-align: left; }
}
`;

export const OWN_ASSETS = [asset("review", "css", STYLES), asset("review", "js", SCRIPT)];

/** All that a view needs to show a turn, and the script for a viewer who may label it. */
export function reviewAssets({ mayReview }: Viewer): Asset[] {
  return [TURN_STYLES, ...OWN_ASSETS].filter(({ kind }) => mayReview || kind !== "js");
}
