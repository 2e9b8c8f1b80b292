import { execFile, spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { POSTGRES_URL } from "../support/stores.js";

const run = promisify(execFile);
const SCRIPT = fileURLToPath(new URL("../../.ci/postgres", import.meta.url));
const VERSIONS = "/usr/lib/postgresql";

export const HAS_POSTGRES = POSTGRES_URL !== undefined && existsSync(VERSIONS);
export const NO_POSTGRES = "needs TOOLSIGHT_TEST_POSTGRES, and Debian's PostgreSQL to start a server of its own";

/** A server that a test may crash. Call `remove` at the end. */
export async function ownPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "toolsight-pg-"));
  const url = (await run(SCRIPT, ["start", folder])).stdout.trim();
  const version = Math.max(...readdirSync(VERSIONS).map(Number));
  const control = (...args) => {
    const command = [`${VERSIONS}/${version}/bin/pg_ctl`, ...args, "--silent", "--wait", "-D", folder];
    const [file, ...rest] = process.getuid() === 0 ? ["runuser", "-u", "postgres", "--", ...command] : command;
    return run(file, rest, { cwd: "/" });
  };
  return {
    url,
    /** With no checkpoint, so the next start recovers from the log. */
    crash: () => control("stop", "-m", "immediate"),
    start: () => control("restart", "-l", join(folder, "server.log")),
    async remove() {
      await control("stop", "-m", "immediate").catch(() => undefined);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A file system of its own that can really be filled, or `undefined` where mounting is not allowed. */
export function smallDisk(megabytes) {
  const folder = mkdtempSync(join(tmpdir(), "toolsight-disk-"));
  const isMounted = spawnSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "tmpfs", folder]).status === 0;
  onTestFinished(() => {
    if (isMounted) spawnSync("umount", ["--lazy", folder]);
    rmSync(folder, { recursive: true, force: true });
  });
  if (!isMounted) return undefined;
  chmodSync(folder, 0o777);
  const filler = join(folder, "filler");
  return {
    folder,
    fill() {
      try {
        writeFileSync(filler, Buffer.alloc(megabytes << 20), { flag: "a" });
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(filler),
  };
}

export const HAS_PRLIMIT = spawnSync("prlimit", ["--version"]).status === 0;

/** What stands in for a full disk: no file of the process may pass one byte. */
export function sizeLimit(pid) {
  const set = (limit) => void spawnSync("prlimit", ["--pid", String(pid), `--fsize=${limit}:`]);
  return { fill: () => set(1), free: () => set("unlimited") };
}
