// One Codex session: `codex exec` for its first turn, and `codex exec resume` for each later one.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { responses } from "./dialects.js";
import { eventually, Job } from "./jobs.js";
import { Model } from "./model.js";

export class Codex {
  #home;
  #model;
  #options;
  #thread;

  /** With `trustHooks: false`, the hooks stay untrusted until `trustHooks()` is called. */
  static async start(home, { trustHooks = true, config = {} } = {}) {
    const host = new Codex();
    host.#home = home;
    host.#model = await Model.start(responses);
    mkdirSync(home.path("~/.codex"), { recursive: true });
    const settings = {
      model: "gpt-5.5",
      model_provider: "scripted",
      "model_providers.scripted.name": "Scripted",
      "model_providers.scripted.base_url": `${host.#model.url}/v1`,
      "model_providers.scripted.wire_api": "responses",
      // Its sandbox would keep a canary alive whatever the hooks do.
      sandbox_mode: "danger-full-access",
      check_for_update_on_startup: false,
      "analytics.enabled": false,
      "features.plugins": false,
      ...config,
    };
    host.#options = Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`]);
    if (trustHooks) await host.trustHooks();
    return host;
  }

  /** Does what a person does in `/hooks`: records the hash that Codex itself gives for each hook. */
  async trustHooks() {
    const server = new Job("codex", [...this.#options, "app-server"], this.#home.options());
    const call = (id, method, params) => {
      server.process.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
      const answers = () =>
        server.stdout
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line));
      return eventually(() => answers().find((answer) => answer.id === id), method);
    };
    await call(1, "initialize", { clientInfo: { name: "test", version: "1" } });
    const { hooks } = (await call(2, "hooks/list", { cwds: [this.#home.project] })).result.data[0];
    const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    const written = await call(3, "config/value/write", { keyPath: "hooks.state", value, mergeStrategy: "upsert" });
    await server.finish();
    assert.ifError(written.error);
  }

  /** The turn's `output` is the host's stream of events. */
  turn(prompt, steps = []) {
    return this.#model.play(steps, async () => {
      const session = this.#thread ? ["resume", this.#thread] : [];
      const args = ["exec", ...session, "--json", "--skip-git-repo-check", ...this.#options, prompt];
      const job = new Job("codex", args, this.#home.options());
      const { code, stdout, stderr } = await job.finish();
      assert.equal(code, 0, stdout + stderr);
      const events = stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      this.#thread ??= events.find(({ type }) => type === "thread.started").thread_id;
      return events;
    });
  }

  stop() {
    this.#model.stop();
  }
}
