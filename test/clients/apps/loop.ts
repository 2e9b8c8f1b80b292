import { MODEL } from "../model.js";
import { toolbox } from "../tools.js";

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

/**
 * The agent loop of an app whose client takes and gives the bodies of `format`. `send` and `sendStreamed` give a
 * whole reply, `stream` its events, and `idOf` the id that the app would correct it by.
 */
export function agentLoop(format, { send, sendStreamed, stream, idOf = (reply) => reply.id }, options = {}) {
  const { hosted, streamed, tools = toolbox(hosted) } = options;
  const history = [];
  const request = () =>
    format.request({ model: MODEL, history: [...history], tools: tools.offered(), hosted, streamed });
  return {
    history,
    async say(text, signal) {
      history.push(format.human(text));
      const replies = [];
      for (;;) {
        const reply = await (streamed ? sendStreamed : send)(request(), signal);
        replies.push(reply);
        history.push(...format.echo(reply));
        const calls = format.callsIn(reply);
        if (calls.length === 0) return { id: idOf(reply), replies };
        history.push(...format.results(calls.map((call) => [call, tools.run(call)])));
      }
    },
    stream(text, signal) {
      history.push(format.human(text));
      return stream(request(), signal);
    },
  };
}
