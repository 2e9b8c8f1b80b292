import { describe, expect, it } from "vitest";
import { run } from "../support/command.js";
import { newProxy, proxyCommand, rawUpstream, replyJson, send } from "./helpers.js";

describe("the proxy's page", () => {
  it("is served at the printed address, and leaves every other path to the provider", async () => {
    const upstream = await rawUpstream(replyJson);
    const proxy = await proxyCommand(["--upstream", upstream.url]);
    const [, page] = await proxy.until(/The page is at (\S+)/);
    expect(await (await fetch(page)).text()).toContain("No turns yet");

    await send(proxy.url, { method: "GET", path: "/" });
    await send(proxy.url, { method: "GET", path: "/ui/models" });
    await send(proxy.url, { path: "/ui/v1/messages" });
    expect(upstream.seen.map(({ url }) => url)).toEqual(["/", "/ui/models", "/ui/v1/messages"]);
  });

  it("gives way to an upstream named ui", async () => {
    const upstream = await rawUpstream(replyJson);
    await send((await newProxy(`ui=${upstream.url}`)).url, { method: "GET", path: "/ui/turns" });
    expect(upstream.seen.map(({ url }) => url)).toEqual(["/turns"]);
  });

  it("refuses a trace URL with no place for the id", async () => {
    const { code, stderr } = await run(["proxy", "--trace-url", "https://traces.example/"]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("{traceId}")]);
  });
});
