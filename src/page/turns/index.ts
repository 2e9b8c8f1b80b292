import type { Section } from "../visit.js";
import { showTurns } from "./list.js";
import { TURN_STYLES } from "./styles.js";
import { showTurn } from "./turn.js";

export const TURNS: Section = {
  routes(app) {
    app.get("/ui/turns", showTurns);
    app.get("/ui/turn", showTurn);
  },
  assets: [TURN_STYLES],
};
