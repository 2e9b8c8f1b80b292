import type { CatalogueRecord } from "../../providers/tool-list.js";
import { addRefused, type BatchReply, ROUTES } from "../../support/collector-protocol.js";
import type { NoticeRow } from "../schema.js";
import { slicesOf } from "../slices.js";
import type { Batch } from "../store.js";
import { sendCatalogues } from "./catalogues.js";
import { type Client, Refusal } from "./client.js";

/** Little enough to encode in a millisecond, and for a gateway's usual limit of 1 MB. */
const CHARACTERS_PER_REQUEST = 512_000;
/** Characters an exchange. Most have about 1,000 and are not worth the CPU; those of a long conversation have more. */
const COMPRESS_ABOVE = 1600;

/** It starts anywhere, so that no two senders count alike. */
let requests = Math.floor(Math.random() * 2 ** 48);

/** Resolves once each exchange is stored or refused for good. After a rejection, all may be sent again. */
export async function sendBatch(client: Client, { exchanges, catalogues, sent = [] }: Batch): Promise<BatchReply> {
  const offered = new Map([...catalogues, ...sent].map((record) => [record.catalogue.id, record]));
  return sendEach(
    client,
    slicesOf(exchanges, CHARACTERS_PER_REQUEST, ({ length }) => length),
    offered,
  );
}

/** With no notices, it only asks whether the collector takes anything. */
export async function sendNotices(client: Client, notices: NoticeRow[]): Promise<void> {
  await postBatch(client, `"notices":${JSON.stringify(notices)}`);
}

async function postBatch(client: Client, fields: string, compress = false): Promise<BatchReply> {
  const nonce = (requests++).toString(36);
  const json = `{"nonce":"${nonce}",${fields}}`;
  const reply = await (compress
    ? client.sendCompressed<BatchReply>(ROUTES.batches, "stored", json)
    : client.send<BatchReply>(ROUTES.batches, "stored", () => [json]));
  // An older collector gives none back.
  if ((reply.nonce ?? nonce) !== nonce) throw new Error("the collector's reply was to another request");
  return reply;
}

type Offered = Map<string, CatalogueRecord>;

async function sendEach(client: Client, parts: Iterable<string[]>, offered: Offered): Promise<BatchReply> {
  let total: BatchReply = { stored: 0 };
  for (const part of parts) {
    const { stored, refused } = await sendPart(client, part, offered).catch(async (error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      const isTooMany = error.status === 413 && part.length > 1;
      if (isTooMany) return sendEach(client, slicesOf(part, Math.ceil(part.length / 2)), offered);
      // What refuses an empty batch too has found no fault with this one.
      await sendNotices(client, []);
      return { stored: 0, refused: { count: part.length, cause: error.message } };
    });
    total = { stored: total.stored + stored, refused: addRefused(total.refused, refused) };
  }
  return total;
}

async function sendPart(client: Client, exchanges: string[], offered: Offered): Promise<BatchReply> {
  const post = (): Promise<BatchReply> => {
    // Joined as the text that they are, for speed.
    const fields = `"offered":${JSON.stringify([...offered.keys()])},"exchanges":[${exchanges.join()}]`;
    return postBatch(client, fields, fields.length > COMPRESS_ABOVE * exchanges.length);
  };
  const first = await post();
  if (!first.missing) return first;

  const lacking = first.missing.flatMap((id) => offered.get(id) ?? []);
  const causes = await sendCatalogues(client, lacking);
  // The collector then refuses the exchanges that name one of these, and takes the others.
  for (const id of causes.keys()) offered.delete(id);
  const { stored, refused, missing } = await post();
  if (missing) throw new Error("the collector lost a catalogue that it had taken");
  const [cause] = causes.values();
  return { stored, refused: refused && { ...refused, cause: cause ?? refused.cause } };
}
