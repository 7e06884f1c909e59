//! Lists the rule files in a folder, each with a stamp that changes when the file does.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::rule::Dialect;

pub const MAX_RULES: usize = 10_000;

/// A link to a large tree must not hold up every event.
const MAX_FOLDERS: usize = 2_000;

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    /// The change time, which no program can set back.
    changed: (i64, i64),
    modified: (i64, i64),
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        let (changed, modified) =
            ((file.ctime(), file.ctime_nsec()), (file.mtime(), file.mtime_nsec()));
        Self { inode: file.ino(), size: file.size(), changed, modified }
    }

    /// Of what the path leads to, if anything.
    pub(super) fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|found| Self::of(&found))
    }

    /// `File::metadata` takes twice as long, on Linux.
    #[allow(clippy::unnecessary_cast, reason = "the types differ between platforms")]
    pub(super) fn of_open(file: &File) -> Option<Self> {
        let found = rustix::fs::fstat(file).ok()?;
        Some(Self {
            inode: found.st_ino as u64,
            size: found.st_size as u64,
            changed: (found.st_ctime as i64, found.st_ctime_nsec as i64),
            modified: (found.st_mtime as i64, found.st_mtime_nsec as i64),
        })
    }

    /// Whether another write is sure to give another stamp. File systems count time in ticks, of
    /// up to two seconds where they keep no fractions.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let (seconds, nanos) = self.changed;
        let tick = Duration::from_millis(if nanos == 0 { 2000 } else { 50 });
        let changed = Duration::new(seconds.try_into().unwrap_or(0), nanos.try_into().unwrap_or(0));
        now.duration_since(UNIX_EPOCH).is_ok_and(|now| now > changed + tick)
    }
}

#[derive(Debug, Default)]
pub struct Listing {
    pub files: Vec<(PathBuf, Stamp)>,
    /// What could not be looked at, and why.
    pub failures: Vec<(PathBuf, String)>,
    /// The folders and symlinks that decided which files these are.
    pub(super) waypoints: Vec<(PathBuf, Option<Stamp>)>,
    visited: Vec<(u64, u64)>,
}

impl Listing {
    /// Adds every `.md` file in and below `folder`.
    pub fn add_tree(&mut self, folder: &Path) {
        self.visit(folder, true, is_markdown);
    }

    /// Adds hookify's rule files from a `.claude` folder.
    pub fn add_hookify(&mut self, folder: &Path) {
        self.visit(folder, false, |name| Dialect::of(name.as_ref()) == Dialect::Hookify);
    }

    fn visit(&mut self, folder: &Path, descends: bool, is_rule: fn(&OsStr) -> bool) {
        let found = fs::metadata(folder);
        self.waypoints.push((folder.into(), found.as_ref().ok().map(Stamp::of)));
        match found.and_then(|_| self.read_folder(folder, descends, is_rule)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => self.failures.push((folder.into(), error.to_string())),
            Ok(()) => {}
        }
    }

    fn read_folder(
        &mut self,
        folder: &Path,
        descends: bool,
        is_rule: fn(&OsStr) -> bool,
    ) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let may_be_folder = descends && (kind.is_dir() || kind.is_symlink());
            // Editors keep their locks and drafts in hidden files.
            if name.as_encoded_bytes().starts_with(b".") || !(is_rule(&name) || may_be_folder) {
                continue;
            }
            let path = entry.path();
            if kind.is_symlink() {
                self.waypoints.push((path.clone(), Stamp::at(&path)));
            }
            match if kind.is_symlink() { fs::metadata(&path) } else { entry.metadata() } {
                Ok(found) if found.is_dir() && descends => self.descend(&path, &found)?,
                _ if !is_rule(&name) => {}
                _ if self.files.len() == MAX_RULES => {
                    return Err(io::Error::other(
                        "there are more than 10,000 rules, and the rest are not used",
                    ));
                }
                Ok(found) => self.files.push((path, Stamp::of(&found))),
                Err(error) => self.failures.push((path, error.to_string())),
            }
        }
        Ok(())
    }

    fn descend(&mut self, folder: &Path, found: &Metadata) -> io::Result<()> {
        let identity = (found.dev(), found.ino());
        if self.visited.len() == MAX_FOLDERS {
            return Err(io::Error::other(
                "there are more than 2,000 folders of rules, and the rest are not used",
            ));
        }
        // A symlink may lead back to a folder that holds it.
        let holds_it =
            |outer: &Path| fs::metadata(outer).is_ok_and(|it| (it.dev(), it.ino()) == identity);
        let is_loop = folder.is_symlink() && folder.ancestors().skip(1).any(holds_it);
        if !is_loop && !self.visited.contains(&identity) {
            self.visited.push(identity);
            self.add_tree(folder);
        }
        Ok(())
    }
}

fn is_markdown(name: &OsStr) -> bool {
    let extension = Path::new(name).extension();
    extension.is_some_and(|it| it.eq_ignore_ascii_case("md"))
        && !name.eq_ignore_ascii_case("readme.md")
}
