import { definePlugin } from "./plugin.js";

export default definePlugin(
  "openclaw-quality-hooks",
  "Formats and checks what the agent writes, and keeps an audit log",
);
