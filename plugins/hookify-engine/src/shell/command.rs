//! One simple command, and what it would do.

use std::path::PathBuf;
use std::rc::Rc;

use super::options::Arguments;
use super::syntax::Source;
use super::value::{self, shown};
use crate::places::absolute;

/// The exported variables.
pub(crate) type Env = Rc<Vec<(String, String)>>;

#[derive(Debug)]
pub struct Command {
    /// Without its folder. Empty for a command that only assigns or redirects.
    pub program: String,
    /// The name that its other names stand for, such as `python` for `python3.12`.
    pub(crate) family: String,
    pub(crate) args: Vec<String>,
    pub(crate) arguments: Arguments,
    pub(crate) source: Source,
    pub(crate) cwd: Rc<str>,
    pub(crate) env: Env,
    /// Nobody waits for it without a time limit.
    pub background: bool,
    /// It only prints its usage or version.
    pub(crate) is_help: bool,
    /// It starts the commands that follow it.
    pub(crate) is_wrapper: bool,
    pub effects: Vec<Effect>,
    /// What it sends to a database: each statement as words, with no comments or strings.
    pub statements: Vec<Vec<String>>,
    /// What it sends to vi, without the colon.
    pub editor_commands: Vec<String>,
    pub runs_download: bool,
}

/// What a command does to a path.
#[derive(Clone, Debug)]
pub struct Effect {
    pub deed: Deed,
    /// Absolute, unless its start is unknown. It may hold the marks of [`value`].
    pub(crate) path: String,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Deed {
    Read,
    Write,
    Delete,
    DeleteTree,
    MoveAway,
    Chmod,
    ChmodTree,
    /// Leaves a script that does nothing, or that cannot be run.
    Disable,
}

impl Command {
    /// As it was typed, with its wrappers and redirections.
    pub fn source(&self) -> &str {
        self.source.as_str()
    }

    /// The program and its expanded arguments.
    pub fn text(&self) -> String {
        let words = std::iter::once(&self.program).chain(&self.args);
        words.map(|word| shown(word)).collect::<Vec<_>>().join(" ")
    }

    pub fn cwd(&self) -> String {
        shown(&self.cwd).into_owned()
    }

    /// The files that it writes, where those are known for certain.
    pub fn written_files(&self) -> impl Iterator<Item = PathBuf> {
        let written = self.effects.iter().filter(|it| it.deed == Deed::Write);
        let known = written.filter(|it| !value::has_marks(&it.path));
        known.map(|it| absolute("/".as_ref(), &it.path))
    }

    /// What it would now delete or move, with the new place where `mv` or `git mv` names one.
    pub fn removed_files(&self) -> Vec<(PathBuf, Option<PathBuf>)> {
        let target = self.arguments.value("--target-directory").or(self.arguments.words().last());
        let target = target
            .filter(|_| matches!(&*self.family, "mv" | "git"))
            .map(|it| value::join(&self.cwd, it))
            .filter(|it| !value::has_marks(it));
        let mut removed = Vec::new();
        let gone = [Deed::Delete, Deed::DeleteTree, Deed::MoveAway];
        for effect in self.effects.iter().filter(|it| gone.contains(&it.deed)) {
            let sources = effect.matches();
            for from in &sources {
                let to = target.as_ref().filter(|_| effect.deed == Deed::MoveAway).map(|target| {
                    let to = absolute("/".as_ref(), target);
                    // An earlier command of the line may make the folder.
                    let is_folder = to.is_dir()
                        || from.is_file() && (target.ends_with('/') || to.extension().is_none());
                    if is_folder { to.join(from.file_name().unwrap_or_default()) } else { to }
                });
                removed.push((from.clone(), to));
            }
        }
        removed
    }
}

impl Effect {
    pub fn path(&self) -> String {
        shown(&self.path).into_owned()
    }

    /// The path if it is known for certain, or what a `*` in its last part matches.
    fn matches(&self) -> Vec<PathBuf> {
        let path = absolute("/".as_ref(), &self.path);
        if !value::has_marks(&self.path) {
            return vec![path];
        }
        let Some((start, end)) = value::file_name(&self.path).split_once(value::STAR) else {
            return Vec::new();
        };
        let is_match = |name: &str| name.strip_prefix(start).is_some_and(|it| it.ends_with(end));
        let entries = path.with_file_name("").read_dir().into_iter().flatten().flatten();
        entries
            .filter(|it| is_match(&it.file_name().to_string_lossy()))
            .map(|it| it.path())
            .collect()
    }
}

impl Deed {
    pub fn name(self) -> &'static str {
        match self {
            Deed::Read => "reads",
            Deed::Write => "writes",
            Deed::Delete => "deletes",
            Deed::DeleteTree => "deletes recursively",
            Deed::MoveAway => "moves",
            Deed::Chmod => "changes permissions of",
            Deed::ChmodTree => "changes permissions recursively of",
            Deed::Disable => "disables",
        }
    }

    /// Whether it acts on what a symlink points to, rather than on the link.
    pub(crate) fn follows_links(self) -> bool {
        !matches!(self, Deed::Delete | Deed::DeleteTree | Deed::MoveAway)
    }
}
