//! The project as it was before some edits, in a folder of our own.
//!
//! Checking it shows which findings are old, with no run before the first edit and without ever
//! touching the user's files. Most of it is symlinks.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hookify_engine::files;

use crate::tools;

const MOST_ENTRIES: usize = 200_000;
/// A larger file beside the sources is no config.
const MAX_CONFIG_BYTES: u64 = 256 << 10;

pub struct Shadow(PathBuf);

pub struct Plan<'a> {
    pub root: &'a Path,
    /// The text that each edited file had, or `None` if it did not exist.
    pub originals: &'a BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// The folder that is checked as a whole. Tools pass over symlinks, or follow them back out.
    pub whole: Option<&'a Path>,
    pub is_source: &'a dyn Fn(&Path) -> bool,
}

impl Shadow {
    pub fn build(path: PathBuf, plan: &Plan) -> io::Result<Self> {
        let _ = fs::remove_dir_all(&path);
        files::create_private_dir(&path)?;
        let shadow = Self(path.canonicalize()?);
        let mut unseen = vec![plan.root.to_owned()];
        let mut entries = 0;
        while let Some(folder) = unseen.pop() {
            let is_on_the_way = |it: &Path| {
                plan.originals.keys().map(|it| &**it).chain(plan.whole).any(|to| to.starts_with(it))
            };
            let holds_configs = is_on_the_way(&folder);
            for entry in folder.read_dir().into_iter().flatten() {
                entries += 1;
                if entries > MOST_ENTRIES {
                    return Err(io::Error::other("the project is too large to copy"));
                }
                let entry = entry?;
                let (real, kind) = (entry.path(), entry.file_type()?);
                let copy = shadow.place_of(&real, plan.root);
                let is_inside = || {
                    plan.whole.is_some_and(|it| real.starts_with(it)) && !tools::is_foreign(&real)
                };
                let is_config = || {
                    holds_configs
                        && is_config_name(&real)
                        && entry.metadata().is_ok_and(|it| it.len() <= MAX_CONFIG_BYTES)
                };
                if plan.originals.contains_key(&real)
                    || shadow.0.starts_with(&real) && !is_on_the_way(&real)
                {
                    continue;
                } else if kind.is_dir() && (is_on_the_way(&real) || is_inside()) {
                    fs::create_dir(copy)?;
                    unseen.push(real);
                } else if kind.is_file() && (is_inside() && (plan.is_source)(&real) || is_config())
                {
                    // Not `fs::copy`, which on macOS keeps the time that caches go by.
                    io::copy(&mut File::open(&real)?, &mut File::create_new(&copy)?)?;
                    fs::set_permissions(copy, entry.metadata()?.permissions())?;
                } else {
                    symlink(&real, copy)?;
                }
            }
        }
        for (file, text) in plan.originals.iter().filter(|(file, _)| file.starts_with(plan.root)) {
            let copy = shadow.place_of(file, plan.root);
            // Never through a link, which would lead to the user's own files.
            if let Some(text) = text.as_ref().filter(|_| tools::real(&copy) == copy) {
                files::replace(&copy, text)?;
            }
        }
        Ok(shadow)
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    fn place_of(&self, real: &Path, root: &Path) -> PathBuf {
        self.0
            .join(real.strip_prefix(root).unwrap_or(real.file_name().unwrap_or_default().as_ref()))
    }
}

/// A tool resolves paths from where its config really is, and may rewrite a lock file.
fn is_config_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let words = ["config", "rc", "ignore", "biome", "package.json", ".toml", ".lock", "go."];
    words.iter().any(|word| name.contains(word))
}

impl Drop for Shadow {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
