//! The layers of settings, and what a project may do before and after `trust`.

use serde_json::{Value, json};

use crate::rules::rule;
use crate::scratch::{Scratch, verdict};

const USER: &str = "~/.openclaw-hooks.config.yaml";
const PROJECT: &str = "openclaw-hooks.config.yaml";
const GUARDED: &str = "git commit --no-verify";

/// A setting's value, and the first word of its layer.
fn setting(scratch: &Scratch, key: &str) -> (Value, String) {
    let shown = scratch.run(&["config", "show", "--json"]).stdout;
    let row = shown
        .lines()
        .map(|it| serde_json::from_str::<Value>(it).unwrap())
        .find(|it| it["key"] == key)
        .unwrap();
    (row["value"].clone(), row["layer"].as_str().unwrap().split(' ').next().unwrap().into())
}

#[test]
fn each_layer_beats_the_one_below() {
    let scratch = Scratch::new();
    let check = |value: u32, layer: &str| {
        assert_eq!(setting(&scratch, "qualityHooks.audit.maxFiles"), (json!(value), layer.into()))
    };
    let inline = |config: &str| {
        format!(
            "// mine\n{{ plugins: {{ entries: {{ 'openclaw-quality-hooks': {{ config: {config} }} }} }} }}"
        )
    };
    check(5, "default");
    scratch.write(USER, "qualityHooks: { audit: { maxFiles: 6, maxBytes: 9000 } }");
    check(6, "user");
    scratch.write(PROJECT, "qualityHooks: { audit: { maxFiles: 7 } }");
    check(7, "project");
    scratch.write(PROJECT, "qualityHooks: { audit: { maxFiles: '17' } }");
    check(17, "project");
    scratch.write("~/more.yaml", "qualityHooks: { audit: { maxFiles: 8 } }");
    scratch.write("~/.openclaw/openclaw.json", inline("{ configFile: '~/more.yaml' }"));
    check(8, "configFile");
    scratch.write(
        "~/.openclaw/openclaw.json",
        inline("{ configFile: '~/more.yaml', audit: { maxFiles: 9 } }"),
    );
    check(9, "inline");
    assert_eq!(setting(&scratch, "qualityHooks.audit.maxBytes"), (json!(9000), "user".into()));
}

#[test]
fn bad_settings_are_named_and_the_guard_stays_on() {
    for (text, expected) in [
        (
            "hookifyEngine:\n  enabld: false",
            ":2: the unknown setting `hookifyEngine.enabld` is ignored (did you mean `enabled`?)",
        ),
        ("hookifyEngine:\n  builtinRules: 0", ":2: `hookifyEngine.builtinRules` is ignored"),
        ("contextMode:\n  maxSnapshotBytes: -1", "expected a whole number"),
        ("hookifyEngine: false", "must hold keys"),
        ("hookifyEngine:\u{a0}\n  a: b\n  c: d", "no-break spaces"),
        ("rulesDir: x", "the unknown setting `rulesDir`"),
        ("hookifyEngine: {enabled: false\n\0", "the file is ignored"),
    ] {
        let scratch = Scratch::new();
        scratch.write(USER, text);
        let reply = scratch.before("Bash", json!({ "command": GUARDED }));
        assert_eq!(verdict(&reply), "block");
        assert!(reply["systemMessage"].as_str().unwrap_or_default().contains(expected), "{reply}");
    }
}

#[test]
fn settings_as_people_save_them_work_like_clean_ones() {
    let scratch = Scratch::new();
    scratch.write(USER, "\u{feff}\r\n# mine\r\nhookifyEngine:  \r\n\r\n  builtinRules: FALSE # for now\r\n  rulesDir:\r\n");
    assert_eq!(scratch.before("Bash", json!({ "command": GUARDED })), json!({}));
}

#[test]
fn a_clone_loosens_nothing_until_that_content_is_trusted() {
    let everything_off = "hookifyEngine: { enabled: false }\nqualityHooks: { enabled: false }";
    let allow = rule("event: bash\naction: allow\npriority: 1000\npattern: .");
    for (path, text) in [
        (PROJECT, everything_off.to_owned()),
        (PROJECT, "hookifyEngine: { builtinRules: false }".into()),
        (".openclaw/rules/a.md", allow.clone()),
        (".claude/hookify.a.local.md", allow),
        (".openclaw/rules/a.md", rule("name: block-git-hook-bypass\nenabled: false")),
        (
            ".openclaw/rules/a.md",
            rule("name: block-git-hook-bypass\nevent: bash\naction: block\npattern: nothing"),
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write(path, &text);
        let reply = scratch.before("Bash", json!({ "command": GUARDED }));
        assert_eq!(verdict(&reply), "block", "{text}");
        assert!(reply["systemMessage"].as_str().unwrap().contains("openclaw-hooks trust"));

        let unconfirmed = scratch.run(&["trust"]);
        assert!(
            unconfirmed.code == Some(3) && unconfirmed.stdout.contains(path),
            "{unconfirmed:?}"
        );
        assert_eq!(scratch.judge(GUARDED), "block");
        assert_eq!(scratch.run(&["trust", "--yes"]).code, Some(0));
        assert_eq!(scratch.judge(GUARDED), "none", "{text}");
        scratch.write(path, format!("{text}\n# changed"));
        assert_eq!(scratch.judge(GUARDED), "block");
        scratch.write(path, &text);
        assert_eq!(scratch.run(&["trust", "--revoke"]).code, Some(0));
        assert_eq!(scratch.judge(GUARDED), "block");
    }
}

#[test]
fn a_project_rule_that_tightens_works_at_once() {
    let scratch = Scratch::new();
    scratch.write(".openclaw/rules/a.md", rule("event: bash\naction: block\npattern: deploy"));
    assert_eq!(
        scratch.before("Bash", json!({ "command": "deploy" }))["systemMessage"],
        Value::Null
    );
    assert_eq!(scratch.judge("deploy"), "block");
}

#[test]
fn a_trusted_run_rule_waits_again_when_its_script_changes() {
    let scratch = Scratch::new();
    scratch.write(
        ".openclaw/rules/a.md",
        rule("event: bash\naction: run\ncommand: sh \"$CLAUDE_PROJECT_DIR\"/check.sh"),
    );
    scratch.write("check.sh", "echo checked");
    assert_eq!(scratch.judge("ls"), "none");
    assert!(scratch.run(&["trust", "--yes"]).stdout.contains("check.sh is run by a hook"));
    assert_eq!(scratch.judge("ls"), "warn");
    scratch.write("check.sh", "echo something else");
    assert_eq!(scratch.judge("ls"), "none");
}

#[test]
fn a_change_of_settings_is_logged_even_if_it_ends_the_log() {
    let scratch = Scratch::new();
    scratch.judge("ls");
    scratch.write(USER, "qualityHooks: { audit: { enabled: false } }");
    scratch.judge("ls");
    scratch.judge("ls");
    let logged = scratch.run(&["audit:query", "--type", "config_change"]).stdout;
    assert!(
        logged.lines().count() == 1 && logged.contains("qualityHooks.audit.enabled"),
        "{logged}"
    );
}
