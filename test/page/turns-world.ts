import { createApp } from "../../src/server/app.js";
import { newSight } from "../support/sight.js";
import { BM25, conversation, deferred, result, search, turn, use } from "../support/traffic.js";

export const TOOLS = [
  BM25,
  deferred("calendar_create_event", { description: "Book a meeting in the calendar." }),
  deferred("calendar_list_events", { description: "List the events of a day." }),
  deferred("email_send", { description: "Send an email." }),
  deferred("slack_post", { description: "Post a message to a Slack channel." }),
  deferred("weather_forecast", { description: "Tell whether it will rain." }),
];

export const MARKUP = `<img src=x onerror=alert(1)>"'&amp;</textarea><script>alert(2)</script>`;

export function newWorld(options = {}, appOptions = {}) {
  const sight = newSight({ captureText: true, ...options });
  const app = createApp(sight, appOptions);
  const post = (name, body, query = "", headers = {}) =>
    app.request(`/ui/review-${name}${query}`, {
      method: "POST",
      headers: { accept: "application/json", "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  const ask = async (name, body, query = "") => (await post(name, body, query)).json();
  return {
    sight,
    app,
    post,
    ask,
    next: (reviewer, query = "", more = {}) => ask("next", { reviewer, skipped: [], ...more }, query),
    html: async (path) => (await app.request(path)).text(),
    /** By default it finds two tools and calls the first. Gives the turn's id. */
    add: async (more = {}) => {
      const usual = { tools: TOOLS, searches: [["email_send", "slack_post"]], calls: ["email_send"] };
      return (await turn(sight, { ...usual, ...more })).id;
    },
  };
}

export async function addMany(world, count, more = {}) {
  const ids: string[] = [];
  for (let index = 0; index < count; index++) ids.push(await world.add({ text: `Request number ${index}`, ...more }));
  return ids;
}

/** A turn with markup wherever there can be text. */
export async function addMarkedUp(sight) {
  const name = `tool${MARKUP}`;
  const chat = conversation(sight, { tools: [...TOOLS, deferred(name, { description: MARKUP })], model: MARKUP });
  const call = use(name, { text: MARKUP });
  const { id } = await chat.say(MARKUP, [...search([name], MARKUP), call]);
  await chat.answer([result(call)]);
  return { id, name };
}

/** What a reader sees of some HTML. */
export const textOf = (html) =>
  html
    .replace(/<\/?(?:a|b|code|q|strong|time)\b[^>]*>/g, "")
    .replace(/<[^>]*>/g, " ")
    .replaceAll("&#39;", "'")
    .replace(/\s+/g, " ");
