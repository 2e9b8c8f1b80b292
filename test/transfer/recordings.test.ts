import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { expectedOf, load, seenIn } from "../support/recordings.js";
import { describeWithShared, sharedPath } from "../support/shared.js";
import { importer, lines } from "./harness.js";

const seenBy = async (into) => seenIn({ turns: await into.turns(), signals: (await into.report()).signals });

const inAnyOrder = (seen) => Object.values(seen).map((list: any) => list.map((it) => JSON.stringify(it)).sort());

describeWithShared("recordings", "imported recordings", () => {
  const files = readdirSync(sharedPath("recordings")).filter((file) => file.endsWith(".json"));
  const everything = () => inAnyOrder(expectedOf({ exchanges: files.flatMap((file) => load(file).exchanges) }));

  it.each(files)("%s gives its searches and calls", async (file) => {
    const into = importer();
    const summary = await into.read(sharedPath(`recordings/${file}`), { captureText: true });
    expect(summary.skipped.listed).toEqual([]);
    expect(await seenBy(into)).toEqual(expectedOf(load(file)));
  });

  it("gives them all as a folder, and nothing more the second time or one to a line", async () => {
    const into = importer();
    const first = await into.read(sharedPath("recordings"), { captureText: true });
    expect(first).toMatchObject({ files: { read: files.length, passedOver: 1 }, skipped: { count: 0 } });
    expect(inAnyOrder(await seenBy(into))).toEqual(everything());

    const report = await into.report();
    for (const again of [await into.read(sharedPath("recordings")), await into.load(lines(files.map(load)))]) {
      expect(again.calls).toMatchObject({ read: first.calls.read, new: 0 });
    }
    expect(await into.report()).toEqual(report);
  });

  it("tells each format by the bodies alone", async () => {
    const bare = files.map(load).map(({ searchTools, exchanges }) => ({
      searchTools,
      exchanges: exchanges.map(({ request, response }) => ({
        // A poll and a new conversation are known only by their URL.
        request: request?.body?.model || request?.body?.messages || request?.body?.contents ? request.body : request,
        response,
      })),
    }));
    const into = importer();
    expect((await into.load(lines(bare), { captureText: true })).skipped.listed).toEqual([]);
    expect(inAnyOrder(await seenBy(into))).toEqual(everything());
  });
});
