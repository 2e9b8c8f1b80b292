/** The shared components. */
export const PARTS = `
.card { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; align-content: start; padding: 16px; border: 1px solid var(--line); border-radius: var(--radius); background: var(--card); }
.card > header p { color: var(--muted); font-size: 13px; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 16px; }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; align-content: start; }
.row { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; }
form.row { align-items: end; }

.scroll { position: relative; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 7px 16px 7px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: baseline; }
th:last-child, td:last-child { padding-right: 0; }
thead th { padding-top: 0; color: var(--muted); font-size: 12px; font-weight: 500; vertical-align: bottom; }
tbody tr:last-child > * { border-bottom: 0; }
td:has(> .tool) { min-width: 16ch; }
.numeric { text-align: right; }
td.numeric { white-space: nowrap; }

.rate { position: relative; }
.rate small, .rate .muted { white-space: nowrap; }
.rate.large b { font-size: 28px; line-height: 1.15; letter-spacing: -0.02em; }
.badge, .basis { display: inline-block; padding: 0 7px; border-radius: 10px; background: var(--sunken); color: var(--muted); font-size: 12px; font-weight: 500; line-height: 20px; white-space: nowrap; }
.badge.good { background: var(--good-soft); color: var(--good); }
.badge.bad { background: var(--bad-soft); color: var(--bad); }
.badge.warn { background: var(--warn-soft); color: var(--warn); }
.basis.estimated { background: var(--accent-soft); color: var(--accent); }

.empty { display: grid; gap: 4px; justify-items: center; padding: 28px 16px; border: 1px dashed var(--edge); border-radius: var(--radius); text-align: center; overflow-wrap: anywhere; }
.card .empty { padding: 20px 16px; border: 0; background: var(--sunken); }
.empty > div { max-width: 64ch; color: var(--muted); }
.notice { padding: 10px 14px; border-left: 3px solid var(--accent); border-radius: 4px; background: var(--accent-soft); }
.notice.bad { border-color: var(--bad); background: var(--bad-soft); }
.notice.warn { border-color: var(--warn); background: var(--warn-soft); }
.notice.good { border-color: var(--good); background: var(--good-soft); }
.facts { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 6px 16px; }
.facts dt { color: var(--muted); }
@media (max-width: 560px) {
  .card { padding: 12px; }
  th, td { padding-right: 10px; }
  .folds thead, .folds td:empty { display: none; }
  .folds, .folds tbody, .folds tr { display: block; }
  .folds tr { padding: 8px 0; border-top: 1px solid var(--line); }
  .folds td { position: relative; display: block; padding: 1px 0 1px 96px; border: 0; text-align: left; }
  .folds td::before { content: attr(data-head); position: absolute; top: 3px; left: 0; color: var(--muted); font-size: 12px; }
}
`;
