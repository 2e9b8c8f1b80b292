import { describe, expect, it } from "vitest";
import { request, tool } from "../kit.js";
import { asking, learn, TOOLS } from "./world.js";

const DETAILS = [
  ["a name", "for Priya Raghunathan", "priya raghunathan"],
  ["a name in lower case", "for priya raghunathan", "priya raghunathan"],
  ["a name in capitals", "for PRIYA RAGHUNATHAN", "priya raghunathan"],
  ["a name of dictionary words", "for john smith", "john smith"],
  ["a surname that is any word", "for priya butcher", "priya butcher"],
  ["a capitalised surname", "for Butcher", "butcher"],
  ["a surname that the catalogue has as a word", "for Priya Rate", "priya rate"],
  ["a name after a title", "for mrs butcher", "butcher"],
  ["a name that is also a thing", "for bill", "bill"],
  ["an addressee", "tell butcher", "butcher"],
  ["a possessive", "at butcher's", "butcher"],
  ["a name with accents", "für jürgen müller", "jürgen müller rgen ller"],
  ["a name in another script", "给张伟 для ивана", "张 伟 张伟 ивана"],
  ["an email address", "to velvet.badger@walnut.example", "velvet badger walnut example"],
  ["a spelt-out address", "to velvet dot badger at walnut dot org", "velvet badger walnut org"],
  ["what capture left of one", "to [email] with [card] and [key]", "email card key"],
  ["phone and card numbers", "on +1 (415) 555-0134 or 4111 1111 1111 1111", "415 555 0134 4111"],
  ["a spelt-out number", "on five five nine seven", "five nine seven"],
  ["an order number", "for #WALNUT-88213 and badger42", "walnut 88213 badger badger42"],
  ["an address", "at 12 walnut grove close, bath", "walnut grove bath"],
  ["a street", "on walnut street", "walnut"],
  ["a URL", "see https://walnut.example/velvet?badger=otter", "https walnut velvet badger otter"],
  ["paths", String.raw`in /home/badger/velvet.txt and C:\walnut\otter`, "badger velvet walnut otter"],
  ["a key", "with sk-velvet-badger-walnut", "sk velvet badger walnut"],
  ["a passphrase", "my password is velvet badger walnut", "velvet badger walnut"],
  ["a handle and an id", "as @badger or velvet_otter", "badger velvet otter"],
  ["a town that is also a word", "from bath to reading", "bath reading"],
  ["health terms", "for my diabetes, arthritis and pregnancy", "diabetes arthritis pregnancy"],
  ["a diagnosis that is any word", "diagnosed with shingles", "shingles"],
  ["a drug that is any word", "for my foxglove pills", "foxglove"],
  ["a street with no number", "by wisteria drive, acacia mews", "wisteria acacia"],
  ["dates", "on monday, fifth of march or 2026-03-05", "monday fifth march 2026"],
];

describe("personal details", () => {
  it.each(DETAILS)("never adds %s, even if every request has it", async (_kind, planted, parts) => {
    const { wordsOf } = await learn(asking(`umbrella ${planted}`, "get_weather", 15));
    expect(wordsOf("get_weather")).toContain("umbrella");
    expect(wordsOf("get_weather").filter((word) => parts.split(" ").includes(word))).toEqual([]);
  });

  it("adds no word of one request, however often it is repeated or reworded", async () => {
    const texts = ["sprinkler for my walnut", "Sprinkler for my walnut!", "can you please sprinkler the walnuts 2"];
    const { wordsOf } = await learn([...texts, ...texts].map((text) => request(text, "get_weather")));
    expect(wordsOf("get_weather")).toEqual([]);
  });

  it.each(["user_id", "conversation"])("adds no word that only one %s has", async (field) => {
    const by = (askerOf) =>
      asking("butcher", "get_weather").map((each, place) => ({ ...each, tags: { [field]: askerOf(place) } }));
    expect((await learn(by(() => "a"))).wordsOf("get_weather")).toEqual([]);
    expect((await learn(by(String))).wordsOf("get_weather")).toContain("butcher");
  });

  it("keeps out a health term that another tool's description has", async () => {
    const tools = [...TOOLS, tool("horoscope", "Covers leo and cancer.")];
    expect((await learn(asking("cancer", "set_alarm"), { tools })).wordsOf("set_alarm")).toEqual([]);
  });

  it("keeps out a part of an email address that is also typed alone", async () => {
    const { wordsOf } = await learn([...asking("umbrella for badger", "get_weather"), request("badger@a.example", [])]);
    expect(new Set(wordsOf("get_weather"))).toEqual(new Set(["umbrella"]));
  });

  it("keeps out a name that the model's query has without its context", async () => {
    const searches = [{ query: "umbrella butcher" }];
    const { wordsOf } = await learn(asking("for mr butcher", "get_weather").map((each) => ({ ...each, searches })));
    expect(new Set(wordsOf("get_weather"))).toEqual(new Set(["umbrella"]));
  });

  it("does not take a description's examples for ordinary words", async () => {
    const tools = [...TOOLS, tool("greet", "Greets someone, e.g. priya, or 'ravi'. Default: Anika.")];
    const { wordsOf } = await learn(asking("priya, ravi, anika, umbrella", "get_weather"), { tools });
    expect(new Set(wordsOf("get_weather"))).toEqual(new Set(["umbrella"]));
  });

  it("takes a word that is also a name where it is used as a thing", async () => {
    expect((await learn(asking("split the bill", "convert_money"))).wordsOf("convert_money")).toContain("bill");
  });

  it("holds back jargon and other languages until they are vouched for, and a name even then", async () => {
    const requests = asking("paraguas para pepito, lluvia", "get_weather");
    const held = await learn(requests);
    expect(held.wordsOf("get_weather")).not.toContain("paraguas");
    expect(held.unlisted).toContain("paraguas");
    const { wordsOf } = await learn(requests, { vouched: new Set(["paraguas", "lluvia"]) });
    expect(new Set(wordsOf("get_weather"))).toEqual(new Set(["paraguas", "lluvia"]));
  });
});
