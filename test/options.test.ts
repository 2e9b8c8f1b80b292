import { describe, expect, it } from "vitest";
import * as toolsight from "../src/index.js";

describe("createToolsight", () => {
  it("is all that the package exports at run time", () => {
    expect(Object.keys(toolsight)).toEqual(["createToolsight"]);
  });

  it.each([
    [{ capturetext: true }, /unknown option capturetext; the options are .*captureText/],
    [{ captureText: "false" }, /captureText: expected true or false/],
    [{ agent: " " }, /agent: expected a name/],
    [{ store: "" }, /store: expected a path/],
    [{ store: "redis://127.0.0.1" }, /redis:\/\/ is not supported/],
    [{ searchTools: "search_tools" }, /searchTools: expected a list/],
    [{ catalogue: [7] }, /catalogue: expected a list/],
    [{ queue: { maxBytes: 0 } }, /queue: expected/],
    [{ registry: {} }, /registry: expected a prom-client Registry/],
    ["support", /expected an object/],
  ])("refuses %j at start-up, and names the cause", (options, cause) => {
    expect(() => toolsight.createToolsight(options)).toThrow(cause);
  });
});
