import { isTranscriptLine, Transcript } from "../providers/claude-code/transcript.js";
import type { Interpreter } from "../providers/interpreter.js";
import { array, isObject, type Json, string } from "../providers/json.js";
import { messageOf } from "../support/errors.js";
import type { Entry, Place } from "./entry.js";
import { type InputFile, nameOfFile } from "./files.js";
import { isLabel, labelOf } from "./labels/label.js";
import { UnknownFormatError } from "./traffic/format.js";
import { harCall, isHarEntry } from "./traffic/har.js";
import { isPair, pairCall } from "./traffic/pair.js";
import { Traffic, type TrafficParts } from "./traffic/traffic.js";
import type { Writer } from "./writer.js";

/** A file in a folder is given up after this many entries that are none of ours. */
const MAX_FOREIGN = 200;
/** A file that was named is read to its end, however late its first entry of ours. */
const MAX_REMEMBERED = 100_000;

export interface ReaderParts extends TrafficParts {
  writer: Writer;
  interpreter: Interpreter;
  /** One that has learnt nothing yet, and knows these search tools besides those of the command. */
  newInterpreter(searchTools: string[]): Interpreter;
  clock(): number;
}

/** Tells what each entry of one file is, by its content, and hands it on. */
export class FileReader {
  /** Some entry was of a format that we read. Until then, nothing is said of the others. */
  recognised = false;
  /** The first entry that was broken rather than foreign. */
  firstFault: (Place & { reason: string }) | undefined;
  readonly #parts: ReaderParts;
  readonly #file: InputFile;
  readonly #traffic: Traffic;
  /** What came before the file was recognised. */
  readonly #early: Entry[] = [];
  #transcript: Transcript | undefined;
  #declaring: { names: string; interpreter: Interpreter } | undefined;

  constructor(parts: ReaderParts, file: InputFile) {
    this.#parts = parts;
    this.#file = file;
    this.#traffic = new Traffic(parts, file.modified);
  }

  get isForeign(): boolean {
    return !this.recognised && !this.#file.named && this.#early.length >= MAX_FOREIGN;
  }

  add(entry: Entry): void {
    const { line, part } = entry;
    const place = { line, ...(part !== undefined && { part }) };
    if ("fault" in entry) return this.#fault(place, entry.fault);
    try {
      if (isObject(entry.value) && this.#read(entry.value, place)) return;
      const fault = "not a transcript line, a `request` with its `response`, or a label with a `reference`";
      // It may turn out to be a transcript's, which has many types of line.
      const mayMatter = !this.recognised && isTyped(entry.value) && this.#early.length < MAX_FOREIGN;
      if (mayMatter) this.#early.push(entry);
      else this.#skip(place, fault);
    } catch (error) {
      if (!(error instanceof UnknownFormatError)) this.#recognise();
      this.#fault(place, messageOf(error));
    }
  }

  end(): void {
    const { writer } = this.#parts;
    writer.addCalls(this.#traffic.end());
    writer.addCalls(this.#transcript?.end() ?? []);
  }

  #read(record: Json, place: Place): boolean {
    const { writer, interpreter } = this.#parts;
    // A log of requests may have a `type` and a `sessionId` too, so those alone come last.
    if ("parentUuid" in record && isTranscriptLine(record)) this.#readTranscript(record);
    else if (isHarEntry(record)) writer.addCalls(this.#traffic.add(harCall(record), {}, interpreter));
    else if (isRecording(record)) this.#readRecording(record, place);
    else if (isPair(record)) writer.addCalls(this.#traffic.add(pairCall(record), record, this.#interpreterFor(record)));
    else if (isLabel(record)) this.#readLabel(record, place);
    else if (this.#transcript ? isTyped(record) : isTranscriptLine(record)) this.#readTranscript(record);
    else return false;
    this.#recognise();
    return true;
  }

  #readTranscript(line: Json): void {
    const { writer, interpreter, agent } = this.#parts;
    this.#transcript ??= new Transcript(interpreter.memory, { agent }, this.#file.modified);
    this.#recognise();
    writer.addCalls(this.#transcript.add(line));
  }

  /** A recording stands alone: what others taught, such as the names of search tools, does not apply to it. */
  #readRecording(recording: Json, { line, part }: Place): void {
    const interpreter = this.#parts.newInterpreter(searchToolsOf(recording));
    this.#recognise();
    for (const [index, pair] of array(recording.exchanges).entries()) {
      try {
        if (!isObject(pair)) throw new Error("not a `request` with its `response`");
        this.#parts.writer.addCalls(this.#traffic.add(pairCall(pair), { ...recording, ...pair }, interpreter));
      } catch (error) {
        this.#skip({ line, part: `${part === undefined ? "" : `${part}, `}exchange ${index + 1}` }, messageOf(error));
      }
    }
  }

  #readLabel(record: Json, place: Place): void {
    const { writer, summary, times } = this.#parts;
    const label = labelOf(record, this.#parts.clock(), times);
    if (label) writer.addLabel(label, { file: nameOfFile(this.#file), ...place });
    else summary.labels.blank++;
  }

  #interpreterFor(pair: Json): Interpreter {
    const searchTools = searchToolsOf(pair);
    if (searchTools.length === 0) return this.#parts.interpreter;
    const names = JSON.stringify(searchTools);
    if (this.#declaring?.names !== names)
      this.#declaring = { names, interpreter: this.#parts.newInterpreter(searchTools) };
    return this.#declaring.interpreter;
  }

  #recognise(): void {
    if (this.recognised) return;
    this.recognised = true;
    for (const entry of this.#early.splice(0)) this.add(entry);
  }

  #fault(place: Place, reason: string): void {
    this.firstFault ??= { ...place, reason };
    this.#skip(place, reason);
  }

  #skip(place: Place, reason: string): void {
    if (this.recognised) this.#parts.summary.skipped.add({ file: nameOfFile(this.#file), ...place, reason });
    else if (this.#early.length < MAX_REMEMBERED) this.#early.push({ ...place, fault: reason });
  }
}

function isTyped(value: unknown): boolean {
  return isObject(value) && typeof value.type === "string";
}

function isRecording({ exchanges }: Json): boolean {
  return array(exchanges).some((each) => isObject(each) && isPair(each));
}

function searchToolsOf(record: Json): string[] {
  return array(record.searchTools).flatMap((name) => string(name) ?? []);
}
