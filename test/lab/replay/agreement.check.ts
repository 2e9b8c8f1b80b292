import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { readCatalogue } from "../../../src/lab/input/sources.js";
import { openRanker } from "../../../src/lab/rank/open.js";
import { load } from "../../support/recordings.js";
import { describeWithShared, sharedPath } from "../../support/shared.js";
import { publicSet, request } from "../kit.js";
import { reportOf, shown } from "./bench.js";

// The figures on agreement in docs/replay.md.

const RATES = ["sameFirst", "overlap", "sameVerdict"];

describeWithShared("data", "agreement with livemcpbench's recorded searches", () => {
  it.each(["bm25", "embeddings"])("%s", { timeout: 3_600_000 }, async (kind) => {
    const { toolbox, requests } = await publicSet("livemcpbench", "picks");
    const ranker = await openRanker({ ranker: kind });
    onTestFinished(() => ranker.close());
    for (const topK of [3, 5]) {
      const { agreement, anyHit } = await reportOf(requests, { toolbox, ranker, topK });
      const words = await reportOf(requests, { toolbox, ranker, topK, queries: "text" });
      const rates = RATES.map((name) => `${name} ${shown(agreement[name])}`);
      console.log(`${kind}, top ${topK}: ${rates.join(", ")}`, agreement.needs, `longest ${agreement.longest}`);
      console.log(`any hit ${shown(anyHit)}; with the user's words ${shown(words.anyHit)}`);
      expect(agreement.searches).toBe(181);
    }
  });
});

/** Those that a provider's ranker answered, where the request was kept. What the model then called is the need. */
function hostedSearches() {
  const files = readdirSync(sharedPath("recordings")).filter((file) => file.endsWith(".json"));
  return files
    .flatMap((file) => load(file).exchanges)
    .flatMap(({ request: sent, expected: { searches, calls } }) =>
      searches
        .filter(({ kind, input }) => sent && kind === "server" && (input?.query ?? input?.pattern))
        .map(({ input, query, results }) => ({
          tools: sent.body.tools,
          calls,
          search: { mode: input.pattern ? "regex" : "bm25", query, returned: results },
        })),
    );
}

describeWithShared("recordings", "agreement with hosted searches", () => {
  it.each(["bm25", "regex"])("%s", async (mode) => {
    const folder = mkdtempSync(join(tmpdir(), "toolsight-hosted-"));
    const ranker = await openRanker({ ranker: mode });
    onTestFinished(() => ranker.close().then(() => rmSync(folder, { recursive: true })));
    const reports: any[] = [];
    for (const { tools, calls, search } of hostedSearches().filter((each) => each.search.mode === mode)) {
      writeFileSync(join(folder, "tools.json"), JSON.stringify(tools));
      const toolbox = await readCatalogue(join(folder, "tools.json"));
      reports.push(await reportOf([request(search.query, calls, { searches: [search] })], { toolbox, ranker }));
    }
    const sum = (name, part) => reports.reduce((total, { agreement }) => total + agreement[name][part], 0);
    const rates = RATES.map((name) => `${name} ${sum(name, "hits")}/${sum(name, "total")}`);
    const each = reports.map(({ catalogue, agreement }) => `${catalogue.searchable} tools: ${agreement.overlap.hits}`);
    console.log(`${mode}, ${reports.length} searches: ${rates.join(", ")}\n${each.join("; ")}`);
    expect(reports.length).toBeGreaterThan(0);
  });
});
