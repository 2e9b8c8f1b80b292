import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { isPostgres } from "../../src/store/location.js";
import { queryPostgres } from "../support/stores.js";

const FOLDER = new URL("fixtures/", import.meta.url);

/** Each is named after the last migration of the version that wrote it. */
export const FORMATS = readdirSync(FOLDER).sort();

/** Fills an empty location with a fixture, and returns what it must give. */
export async function loadFixture(format, location) {
  const read = (name) => gunzipSync(readFileSync(new URL(`${format}/${name}.gz`, FOLDER)));
  if (isPostgres(location)) await queryPostgres(location, read("store.sql").toString());
  else writeFileSync(location, read("store.sqlite"));
  return JSON.parse(read(`${isPostgres(location) ? "postgresql" : "sqlite"}-expected.json`).toString());
}
