import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { storeOverlapped } from "../../src/store/overlap.js";

const numbers = (length) => Array.from({ length }, (_, index) => index);
const same = async (items) => items;

describe("rows that are stored while the next are worked out", () => {
  it.each([0, 1, 250, 251, 1000])("are each stored once and in order, of %i", async (count) => {
    const doubled = async (part) => part.map((item) => 2 * item);
    expect(await storeOverlapped(numbers(count), doubled, same)).toEqual(await doubled(numbers(count)));
  });

  it("have one statement under way, which the next part does not wait for", async () => {
    const events = [];
    let release;
    const workOut = async (part) => {
      events.push(`work ${part[0]}`);
      release?.();
      return part;
    };
    await storeOverlapped(numbers(600), workOut, async ([first]) => {
      events.push(`send ${String(first)}`);
      if (first < 500) await new Promise((resolve) => (release = resolve));
      events.push(`stored ${String(first)}`);
      return [];
    });
    expect(events.join(", ")).toBe(
      "work 0, send 0, work 250, stored 0, send 250, work 500, stored 250, send 500, stored 500",
    );
  });

  it("fail with the statement's error, not with what the aborted transaction says next, once both have ended", async () => {
    const ended = [];
    const workOut = async (part) => {
      if (part[0] === 0) return part;
      await sleep(5);
      ended.push(part[0]);
      throw new Error("current transaction is aborted");
    };
    const store = () => Promise.reject(new Error("disk full"));
    await expect(storeOverlapped(numbers(600), workOut, store)).rejects.toThrow("disk full");
    expect(ended).toEqual([250]);
  });

  it("fail with the work's error once the statement has ended", async () => {
    const ended = [];
    const workOut = (part) => (part[0] === 0 ? same(part) : Promise.reject(new Error("damaged")));
    const store = async ([first]) => [ended.push(await sleep(5, first))];
    await expect(storeOverlapped(numbers(600), workOut, store)).rejects.toThrow("damaged");
    expect(ended).toEqual([0]);
  });
});
