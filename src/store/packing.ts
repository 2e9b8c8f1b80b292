/** Rollups and their journal as they are stored: the number of a dictionary, and JSON deflated with that. */
import { deflateRawSync, inflateRawSync } from "node:zlib";

/** What they mostly hold, the commonest last. Stored bytes refer into it by offset, so it may NEVER change. To do better, add another. */
const SUMS = String.raw`["toolTrials\n\n\n\nnone\nmiss\t",[0],[1]],["toolTrials\n\n\n\nnone\npassedOver\t",["found\n\n\n\nnone\n
["searched\n\n\n\nnone\n",["prompt\n\n\n\nnone\n",["culprit\n\n\n\nknown\n",["labelSource\n",["lookalikePair\n\n\n\nnone\n",
{"tails":["miss","passedOver","reports","reportedLookalike","lookalike","needlessTool","noSearch","abandoned","emptySearch","failedSearch","lookalike\t0","noSearch\t0","abandoned\t0"
["trials\nclaude-\n\n\nnone\n",[0,1,2,3,4,5,6,7,8,9],[1,1,1,1,1,1,1,1,1,1]],["lists\n",["events\n",["toolEvents\n",
"runs":[["toolRate\n\n\n\nnone\nretrievalRecall\t1\t1\t",[0],[1]],["toolRate\n\n\n\nnone\nfirstSearchRecall\t1\t1\t",[0],[1]],["toolRate\n\n\n\nnone\nselectionAccuracy\t1\t1\t",[0],[1]],["toolRate\n\n\n\nnone\nfirstPickAccuracy\t1\t1\t",[0],[1]],["toolRate\n\n\n\nnone\nturnAccuracy\t1\t1\t",[0],[1]],["serverRate\n\n\n\nnone\nretrievalRecall\t1\t1\t",["confusion\n\n\n\nnone\n",
{"tails":["","input","output","cacheRead","cacheWrite","3","turnsWithSearch","searches","calls","callsWithInvalidArguments","abandonedTurns","emptySearches","1","2","definitionsLoaded","definitionsSpared","correct","total","other",
"retrievalRecall\t1\t1\t","firstSearchRecall\t1\t1\t","selectionAccuracy\t1\t1\t","firstPickAccuracy\t1\t1\t","turnAccuracy\t1\t1\t"],"runs":[["exchanges\nclaude-\n\n\nnone\n",[0],[1]],["tokens\n
]],["turns\n\nbm25\n\nnone\n",[5],[1]],["catalogueOrder\n]],["signal\n]],["calledRank\n]],["outcome\n]],["rate\n]],["needRank\n]],["noTool\n]],["lookalike\n]]]}`;

const DICTIONARIES = [Buffer.from(SUMS.replaceAll("\n", ""))];

/** A longer text has enough repeats of its own, and is worth less effort a byte. */
const SHORT = 4096;

export function pack(json: string): Uint8Array {
  const number = DICTIONARIES.length - 1;
  // For speed: zlib's defaults set up 256 kB of tables for each call.
  const effort = json.length < SHORT ? { windowBits: 13, memLevel: 4, chunkSize: 1024 } : { level: 2 };
  return Buffer.concat([Uint8Array.of(number), deflateRawSync(json, { dictionary: DICTIONARIES[number], ...effort })]);
}

export function unpack(body: Uint8Array): string {
  const options = { dictionary: DICTIONARIES[body[0] ?? 0], chunkSize: Math.max(2048, 8 * body.length) };
  return inflateRawSync(body.subarray(1), options).toString();
}
