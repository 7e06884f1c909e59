//! What OpenClaw's tools do, and how they report the outcome.

use std::path::{Path, PathBuf};

use hookify_engine::change::FileChange;
use hookify_engine::event::{Outcome, ToolCall, Work};
use hookify_engine::patch;
use hookify_engine::places::{Places, absolute};
use serde_json::Value;

use super::keys;
use crate::host::common::{replacements, task_list};
use crate::host::json::{Fields, Object};

/// The call, and the folder that it runs in.
pub fn call(
    event: &mut Object,
    base: &Path,
    places: &Places,
) -> anyhow::Result<(ToolCall, PathBuf)> {
    let name = event.needed("toolName")?.to_owned();
    let mut params = event.take_object("params");
    let resolve = |path: &str| resolve(path, base, places);
    let mut cwd = base.to_owned();
    let work = match name.as_str() {
        // JavaScript, whose own calls arrive one by one. The model can put `code` beside any
        // command, so only the host's word counts.
        "exec" if event.text("toolKind") == Some("code_mode_exec") => {
            params.remove("command");
            Work::Other
        }
        "exec" => {
            if let Some(workdir) = params.text("workdir") {
                cwd = absolute(base, places.expand_home(workdir.trim()));
            }
            let command = params.needed("command")?.to_owned();
            Work::Shell { command, background: params.flag("background") }
        }
        "process" => keys::typed(&params).map_or(Work::Other, Work::Keys),
        "write" => {
            let path = resolve(params.needed("path")?);
            Work::Change(vec![FileChange::write(path, params.needed_if_given("content")?)])
        }
        "edit" => {
            let edits = replacements(&params, "oldText", "newText")?;
            Work::Change(vec![FileChange::edit(resolve(params.needed("path")?), edits)])
        }
        "apply_patch" => Work::Change(patched_files(&params, base, places)?),
        "read" => params.text("path").map_or(Work::Other, |path| Work::Read(resolve(path))),
        "progress_card" => task_list(params.list("plan"), "step"),
        _ => Work::Other,
    };
    Ok((ToolCall { id: event.take_text("toolCallId"), name, params, work }, cwd))
}

fn patched_files(params: &Object, base: &Path, places: &Places) -> anyhow::Result<Vec<FileChange>> {
    // OpenClaw's Codex runtime relays its own tool, which has the patch under `command`.
    let text = params.needed("input").or_else(|error| params.text("command").ok_or(error))?;
    let mut changes = patch::read(text, base);
    for change in &mut changes {
        for path in change.moved_from.iter_mut().chain([&mut change.path]) {
            if let Ok(as_written) = path.strip_prefix(base) {
                *path = resolve(&as_written.to_string_lossy(), base, places);
            }
        }
    }
    Ok(changes)
}

/// The file tools take `@file`, `~/file` and `file:` URLs as well as paths.
fn resolve(path: &str, base: &Path, places: &Places) -> PathBuf {
    let is_literal = |name: &str| name.split('/').next().is_some_and(|top| base.join(top).exists());
    let path = path.strip_prefix('@').filter(|_| !is_literal(path)).unwrap_or(path);
    match path.strip_prefix("file:/") {
        Some(url) => {
            let path = percent_encoding::percent_decode_str(url.trim_start_matches("/localhost"));
            absolute(Path::new("/"), &*path.decode_utf8_lossy())
        }
        None => absolute(base, places.expand_home(path)),
    }
}

pub fn outcome(event: &mut Object) -> Outcome {
    let exit_code = event.get("exitCode").and_then(Value::as_i64).and_then(|n| n.try_into().ok());
    let failed = event.flag("isError")
        || matches!(event.text("status"), Some("error" | "failed"))
        || exit_code.is_some_and(|code| code != 0);
    Outcome { output: event.take_text("output"), failed, exit_code }
}
