import { once } from "node:events";
import { createServer, IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";

export type WebSocketHandler = (request: IncomingMessage, socket: Duplex) => Promise<void>;

/** TCP probes find the peers that have vanished. */
const PROBED = { keepAlive: true, keepAliveInitialDelay: 60_000 };
/**
 * No time-outs: Node's would end an upload after 300 s, and close an idle connection at the very 5 s when clients such
 * as httpx may still send a call down it.
 */
const PATIENT = { requestTimeout: 0, keepAliveTimeout: 0 };
/** A body that we read has a shorter limit of its own. An idle connection outlasts a load balancer's 600 s. */
const STRICT = {
  headersTimeout: 30_000,
  requestTimeout: 90_000,
  keepAliveTimeout: 650_000,
  connectionsCheckingInterval: 5000,
};
const MAX_HEADER_BYTES = 64 * 1024;

/** Node would hand over the socket for any Upgrade header, and Java's client offers h2c on every plain request. */
class WebSocketOnly extends IncomingMessage {
  #isOffered = false;

  constructor(socket: Socket) {
    super(socket);
    Object.defineProperty(this, "upgrade", {
      get: () => this.#isOffered && (this.method === "CONNECT" || this.headers.upgrade?.toLowerCase() === "websocket"),
      set: (isOffered: boolean) => {
        this.#isOffered = isOffered;
      },
    });
  }
}

/** A server whose `close` lets the answers under way finish, and waits for nothing else. */
export function createHttpServer(
  onRequest: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
  onWebSocket?: WebSocketHandler,
  patient = true,
): { server: Server; close: () => Promise<void> } {
  const server = createServer({
    ...(patient ? PATIENT : STRICT),
    ...PROBED,
    maxHeaderSize: MAX_HEADER_BYTES,
    IncomingMessage: WebSocketOnly,
  });
  /** How many answers each connection is owed. */
  const owed = new Map<Socket, number>();
  const count = (socket: Socket, change: number): void => {
    const before = owed.get(socket);
    if (before === undefined) return;
    owed.set(socket, before + change);
    if (!server.listening && before + change === 0) socket.destroy();
  };

  server.on("connection", (socket) => {
    owed.set(socket, 0);
    socket.on("close", () => owed.delete(socket));
  });
  server.on("request", (request, response) => {
    const { socket } = request;
    count(socket, 1);
    response.on("close", () => count(socket, -1));
    void onRequest(request, response);
  });
  if (onWebSocket) {
    server.on("upgrade", (request, socket, early) => {
      socket.on("error", () => socket.destroy()).unshift(early);
      void onWebSocket(request, socket);
    });
  }

  const close = async (): Promise<void> => {
    const closed = once(server.close(), "close");
    for (const socket of owed.keys()) count(socket, 0);
    await closed;
  };
  return { server, close };
}
