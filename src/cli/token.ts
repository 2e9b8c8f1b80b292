import { readFileSync } from "node:fs";

export interface TokenFlags {
  token?: string;
  tokenFile?: string;
}

/** The token to give a collector. Of several in a file it is the first, so the collector's own file will do. */
export function tokenOf({ token, tokenFile }: TokenFlags): string | undefined {
  if (token && tokenFile) throw new Error("give --token (TOOLSIGHT_TOKEN) or --token-file, not both");
  return tokenFile ? tokensIn(tokenFile, "--token-file")[0] : token || undefined;
}

/** Errors name the flag and not the path, which by a slip may be the token itself. */
export function tokensIn(file: string, flag: string): string[] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const code = error instanceof Error && "code" in error ? String(error.code) : "unknown";
    // oxlint-disable-next-line preserve-caught-error -- the cause holds the path
    throw new Error(`cannot read ${flag}: ${code === "ENOENT" ? "there is no such file" : code}`);
  }
  // Windows PowerShell's `>` writes UTF-16.
  const lines = bytes.toString(bytes[0] === 0xff ? "utf16le" : "utf8").split(/[\r\n]/);
  const tokens = lines.map((line) => line.trim()).filter((line) => line !== "" && !line.startsWith("#"));
  if (tokens.length === 0) throw new Error(`${flag} holds no token`);
  return tokens;
}
