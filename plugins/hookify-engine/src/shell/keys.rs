//! Text that is typed into a running program.

use super::programs::{ex_commands, method_calls, sql_statements};

/// What is left after Backspace, Ctrl-C and Ctrl-U.
pub fn after_corrections(keys: &str) -> String {
    let (mut typed, mut line_start) = (String::with_capacity(keys.len()), 0);
    for c in keys.chars() {
        match c {
            '\x7f' | '\x08' if typed.len() > line_start => drop(typed.pop()),
            '\x03' | '\x15' => typed.truncate(line_start),
            '\n' | '\r' => {
                typed.push('\n');
                line_start = typed.len();
            }
            _ => typed.push(c),
        }
    }
    typed
}

/// What vi would take as commands: lines that start with a colon, and `ZQ`.
pub fn editor_commands(typed: &str) -> Vec<String> {
    let lines = typed.split(['\n', '\r', '\x1b']).map(str::trim);
    lines.filter(|line| line.starts_with(':') || *line == "ZQ").flat_map(ex_commands).collect()
}

/// What a database client would take as statements. Without a `;`, SQL is only prose.
pub fn statements(typed: &str) -> Vec<Vec<String>> {
    let finished = typed.rsplit_once(';').map_or("", |(finished, _)| finished);
    let mut statements = sql_statements(finished);
    // `truncate -s 0 log;` is for the shell.
    statements.retain(|words| !words.get(1).is_some_and(|it| it.starts_with('-')));
    for line in typed.lines().map(str::trim) {
        if line.starts_with("db.") {
            statements.extend(method_calls(line));
        } else if line.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("flush")) {
            statements.push(line.split_whitespace().map(str::to_owned).collect());
        }
    }
    statements
}
