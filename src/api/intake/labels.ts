import type { NewLabel, Receipt, WithdrawalReceipt } from "../../store/store.js";
import type { Intake } from "./intake.js";

/** A transaction holds the store's one lock. */
const MAX_TOGETHER = 200;

interface Group {
  labels: NewLabel[];
  /** `undefined` if they could not be stored together. */
  receipts: Promise<Receipt[] | undefined>;
}

/** For speed, labels that have to wait for the store anyway are stored together, at little more than the cost of one. */
export class Labels {
  readonly #intake: Intake;
  readonly #whenFree: () => Promise<void>;
  #open: Group | undefined;

  constructor(intake: Intake, whenFree: () => Promise<void>) {
    this.#intake = intake;
    this.#whenFree = whenFree;
  }

  /** Resolves after the commit. */
  async add(label: NewLabel): Promise<Receipt> {
    const { store, counted } = this.#intake;
    const group = (this.#open ??= this.#gather(label));
    const place = group.labels.push(label) - 1;
    if (group.labels.length === MAX_TOGETHER) this.#open = undefined;
    // Alone, it fails only for a cause of its own.
    return (await group.receipts)?.[place] ?? counted(store.label(label));
  }

  /** It waits as labels do, so that it neither overtakes one nor is overtaken. */
  async withdraw(id: string, position: number): Promise<WithdrawalReceipt> {
    const { store, counted } = this.#intake;
    this.#open = undefined;
    await this.#whenFree();
    return counted(store.withdraw(id, position));
  }

  #gather(first: NewLabel): Group {
    const { store, counted } = this.#intake;
    const labels: NewLabel[] = [];
    const storeAll = async (): Promise<Receipt[] | undefined> => {
      await this.#whenFree();
      if (this.#open?.labels === labels) this.#open = undefined;
      if (labels.length === 1) return [await counted(store.label(first))];
      return counted(store.run("addLabelsTogether", labels)).catch(() => undefined);
    };
    return { labels, receipts: storeAll() };
  }
}
