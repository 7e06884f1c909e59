//! What the chores share: folders, running programs, and building the executable.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub const NAME: &str = "openclaw-hooks";

/// The top of the workspace.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// A folder that outlasts `cargo clean`: `~/.cache/openclaw-hooks-<purpose>`.
pub fn cache(purpose: &str) -> Result<PathBuf> {
    let caches =
        env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let caches =
        caches.or_else(|| Some(env::home_dir()?.join(".cache"))).context("HOME is not set")?;
    let folder = caches.join(format!("{NAME}-{purpose}"));
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// A program that starts at the top of the workspace.
pub fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(root());
    command
}

pub fn cargo() -> Command {
    command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// `PATH` with these folders in front.
pub fn path_with(folders: &[PathBuf]) -> Result<std::ffi::OsString> {
    let usual = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(folders.iter().cloned().chain(env::split_paths(&usual)))?)
}

/// Shows a command and runs it. A non-zero exit is an error.
pub fn run(command: &mut Command) -> Result<()> {
    let line = line_of(command);
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

/// Runs a command for its stdout. A non-zero exit is an error.
pub fn output(command: &mut Command) -> Result<String> {
    let line = line_of(command);
    let done = command.stderr(Stdio::inherit()).output();
    let done = done.with_context(|| format!("cannot start `{line}`"))?;
    let stdout = String::from_utf8_lossy(&done.stdout).into_owned();
    ensure!(done.status.success(), "`{line}` failed ({})\n{stdout}", done.status);
    Ok(stdout)
}

fn line_of(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name();
    let words = program.into_iter().chain(command.get_args()).map(|word| word.to_string_lossy());
    words.collect::<Vec<_>>().join(" ")
}

/// Builds the executable that `cargo test` runs, and returns its path.
pub fn build_debug() -> Result<PathBuf> {
    build(&["build", "--workspace"], &[])
}

/// Builds the executable that users get, and returns its path.
pub fn build_release() -> Result<PathBuf> {
    // Start-up is most of a hook's cost, and the dynamic loader is much of start-up.
    let linking = if links_statically() { STATIC_PIE } else { &[] };
    build(&["rustc", "--release"], linking)
}

const STATIC_PIE: &[&str] = &["--", "-Ctarget-feature=+crt-static"];

/// Some distributions keep the static C library in a package of its own.
fn links_statically() -> bool {
    let library = || output(command("cc").arg("-print-file-name=libc.a"));
    cfg!(target_os = "linux") && library().is_ok_and(|path| path.starts_with('/'))
}

fn build(how: &[&str], rustc_flags: &[&str]) -> Result<PathBuf> {
    let mut build = cargo();
    build.args(how).args(["--locked", "--bin", NAME, "--message-format=json-render-diagnostics"]);
    let built = build.args(rustc_flags).stderr(Stdio::inherit()).output()?;
    ensure!(built.status.success(), "the build failed");
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    let executables =
        messages.flatten().filter_map(|message| Some(message["executable"].as_str()?.into()));
    executables.last().context("cargo named no executable")
}
