import { asset } from "../assets.js";

export const TURN_STYLES = asset(
  "turns",
  "css",
  `
.filters { gap: 8px; }
.filters summary { color: var(--muted); font-size: 13px; }
.filters details .fields { margin-top: 8px; }
.fields { display: flex; flex-wrap: wrap; gap: 8px 12px; align-items: end; }
.fields > label { flex: 1 1 130px; grid-template-columns: minmax(0, 1fr); }
.fields > .wide { flex: 3 1 240px; }
.fields > .check { display: flex; flex: none; gap: 6px; align-items: center; color: var(--text); font-size: 14px; }
.paging p { flex: 1 1 240px; }
.paging { gap: 8px 16px; }

.turn-link { overflow-wrap: anywhere; }
.turns td:first-child { width: 1%; padding-right: 24px; }
.turns td:nth-child(2) { width: 36%; }
.turns td:is(:nth-child(3), :nth-child(4)) { width: 22%; }
.turns td:last-child { width: 1%; white-space: nowrap; }
.turns .agent, .names > * { display: block; }
.names > * + * { margin-top: 4px; }
@media (max-width: 760px) {
  .turns thead { display: none; }
  .turns :is(table, tbody) { display: block; }
  .turns tr { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 3px 8px; padding: 10px 0; border-top: 1px solid var(--line); }
  .turns tr:first-child { padding-top: 0; border: 0; }
  .turns tr td:nth-child(n) { grid-column: 1 / -1; width: auto; padding: 0; border: 0; }
  .turns tr td:first-child { grid-area: 1 / 1 / 2 / 2; }
  .turns tr td:last-child { grid-area: 1 / 2 / 2 / 3; }
  .turns td:empty { display: none; }
  .turns .agent { display: inline; }
  .names { position: relative; padding-left: 56px; }
  .names::before { content: attr(data-heading); position: absolute; left: 0; color: var(--muted); font-size: 12px; line-height: 20px; }
}

.split { display: grid; grid-template-columns: minmax(0, 7fr) minmax(0, 5fr); gap: 16px; align-items: start; }
@media (max-width: 860px) { .split { grid-template-columns: minmax(0, 1fr); } }
.pane { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; }
.finding { display: grid; gap: 4px; }
.finding p:first-child { font-size: 15px; }
.request { max-height: 320px; overflow-y: auto; padding: 2px 0 2px 12px; border-left: 3px solid var(--accent); font-size: 16px; white-space: pre-wrap; overflow-wrap: anywhere; }
.copyable { user-select: all; }
.pane q { overflow-wrap: anywhere; }
.stack q { font-weight: 600; }
.stack q + small { display: block; }
.results { display: grid; grid-template-columns: minmax(0, 1fr); gap: 2px; padding: 0; list-style: none; }
.results li { display: grid; grid-template-columns: 26px minmax(0, 1fr); align-items: baseline; padding: 4px 8px; border-radius: 6px; }
.results a:not(:hover) { text-decoration: none; }
.results .needed { background: color-mix(in srgb, var(--good-soft) 55%, transparent); }
.results pre { max-height: 200px; margin-top: 4px; overflow-y: auto; }
.unfound { padding-top: 12px; border-top: 1px dashed var(--edge); }
.rank, .description { color: var(--muted); font-size: 13px; }
.description { overflow-wrap: anywhere; }
.results li:not(.needed) .description { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 3; }
.label { display: grid; grid-template-columns: minmax(0, 1fr); gap: 2px; }
.label + .label { padding-top: 12px; border-top: 1px solid var(--line); }
button.quiet { min-height: 24px; margin-left: auto; padding: 0 6px; border: 0; color: var(--accent); font-size: 13px; }
`,
);
