import type { NewLabel, Receipt } from "../../store/store.js";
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
    const group = (this.#open ??= this.#gather());
    const place = group.labels.push(label) - 1;
    if (group.labels.length === MAX_TOGETHER) this.#open = undefined;
    // Alone, it fails only for a cause of its own.
    return (await group.receipts)?.[place] ?? counted(store.label(label));
  }

  #gather(): Group {
    const { store, counted } = this.#intake;
    const labels: NewLabel[] = [];
    const storeAll = async (): Promise<Receipt[] | undefined> => {
      await this.#whenFree();
      if (this.#open?.labels === labels) this.#open = undefined;
      return labels.length > 1 ? counted(store.run("addLabelsTogether", labels)).catch(() => undefined) : undefined;
    };
    return { labels, receipts: storeAll() };
  }
}
