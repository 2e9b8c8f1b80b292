import type { Hono } from "hono";
import { createContext, useContext } from "hono/jsx";
import type { Toolsight } from "../api/toolsight.js";
import type { PrunedTime } from "../measure/pruned.js";
import type { RunTask } from "../store/tasks.js";
import type { Asset } from "./assets.js";
import type { Link } from "./links.js";
import type { Query, Scope } from "./scope.js";

/** What to offer. The server has already refused what the viewer may not do. */
export interface Viewer {
  mayReview: boolean;
  isLoggedIn: boolean;
}

export type LoginFault = "unknown" | "writeOnly";

/** All that a view knows of one request. */
export interface Visit {
  sight: Toolsight;
  run: RunTask;
  now: number;
  /** Under /ui, as `link` takes it. */
  path: string;
  /** The relative URL of where the app is mounted, so `${root}v1/labels` is the API's. */
  root: string;
  query: Query;
  scope: Scope;
  /** Where the range reaches into pruned time. `scope` is then the rounded one. */
  pruned?: PrunedTime;
  link: Link;
  viewer: Viewer;
  /** A template with `{traceId}` in it. */
  traceUrl?: string;
}

export interface PageEnv {
  /** `path` is from /ui on, whatever the prefix. */
  Bindings: { path: string; viewer: Viewer; fault?: LoginFault };
  Variables: { visit: Visit };
}

/** Some views, and the files that they need. Paths are given from /ui on. */
export interface Section {
  routes: (app: Hono<PageEnv>) => void;
  assets?: Asset[];
}

export const VisitContext = createContext<Visit | undefined>(undefined);

export function useVisit(): Visit {
  const visit = useContext(VisitContext);
  if (!visit) throw new Error("a component was rendered outside the layout");
  return visit;
}
