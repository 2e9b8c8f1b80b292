import type { Section } from "./visit.js";

export const SECTIONS: Section[] = [];
