//! What a command that is run in a terminal works with.

use std::path::{Path, PathBuf};

use anyhow::Context;
use hookify_engine::event::{Event, Host, Kind, Session};
use hookify_engine::library::{Library, RuleSet, project_folders};
use hookify_engine::places::{Places, checkout_around};

use crate::command_hooks::{HookFiles, Loaded};
use crate::settings::{PROJECT_FILE, Settings};

pub struct Here {
    pub places: Places,
    pub cwd: PathBuf,
    pub project: PathBuf,
    pub settings: Settings,
}

impl Here {
    pub fn find() -> anyhow::Result<Self> {
        let places = Places::from_env();
        let cwd = std::env::current_dir().context("cannot tell the current folder")?;
        // An OpenClaw workspace need not be a checkout.
        let is_workspace = |folder: &&Path| {
            *folder != places.home
                && (project_folders(folder)[0].exists() || folder.join(PROJECT_FILE).exists())
        };
        let around =
            || checkout_around(&cwd).or(cwd.ancestors().find(is_workspace)).unwrap_or(&cwd).into();
        let project = places.variable("CLAUDE_PROJECT_DIR").unwrap_or_else(around);
        let settings = Settings::load(&places, Some(&project), None);
        Ok(Self { places, cwd, project, settings })
    }

    pub fn rules(&self) -> RuleSet {
        Library::default().rules(&self.places, &self.project, &self.settings.hookify_engine)
    }

    /// What `commandHooks` gives in OpenClaw.
    pub fn command_hooks(&self) -> Loaded {
        HookFiles::default().load(
            &self.places,
            &self.project,
            &self.settings.hookify_engine,
            Host::OpenClaw,
        )
    }

    /// An event that takes place here.
    pub fn event(&self, host: Host, kind: Kind) -> Event {
        let (project, cwd) = (self.project.clone(), self.cwd.clone());
        Event { host, session: Session::default(), project, cwd, transcript: None, kind }
    }
}
