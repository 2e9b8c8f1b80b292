import { expect, test } from "vitest";
import { DASHBOARDS } from "../../dashboards/src/index.js";

// To renew the files: npx vitest run test/dashboards/fresh.test.ts -u
test.each(Object.keys(DASHBOARDS))("%s.json is what its source generates", async (name) => {
  await expect(`${JSON.stringify(DASHBOARDS[name], null, 2)}\n`).toMatchFileSnapshot(`../../dashboards/${name}.json`);
});
