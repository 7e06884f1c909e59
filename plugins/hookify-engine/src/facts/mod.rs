//! What the disk and git say about a path. Everything is looked up late, and once for an event.

mod git;
mod place;
mod spot;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) use self::place::Place;
pub(crate) use self::spot::Spot;
use crate::places::Places;

/// Which of the bundle's own files a path is.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Mark {
    /// Changing it could weaken the guard.
    Guard,
    /// A new file here can only tighten, so only the files that exist are guarded.
    GuardIfPresent,
    /// It holds what other chats have said.
    Chats,
}

pub struct Facts {
    home: PathBuf,
    project: PathBuf,
    marks: Vec<(Mark, PathBuf)>,
    /// The place is made up: every path counts as there, and the environment as empty.
    is_imagined: bool,
    /// Paths whose folder is resolved, and where each leads.
    links: RefCell<HashMap<PathBuf, PathBuf>>,
    entries_listed: Cell<usize>,
    git: git::Answers,
}

impl Facts {
    pub fn new(places: &Places, project: &Path, marks: Vec<(Mark, PathBuf)>) -> Self {
        Self {
            home: places.home.clone(),
            project: project.to_owned(),
            marks,
            is_imagined: false,
            links: RefCell::default(),
            entries_listed: Cell::default(),
            git: git::Answers::default(),
        }
    }

    /// For a rule's examples, which must give the same result on every machine.
    pub fn imagined(&self, uncommitted: Vec<PathBuf>) -> Self {
        let git = git::Answers::given(&self.project, uncommitted);
        Self {
            is_imagined: true,
            git,
            ..Self::new(&Places::in_home(&self.home), &self.project, self.marks.clone())
        }
    }

    pub(crate) fn home(&self) -> &Path {
        &self.home
    }

    pub(crate) fn project(&self) -> &Path {
        &self.project
    }

    /// The host starts us and the agent's shell with much the same environment.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let is_real = !self.is_imagined && !name.is_empty();
        is_real.then(|| std::env::var(name).ok()).flatten().filter(|value| !value.is_empty())
    }

    pub(crate) fn may_exist(&self, path: &Path) -> bool {
        self.is_imagined || path.symlink_metadata().is_ok()
    }
}
