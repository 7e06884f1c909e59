//! Finds the scripts that a handler runs, so that they can be trusted and guarded with it.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use hookify_engine::facts::Facts;
use hookify_engine::places::{Places, absolute};
use hookify_engine::rule::Handler;
use hookify_engine::shell::{self, Start};

use super::input::substitute;

const ENDINGS: [&str; 10] = ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl"];

/// Each word is tried in each folder that the command visits.
pub fn scripts(handler: &Handler, places: &Places, project: &Path) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::from([project.to_owned()]);
    if handler.line().contains("cd") {
        let env = [("CLAUDE_PROJECT_DIR".into(), project.to_string_lossy().into())];
        let start = Start { cwd: project, env: &env, background: false };
        let script = shell::read(&handler.line(), start, &Facts::new(places, project, Vec::new()));
        folders.extend(script.commands.iter().map(|command| command.cwd().into()));
    }
    let line = handler.line().replace(['"', '\''], "").replace("$HOME", "~");
    let words = line.split(|c: char| c.is_whitespace() || ";&|<>()".contains(c));
    let whole = handler.args.iter().flatten().chain([&handler.command]).map(String::as_str);
    let names =
        words.chain(whole).map(|word| places.expand_home(&substitute(word, handler, project)));
    let paths = names.flat_map(|name| folders.iter().map(move |folder| absolute(folder, &name)));
    paths.filter(|path| is_script(path)).collect()
}

fn is_script(path: &Path) -> bool {
    let has_ending = path.extension().is_some_and(|it| ENDINGS.iter().any(|ending| it == *ending));
    let file = path.metadata().ok().filter(|it| it.is_file());
    file.is_some_and(|it| has_ending || it.permissions().mode() & 0o111 != 0)
}
