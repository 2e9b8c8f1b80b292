import { type Logger, pino } from "pino";
import { printable } from "./text.js";

/** Past this, lines are dropped: a reader that has stalled must not use up the collector's memory. */
const MAX_UNREAD_BYTES = 1024 * 1024;

/** Writes to stderr: a JSON object a line, or at a terminal plain words. */
export function createLog(level: string, stream: NodeJS.WriteStream = process.stderr): Logger {
  // A reader that has gone is no reason to stop collecting.
  stream.on("error", () => undefined);
  const write = (line: string): void => {
    if (stream.writableLength < MAX_UNREAD_BYTES) stream.write(stream.isTTY ? inWords(line) : line);
  };
  const formatters = { level: (label: string): object => ({ level: label }) };
  return pino({ name: "toolsight", level, timestamp: pino.stdTimeFunctions.isoTime, formatters }, { write });
}

function inWords(line: string): string {
  const {
    time,
    level,
    msg,
    name: _name,
    pid: _pid,
    hostname: _host,
    ...rest
  }: Record<string, string> = JSON.parse(line);
  const fields = Object.entries(rest).map(([key, value]) => `${key}: ${value}`);
  return `${printable(`${time} ${level}: ${msg}${fields.length > 0 ? ` (${fields.join(", ")})` : ""}`)}\n`;
}
