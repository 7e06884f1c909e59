// One Codex session: `codex exec` for its first turn, and `codex exec resume` for each later one.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { responses } from "./dialects.js";
import { Job } from "./jobs.js";
import { Model } from "./model.js";

export class Codex {
  #home;
  #model;
  #options;
  #thread;

  /** With `trustHooks: false`, Codex runs only the hooks that its config trusts. */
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
    host.#options = [
      ...["--json", "--skip-git-repo-check"],
      ...Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`]),
      ...(trustHooks ? ["--dangerously-bypass-hook-trust"] : []),
    ];
    return host;
  }

  /** The turn's `output` is the host's stream of events. */
  turn(prompt, steps = []) {
    return this.#model.play(steps, async () => {
      const session = this.#thread ? ["resume", this.#thread] : [];
      const job = new Job("codex", ["exec", ...session, ...this.#options, prompt], this.#home.options());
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
