import { definePlugin } from "./plugin.js";

export default definePlugin(
  "hookify-engine",
  "Rules written in Markdown block, ask about or warn of what the agent does",
);
