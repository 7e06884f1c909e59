// The gateway's WebSocket protocol. A turn through it saves the seconds that the CLI takes to start.
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";

/** Emits the gateway's events by name. */
export class GatewayClient extends EventEmitter {
  #socket;
  #waiting = new Map();

  static async connect(port, token, { approves = false } = {}) {
    const client = new GatewayClient();
    client.#socket = new WebSocket(`ws://127.0.0.1:${port}`);
    client.#socket.onmessage = ({ data }) => client.#receive(JSON.parse(data));
    client.#socket.onclose = ({ reason }) => {
      for (const { reject } of client.#waiting.values())
        reject(new Error(`the gateway closed the connection: ${reason}`));
    };
    await once(client, "connect.challenge");
    await client.call("connect", {
      minProtocol: 4,
      maxProtocol: 4,
      client: { id: "cli", mode: "cli", version: "1", platform: process.platform },
      role: "operator",
      scopes: ["operator.admin"],
      caps: approves ? ["approvals"] : [],
      auth: { token },
    });
    return client;
  }

  call(method, params) {
    const id = randomUUID();
    const answer = Promise.withResolvers();
    this.#waiting.set(id, answer);
    this.#socket.send(JSON.stringify({ type: "req", id, method, params }));
    return answer.promise.finally(() => this.#waiting.delete(id));
  }

  close() {
    this.#socket.close();
  }

  #receive({ type, id, ok, payload, error, event }) {
    if (type === "event") this.emit(event, payload);
    else if (ok) this.#waiting.get(id)?.resolve(payload);
    else this.#waiting.get(id)?.reject(new Error(JSON.stringify(error)));
  }
}
