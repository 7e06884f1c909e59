//! Runs `test/e2e/` against the real hosts, at the versions that the docs name as tested.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::node;
use crate::support::{build_release, cache, command, path_with, root, run};

const HOSTS: &[(&str, &str)] = &[
    ("openclaw", "2026.9.6"),
    ("@anthropic-ai/claude-code", "2.1.358"),
    ("@openai/codex", "0.177.4"),
];

/// `PATH` with `openclaw`, `claude`, `codex` and their Node in front.
pub fn path_with_hosts() -> Result<OsString> {
    path_with(&node::packages(&cache("e2e")?.join("hosts"), HOSTS)?)
}

/// `args` are options of `node --test`, and test files to run instead of all.
pub fn run_tests(args: &[String]) -> Result<()> {
    let executable = match std::env::var_os("OPENCLAW_HOOKS_EXE") {
        Some(given) => fs::canonicalize(given)?,
        None => build_release()?,
    };
    let mut node = command("node");
    node.env("PATH", path_with_hosts()?).env("OPENCLAW_HOOKS_EXE", executable);
    // A gateway alone keeps two cores busy.
    node.args(["--test", "--test-concurrency=1", "--test-reporter=spec"]).args(args);
    if args.iter().all(|arg| arg.starts_with('-')) {
        node.args(test_files()?);
    }
    run(&mut node)
}

/// Named one by one, since Node passes a pattern that matches nothing.
fn test_files() -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(root().join("test/e2e"))?.flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.filter(|path| path.to_string_lossy().contains(".test.")).collect();
    anyhow::ensure!(!files.is_empty(), "test/e2e has no tests");
    files.sort();
    Ok(files)
}
