//! `install` and `uninstall`.

use std::fs::File;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookify_engine::event::Host;
use hookify_engine::places::Places;

use crate::install::{self, Advice, Backup, Plan, shown};

#[derive(clap::Args)]
struct Options {
    /// The agent's host; repeat it for several
    #[arg(long = "host", value_name = "HOST", default_value = "openclaw", value_parser = host_parser())]
    hosts: Vec<Host>,
    /// Show the steps and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.map(Host::name))
        .try_map(|name| serde_json::from_value::<Host>(name.into()))
}

impl Options {
    fn hosts(&self) -> Vec<Host> {
        Host::ALL.into_iter().filter(|host| self.hosts.contains(host)).collect()
    }
}

/// Install or upgrade the bundle, and register it with a host
#[derive(clap::Args)]
#[command(after_help = "Examples:
  openclaw-hooks install
  openclaw-hooks install --host claude-code --host codex
  openclaw-hooks install --dry-run")]
pub struct InstallArgs {
    #[command(flatten)]
    options: Options,
}

/// Take the bundle out of a host, and keep rules, logs and data
#[derive(clap::Args)]
#[command(after_help = "Examples:
  openclaw-hooks uninstall
  openclaw-hooks uninstall --host openclaw --host claude-code --host codex")]
pub struct UninstallArgs {
    #[command(flatten)]
    options: Options,
}

pub fn install(InstallArgs { options }: InstallArgs) -> Result<ExitCode> {
    let (places, hosts) = (Places::from_env(), options.hosts());
    let _turn = wait_for_turn(&places);
    let plan = install::plan_install(&places, &Default::default(), &hosts)
        .context("nothing was changed")?;
    carry_out(&places, &plan, &options)?;
    let mut out = io::stdout().lock();
    for &host in &hosts {
        for Advice { what, repair } in install::advice(&places, host)? {
            writeln!(out, "\n{what}. To change that:\n  {repair}")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn uninstall(UninstallArgs { options }: UninstallArgs) -> Result<ExitCode> {
    let places = Places::from_env();
    let _turn = wait_for_turn(&places);
    let plan = install::plan_uninstall(&places, &options.hosts()).context("nothing was changed")?;
    carry_out(&places, &plan, &options)?;
    Ok(ExitCode::SUCCESS)
}

/// Keeps two installers from editing one file at once. Locking the home folder creates nothing.
fn wait_for_turn(places: &Places) -> Option<File> {
    File::open(&places.home).ok().filter(|home| home.lock().is_ok())
}

fn carry_out(places: &Places, plan: &Plan, options: &Options) -> Result<()> {
    let mut out = io::stdout().lock();
    let backup = Backup::new(places);
    for step in &plan.steps {
        // A reader that goes away, such as `head`, must not end the work halfway.
        let _ = writeln!(out, "{}{}", if options.dry_run { "would " } else { "- " }, step.title);
        if !options.dry_run {
            step.apply(&backup).context("stopped; mend the cause and run it again")?;
        }
    }
    if plan.steps.is_empty() {
        writeln!(out, "Nothing to change.")?;
    }
    if backup.folder.exists() {
        writeln!(out, "What was replaced or removed is in {}", shown(places, &backup.folder))?;
    }
    for note in &plan.notes {
        writeln!(out, "{note}")?;
    }
    Ok(())
}
