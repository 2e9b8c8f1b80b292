import { INSIGHT } from "./insight/index.js";
import { LOGIN } from "./login.js";
import { REVIEW } from "./review/index.js";
import { TURNS } from "./turns/index.js";
import type { Section } from "./visit.js";

export const SECTIONS: Section[] = [INSIGHT, TURNS, REVIEW, LOGIN];
