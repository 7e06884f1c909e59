//! What the disk and git say about a path. Everything is looked up late, and once for an event.

mod git;
mod place;
mod spot;

use std::cell::{Cell, LazyCell, OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub(crate) use self::place::Place;
pub(crate) use self::spot::Spot;
use crate::places::{Places, absolute};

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

type Marked = Vec<(Mark, Anchor)>;

pub struct Facts {
    home: Anchor,
    project: Anchor,
    marks: LazyCell<Marked, Box<dyn FnOnce() -> Marked>>,
    temporary: OnceCell<Vec<PathBuf>>,
    /// The place is made up, and every path counts as there.
    is_imagined: bool,
    environment: fn(&str) -> Option<String>,
    /// Paths whose folder is resolved, and where each leads.
    links: RefCell<HashMap<OsString, PathBuf>>,
    entries_listed: Cell<usize>,
    git: git::Answers,
}

/// A path that others are compared with, and where it leads.
struct Anchor {
    written: PathBuf,
    real: OnceCell<PathBuf>,
}

impl Anchor {
    fn new(path: &Path) -> Self {
        Self { written: absolute("/".as_ref(), path), real: OnceCell::new() }
    }

    fn real(&self, facts: &Facts) -> &Path {
        self.real.get_or_init(|| facts.real(&self.written))
    }
}

/// What follows `folder` in `path`. Both are tidy, so their bytes can be compared,
/// which is many times quicker than their components.
pub(crate) fn beneath<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    let folder = folder.as_os_str().as_bytes();
    let rest =
        path.as_os_str().as_bytes().strip_prefix(folder.strip_suffix(b"/").unwrap_or(folder))?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix(b"/")? };
    Some(OsStr::from_bytes(rest).as_ref())
}

pub(crate) fn is_within(path: &Path, folder: impl AsRef<Path>) -> bool {
    beneath(path, folder.as_ref()).is_some()
}

impl Facts {
    pub fn new(places: &Places, project: &Path, marks: Vec<(Mark, PathBuf)>) -> Self {
        Self::with_lazy_marks(places, project, || marks)
    }

    /// Most events ask about no path, and so need no marks.
    pub fn with_lazy_marks(
        places: &Places,
        project: &Path,
        marks: impl FnOnce() -> Vec<(Mark, PathBuf)> + 'static,
    ) -> Self {
        let anchored = || marks().iter().map(|(mark, path)| (*mark, Anchor::new(path))).collect();
        Self {
            home: Anchor::new(&places.home),
            project: Anchor::new(project),
            marks: LazyCell::new(Box::new(anchored)),
            temporary: OnceCell::new(),
            is_imagined: false,
            environment: |_| None,
            links: RefCell::default(),
            entries_listed: Cell::default(),
            git: git::Answers::default(),
        }
    }

    /// For a rule's examples, which must give the same result on every machine.
    pub fn imagined(&self, uncommitted: Vec<PathBuf>) -> Self {
        let git = git::Answers::given(self.project(), uncommitted);
        let marks = self.marks.iter().map(|(mark, it)| (*mark, it.written.clone())).collect();
        Self {
            is_imagined: true,
            git,
            ..Self::new(&Places::in_home(self.home()), self.project(), marks)
        }
    }

    pub(crate) fn home(&self) -> &Path {
        &self.home.written
    }

    pub(crate) fn real_home(&self) -> &Path {
        self.home.real(self)
    }

    pub(crate) fn project(&self) -> &Path {
        &self.project.written
    }

    pub(crate) fn real_project(&self) -> &Path {
        self.project.real(self)
    }

    /// The host starts us and the agent's shell with much the same environment.
    pub fn with_own_environment(self) -> Self {
        Self { environment: |name| std::env::var(name).ok(), ..self }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        (self.environment)(name).filter(|value| !value.is_empty())
    }

    pub(crate) fn may_exist(&self, path: &Path) -> bool {
        self.is_imagined || path.symlink_metadata().is_ok()
    }
}
