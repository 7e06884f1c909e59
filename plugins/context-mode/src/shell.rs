//! What a command line has done, by the engine's reading of it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hookify_engine::event::{Event, Host};
use hookify_engine::facts::Facts;
use hookify_engine::places::Places;
use hookify_engine::shell::{self, Command, Start};

use crate::entry::What;

/// A line that failed may have stopped before a write, so the file has to be this fresh.
const JUST_NOW: Duration = Duration::from_secs(600);

pub fn commands(line: &str, event: &Event, places: &Places) -> Vec<Command> {
    let facts = Facts::new(places, &event.project, Vec::new());
    let read = |cwd| shell::read(line, Start { cwd, env: &[], background: false }, &facts).commands;
    let commands = read(&event.cwd);
    // Claude Code reports the folder that the line ended in.
    let cd = commands.iter().find(|it| it.program == "cd" && event.host == Host::ClaudeCode);
    let before = cd.and_then(|cd| {
        let text = cd.text();
        let target = Path::new(text.strip_prefix("cd ")?.trim_start_matches("./"));
        let has_moved = event.cwd.ends_with(target) && !event.cwd.join(target).is_dir();
        event.cwd.ancestors().nth(target.iter().count()).filter(|_| has_moved)
    });
    before.map_or(commands, read)
}

/// The project's files that the commands name as written or removed, where the disk agrees.
pub fn changes(commands: &[Command], project: &Path, failed: bool) -> Vec<(What, PathBuf)> {
    let is_written = |file: &PathBuf| {
        let age = file.metadata().ok().filter(|it| it.is_file()).and_then(|it| it.modified().ok());
        age.is_some_and(|it| !failed || it.elapsed().unwrap_or_default() < JUST_NOW)
    };
    let mut changes = Vec::new();
    for command in commands {
        let removed = command.removed_files().into_iter().map(|(file, _)| file);
        changes.extend(removed.filter(|it| !failed && !it.exists()).map(|it| (What::Delete, it)));
        changes.extend(command.written_files().filter(is_written).map(|it| (What::Write, it)));
    }
    changes.retain(|(_, file)| file.starts_with(project));
    changes
}
