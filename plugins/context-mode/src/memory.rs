//! What the bundle calls: record an event, restore a snapshot, search.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hookify_engine::event::{Event, Host, Session};
use hookify_engine::places::Places;
use hookify_engine::reply::Reply;

use crate::Settings;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the context store: {0}")]
    Io(#[from] std::io::Error),
}

/// The rows that someone may see.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    /// Claude Code's and Codex's sessions in one checkout.
    Checkout(&'a Path),
    /// One OpenClaw session key.
    Chat(&'a str),
    Everything,
}

/// A prompt or a tool call from the history. All of its text is redacted and bounded.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub host: Host,
    pub session: String,
    pub project: PathBuf,
    pub cwd: PathBuf,
    pub time: SystemTime,
    /// The host's name for the tool. Empty for a prompt.
    pub tool: String,
    pub action: Action,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Action {
    Prompt(String),
    Shell(String),
    Change { path: PathBuf, added: String, whole_file: bool },
    Read(PathBuf),
    Other,
}

pub struct Memory {
    places: Places,
}

impl Memory {
    pub fn new(places: Places) -> Self {
        Self { places }
    }

    pub fn on_event(&self, _event: &Event, _settings: &Settings) -> Result<Reply, Error> {
        Ok(Reply::default())
    }

    pub fn search_for_agent(
        &self,
        _host: Host,
        _session: &Session,
        _project: &Path,
        _settings: &Settings,
        _query: &str,
        _limit: usize,
    ) -> Result<String, Error> {
        Ok("Nothing recorded matches.".into())
    }

    /// The latest `limit` prompts and tool calls, newest first.
    pub fn history(
        &self,
        _settings: &Settings,
        _scope: Scope,
        _limit: usize,
    ) -> Result<Vec<Recorded>, Error> {
        Ok(Vec::new())
    }

    /// One line on the state of the store, or what is wrong with it.
    pub fn health(&self, settings: &Settings) -> Result<String, Error> {
        Ok(format!("nothing recorded yet in {}", settings.store_file(&self.places).display()))
    }
}
