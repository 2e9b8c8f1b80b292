import { sum } from "../../measure/collections.js";
import type { CatalogueRecord } from "../../providers/tool-list.js";
import type { Batch } from "../../store/store.js";
import type { BatchFile } from "./files.js";
import type { Folder } from "./folder.js";
import { Damaged, type SpooledBatch } from "./format.js";

/** No further file joins a batch that holds this much. */
const MAX_CHARACTERS = 8_000_000;
const MAX_TOOLS = 50_000;

export interface Load {
  /** Those that `batch` is made of. */
  files: BatchFile[];
  batch: Batch;
  /** Exchanges of these files that are left out, since their catalogue is lost. */
  orphans: number;
  damaged: { file: BatchFile; cause: string }[];
}

type Records = Map<string, CatalogueRecord | undefined>;

/** Makes one batch of several files. */
export class Loader {
  readonly #folder: Folder;
  /** The last batch's catalogues, which are as a rule the next one's, by the id that the files know them by. */
  #last: Records = new Map();

  constructor(folder: Folder) {
    this.#folder = folder;
  }

  async load(files: BatchFile[], onUnreadable: (file: BatchFile, error: unknown) => void): Promise<Load> {
    const load: Omit<Load, "batch"> = { files: [], orphans: 0, damaged: [] };
    const records: Records = new Map();
    const exchanges: string[] = [];
    /** Taken or sent by other processes. */
    const others: BatchFile[] = [];
    let characters = 0;
    for (const file of files) {
      try {
        const read = (await this.#folder.take(file)) ? await this.#folder.read(file) : undefined;
        if (!read) {
          others.push(file);
          continue;
        }
        const whole = await this.#withCatalogues(read, records);
        exchanges.push(...whole);
        load.files.push(file);
        load.orphans += file.count - whole.length;
        characters += sum(whole.map(({ length }) => length));
      } catch (error) {
        if (error instanceof Damaged) load.damaged.push({ file, cause: `${file.name}: ${error.message}` });
        else onUnreadable(file, error);
      }
      const tools = sum([...records.values()].map((record) => record?.catalogue.tools.length ?? 0));
      if (characters > MAX_CHARACTERS || tools > MAX_TOOLS) break;
    }
    if (others.length > 0) await this.#folder.forget(others);
    this.#last = records;
    return { ...load, batch: { exchanges, catalogues: [...records.values()].flatMap((record) => record ?? []) } };
  }

  forget(): void {
    this.#last = new Map();
  }

  /** Adds the catalogues to `records`, and returns the exchanges that have theirs. */
  async #withCatalogues({ catalogues, exchanges }: SpooledBatch, records: Records): Promise<string[]> {
    let whole = exchanges;
    for (const id of catalogues) {
      if (!records.has(id)) records.set(id, this.#last.get(id) ?? (await this.#folder.catalogue(id)));
      const now = records.get(id)?.catalogue.id;
      if (now === undefined) whole = whole.filter((json) => !json.includes(`"${id}"`));
      else if (now !== id) whole = whole.map((json) => json.replaceAll(`"${id}"`, `"${now}"`));
    }
    return whole;
  }
}
