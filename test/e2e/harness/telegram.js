// A stand-in for Telegram's Bot API on loopback, so that a test can see what people in a chat see.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./jobs.js";

const BOT = { id: 1, is_bot: true, first_name: "Bot", username: "scripted_bot" };

export class Telegram {
  #server = createServer((request, response) => this.#serve(request, response));
  #updates = [];
  #shown = [];

  static async start() {
    const telegram = new Telegram();
    await once(telegram.#server.listen(0, "127.0.0.1"), "listening");
    return telegram;
  }

  /** The gateway's settings for a bot that anyone may talk to, and that `owner` owns. */
  config(owner) {
    const apiRoot = `http://127.0.0.1:${this.#server.address().port}`;
    const open = {
      dmPolicy: "open",
      allowFrom: ["*"],
      groupPolicy: "open",
      groups: { "*": { requireMention: false } },
    };
    return {
      channels: { telegram: { enabled: true, botToken: "1:dummy", apiRoot, ...open } },
      commands: { ownerAllowFrom: [`telegram:${owner}`] },
    };
  }

  /** Sends a message, and returns the first text from the bot that matches `reply`. Groups have negative ids. */
  async say({ from, chat = from, text }, reply) {
    const id = this.#updates.length + 1;
    const start = this.#shown.length;
    const sender = { id: from, is_bot: false, first_name: `User ${from}` };
    this.#updates.push({ update_id: id, message: { ...message(id, chat, text), from: sender } });
    return eventually(() => this.#shown.slice(start).find((shown) => reply.test(shown)), `a reply like ${reply}`);
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(request, response) {
    const body = Buffer.concat(await request.toArray()).toString();
    const result = await this.#answer(request.url.split("/").at(-1), body.startsWith("{") ? JSON.parse(body) : {});
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ ok: true, result }));
  }

  async #answer(method, { offset = 0, chat_id, text }) {
    if (method === "getMe") return BOT;
    if (method === "getUpdates")
      return sleep(200).then(() => this.#updates.filter(({ update_id }) => update_id >= offset));
    if (!text) return true;
    return { ...message(1000 + this.#shown.push(text), Number(chat_id), text), from: BOT };
  }
}

function message(message_id, chat, text) {
  const date = Math.floor(Date.now() / 1000);
  return {
    message_id,
    date,
    text,
    chat: chat < 0 ? { id: chat, type: "group", title: "Group" } : { id: chat, type: "private" },
  };
}
