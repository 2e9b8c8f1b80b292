import { asset } from "../assets.js";
import { BASE } from "./base.js";
import { PARTS } from "./parts.js";

export const STYLESHEET = asset("page", "css", BASE + PARTS);

export const ICON = asset(
  "icon",
  "svg",
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><rect width="20" height="20" rx="5" fill="#2f62d9"/>
<path d="M4.5 6h11M6.5 10h7M8.5 14h3" stroke="#fff" stroke-width="2" stroke-linecap="round"/></svg>`,
);
