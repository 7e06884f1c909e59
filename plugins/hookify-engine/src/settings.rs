//! The `hookifyEngine` section of the settings.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    pub rules_dir: String,
    pub builtin_rules: bool,
    pub max_regex_cache_size: usize,
    pub command_hooks: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            rules_dir: "~/.openclaw/rules".into(),
            builtin_rules: true,
            max_regex_cache_size: 256,
            command_hooks: Vec::new(),
        }
    }
}

impl Settings {
    /// Whether a project may change `key` from `current` to `wanted` without being trusted.
    pub fn tightens(key: &str, _current: &Value, wanted: &Value) -> bool {
        key == "builtinRules" && wanted == true
    }
}
