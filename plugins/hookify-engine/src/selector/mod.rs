//! The shell-aware conditions of a rule. All of them must hold for one simple command, or for the
//! one file that a file tool touches.

mod gate;
mod phrase;
mod read;
mod targets;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::gate::Gate;
use self::phrase::Phrase;
pub use self::read::{Error, KEYS};
use self::targets::{Target, Targets};
use crate::facts::{Facts, Place, Spot};
use crate::pattern::{wildcard, wildcard_ignoring_case};
use crate::shell::value::shown;
use crate::shell::{self, Command, Deed};
use crate::text::{printable, shorten};
use crate::verdict::MOST_SHOWN;

/// What a file tool does to its file.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Access {
    Read,
    Change,
    /// Replaces it with a script that does nothing.
    Blank,
    Delete,
}

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub detail: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Selector {
    tests: Vec<Test>,
    shows_uncommitted: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
enum Test {
    Runs(Vec<Phrase>),
    Env(Vec<String>),
    Query(Vec<Phrase>),
    EditorCommand(Vec<String>),
    RunsDownload(bool),
    Background(bool),
    Cwd(Targets),
    Touches(Deeds, Targets),
    Any(Vec<Vec<Test>>),
    Unless(Vec<Vec<Test>>),
}

/// A set of [`Deed`]s.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
struct Deeds(u8);

#[derive(Clone, Copy)]
enum Subject<'a> {
    Command(&'a Command),
    File(Access, &'a Path),
}

impl Deeds {
    fn of(deeds: &[Deed]) -> Self {
        Self(deeds.iter().fold(0, |set, deed| set | 1 << *deed as u8))
    }

    fn has(self, deed: Deed) -> bool {
        self.0 & Self::of(&[deed]).0 != 0
    }
}

impl Access {
    fn deeds(self) -> &'static [Deed] {
        match self {
            Access::Read => &[Deed::Read],
            Access::Change => &[Deed::Write],
            Access::Blank => &[Deed::Write, Deed::Disable],
            Access::Delete => &[Deed::Delete],
        }
    }
}

impl Selector {
    pub fn match_command(&self, command: &Command, facts: &Facts) -> Option<Evidence> {
        let mut evidence = all(&self.tests, Subject::Command(command), facts)?;
        if self.shows_uncommitted && evidence.detail.is_none() {
            evidence.detail =
                name_uncommitted(&facts.uncommitted_around(command.cwd.as_ref().as_ref()), facts);
        }
        Some(evidence)
    }

    pub fn matches_file(&self, access: Access, path: &Path, facts: &Facts) -> bool {
        all(&self.tests, Subject::File(access, path), facts).is_some()
    }

    /// The programs that it is about. They may have wildcards.
    pub fn programs(&self) -> Vec<String> {
        self.tests
            .iter()
            .flat_map(Test::programs)
            .filter(|it| *it != "*")
            .map(str::to_owned)
            .collect()
    }

    pub fn gate(&self) -> Gate {
        Gate::of(&self.tests)
    }
}

fn all(tests: &[Test], subject: Subject<'_>, facts: &Facts) -> Option<Evidence> {
    tests.iter().try_fold(Evidence::default(), |known, test| {
        Some(Evidence { detail: known.detail.or(test.apply(subject, facts)?.detail) })
    })
}

impl Test {
    fn apply(&self, subject: Subject<'_>, facts: &Facts) -> Option<Evidence> {
        let any =
            |choices: &[Vec<Test>]| choices.iter().find_map(|tests| all(tests, subject, facts));
        let holds = match (self, subject) {
            (Test::Any(choices), _) => return any(choices),
            (Test::Unless(choices), _) => any(choices).is_none(),
            (Test::Touches(deeds, targets), Subject::File(access, path)) => {
                let mut done = access.deeds().iter().filter(|deed| deeds.has(**deed));
                done.any(|deed| {
                    targets.find(&facts.spot(path, deed.follows_links()), *deed, facts).is_some()
                })
            }
            (_, Subject::File(..)) => false,
            (Test::Touches(deeds, targets), Subject::Command(command)) => {
                return touches(command, *deeds, targets, facts);
            }
            (Test::Runs(phrases), Subject::Command(command)) => {
                phrases.iter().any(|it| it.matches_command(command))
            }
            (Test::Query(phrases), Subject::Command(command)) => command
                .statements
                .iter()
                .any(|words| phrases.iter().any(|it| it.matches_statement(words))),
            (Test::Env(patterns), Subject::Command(command)) => patterns.iter().any(|pattern| {
                let (name, value) = pattern.split_once('=').unwrap_or((pattern, "*"));
                let has_value = |given: &str| {
                    value.split('|').any(|it| wildcard_ignoring_case(it, &shown(given)))
                };
                command.env.iter().any(|it| wildcard(name, &it.0) && has_value(&it.1))
            }),
            (Test::EditorCommand(patterns), Subject::Command(command)) => command
                .editor_commands
                .iter()
                .any(|sent| patterns.iter().any(|it| wildcard(it, sent))),
            (Test::RunsDownload(wanted), Subject::Command(command)) => {
                command.runs_download == *wanted
            }
            (Test::Background(wanted), Subject::Command(command)) => command.background == *wanted,
            (Test::Cwd(targets), Subject::Command(command)) => facts
                .locate(&command.cwd, Deed::Read)
                .iter()
                .any(|spot| targets.find(spot, Deed::Read, facts).is_some()),
        };
        holds.then(Evidence::default)
    }

    fn programs(&self) -> Vec<&str> {
        match self {
            Test::Runs(phrases) => phrases.iter().flat_map(Phrase::programs).collect(),
            Test::Query(_) => shell::CLIENTS.iter().map(|(name, ..)| *name).collect(),
            Test::RunsDownload(true) => vec!["curl", "wget"],
            Test::Touches(deeds, _) if deeds.has(Deed::DeleteTree) => shell::DELETERS.into(),
            Test::Touches(deeds, _) if deeds.has(Deed::ChmodTree) => {
                vec!["chmod", "chown", "chgrp"]
            }
            Test::Touches(deeds, _) if deeds.has(Deed::Write) => vec!["dd", "shred"],
            Test::Any(choices) => choices.iter().flatten().flat_map(Test::programs).collect(),
            _ => Vec::new(),
        }
    }
}

fn touches(command: &Command, deeds: Deeds, targets: &Targets, facts: &Facts) -> Option<Evidence> {
    // `rm -rf` of one ordinary file is no more than `rm -f`.
    let is_one_file = |spot: &Spot| {
        deeds == Deeds::of(&[Deed::DeleteTree])
            && spot.real.symlink_metadata().is_ok_and(|it| !it.is_dir())
            && ![Place::System, Place::Git]
                .iter()
                .any(|place| facts.is_in(spot, *place, Deed::DeleteTree))
    };
    command.effects.iter().filter(|effect| deeds.has(effect.deed)).find_map(|effect| {
        let found = |spot: &Spot| {
            let detail = match targets.find(spot, effect.deed, facts)? {
                Target::Place(Place::Uncommitted) => {
                    name_uncommitted(&facts.uncommitted(&spot.real), facts)
                }
                _ if spot.is_unknown() => Some("Its target is known only when it runs.".into()),
                _ if spot.is_contents => {
                    Some(format!("Its target is everything in {}.", quoted(&spot.real)))
                }
                _ => Some(format!("Its target is {}.", quoted(&spot.real))),
            };
            Some(Evidence { detail })
        };
        facts
            .locate(&effect.path, effect.deed)
            .iter()
            .filter(|spot| !is_one_file(spot))
            .find_map(found)
    })
}

fn name_uncommitted(files: &[PathBuf], facts: &Facts) -> Option<String> {
    let project = facts.real_project();
    let name = |file: &PathBuf| quoted(file.strip_prefix(project).unwrap_or(file));
    let names = files.iter().take(MOST_SHOWN).map(name).reduce(|all, next| all + ", " + &next)?;
    Some(match files.len().saturating_sub(MOST_SHOWN) {
        0 => format!("Uncommitted changes: {names}."),
        more => format!("Uncommitted changes: {names} and {more} more."),
    })
}

fn quoted(path: &Path) -> String {
    format!("`{}`", shorten(&printable(&path.to_string_lossy()).replace('`', "'"), 300))
}
