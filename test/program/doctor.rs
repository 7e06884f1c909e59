//! `doctor` finds each way in which an installation breaks, and its repair works.

use std::fs;

use serde_json::json;

use crate::install::{CLAUDE, CODEX, CONFIG, EXECUTABLE, parsed, set_mode, succeed};
use crate::scratch::{Scratch, finish};

const LOG: &str = "~/.openclaw/logs/openclaw-quality-hooks/audit.log.jsonl";
const ENGINE: &str = "~/.openclaw/extensions/hookify-engine";

type Harm = fn(&Scratch);

fn installed() -> Scratch {
    let scratch = Scratch::new();
    succeed(&scratch, "install --host openclaw --host claude-code");
    scratch
}

fn replace(scratch: &Scratch, path: &str, old: &str, new: &str) {
    scratch.write(path, scratch.read(path).replace(old, new));
}

/// The repair that `doctor` gives for the problem whose text has `part`.
fn repair_for(scratch: &Scratch, part: &str) -> String {
    let ran = scratch.run(&["doctor"]);
    assert_eq!(ran.code, Some(1), "{part}: {}", ran.stdout);
    let mut lines =
        ran.stdout.lines().skip_while(|it| !(it.contains("PROBLEM") && it.contains(part)));
    let repair = lines.nth(1).and_then(|line| line.trim().strip_prefix("repair: "));
    repair.unwrap_or_else(|| panic!("{part} is not reported: {}", ran.stdout)).into()
}

#[test]
fn a_sound_installation_passes_and_tells_when_each_host_last_spoke() {
    let scratch = installed();
    let said = succeed(&scratch, "doctor");
    assert_eq!(said.matches("is blocked").count(), 2, "{said}");
    assert_eq!(said.matches("no event yet").count(), 2, "{said}");
    assert!(said.contains("openclaw-hooks install --host codex"), "{said}");

    scratch.judge("ls");
    scratch.write(".prettierrc", "{}");
    let said = succeed(&scratch, "doctor");
    assert_eq!(said.matches("no event yet").count(), 1, "{said}");
    assert!(said.contains("last delivered an event") && said.contains("prettier"), "{said}");
}

#[test]
fn the_command_that_it_gives_repairs_the_fault() {
    let cases: [(&str, Harm); 8] = [
        ("bin/openclaw-hooks", |it| fs::remove_file(it.path(EXECUTABLE)).unwrap()),
        ("no verdict", |it| drop(it.write(EXECUTABLE, "#!/bin/sh\necho oops"))),
        ("private", |it| set_mode(&it.path("~/.openclaw/openclaw-hooks"), 0o755)),
        ("hookify-engine", |it| set_mode(&it.path(ENGINE), 0o777)),
        ("hookify-engine", |it| fs::remove_dir_all(it.path(ENGINE)).unwrap()),
        ("openclaw.json", |it| drop(it.write(CONFIG, "{}"))),
        ("settings.json", |it| replace(it, CLAUDE, "PreToolUse", "Setup")),
        ("other users", |it| set_mode(&it.write(LOG, ""), 0o644)),
    ];
    let scratch = installed();
    for (part, harm) in cases {
        harm(&scratch);
        let repair = repair_for(&scratch, part);
        let script = format!("PATH=$(dirname \"$0\"):$PATH; {repair}");
        let mut shell = scratch.program("sh".as_ref());
        let ran = finish(shell.args(["-c", &script, env!("CARGO_BIN_EXE_openclaw-hooks")]), b"");
        assert_eq!(ran.code, Some(0), "{ran:?}");
        succeed(&scratch, "doctor");
    }
}

#[test]
fn names_what_only_the_user_can_mend() {
    let settings = "~/.openclaw-hooks.config.yaml";
    let cases = [
        (CONFIG, "{ plugins: ", "openclaw.json", "mend it"),
        (CONFIG, "{ plugins: { enabled: false } }", "no plugin runs", "plugins.enabled true"),
        (".claude/settings.local.json", r#"{"disableAllHooks":true}"#, "runs no hook", "local"),
        (settings, "hookifyEngine:\n  ruleDir: a", "ruleDir", "config show"),
        (
            settings,
            "hookifyEngine:\n  builtinRules: false\n  rulesDir: a",
            "would run",
            "rules list",
        ),
        (settings, "qualityHooks:\n  logDir: .openclaw/openclaw.json", "audit", "logDir"),
        (".openclaw/rules/broken.md", "---\npattern: (\n---\n", "broken.md:2", "rules check"),
        ("~/.context-mode", "no folder", "context store", "dbPath"),
    ];
    for (path, text, problem, repair) in cases {
        let scratch = installed();
        scratch.write(path, text);
        let given = repair_for(&scratch, problem);
        assert!(given.contains(repair), "{given}");
    }
}

#[test]
fn sees_a_malformed_handler_beside_ours() {
    let scratch = installed();
    let mut settings = parsed(&scratch, CLAUDE);
    let groups = settings["hooks"]["PreToolUse"].as_array_mut().unwrap();
    groups.push(json!({ "hooks": [{ "type": "command" }] }));
    scratch.write(CLAUDE, settings.to_string());
    assert!(repair_for(&scratch, "malformed").contains("settings.json"));
}

#[test]
fn says_how_to_begin_and_how_to_have_codex_trust_the_hooks() {
    let scratch = Scratch::new();
    assert!(repair_for(&scratch, "no host").starts_with("openclaw-hooks install"));
    succeed(&scratch, "install --host codex");
    assert!(repair_for(&scratch, "Codex skips").contains("/hooks"));
    scratch.write("~/.codex/config.toml", "[features]\nhooks = false");
    assert_eq!(repair_for(&scratch, "is off"), "codex features enable hooks");
    replace(&scratch, CODEX, "bin/openclaw-hooks", "gone/openclaw-hooks");
    assert_eq!(repair_for(&scratch, "no verdict"), "openclaw-hooks install --host codex");
}

#[test]
fn the_claude_code_plugin_counts_as_an_installation() {
    let scratch = Scratch::new();
    scratch.write(CLAUDE, r#"{"enabledPlugins":{"openclaw-hooks@openclaw-hooks":true}}"#);
    assert!(succeed(&scratch, "doctor").contains("as a plugin"));
    succeed(&scratch, "install --host claude-code");
    assert_eq!(repair_for(&scratch, "twice"), "openclaw-hooks uninstall --host claude-code");
}
