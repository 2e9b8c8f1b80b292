import { describe, expect, it } from "vitest";
import { lengthOf } from "../../src/support/age.js";
import { addRefused } from "../../src/support/collector-protocol.js";
import { cut, excerpt } from "../../src/support/cut.js";

describe("lengthOf", () => {
  it("reads each unit, in either case", () => {
    expect(["30s", "15m", "12H", " 7d ", "2w"].map(lengthOf)).toEqual([3e4, 9e5, 432e5, 6048e5, 12_096e5]);
  });

  it.each(["", "7", "d", "1.5h", "-1d", "7 d", "7days", "1y"])("guesses nothing for %j", (text) => {
    expect(lengthOf(text)).toBeUndefined();
  });
});

describe("cut", () => {
  it("leaves no half of a character", () => {
    expect([2, 3, 4].map((most) => cut("ab😀cd", most))).toEqual(["ab…", "ab…", "ab😀…"]);
    expect(excerpt(" a\n\tb😀cd", 4)).toBe("a b…");
  });
});

describe("addRefused", () => {
  const old = { count: 2, cause: "pruned", reason: "too_old" };

  it("keeps the reason that both have, so that the drops are counted under it", () => {
    expect(addRefused(old, old)).toEqual({ ...old, count: 4 });
    expect(addRefused(old, { count: 1, cause: "invalid" })).toEqual({ count: 3, cause: "pruned" });
  });
});
