import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";

const REVIEW = fileURLToPath(new URL("../../src/page/review/", import.meta.url));

test("the review's script is what its source compiles to", async () => {
  const { outputFiles } = await build({
    entryPoints: [`${REVIEW}browser/main.ts`],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
  });
  const module = [
    "// Made from browser/ by `npm run generate`. It is kept in a module, so that a bundle of the package has it too.",
    "// biome-ignore format: generated",
    `export const SCRIPT: string = ${JSON.stringify(outputFiles[0].text)};\n`,
  ];
  await expect(module.join("\n")).toMatchFileSnapshot(`${REVIEW}script.generated.ts`);
});
