//! Where the bundle keeps things, and how the paths in settings and events are read.

use std::env;
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Places {
    pub home: PathBuf,
    /// OpenClaw's state folder, which settings and docs call `~/.openclaw`.
    pub state: PathBuf,
}

impl Places {
    pub fn from_env() -> Self {
        let mut places = Self::in_home(&env::home_dir().unwrap_or_else(|| "/".into()));
        if let Some(home) = places.variable("OPENCLAW_HOME") {
            places.state = home.join(".openclaw");
        }
        if let Some(state) = places.variable("OPENCLAW_STATE_DIR") {
            places.state = state;
        }
        places
    }

    pub fn in_home(home: &Path) -> Self {
        Self { home: home.to_owned(), state: home.join(".openclaw") }
    }

    /// The path in an environment variable, if that is set.
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        let value = env::var(name).ok().filter(|value| !value.trim().is_empty())?;
        std::path::absolute(self.expand_home(value.trim())).ok()
    }

    /// The bundle's own owner-only folder: the executable, caches, trust and session files.
    pub fn own(&self) -> PathBuf {
        self.state.join("openclaw-hooks")
    }

    pub fn openclaw_config(&self) -> PathBuf {
        self.variable("OPENCLAW_CONFIG_PATH").unwrap_or_else(|| self.state.join("openclaw.json"))
    }

    pub fn claude_dir(&self) -> PathBuf {
        self.variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| self.home.join(".claude"))
    }

    pub fn codex_dir(&self) -> PathBuf {
        self.variable("CODEX_HOME").unwrap_or_else(|| self.home.join(".codex"))
    }

    /// A path from the settings. A relative one starts at home.
    pub fn expand(&self, setting: &str) -> PathBuf {
        match Path::new(setting).strip_prefix("~/.openclaw") {
            Ok(rest) => absolute(&self.state, rest),
            Err(_) => absolute(&self.home, self.expand_home(setting)),
        }
    }

    pub fn expand_home(&self, path: &str) -> PathBuf {
        Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| self.home.join(rest))
    }
}

/// `path` as seen from `base`, with `.` and `..` removed. Symlinks are not looked at.
pub fn absolute(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in base.join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(clean.pop()),
            _ => clean.push(part),
        }
    }
    clean
}

/// The top of the git checkout that holds `folder`.
pub fn checkout_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|candidate| candidate.join(".git").exists())
}
