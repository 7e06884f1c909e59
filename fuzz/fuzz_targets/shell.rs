//! Any text as a command line and as keys, put to every built-in rule.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use hookify_engine::facts::Facts;
use hookify_engine::places::Places;
use hookify_engine::selector::Selector;
use hookify_engine::shell::{self, Start};
use hookify_engine::{builtin, rule};

static SELECTORS: LazyLock<Vec<Selector>> = LazyLock::new(|| {
    let rules =
        builtin::FILES.iter().filter_map(|(name, text)| rule::read(text, name.as_ref()).rule);
    rules.filter_map(|rule| rule.selector).collect()
});

libfuzzer_sys::fuzz_target!(|line: &str| {
    let project = Path::new("/home/user/project");
    let places = Places::in_home("/home/user".as_ref());
    let facts = Facts::new(&places, project, Vec::new()).imagined(Vec::new());
    let start = Start { cwd: project, env: &[], background: false };
    let keys = line.strip_prefix('\x1b').map(|keys| shell::read_keys(keys, start, &facts));
    let script = keys.unwrap_or_else(|| shell::read(line, start, &facts));
    for selector in SELECTORS.iter() {
        let gate = selector.gate();
        for command in script.commands.iter().take(50) {
            let matches = selector.match_command(command, &facts).is_some();
            assert!(gate.admits(command) || !matches, "the gate hides a match");
        }
    }
});
