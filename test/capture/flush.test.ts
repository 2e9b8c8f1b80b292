import { expect, it, vi } from "vitest";
import { SqlStore } from "../../src/store/sql-store.js";
import { withDeadline } from "../../src/support/deadline.js";
import { newSight } from "../support/sight.js";
import { message, play } from "../support/traffic.js";

vi.mock("../../src/support/deadline.js", { spy: true });

it("gives each batch its own deadline, so that a long queue on a working store is flushed whole", async () => {
  const sight = newSight();
  await sight.ready();
  vi.mocked(withDeadline).mockClear();
  const { promise: slow, resolve } = gate();
  const ingest = vi
    .spyOn(SqlStore.prototype, "ingest")
    .mockImplementation(() => slow.then(() => ({ result: null, firstSeen: [] })));
  for (let count = 0; count < 1200; count++)
    await play(sight, { messages: [{ role: "user", content: "hi" }] }, message([]));

  const flushed = sight.flush();
  await vi.waitFor(() => expect(withDeadline).toHaveBeenCalledOnce());
  resolve();
  await flushed;
  expect(ingest.mock.calls.map(([{ exchanges }]) => exchanges.length)).toEqual([500, 500, 200]);
  expect(withDeadline).toHaveBeenCalledTimes(3);
});

function gate() {
  let resolve;
  const promise = new Promise((open) => (resolve = open));
  return { promise, resolve };
}
