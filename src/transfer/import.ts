import type { Settings } from "../api/options.js";
import { textKeeper } from "../capture/text.js";
import { createClock } from "../measure/order.js";
import { Interpreter } from "../providers/interpreter.js";
import type { Store } from "../store/store.js";
import { messageOf } from "../support/errors.js";
import { Health } from "../support/health.js";
import { type Content, openContent } from "./bytes.js";
import type { Entry } from "./entry.js";
import { FileReader, type ReaderParts } from "./file-reader.js";
import { type InputFile, type Listing, nameOfFile } from "./files.js";
import { entriesOf, whyUnread } from "./layout.js";
import { Summary } from "./summary.js";
import type { DateOrder } from "./time.js";
import { Writer } from "./writer.js";

export interface ImportOptions {
  store: Store;
  settings: Settings;
  dateOrder?: DateOrder;
  /** Called often, with the bytes read so far. */
  onProgress?: (bytes: number, summary: Summary) => void;
}

/** Rejects only if the store fails. What is wrong with a file is in the summary. */
export async function importFiles(listing: Listing, options: ImportOptions): Promise<Summary> {
  const parts = partsOf(options);
  const { summary, writer } = parts;
  let bytes = 0;
  const onBytes = (count: number): void => options.onProgress?.((bytes += count), summary);

  summary.files.passedOver = listing.unopened;
  for (const { path, reason } of listing.unreadable) summary.skipped.add({ file: path, reason });
  let done = 0;
  for (const file of listing.files) {
    await importFile(file, parts, onBytes);
    // A file that is passed over is not read to its end.
    done += file.size;
    onBytes(Math.max(0, done - bytes));
  }
  await writer.end();
  return summary;
}

function partsOf({ store, settings, dateOrder }: ImportOptions): ReaderParts {
  const summary = new Summary();
  const health = new Health(settings.onWarning);
  const keep = textKeeper(settings, health);
  const newInterpreter = (searchTools: string[]): Interpreter =>
    new Interpreter({ ...settings, keep, searchTools: [...settings.searchTools, ...searchTools] });
  return {
    agent: settings.agent,
    summary,
    writer: new Writer(store, summary, health),
    times: { dateOrder, note: (note) => summary.note(note) },
    interpreter: newInterpreter([]),
    newInterpreter,
    clock: createClock(Date.now),
  };
}

async function importFile(file: InputFile, parts: ReaderParts, onBytes: (count: number) => void): Promise<void> {
  const { summary, writer } = parts;
  const reader = new FileReader(parts, file);
  let content: Content | undefined;
  let failure: string | undefined;
  // Apart from the loop below, so that a failure of the store is not taken for one of the file.
  const entries = async function* (): AsyncGenerator<Entry> {
    try {
      content = await openContent(file.path, onBytes);
      yield* entriesOf(content) ?? [];
    } catch (error) {
      failure = `could not be read to its end: ${messageOf(error)}`;
    } finally {
      content?.close();
    }
  };

  for await (const entry of entries()) {
    reader.add(entry);
    if (reader.isForeign) break;
    if (writer.isFull) await writer.makeRoom();
  }
  reader.end();

  const name = nameOfFile(file);
  if (reader.recognised) summary.files.read++;
  if (failure !== undefined) summary.skipped.add({ file: name, reason: failure });
  if (reader.recognised || failure !== undefined) return;
  if (file.named)
    summary.skipped.add({ file: name, ...(reader.firstFault ?? { reason: whyUnread(content?.head ?? "") }) });
  else summary.files.passedOver++;
}
