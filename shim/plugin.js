// Registers one of the bundle's plugins with OpenClaw.

/** @param {string} id @param {string} description */
export function definePlugin(id, description) {
  return {
    id,
    description,
    /** @param {any} api */
    register(api) {
      // `openclaw hooks list` shows only hooks of this older kind.
      api.registerHook("gateway:startup", () => {}, { name: id, description });
    },
  };
}
