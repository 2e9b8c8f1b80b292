/** Where in its file something stands. */
export interface Place {
  line?: number;
  /** Such as `entry 12`, where a line may hold many. */
  part?: string;
}

/** One line of JSON Lines, one member of a JSON list or one row of a sheet; or why it could not be read. */
export type Entry = Place & ({ value: unknown } | { fault: string });

/** The limit of a response that is recorded live, too. */
export const MAX_ENTRY_BYTES = 64_000_000;
export const TOO_LONG = `longer than the limit of ${MAX_ENTRY_BYTES / 1e6} MB`;
