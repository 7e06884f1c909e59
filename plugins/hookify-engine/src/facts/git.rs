//! Asking git, in a way that the repository's own config cannot turn into running a program.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::Facts;
use crate::child::{self, Finished};
use crate::pattern::wildcard;
use crate::places::checkout_around;

const TIME_LIMIT: Duration = Duration::from_secs(3);

/// After this many folders, one look at the whole checkout is cheaper than more small ones.
const MOST_SMALL_LOOKS: usize = 4;

/// How many times one event may start git for each kind of question.
const MOST_QUESTIONS: usize = 64;

#[derive(Default)]
pub struct Answers {
    ignored: RefCell<HashMap<PathBuf, Option<bool>>>,
    uncommitted: RefCell<HashMap<PathBuf, Vec<PathBuf>>>,
    refs: RefCell<HashMap<(PathBuf, String), bool>>,
}

impl Answers {
    pub fn given(checkout: &Path, uncommitted: Vec<PathBuf>) -> Self {
        Self {
            uncommitted: HashMap::from([(checkout.into(), uncommitted)]).into(),
            ..Self::default()
        }
    }
}

fn git(checkout: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(checkout);
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"]);
    // A partial clone would fetch what it lacks, through a command that its config names.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git
}

fn run(command: &mut Command) -> io::Result<Finished> {
    child::run(command, b"", TIME_LIMIT)
}

fn records(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// The tracked files under `folder` whose content differs from the last commit.
fn changed_files(checkout: &Path, folder: &Path) -> io::Result<Vec<PathBuf>> {
    // To compare a file, git would run the filters that the config names, so each is emptied.
    let filters =
        run(git(checkout).args(["config", "-z", "--name-only", "--get-regexp", r"^filter\."]))?;
    let mut status = git(checkout);
    for key in records(&filters.stdout) {
        if key.contains(&b'=') {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "a filter cannot be switched off",
            ));
        }
        status.arg("-c").arg(OsStr::from_bytes(&[key, b"="].concat()));
    }
    status.args(["--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames"]);
    let listed =
        run(status.args(["--untracked-files=no", "--ignore-submodules=all", "--"]).arg(folder))?;
    let changes = records(&listed.stdout).filter_map(|record| record.split_at_checked(3));
    let kept = changes.filter(|(state, _)| !state.contains(&b'D'));
    Ok(kept.map(|(_, name)| checkout.join(OsStr::from_bytes(name))).collect())
}

impl Facts {
    fn checkout_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        checkout_around(path).filter(|_| !self.is_imagined)
    }

    /// `None` outside a checkout.
    pub fn git_ignores(&self, path: &Path) -> Option<bool> {
        let path = self.spot(path, false).real;
        self.check_ignore(self.checkout_of(&path)?, &path)
    }

    /// A home that is a checkout ignores nearly everything, and none of that is output.
    pub(super) fn is_ignored_output(&self, path: &Path) -> bool {
        let checkout = self.checkout_of(path).filter(|it| !self.real_home().starts_with(it));
        let as_folder = if self.may_exist(path) { path.to_owned() } else { path.join("") };
        checkout.and_then(|it| self.check_ignore(it, &as_folder)) == Some(true)
    }

    fn check_ignore(&self, checkout: &Path, path: &Path) -> Option<bool> {
        let mut known = self.git.ignored.borrow_mut();
        if let Some(answer) = known.get(path) {
            return *answer;
        }
        (known.len() < MOST_QUESTIONS).then_some(())?;
        let code = run(git(checkout).args(["check-ignore", "--quiet", "--"]).arg(path))
            .ok()
            .and_then(|it| it.status.code());
        *known.entry(path.into()).or_insert(code.filter(|code| *code < 2).map(|code| code == 0))
    }

    /// The changed tracked files at or under a path, in which `**` stands for any folders. Where
    /// git is there and cannot tell, that is the path itself.
    pub(crate) fn uncommitted(&self, path: &Path) -> Vec<PathBuf> {
        let text = path.to_string_lossy();
        let (folder, names) =
            text.split_once("/**/").map_or((path, None), |(a, b)| (a.as_ref(), Some(b)));
        let imagined =
            (self.is_imagined && folder.starts_with(self.project())).then_some(self.project());
        let checkout =
            imagined.or_else(|| self.checkout_of(folder).filter(|_| self.may_exist(folder)));
        let Some(checkout) = checkout else { return Vec::new() };
        let mut known = self.git.uncommitted.borrow_mut();
        let mut wider = folder.ancestors().take_while(|it| it.starts_with(checkout));
        let asked = wider.find(|it| known.contains_key(*it));
        let asked = asked.unwrap_or(if known.len() < MOST_SMALL_LOOKS { folder } else { checkout });
        let is_too_many = known.len() >= MOST_QUESTIONS;
        let changed = known.entry(asked.into()).or_insert_with(|| match is_too_many {
            true => vec![asked.into()],
            false => changed_files(checkout, asked).unwrap_or_else(|error| {
                Vec::from_iter((error.kind() != io::ErrorKind::NotFound).then(|| asked.into()))
            }),
        });
        let is_meant = |file: &&PathBuf| {
            let Ok(rest) = file.strip_prefix(folder) else { return *file == asked };
            names.is_none_or(|names| {
                rest.iter().any(|name| wildcard(names, &name.to_string_lossy()))
                    || wildcard(names, &rest.to_string_lossy())
            })
        };
        changed.iter().filter(is_meant).cloned().collect()
    }

    pub(crate) fn uncommitted_around(&self, folder: &Path) -> Vec<PathBuf> {
        self.checkout_of(&self.real(folder)).map(|it| self.uncommitted(it)).unwrap_or_default()
    }

    /// Whether `git checkout NAME` would take the name as a path.
    pub(crate) fn is_path_and_no_ref(&self, cwd: &Path, name: &str, looks_like_file: bool) -> bool {
        let path = cwd.join(name);
        if !looks_like_file && !path.exists() {
            return false;
        }
        if self.checkout_of(cwd).is_none() {
            return true;
        }
        let mut known = self.git.refs.borrow_mut();
        let may_ask = known.len() < MOST_QUESTIONS;
        *known.entry((cwd.into(), name.into())).or_insert_with(|| {
            let is_listed =
                |args: &[&str]| run(git(cwd).args(args)).is_ok_and(|it| !it.stdout.is_empty());
            let refs = [format!("refs/*/{name}"), format!("refs/remotes/*/{name}")];

            !may_ask
                || (!is_listed(&["for-each-ref", "--format=x", &refs[0], &refs[1]])
                    && (looks_like_file || is_listed(&["ls-files", "--", name])))
        })
    }
}
