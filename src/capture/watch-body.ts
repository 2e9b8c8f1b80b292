import { isErrored, isReadable } from "node:stream";
import { hiddenField } from "./hidden-field.js";
import { relay } from "./relay.js";
import type { Viewer } from "./viewer.js";

type Stream = ReadableStream<unknown>;
type Method = "getReader" | "values" | "cancel" | "pipeTo" | "pipeThrough" | "tee";

interface Watch {
  viewer: Viewer;
  /** Takes over every method, once the app has used one that reads where we cannot see. */
  standIn?: Stream;
}

interface Step {
  done?: boolean;
  value?: unknown;
}

const watches = hiddenField<Watch>();
/** For each class of response, whether it reads its body by the stream's own methods. */
const verdicts = new WeakMap<object, boolean>();
/** Made at the first response, since naming `ReadableStream` makes Node load it. */
let watchedPrototype: object | undefined;

/**
 * Has this one stream show `viewer` what is read from it, or returns false. It is here for speed, to spare a second
 * stream and response. Another toolsight's stream, or a subclass, is left alone.
 */
export function watchInPlace(response: Response, body: Stream, viewer: Viewer): boolean {
  const isPlain = Object.getPrototypeOf(body) === ReadableStream.prototype && !Object.hasOwn(body, "getReader");
  if (!isPlain || !readsOpenly(response)) return false;
  if (!Reflect.setPrototypeOf(body, (watchedPrototype ??= createPrototype()))) return false;
  watches.set(body, { viewer });
  return true;
}

function readsOpenly(response: Response): boolean {
  const prototype: object = Object.getPrototypeOf(response);
  let verdict = verdicts.get(prototype);
  if (verdict === undefined) {
    // A subclass's constructor is the app's code, and not ours to run.
    verdict = Object.hasOwn(prototype, Symbol.toStringTag) && probe(response.constructor);
    verdicts.set(prototype, verdict);
  }
  return verdict;
}

/** Node's `text()` and `clone()` call the stream's `getReader()` and `tee()`. No standard says that they must. */
function probe(responseClass: Response["constructor"]): boolean {
  const calls = (method: "getReader" | "tee", use: (response: Response) => unknown): boolean => {
    const body = new ReadableStream({ start: (controller) => controller.close() });
    let called = false;
    before(body, method, () => (called = true));
    use(Reflect.construct(responseClass, [body]));
    return called;
  };
  try {
    return calls("getReader", (it) => it.text().catch(() => {})) && calls("tee", (it) => it.clone());
  } catch {
    return false;
  }
}

function createPrototype(): object {
  return Object.create(ReadableStream.prototype, {
    getReader: method(getReader),
    values: method(values),
    [Symbol.asyncIterator]: method(values),
    cancel: method(cancel),
    pipeTo: method(onStandIn("pipeTo")),
    pipeThrough: method(onStandIn("pipeThrough")),
    tee: method(onStandIn("tee")),
    locked: { get: locked, configurable: true },
  });
}

function getReader(this: Stream, options?: { mode?: string }): unknown {
  const watch = watches.get(this);
  if (!watch || watch.standIn || options?.mode !== undefined) return native(standInFor(this), "getReader", [options]);
  const reader = new ReadableStreamDefaultReader(this);
  let released = false;
  // Not `bind`, which makes each reader's function a stranger to the compiler.
  const read = (): Promise<Step> => ReadableStreamDefaultReader.prototype.read.call(reader);
  Object.defineProperty(reader, "read", method(watchedRead(read, this, watch.viewer)));
  before(reader, "releaseLock", () => (released = true));
  before(reader, "cancel", () => released || watch.viewer.end("aborted"));
  return reader;
}

function values(this: Stream, options?: { preventCancel?: boolean }): unknown {
  const watch = watches.get(this);
  if (!watch || watch.standIn) return native(standInFor(this), "values", [options]);
  const iterator = ReadableStream.prototype.values.call(this, options);
  Object.defineProperty(iterator, "next", method(watchedRead(iterator.next.bind(iterator), this, watch.viewer)));
  if (!options?.preventCancel) before(iterator, "return", () => watch.viewer.end("aborted"));
  return iterator;
}

function cancel(this: Stream, reason?: unknown): unknown {
  const watch = watches.get(this);
  if (!this.locked) watch?.viewer.end("aborted");
  return native(watch?.standIn ?? this, "cancel", [reason]);
}

function locked(this: Stream): unknown {
  return Reflect.get(ReadableStream.prototype, "locked", watches.get(this)?.standIn ?? this);
}

function onStandIn(name: Method): (...args: unknown[]) => unknown {
  return function (this: Stream, ...args) {
    return native(standInFor(this), name, args);
  };
}

/** Pipes, tees and BYOB readers get at the chunks from inside a stream, so they are given a relay of it. */
function standInFor(stream: Stream): Stream {
  const watch = watches.get(stream);
  // One that is locked refuses in its own words.
  if (!watch || (!watch.standIn && stream.locked)) return stream;
  const source = {
    getReader: () => new ReadableStreamDefaultReader(stream),
    cancel: (reason: unknown) => ReadableStream.prototype.cancel.call(stream, reason),
  };
  return (watch.standIn ??= relay(() => source, watch.viewer));
}

function watchedRead(read: () => Promise<Step>, stream: Stream, viewer: Viewer): () => Promise<Step> {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- Node's checks take web streams too, which their types omit
  const checked = stream as unknown as NodeJS.ReadableStream;
  const seen = (step: Step): Step => {
    if (!step.done) viewer.show(step.value);
    // An iterator that the app has left says that it is done, though the stream may be read on.
    else if (!isReadable(checked)) viewer.end();
    return step;
  };
  const failed = (error: unknown): never => {
    // A read also fails when its reader lets go of a stream that is well.
    if (isErrored(checked)) viewer.fail(error);
    throw error;
  };
  return () => read().then(seen, failed);
}

function native(stream: Stream, name: Method, args: unknown[]): unknown {
  return Reflect.apply(ReadableStream.prototype[name], stream, args);
}

/** Has one object call `notice` ahead of one of its methods. */
function before(target: object, name: string, notice: () => unknown): void {
  const inner = Reflect.get(target, name);
  const outer = (...args: unknown[]): unknown => {
    notice();
    return Reflect.apply(inner, target, args);
  };
  Object.defineProperty(target, name, method(outer));
}

function method(value: unknown): PropertyDescriptor {
  return { value, configurable: true, writable: true };
}
