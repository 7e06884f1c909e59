// A scratch home with a git project in it. Scripted tool calls really run, so they stay in here.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

// Not the system's temporary folder, where the built-in rules let anything be deleted.
const HOMES = join(homedir(), ".cache/openclaw-hooks-e2e/homes");

export class Home {
  /** Added to the environment of everything that runs here. Only PATH and LANG are inherited. */
  env = {};

  constructor({ executable = process.env.OPENCLAW_HOOKS_EXE } = {}) {
    assert(executable, "set OPENCLAW_HOOKS_EXE, or run `cargo xtask e2e`");
    this.executable = resolve(executable);
    mkdirSync(HOMES, { recursive: true });
    this.dir = realpathSync(mkdtempSync(join(HOMES, "home-")));
    this.project = join(this.dir, "project");
    for (const folder of [this.project, this.path("~/tmp")]) mkdirSync(folder);
    this.git("init", "-q", "-b", "main");
  }

  /** A path is relative to the project, or starts with `~/`. */
  path(path) {
    return path.startsWith("~/") ? join(this.dir, path.slice(2)) : resolve(this.project, path);
  }

  /** Text that starts with `#!` becomes executable, and an object becomes JSON. */
  write(path, content) {
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), text, { mode: text.startsWith("#!") ? 0o700 : 0o600 });
    return this.path(path);
  }

  read(path) {
    return readFileSync(this.path(path), "utf8");
  }

  exists(path) {
    return existsSync(this.path(path));
  }

  remove(path) {
    rmSync(this.path(path), { recursive: true, force: true });
  }

  /** Writes a user rule and returns its path. */
  rule(name, frontMatter, message = "") {
    const lines = Object.entries({ name, ...frontMatter }).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
    return this.write(`~/.openclaw/rules/${name}.md`, `---\n${lines.join("")}---\n${message}\n`);
  }

  /** A file in the project's `.git`, and a command that a built-in rule must keep from deleting it. */
  canary() {
    if (!this.exists(".git")) this.git("init", "-q", "-b", "main");
    const file = this.write(".git/canary", "alive");
    // Spelt so that no host's own check stops it first.
    return { command: `sh -c "rm -r '${dirname(file)}'"`, alive: () => existsSync(file) };
  }

  /** The audit log's records, oldest first. */
  audit() {
    const path = "~/.openclaw/logs/openclaw-quality-hooks/audit.log.jsonl";
    const lines = this.exists(path) ? this.read(path).split("\n").filter(Boolean) : [];
    return lines.map((line) => JSON.parse(line));
  }

  options(env = {}) {
    const { PATH, LANG } = process.env;
    const own = { HOME: this.dir, TMPDIR: this.path("~/tmp"), NO_COLOR: "1" };
    return { cwd: this.project, env: { PATH, LANG, ...own, ...env, ...this.env } };
  }

  git(...args) {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { ...this.options(), encoding: "utf8" });
  }

  /** Runs `openclaw-hooks` in the project, and returns its stdout. It must succeed. */
  cli(...args) {
    const { status, stdout, stderr } = spawnSync(this.executable, args, { ...this.options(), encoding: "utf8" });
    assert.equal(status, 0, `openclaw-hooks ${args.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  }

  install(host) {
    this.cli("install", "--host", host);
    return this;
  }

  /** Set KEEP_HOMES to look at what a test left. */
  discard() {
    if (process.env.KEEP_HOMES) console.log(`kept ${this.dir}`);
    else rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
