import { reading } from "../task.js";
import { selectAgents } from "./agents.js";

export const INSIGHT_TASKS = { agents: reading(selectAgents) };
