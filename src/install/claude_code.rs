//! Claude Code's settings that bear on our hooks.

use anyhow::Result;
use hookify_engine::event::Host;
use hookify_engine::places::Places;
use serde_json::Value;

use super::json_file::JsonFile;
use super::{Advice, NAME, command_for, hooks_file, shown};

fn settings(places: &Places) -> Result<Value> {
    let file = JsonFile::open(&hooks_file::path(places, Host::ClaudeCode))?;
    Ok(file.value().to_serde_value().unwrap_or_default())
}

/// Whether the bundle is on as a Claude Code plugin, which brings its own executable.
pub fn has_plugin(places: &Places) -> bool {
    let settings = settings(places).unwrap_or_default();
    let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    plugins.any(|(id, on)| id.split('@').next() == Some(NAME) && on == true)
}

pub fn advice(places: &Places) -> Result<Vec<Advice>> {
    let path = hooks_file::path(places, Host::ClaudeCode);
    let mut advice = Vec::new();
    if settings(places)?["disableAllHooks"] == true {
        advice.push(Advice {
            what: "`disableAllHooks` is true, so Claude Code runs no hook".into(),
            repair: format!("take that key out of {}", shown(places, &path)),
        });
    }
    if has_plugin(places) && hooks_file::is_registered(&path) {
        advice.push(Advice {
            what: "Claude Code also has the bundle as a plugin, so each hook runs twice".into(),
            repair: command_for("uninstall", &[Host::ClaudeCode]),
        });
    }
    Ok(advice)
}
