//! The hidden command that outlives a hook's process to run a project's checks.

use std::path::PathBuf;
use std::process::ExitCode;

use hookify_engine::places::Places;

#[derive(clap::Args)]
pub struct Args {
    project: PathBuf,
    /// The state folder of the process that started this one.
    state: PathBuf,
}

pub fn run(Args { project, state }: Args) -> anyhow::Result<ExitCode> {
    quality_hooks::work(&project, &Places { state, ..Places::from_env() }, context_mode::redact)?;
    Ok(ExitCode::SUCCESS)
}
