import type { Context } from "hono";
import { show } from "./layout.js";
import type { LoginFault, PageEnv, Section } from "./visit.js";

const FAULTS: Record<LoginFault, string> = {
  unknown: "That is not one of this collector's tokens.",
  writeOnly: "That is a write token, which may not read. Give a read token or a review token.",
};

/** The form has no action, so it is sent to this address, with the view to go on to. */
function showLogin(c: Context<PageEnv>): Promise<Response> {
  const { fault } = c.env;
  return show(
    c,
    { title: "Log in", picker: false, outside: true, status: fault ? 403 : 200 },
    <form method="post" class="card">
      {fault && (
        <p class="notice bad" role="alert">
          {FAULTS[fault]}
        </p>
      )}
      <label>
        Token
        <input type="password" name="token" autocomplete="current-password" required autofocus />
      </label>
      <button type="submit" class="primary">
        Log in
      </button>
      <small>
        A read token shows every view. A review token also labels turns. Whoever runs this collector has them.
      </small>
    </form>,
  );
}

export const LOGIN: Section = { routes: (app) => void app.get("/ui/login", showLogin) };
