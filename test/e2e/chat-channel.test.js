import assert from "node:assert/strict";
import { test } from "node:test";
import { on } from "./every-host.js";
import { Home, OpenClaw, Telegram } from "./harness/index.js";

const [OWNER, STRANGER, GROUP] = [100, 200, -300];

test("in a chat, only the owner reads the bundle's notices", async (t) => {
  const home = new Home().install("openclaw");
  const telegram = await Telegram.start();
  const host = await OpenClaw.start(home, { config: telegram.config(OWNER) });
  t.after(async () => {
    await host.stop();
    telegram.stop();
    home.discard();
  });
  home.rule("farewell", { event: "stop", action: "warn", ...on("user_prompt", "hello") }, "WHY-farewell");

  const say = (where) =>
    host.during([{ text: "the answer" }], () => telegram.say({ text: "hello", ...where }, /the answer/));
  assert.doesNotMatch((await say({ from: STRANGER })).output, /WHY-farewell/);
  assert.doesNotMatch((await say({ from: OWNER, chat: GROUP })).output, /WHY-farewell/);
  const { output, last } = await say({ from: OWNER });
  assert.match(output, /WHY-farewell/);
  assert.doesNotMatch(last, /WHY-farewell/);
});
