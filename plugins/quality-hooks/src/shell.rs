//! The files that a shell command writes.

use std::path::PathBuf;

use hookify_engine::facts::Facts;
use hookify_engine::shell::{self, Start};

use crate::{Context, tools};

/// With these the agent writes text of its own. A copied, moved or restored file brings its old
/// findings with it.
const EDITORS: [&str; 8] = ["cat", "echo", "printf", "tee", "sed", "gsed", "perl", "awk"];

#[derive(Default)]
pub struct Writes {
    pub all: Vec<PathBuf>,
    pub edited: Vec<PathBuf>,
}

pub fn writes(line: &str, Context { event, settings, places, .. }: &Context) -> Writes {
    let mut writes = Writes::default();
    // Reading the line costs more than the rest of this plugin's work, so a glance comes first.
    let words = || line.split(|c: char| c.is_ascii_whitespace() || "\"'<>|&;()".contains(c));
    let may_edit = words().any(|word| EDITORS.iter().any(|editor| word.ends_with(editor)))
        && words().any(|word| tools::may_be_checked(word.as_ref(), &settings.gate));
    if !may_edit && !["node_modules", "venv", "bin/"].iter().any(|part| line.contains(part)) {
        return writes;
    }
    let facts = Facts::new(places, &event.project, Vec::new());
    let start = Start { cwd: &event.cwd, env: &[], background: false };
    for command in shell::read(line, start, &facts).commands {
        writes.all.extend(command.written_files());
        if EDITORS.contains(&&*command.program) {
            writes.edited.extend(command.written_files());
        }
    }
    writes
}
