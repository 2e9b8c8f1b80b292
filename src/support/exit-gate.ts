// Node stops worker threads at exit, and a native addon that is stopped in mid-call aborts the whole process. So the
// host's exit waits for the call under way, and the worker starts no other.

const SHUT = 0;
const BUSY = 1;
const MAX_WAIT_MS = 5000;

/** Memory shared by a worker and the thread that started it. */
export type Gate = Int32Array<SharedArrayBuffer>;

const watched = new Set<Gate>();
let own: Gate | undefined;

export function newGate(): Gate {
  return new Int32Array(new SharedArrayBuffer(8));
}

/** In the starting thread. Returns the function to call once the worker has ended. */
export function shutAtExit(gate: Gate): () => void {
  if (watched.size === 0) process.on("exit", shutAll);
  watched.add(gate);
  return () => {
    watched.delete(gate);
    if (watched.size === 0) process.off("exit", shutAll);
  };
}

function shutAll(): void {
  for (const gate of watched) Atomics.store(gate, SHUT, 1);
  for (const gate of watched) Atomics.wait(gate, BUSY, 1, MAX_WAIT_MS);
}

/** In the worker, before any `uninterrupted` call. */
export function obey(gate: Gate): void {
  own = gate;
}

/** Outside a worker it only makes the call. */
export function uninterrupted<T>(call: () => T): T {
  if (!own) return call();
  Atomics.store(own, BUSY, 1);
  try {
    if (Atomics.load(own, SHUT) === 0) return call();
  } finally {
    Atomics.store(own, BUSY, 0);
    Atomics.notify(own, BUSY);
  }
  // Here it is safe to be stopped.
  for (;;) Atomics.wait(own, SHUT, 1);
}
