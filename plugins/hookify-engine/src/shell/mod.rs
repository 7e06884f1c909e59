//! Reads a shell command line into the simple commands that would run. It executes nothing.

use std::path::{Path, PathBuf};

use crate::places::Places;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Mark {
    Guard,
    GuardIfPresent,
    Chats,
}

pub struct Facts;

impl Facts {
    pub fn new(_places: &Places, _project: &Path, _marks: Vec<(Mark, PathBuf)>) -> Self {
        Self
    }

    pub fn git_ignores(&self, _path: &Path) -> Option<bool> {
        None
    }
}

#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<Command>,
    pub unread: Option<Unread>,
}

#[derive(Debug)]
pub struct Command {
    pub program: String,
    line: String,
}

impl Script {
    pub fn in_background(self) -> Self {
        self
    }
}

impl Command {
    pub fn source(&self) -> &str {
        &self.line
    }

    pub fn text(&self) -> String {
        self.line.clone()
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub enum Reason {
    #[error("it is longer than 4 MiB")]
    TooLong,
}

#[derive(Debug)]
pub struct Unread {
    pub reason: Reason,
    pub text: String,
}

impl Unread {
    pub fn names(&self, program: &str) -> bool {
        self.text.split_whitespace().any(|word| word == program)
    }
}

pub fn read(command: &str, _cwd: &Path, _facts: &Facts) -> Script {
    let simple = |line: &str| {
        Some(Command { program: line.split_whitespace().next()?.into(), line: line.trim().into() })
    };
    Script {
        commands: command.split([';', '&', '|', '\n']).filter_map(simple).collect(),
        unread: None,
    }
}

pub fn read_keys(keys: &str, cwd: &Path, facts: &Facts) -> Script {
    read(keys, cwd, facts)
}
