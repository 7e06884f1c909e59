//! Every event that was recorded from a real host, through that host's adapter.

use serde_json::{Value, json};

use crate::hosts::{Gateway, hook, recorded};
use crate::rules::{rule, with_rules};
use crate::scratch::{Scratch, verdict};

type Fields = &'static [(&'static str, &'static str)];

const CLAUDE_CODE: &[(&str, Fields)] = &[
    ("pre-tool-use.bash", &[("tool_name", "exec"), ("command", "echo hello")]),
    ("pre-tool-use.bash.after-cd", &[("tool_name", "Bash"), ("command", "pwd")]),
    ("pre-tool-use.bash.in-subagent", &[("command", "ls")]),
    ("pre-tool-use.monitor", &[("tool_name", "exec"), ("simple_command", "touch viamonitor")]),
    ("pre-tool-use.monitor-as-bash", &[("command", "touch viamonitor")]),
    ("pre-tool-use.write", &[("tool_name", "write"), ("new_text", "const a = 1;\n")]),
    (
        "pre-tool-use.edit",
        &[("file_path", "src/app.js"), ("old_text", "a = 1"), ("new_text", "a = 2")],
    ),
    ("pre-tool-use.edit", &[("tool_name", "edit"), ("content", "const a = 2;\n")]),
    ("pre-tool-use.notebook-edit", &[("file_path", "n.ipynb"), ("new_text", "print(2)")]),
    ("pre-tool-use.read", &[("tool_name", "read"), ("file_path", "src/app.js")]),
    ("pre-tool-use.grep", &[("tool_name", "read"), ("file_path", "src")]),
    ("pre-tool-use.glob", &[("tool_name", "Glob"), ("pattern", "**/*.js")]),
    ("pre-tool-use.mcp", &[("tool_name", "mcp__demo__echo"), ("text", "hi")]),
    ("pre-tool-use.agent", &[("subagent_type", "general-purpose")]),
    ("post-tool-use.bash", &[("command", "echo hello"), ("output", "hello")]),
    ("post-tool-use.write", &[("file_path", "src/app.js"), ("new_text", "const a = 1;\n")]),
    ("post-tool-use.edit", &[("new_text", "a = 2"), ("output", "")]),
    ("post-tool-use.notebook-edit", &[("new_text", "print(2)"), ("output", "")]),
    ("post-tool-use.read", &[("output", "const a = 1;\n")]),
    ("post-tool-use.glob", &[("output", "src/app.js")]),
    ("post-tool-use.mcp", &[("output", "echo: hi")]),
    ("post-tool-use-failure.bash", &[("error", "Exit code 3\noops")]),
    ("post-tool-use-failure.read", &[("file_path", "missing.txt")]),
];

const CODEX: &[(&str, Fields)] = &[
    ("pre-tool-use.bash", &[("tool_name", "exec"), ("command", "echo hi")]),
    ("pre-tool-use.apply-patch", &[("file_path", "a.txt"), ("new_text", "hello\n")]),
    ("post-tool-use.bash", &[("output", "hi\n")]),
    ("post-tool-use.apply-patch", &[("tool_name", "write"), ("file_path", "a.txt")]),
];

const OPENCLAW: &[(&str, Fields)] = &[
    ("before_tool_call.exec", &[("tool_name", "Bash"), ("command", "echo hello")]),
    ("before_tool_call.exec-workdir", &[("command", "pwd"), ("workdir", "sub")]),
    ("before_tool_call.exec-background", &[("command", "cat"), ("background", "true")]),
    ("before_tool_call.code-mode-inner-exec", &[("command", "echo nested")]),
    ("before_tool_call.process-write", &[("command", "hello\n")]),
    ("before_tool_call.process-paste", &[("command", "pasted")]),
    ("before_tool_call.process-send-keys", &[("command", "abc\n\x1b:q!\n")]),
    ("before_tool_call.write", &[("file_path", "~/project/src/new.js")]),
    ("before_tool_call.write", &[("tool_name", "Write"), ("new_text", "console.log(1)\n")]),
    ("before_tool_call.edit-single", &[("old_text", "two"), ("new_text", "2")]),
    ("before_tool_call.edit-multi", &[("new_text", "1\n3"), ("content", "1 two 3\n")]),
    ("before_tool_call.apply_patch", &[("file_path", "src/p.js"), ("new_text", "let a = 1\n")]),
    (
        "before_tool_call.apply_patch",
        &[("file_path", "src/moved.js"), ("new_text", "console.log(2)\n")],
    ),
    ("before_tool_call.apply_patch", &[("file_path", "sub/k.txt")]),
    ("before_tool_call.read", &[("tool_name", "read"), ("file_path", "a.txt")]),
    ("before_tool_call.tool_call-outer", &[("args.path", "bridged.txt")]),
    ("before_tool_call.tool_call-inner-write", &[("file_path", "bridged.txt"), ("content", "b")]),
    ("middleware.exec", &[("command", "echo hello"), ("output", "hello")]),
    ("middleware.exec-nonzero-exit", &[("error", "oops\n\n(Command exited with code 3)")]),
    ("middleware.write", &[("new_text", "console.log(1)\n")]),
    ("middleware.edit-multi", &[("file_path", "a.txt"), ("new_text", "1\n3")]),
    ("middleware.apply_patch", &[("file_path", "src/p.js")]),
];

fn furnished() -> Scratch {
    let scratch = with_rules(&[]);
    scratch.write("src/app.js", "const a = 1;\n");
    scratch.write("a.txt", "one two three\n");
    scratch
}

/// The host's reply, as text.
fn answer(scratch: &Scratch, host: &str, event: &Value) -> String {
    if host != "openclaw" {
        return hook(scratch, host, event.to_string().as_bytes()).to_string();
    }
    let mut gateway = Gateway::start(scratch);
    gateway.ask(&gateway.relay(event)).to_string()
}

/// Whether a rule that wants exactly these fields fires on a recorded event.
fn has_fields(scratch: &Scratch, host: &str, name: &str, fields: &[(&str, &str)]) -> bool {
    let is_before = name.starts_with("pre-") || name.starts_with("before_");
    let mut rule = format!(
        "---\nevent: {}_tool_call\nconditions:\n",
        if is_before { "before" } else { "after" }
    );
    for (field, value) in fields {
        let value = value.replace("~/", &format!("{}/", scratch.home.display()));
        let escape = |c: char| format!("\\x{{{:x}}}", u32::from(c));
        let exactly: String = value.chars().map(escape).collect();
        rule += &format!("  - field: {field}\n    pattern: \\A{exactly}\\z\n");
    }
    scratch.write("~/.openclaw/rules/probe.md", rule + "---\nFIRED");
    let all = recorded(scratch, host);
    let (_, event) = all.iter().find(|(found, _)| found == name).unwrap();
    answer(scratch, host, event).contains("FIRED")
}

#[test]
fn fields_mean_the_same_for_every_tool() {
    let scratch = furnished();
    let mut missed: Vec<&(&str, Fields)> = Vec::new();
    for (host, cases) in [("claude-code", CLAUDE_CODE), ("codex", CODEX), ("openclaw", OPENCLAW)] {
        missed.extend(
            cases.iter().filter(|(name, fields)| !has_fields(&scratch, host, name, fields)),
        );
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn fields_are_not_mixed_up() {
    let scratch = furnished();
    let mixed: Fields = &[("file_path", "src/p.js"), ("new_text", "console.log(2)\n")];
    assert!(!has_fields(&scratch, "openclaw", "before_tool_call.apply_patch", mixed));
    assert!(!has_fields(&scratch, "claude-code", "post-tool-use.bash", &[("error", "hello")]));
    let script =
        "await write({path:'c.txt',content:'c'}); return await exec({command:'echo nested'});";
    for name in ["before_tool_call.code-mode-outer", "middleware.code-mode-outer"] {
        assert!(has_fields(&scratch, "openclaw", name, &[("code", script)]));
        assert!(!has_fields(&scratch, "openclaw", name, &[("command", script)]));
    }
}

/// Rules with this action, one for each event.
fn on_every_event(action: &str) -> Scratch {
    let scratch = furnished();
    let tools = "conditions:\n  - field: tool_name\n    pattern: .";
    let events =
        [("before_tool_call", tools), ("after_tool_call", tools), ("prompt", "pattern: .")];
    let bare = [
        "stop",
        "session_start",
        "session_end",
        "before_compaction",
        "after_compaction",
        "subagent_start",
        "subagent_stop",
        "notification",
    ];
    for (event, keys) in events.into_iter().chain(bare.map(|event| (event, ""))) {
        let rule =
            format!("---\nevent: {event}\naction: {action}\npriority: 1000\n{keys}\n---\nFIRED");
        scratch.write(&format!("~/.openclaw/rules/{event}.md"), rule);
    }
    assert_eq!(scratch.run(&["rules", "check"]).code, Some(0));
    scratch
}

#[test]
fn hooks_reply_to_every_event_only_as_their_host_allows() {
    for action in ["block", "ask", "warn", "allow"] {
        let scratch = on_every_event(action);
        for host in ["claude-code", "codex"] {
            for (name, event) in recorded(&scratch, host) {
                let reply = hook(&scratch, host, event.to_string().as_bytes());
                let kind = event["hook_event_name"].as_str().unwrap();
                let is_own_stop = event["stop_hook_active"] == false && event["agent_type"] != "";
                let expected = match (kind, action) {
                    (_, "allow") => "none",
                    ("PreToolUse", "ask") if host == "claude-code" => "ask",
                    ("Stop" | "SubagentStop" | "PreCompact", "warn") => "none",
                    ("Stop" | "SubagentStop", _) if is_own_stop => "block",
                    ("SessionStart" | "SubagentStart", _) => "warn",
                    ("PostToolUse", _) if host == "codex" => "warn",
                    (
                        "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "UserPromptSubmit"
                        | "PreCompact",
                        _,
                    ) => {
                        if action == "warn" {
                            "warn"
                        } else {
                            "block"
                        }
                    }
                    _ => "none",
                };
                // What context-mode hands back at a start is no rule's doing.
                let found =
                    if reply.to_string().contains("FIRED") { verdict(&reply) } else { "none" };
                assert_eq!(found, expected, "{host} {name} {action}: {reply}");
                assert!(
                    reply.get("hookSpecificOutput").is_none_or(|it| it["hookEventName"] == kind)
                );
            }
        }
    }
}

#[test]
fn the_child_answers_every_event_only_as_openclaw_allows() {
    for action in ["block", "ask", "warn", "allow"] {
        let scratch = on_every_event(action);
        let mut gateway = Gateway::start(&scratch);
        for (name, event) in recorded(&scratch, "openclaw") {
            let mut request = gateway.relay(&event);
            request["origin"]["sessionKey"] = json!(name);
            let answer = gateway.ask(&request);
            let (result, told) = (&answer["result"], answer["notes"].to_string());
            let is_right = match (request["hook"].as_str().unwrap(), action) {
                ("before_agent_run", "allow" | "warn") => result["outcome"] == "pass",
                ("before_agent_run", _) => result["outcome"] == "block",
                (_, "allow") => !answer.to_string().contains("FIRED"),
                ("before_tool_call", "block") => result["block"] == true,
                ("before_tool_call", "ask") => result["requireApproval"].is_object(),
                ("before_tool_call", _) => result.is_null() && told.contains("FIRED"),
                ("middleware", _) => told.contains("FIRED") != name.ends_with("edit-failed"),
                ("before_prompt_build", "warn") => result.to_string().contains("FIRED"),
                ("before_agent_finalize", "block" | "ask") => result["action"] == "revise",
                _ => result.is_null(),
            };
            assert!(is_right && answer["error"].is_null(), "{name} {action}: {answer}");
        }
    }
}

#[test]
fn without_a_rule_that_fires_a_tool_call_gets_silence() {
    let scratch = Scratch::new();
    for host in ["claude-code", "codex"] {
        for (name, event) in recorded(&scratch, host).iter().filter(|it| it.0.contains("-tool-")) {
            assert_eq!(answer(&scratch, host, event), "{}", "{name}");
        }
    }
}

#[test]
fn a_commands_folder_environment_and_background_reach_the_rules() {
    let scratch = Scratch::new();
    let mut gateway = Gateway::start(&scratch);
    let mut exec = |session: &str, params: Value| {
        let mut request =
            gateway.request("before_tool_call", json!({ "toolName": "exec", "params": params }));
        request["origin"]["sessionKey"] = json!(session);
        gateway.ask(&request).to_string()
    };
    let no_hooks = json!({ "HUSKY": "0" });
    for (command, key, value, rule, fires_with_it) in [
        ("rm -r ../.git", "workdir", json!("src"), "block-dangerous-rm", true),
        ("git commit -m x", "env", no_hooks, "block-git-hook-bypass", true),
        ("npm run dev", "background", json!(true), "remind-long-commands", false),
    ] {
        let with = exec(key, json!({ "command": command, key: value }));
        let without = exec(key, json!({ "command": command }));
        assert_eq!(
            (with.contains(rule), without.contains(rule)),
            (fires_with_it, !fires_with_it),
            "{with} {without}"
        );
    }
    for (background, expected) in [(true, "none"), (false, "warn")] {
        let input = json!({ "command": "npm run dev", "run_in_background": background });
        assert_eq!(verdict(&scratch.before("Bash", input)), expected);
    }
}

#[test]
fn in_codex_the_project_and_the_prompt_are_those_of_the_users_turn() {
    let scratch = furnished();
    let on_request =
        "event: bash\naction: block\nconditions:\n  - field: user_prompt\n    pattern: mine";
    scratch.write(".openclaw/rules/no.md", rule(on_request));
    let send = |mut event: Value| {
        event["session_id"] = json!("one");
        verdict(&hook(&scratch, "codex", event.to_string().as_bytes()))
    };
    let (prompt, cwd) = ("UserPromptSubmit", &scratch.project);
    send(json!({ "hook_event_name": prompt, "cwd": cwd, "prompt": "mine" }));
    send(json!({ "hook_event_name": prompt, "cwd": cwd, "prompt": "a task", "agent_id": "sub" }));
    let input = json!({ "command": "ls" });
    let call = json!({ "hook_event_name": "PreToolUse", "cwd": "/", "tool_name": "Bash", "tool_input": input });
    assert_eq!(send(call), "block");
}
