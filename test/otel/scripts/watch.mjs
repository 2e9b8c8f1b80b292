// Preloaded into the command: tells of loading the SDK, and refuses every connection but to the receiver or itself.
import { register } from "node:module";
import { Server, Socket } from "node:net";

const hooks = `
  import { writeSync } from "node:fs";
  export function resolve(specifier, context, next) {
    if (specifier === "@opentelemetry/sdk-node") writeSync(2, "loaded the SDK\\n");
    return next(specifier, context);
  }`;
register(`data:text/javascript,${encodeURIComponent(hooks)}`);

const allowed = new Set([Number(process.env.RECEIVER_PORT)]);
const intercept = (holder, name, apply) => (holder[name] = new Proxy(holder[name], { apply }));

intercept(Server.prototype, "listen", (listen, server, args) => {
  server.once("listening", () => allowed.add(server.address().port));
  return Reflect.apply(listen, server, args);
});
intercept(Socket.prototype, "connect", (connect, socket, args) => {
  const { port } = args.flat()[0];
  if (allowed.has(Number(port))) return Reflect.apply(connect, socket, args);
  console.error(`refused a connection to port ${port}`);
  return socket.destroy(new Error("refused"));
});
