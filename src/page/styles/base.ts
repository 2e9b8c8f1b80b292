/** Colours, type, controls and the frame around every view. */
export const BASE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --sunken: #f0f2f5; --line: #e1e4ea; --edge: #848c9b;
  --text: #1a1f29; --muted: #59626f; --accent: #2456c9; --accent-soft: #e7eefd; --on-accent: #fff;
  --good: #17703f; --good-soft: #e3f4ea; --bad: #b42b26; --bad-soft: #fdebe9; --warn: #855400; --warn-soft: #fcf1d8;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
  --radius: 8px; --gutter: max(16px, calc((100% - 1200px) / 2));
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #171b22; --sunken: #1f242d; --line: #2a303b; --edge: #6b7585;
    --text: #e4e7ec; --muted: #9aa4b2; --accent: #86adff; --accent-soft: #1c2a47; --on-accent: #0f1217;
    --good: #62cf92; --good-soft: #15301f; --bad: #ff8f85; --bad-soft: #3a1d1c; --warn: #e9b957; --warn-soft: #352a12;
  }
}
*, ::before, ::after { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  margin: 0; background: var(--page); color: var(--text); font-variant-numeric: tabular-nums;
  font: 14px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif; overflow-wrap: break-word;
}
h1, h2, h3, p, ul, ol, dl, dd, figure, pre, blockquote { margin: 0; }
h1 { font-size: 22px; line-height: 1.25; letter-spacing: -0.01em; overflow-wrap: anywhere; }
h2 { font-size: 15px; }
h3 { font-size: 13px; }
h1, h2, h3, b, strong { font-weight: 600; }
small { font-size: 12px; color: var(--muted); }
a { color: var(--accent); text-decoration: none; }
a:hover, p a, li a { text-decoration: underline; text-decoration-thickness: 1px; text-underline-offset: 3px; }
p a, li a { text-decoration-color: color-mix(in srgb, currentColor 35%, transparent); }
code, pre, kbd, .tool { font-family: var(--mono); font-size: 0.92em; overflow-wrap: anywhere; }
pre { padding: 10px 12px; border-radius: 6px; background: var(--sunken); white-space: pre-wrap; }
kbd { padding: 0 5px; border: 1px solid var(--edge); border-bottom-width: 2px; border-radius: 4px; }
mark { padding: 0 2px; border-radius: 3px; background: var(--warn-soft); color: inherit; font-weight: 600; }
time { white-space: nowrap; }
summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; border-radius: 4px; }
main:focus-visible { outline: none; }

button, .button, input, select {
  min-height: 32px; max-width: 100%; padding: 4px 10px; border: 1px solid var(--edge); border-radius: 6px;
  background: var(--card); color: var(--text); font: inherit;
}
button, .button { display: inline-flex; gap: 6px; align-items: center; justify-content: center; cursor: pointer; }
button:hover, .button:hover { background: var(--sunken); text-decoration: none; }
button:disabled { opacity: 0.5; cursor: default; }
button.primary, .button.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
label { display: grid; gap: 2px; color: var(--muted); font-size: 12px; }
label > input, label > select { font-size: 14px; }

.muted { color: var(--muted); }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
.skip { position: absolute; top: -60px; left: 8px; z-index: 3; padding: 8px 12px; background: var(--card); }
.skip:focus { top: 8px; }

.top { display: flex; flex-wrap: wrap; gap: 0 24px; padding: 0 var(--gutter); border-bottom: 1px solid var(--line); background: var(--card); }
.brand { display: flex; gap: 8px; align-items: center; min-height: 44px; color: var(--text); font-size: 15px; font-weight: 600; }
.top nav { display: flex; gap: 0 20px; overflow-x: auto; }
.top nav a { padding: 13px 0 11px; border-bottom: 2px solid transparent; color: var(--muted); white-space: nowrap; outline-offset: -2px; }
.top a:hover { color: var(--text); text-decoration: none; }
.top nav [aria-current] { border-color: var(--accent); color: var(--text); font-weight: 600; }
.top form { display: flex; gap: 10px; align-items: center; margin-left: auto; }
.top button { min-height: 28px; padding-block: 2px; border-color: var(--line); font-size: 13px; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; padding: 20px var(--gutter); }
main.narrow { max-width: 420px; margin: 12vh auto 0; padding-inline: 16px; }
body > footer { padding: 0 var(--gutter) 28px; color: var(--muted); font-size: 12px; }
.title { display: flex; flex-wrap: wrap; gap: 10px 24px; align-items: start; justify-content: space-between; }
.title > :first-child { flex: 1 1 320px; min-width: 0; }
.title p { margin-top: 2px; color: var(--muted); }

.picker { position: relative; display: flex; flex-wrap: wrap; gap: 8px; max-width: 100%; font-size: 13px; }
.segments, .menu > summary { border: 1px solid var(--line); border-radius: 6px; background: var(--card); }
.segments { display: inline-flex; flex-wrap: wrap; padding: 2px; }
.segments a { padding: 3px 9px; border-radius: 4px; color: var(--muted); }
.segments [aria-current], .menu [aria-current] { background: var(--accent-soft); color: var(--accent); font-weight: 600; }
.menu { max-width: 100%; }
.menu > summary { padding: 5px 10px; overflow-wrap: anywhere; }
.menu > :not(summary) {
  position: absolute; z-index: 2; display: grid; gap: 2px; min-width: 160px; max-width: 100%; max-height: 60vh; margin-top: 4px;
  padding: 6px; overflow: auto; border: 1px solid var(--line); border-radius: var(--radius); background: var(--card); box-shadow: 0 8px 24px #0003;
}
.menu > form { right: 0; gap: 10px; padding: 12px; }
.menu a { padding: 5px 8px; border-radius: 4px; color: var(--text); overflow-wrap: anywhere; }
@media (max-width: 560px) {
  .top nav { order: 1; width: 100%; flex-wrap: wrap; gap: 0 6px; justify-content: space-between; font-size: 12px; }
  .top nav a { padding-top: 6px; }
  .picker { gap: 6px; font-size: 12px; }
  .segments a { padding-inline: 7px; }
  h1 { font-size: 19px; }
}
`;
