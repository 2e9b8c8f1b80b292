import { type ClientRequest, type IncomingMessage, STATUS_CODES } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { responseHeaders } from "./headers.js";

/** Joins a WebSocket to upstream. Settles as `relay` does. */
export function tunnel(client: Duplex, onward: ClientRequest): Promise<void> {
  return new Promise((resolve, reject) => {
    const leave = (): void => void client.destroy();
    client.on("end", leave).on("close", () => {
      resolve();
      onward.destroy();
    });
    onward.on("error", reject);
    onward.on("upgrade", (response, server, early) => {
      client.off("end", leave);
      client.write(headOf(101, response.rawHeaders));
      client.write(early);
      pipeline(client, server, client, () => {
        server.destroy();
        client.destroy();
      });
      resolve();
    });
    onward.on("response", (response: IncomingMessage) => {
      client.write(headOf(response.statusCode ?? 502, [...responseHeaders(response), "Connection", "close"]));
      pipeline(response, client, leave);
      resolve();
    });
    onward.end();
  });
}

/** Answers on a socket that the HTTP server has let go of. */
export function refuse(client: Duplex, status: number, json: object): void {
  const body = Buffer.from(JSON.stringify(json));
  const headers = ["Content-Type", "application/json", "Content-Length", String(body.length), "Connection", "close"];
  client.end(Buffer.concat([headOf(status, headers), body]), () => client.destroy());
}

function headOf(status: number, rawHeaders: string[]): Buffer {
  const lines = rawHeaders.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`));
  return Buffer.from(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ""}\r\n${lines.join("")}\r\n`, "latin1");
}
