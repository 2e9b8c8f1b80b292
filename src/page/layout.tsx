import type { Context } from "hono";
import { raw } from "hono/html";
import type { Child, FC, PropsWithChildren } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { describePruned } from "../measure/pruned.js";
import type { Asset } from "./assets.js";
import { Empty } from "./components.js";
import { Picker } from "./picker.js";
import { ICON, STYLESHEET } from "./styles/index.js";
import { type PageEnv, useVisit, VisitContext } from "./visit.js";

const NAVIGATION = [
  ["", "Overview"],
  ["changes", "What changed"],
  ["pairs", "Look-alikes"],
  ["turns", "Turns"],
  ["review", "Review"],
] as const;

export interface Frame {
  /** The document's title, and the heading unless `heading` is given. */
  title: string;
  heading?: Child;
  lead?: Child;
  /** The entry of the navigation that the view belongs to. Default: its own path. */
  under?: (typeof NAVIGATION)[number][0];
  /** Scripts and stylesheets of the view's own. Its section must list them too. */
  assets?: Asset[];
  /** `false` for a view that the agent and the range do not bear on, and `dates` for one that an age does not. */
  picker?: false | "dates";
  /** For the log-in: narrow, with no navigation. */
  outside?: true;
  status?: ContentfulStatusCode;
}

export async function show(c: Context<PageEnv>, frame: Frame, content: Child): Promise<Response> {
  const { visit } = c.var;
  const agents = frame.picker === false ? undefined : await visit.run("agents", undefined);
  const page = (
    <VisitContext.Provider value={visit}>
      {raw("<!doctype html>")}
      <Layout {...frame} agents={agents}>
        {content}
      </Layout>
    </VisitContext.Provider>
  );
  return c.html(page, frame.status ?? 200);
}

export function showError(
  c: Context<PageEnv>,
  status: ContentfulStatusCode,
  title: string,
  message: string,
): Promise<Response> {
  const home = c.var.visit.link("", { from: undefined, to: undefined, agent: undefined });
  const content = (
    <Empty title={message}>
      <a href={home}>Go to the overview</a>
    </Empty>
  );
  return show(c, { title, status, picker: false }, content);
}

const Layout: FC<PropsWithChildren<Frame & { agents?: string[] }>> = (props) => {
  const { link, path, root, viewer, pruned } = useVisit();
  const { title, heading = title, lead, under = path, assets = [], agents, outside } = props;
  const urlOf = ({ file }: Asset): string => `${root}ui/assets/${file}`;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · toolsight`}</title>
        <link rel="icon" href={urlOf(ICON)} />
        {[STYLESHEET, ...assets].map((each) =>
          each.kind === "js" ? (
            <script type="module" src={urlOf(each)} />
          ) : (
            <link rel="stylesheet" href={urlOf(each)} />
          ),
        )}
      </head>
      <body>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <header class="top">
          <a class="brand" href={link("")}>
            <img src={urlOf(ICON)} alt="" width={20} height={20} />
            toolsight
          </a>
          <nav aria-label="Views" hidden={outside}>
            {NAVIGATION.map(([to, name]) => (
              <a href={link(to)} aria-current={to === under ? "page" : undefined}>
                {name}
              </a>
            ))}
          </nav>
          {viewer.isLoggedIn && (
            <form method="post" action={`${root}ui/logout`}>
              {!viewer.mayReview && <small>Read only</small>}
              <button type="submit">Log out</button>
            </form>
          )}
        </header>
        <main id="main" class={outside && "narrow"} tabindex={-1}>
          <div class="title">
            <div>
              <h1>{heading}</h1>
              {lead && <p>{lead}</p>}
            </div>
            {agents && <Picker agents={agents} ages={props.picker !== "dates"} />}
          </div>
          {pruned && <p class="notice">{describePruned(pruned)}</p>}
          {props.children}
        </main>
        <footer hidden={outside}>Times are UTC. Intervals are 95%, and cover noise, not the bias of a basis.</footer>
      </body>
    </html>
  );
};
