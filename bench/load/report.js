import { number, table, yesNo } from "../support/markdown.js";

const TARGET = { perSecond: 2000, bytes: 2000, megabytes: 512, growth: 2 };

function writes(stages) {
  const last = stages.at(-1);
  const row = (title, show, target = "") => [title, ...stages.map(show), target];
  const slowest = ({ parts }) => Math.min(...parts.map(({ perSecond }) => perSecond));
  const resident = ({ parts }) => [parts[0], parts[parts.length >> 1], parts.at(-1)].map((part) => part.residentMb);
  const others = ({ machine, collectors, senders }) => Math.max(0, machine - collectors - senders);
  return table(
    ["writing, up to", ...stages.map(({ turns }) => `${number(turns)} turns`), "target"],
    [
      row("exchanges sent", ({ sent }) => number(sent.exchanges)),
      row("seconds", ({ seconds }) => number(seconds)),
      row(
        "exchanges a second",
        ({ perSecond }) => number(perSecond),
        `2,000: ${yesNo(last.perSecond >= TARGET.perSecond)}`,
      ),
      row(
        "the same, in the slowest tenth",
        (stage) => number(slowest(stage)),
        `2,000: ${yesNo(slowest(last) >= TARGET.perSecond)}`,
      ),
      row("requests sent again", ({ retries }) => number(retries)),
      row("CPU an exchange: collectors", (stage) => `${number(stage.cpuMicroseconds.collectors)} µs`),
      row("CPU an exchange: all else but the senders", (stage) => `${number(others(stage.cpuMicroseconds))} µs`),
      row(
        "bytes a turn",
        (stage) => number(stage.bytesPerTurn),
        `under 2,000: ${yesNo(last.bytesPerTurn < TARGET.bytes)}`,
      ),
      row("resident MB: first, middle and last tenth", (stage) =>
        resident(stage)
          .map((each) => number(each))
          .join(", "),
      ),
      row(
        "peak resident MB, with the reads",
        ({ peakMb }) => number(peakMb),
        `under 512: ${yesNo(last.peakMb < TARGET.megabytes)}`,
      ),
    ],
  );
}

function reads(stages) {
  const rows = stages[0].reads.map(({ title, limit }, index) => {
    const all = stages.map((stage) => stage.reads[index]);
    const [first, last] = [all[0].ms, all.at(-1).ms];
    return [
      title,
      ...all.map(({ ms, times }) => `${number(ms)} (${number(Math.max(...times))})`),
      `${number(limit)}: ${yesNo(last < limit)}`,
      `${number(last / first, 1)}: ${yesNo(last <= TARGET.growth * first)}`,
    ];
  });
  const sizes = stages.map(({ turns }) => `${number(turns)} turns`);
  return table(["reading, median ms (slowest)", ...sizes, "under", "growth, 2 at most"], rows);
}

export function markdown({ database, node, hardware, seconds, days, tools, batch, collectors, stored, stages }) {
  return [
    `${database}, Node ${node}, ${hardware}. The run took ${number(seconds)} s.`,
    `Collectors: ${collectors}. Tools an agent: ${number(tools)}. Exchanges a request: ${number(batch)}. Days: ${days}.`,
    writes(stages),
    reads(stages),
    `The report and the counters hold all ${number(stored.turns)} turns, ${number(stored.exchanges)} exchanges and ${number(stored.labels)} labels that were sent.`,
  ].join("\n\n");
}
