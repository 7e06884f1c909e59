import { definePlugin } from "./plugin.js";

export default definePlugin("context-mode", "Remembers the agent's work, and hands it back after compaction");
