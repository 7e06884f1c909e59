//! The shell-aware conditions of a rule.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::shell::{Command, Facts};

pub const KEYS: &[&str] = &[
    "runs",
    "env",
    "query",
    "editor_command",
    "runs_download",
    "background",
    "cwd",
    "reads",
    "changes",
    "deletes",
    "deletes_recursively",
    "chmods_recursively",
    "disables",
    "any",
    "unless",
    "show_uncommitted",
];

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Access {
    Read,
    Change,
    Delete,
}

#[derive(Debug, thiserror::Error)]
#[error("`{key}`: {message}")]
pub struct Error {
    pub key: String,
    pub message: String,
}

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub detail: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Selector {
    programs: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Gate;

impl Gate {
    pub fn admits(&self, _command: &Command) -> bool {
        true
    }

    pub fn admits_file(&self, _access: Access) -> bool {
        false
    }
}

impl Selector {
    pub fn compile(keys: &Map<String, Value>) -> Result<Self, Error> {
        let program = keys.get("runs").and_then(Value::as_str);
        Ok(Self { programs: program.map(str::to_owned).into_iter().collect() })
    }

    pub fn match_command(&self, command: &Command, _facts: &Facts) -> Option<Evidence> {
        self.programs.contains(&command.program).then(Evidence::default)
    }

    pub fn match_file(&self, _access: Access, _path: &Path, _facts: &Facts) -> Option<Evidence> {
        None
    }

    pub fn programs(&self) -> Vec<String> {
        self.programs.clone()
    }

    pub fn gate(&self) -> Gate {
        Gate
    }
}
