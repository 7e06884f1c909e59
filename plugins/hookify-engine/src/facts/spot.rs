//! Where a command's path leads, past its wildcards and symlinks.

use std::path::{Component, Path, PathBuf};

use super::{Facts, Place};
use crate::pattern::wildcard;
use crate::places::absolute;
use crate::shell::Deed;
use crate::shell::value::{DEEP, DOWNLOAD, MOOT, ONE, STAR, UNKNOWN, is_glob, shown};

/// How many folder entries the wildcards of one event may look at. Past that, a path is judged as
/// it is written.
const MOST_ENTRIES: usize = 20_000;

/// The system gives up on a longer path, or a longer chain of symlinks.
const LONGEST_PATH: usize = 4096;
const MOST_LINKS: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct Spot {
    /// With `.` and `..` taken out. Empty if nobody knows where the path starts.
    pub written: PathBuf,
    /// The same past its symlinks.
    pub real: PathBuf,
    /// Everything in this folder is meant, and not the folder itself.
    pub is_contents: bool,
}

impl Spot {
    pub fn is_unknown(&self) -> bool {
        self.written.as_os_str().is_empty()
    }

    /// For what `find` picks: the folder that it searches, and the names that it looks for.
    pub fn search(&self) -> Option<(&Path, &str)> {
        let (root, names) = self.real.to_str()?.split_once("/**/")?;
        Some((if root.is_empty() { "/" } else { root }.as_ref(), names))
    }

    pub fn spellings(&self) -> impl Iterator<Item = &Path> {
        let real = (self.real.as_os_str() != self.written).then_some(&*self.real);
        std::iter::once(&*self.written).chain(real)
    }
}

/// `*`, `.*`, `?*` and the like.
fn is_everything(name: &str) -> bool {
    let name = name.strip_prefix('.').unwrap_or(name);
    name.contains([STAR, DEEP]) && name.chars().all(|c| matches!(c, STAR | DEEP | ONE))
}

impl Facts {
    /// The path as written, and each path that its wildcards match.
    pub(crate) fn locate(&self, path: &str, deed: Deed) -> Vec<Spot> {
        if path.contains(MOOT) {
            return Vec::new();
        }
        if path.starts_with([UNKNOWN, DOWNLOAD]) || path.len() > LONGEST_PATH {
            return vec![Spot::default()];
        }
        let mut folder = path;
        while let (Deed::DeleteTree | Deed::ChmodTree, Some((parent, name))) =
            (deed, folder.trim_end_matches('/').rsplit_once('/'))
            && is_everything(name)
        {
            folder = &folder[..=parent.len()];
        }
        let is_contents = folder.len() < path.len();
        let follows = deed.follows_links() || folder.ends_with('/') || folder.ends_with("/.");
        let mut paths = vec![PathBuf::from(&*shown(folder))];
        // A search of all of `/etc` is aimed at no one file in it.
        let is_survey = || {
            let (start, rest) = path.split_at(path.find([STAR, DEEP, ONE]).unwrap_or(0));
            deed == Deed::Read
                && rest.split('/').all(is_everything)
                && self.is_in(&self.spot(start.as_ref(), true), Place::System, deed)
        };
        if is_glob(folder) && !is_survey() {
            paths.extend(self.matching(&folder.replace(DEEP, ".")));
        }
        let spot = |path: PathBuf| Spot { is_contents, ..self.spot(&path, follows) };
        paths.into_iter().map(spot).collect()
    }

    pub(crate) fn spot(&self, path: &Path, follows_last: bool) -> Spot {
        let real = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if !follows_last => self.real(folder).join(name),
            _ => self.real(path),
        };
        Spot { written: absolute("/".as_ref(), path), real, is_contents: false }
    }

    /// Unlike `canonicalize`, it also serves for a path that does not exist yet.
    pub(crate) fn real(&self, path: &Path) -> PathBuf {
        self.follow(PathBuf::from("/"), path, &mut MOST_LINKS.clone())
    }

    fn follow(&self, mut real: PathBuf, path: &Path, links_left: &mut usize) -> PathBuf {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Normal(name) if !self.is_imagined => {
                    let next = real.join(name);
                    let known = self.links.borrow().get(next.as_os_str()).cloned();
                    real = known.unwrap_or_else(|| {
                        let target = next.read_link().ok().filter(|_| *links_left > 0);
                        *links_left -= usize::from(target.is_some());
                        let leads_to = target
                            .map_or_else(|| next.clone(), |it| self.follow(real, &it, links_left));
                        if self.links.borrow().len() < MOST_ENTRIES {
                            self.links.borrow_mut().insert(next.into(), leads_to.clone());
                        }
                        leads_to
                    });
                }
                _ => real.push(part),
            }
        }
        real
    }

    pub(super) fn has_room_to_list(&self) -> bool {
        !self.is_imagined
            && self.entries_listed.replace(self.entries_listed.get() + 1) < MOST_ENTRIES
    }

    fn matching(&self, pattern: &str) -> Vec<PathBuf> {
        let mut found = vec![PathBuf::from("/")];
        for name in pattern.split('/').filter(|name| !name.is_empty()) {
            let plain = shown(name);
            if !is_glob(name) {
                found.iter_mut().for_each(|path| path.push(&*plain));
                continue;
            }
            let fits = |entry: &std::fs::DirEntry| {
                let name = entry.file_name().to_string_lossy().into_owned();
                (plain.starts_with('.') || !name.starts_with('.')) && wildcard(&plain, &name)
            };
            let folders = found.iter().filter(|_| self.has_room_to_list());
            let entries = folders.flat_map(|folder| folder.read_dir()).flatten().flatten();
            found = entries
                .take_while(|_| self.has_room_to_list())
                .filter(fits)
                .map(|entry| entry.path())
                .collect();
        }
        found
    }
}
