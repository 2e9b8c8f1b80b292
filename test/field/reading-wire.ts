import { idMaker, MODEL } from "../clients/model.js";
import { toolbox } from "../clients/tools.js";

export const bytesOf = (chunks) => Buffer.concat(chunks.map((chunk) => Buffer.from(chunk)));

/** One provider of a format, with no socket. Its conversations share its ids, as those of a real one would. */
export function providerOf(format, { streamed = false, id = idMaker() } = {}) {
  /** Passes one call through a tap. `pieces` are the chunks that the response arrives in. */
  async function pass(tap, request, pieces, { status = 200, requestId = id("req") } = {}) {
    const init = { status, headers: { "x-amzn-requestid": requestId } };
    const respond = async () => new Response(ReadableStream.from(pieces.map((piece) => Buffer.from(piece))), init);
    const url = `http://127.0.0.1${format.path(MODEL, streamed)}`;
    await (await tap.fetch(respond)(url, { method: "POST", body: JSON.stringify(request) })).arrayBuffer();
    return requestId;
  }

  const piecesOf = (reply) => (streamed ? format.chunks(reply) : [JSON.stringify(reply)]);

  /** A conversation that resends its history. Each step returns the id that the app would correct it by. */
  function conversation(tap, { hosted = false, tools = toolbox(hosted), history = [] } = {}) {
    const request = () => format.request({ model: MODEL, history, tools: tools.offered(), hosted, streamed });
    /** `edit` may change the body, for what a move cannot say. */
    async function reply(move, edit = (body) => body) {
      const body = edit(format.reply(move, id, MODEL));
      const requestId = await pass(tap, request(), piecesOf(body));
      history.push(...format.echo(body));
      const calls = format.callsIn(body);
      if (calls.length > 0) history.push(...format.results(calls.map((call) => [call, tools.run(call)])));
      return body.id ?? body.responseId ?? requestId;
    }
    const hear = (text) => void history.push(format.human(text));
    return {
      history,
      tools,
      request,
      hear,
      reply,
      refuse: (status) => pass(tap, request(), ["{}"], { status }),
      async turn(text, moves) {
        hear(text);
        const ids = [];
        for (const move of moves) ids.push(await reply(move));
        return ids[0];
      },
    };
  }

  return { pass, conversation };
}
