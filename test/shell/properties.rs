//! What must hold however a command is spelled.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::World;

/// A verdict, the words that must come first, and those that may come in any order.
const COMMANDS: [(&str, &str, &[&str]); 10] = [
    ("block", "rm", &["-r", "-f", "/etc", "-v"]),
    ("block", "git commit", &["--no-verify", "-a", "--message=x"]),
    ("block", "dd", &["if=/dev/zero", "of=/dev/sda", "bs=1M"]),
    ("ask", "git reset", &["--hard", "-q", "HEAD"]),
    ("ask", "git push origin", &["-f", "-u", "main"]),
    ("ask", "terraform destroy", &["-auto-approve", "-no-color"]),
    ("ask", "kubectl delete namespace", &["shop", "--wait=false", "--context=prod"]),
    ("pass", "rm", &["-r", "-f", "dist"]),
    ("pass", "git clean", &["-n", "-f", "-d"]),
    ("pass", "git push origin", &["--force-with-lease", "-u", "topic"]),
];

/// `WORDS` is the command as it is, and `TEXT` the same in quotes.
const WRAPPERS: [&str; 10] = [
    "sudo -u root WORDS",
    "env -i A=1 WORDS",
    "timeout -s KILL 5 WORDS",
    "nice -n 3 WORDS",
    "command WORDS",
    "nohup WORDS",
    "uv run --with x WORDS",
    "npx --yes WORDS",
    "bash -lc TEXT",
    "su -c TEXT",
];

const SETTINGS: [&str; 12] = [
    "WORDS",
    "true && WORDS || true",
    "(WORDS) 2>&1 | tail -1",
    "if true; then WORDS; fi",
    "x=$(WORDS)",
    "f() { WORDS; }; f",
    "for i in 1 2; do WORDS; done",
    "eval TEXT",
    "trap TEXT EXIT",
    "printf %s TEXT | sh",
    "sh <<'END'\nWORDS\nEND",
    "c=TEXT; eval \"$c\"",
];

const AS_DATA: [&str; 7] = [
    "echo TEXT",
    "git commit -m TEXT",
    "grep -rn -e TEXT .",
    "cat > notes.md <<'THE_END'\nWORDS\nTHE_END",
    "gh pr create --body \"$(cat <<'THE_END'\nWORDS\nTHE_END\n)\"",
    "printf %s TEXT | tee notes.md",
    "note=TEXT",
];

fn fill(template: &str, line: &str) -> String {
    match template.contains("TEXT") {
        true => template.replace("TEXT", &format!("'{}'", line.replace('\'', r"'\''"))),
        false => template.replace("WORDS", line),
    }
}

fn quote(word: &str, style: usize) -> String {
    let (first, rest) = word.split_at(1);
    match style % 6 {
        0 => format!("'{word}'"),
        1 => format!("\"{word}\""),
        2 => format!("\\{word}"),
        3 => format!("{first}''{rest}"),
        4 => format!("$'\\x{:x}'{rest}", first.as_bytes()[0]),
        _ => word.into(),
    }
}

fn run<S: Strategy>(strategy: S, check: impl Fn(S::Value) -> Result<(), TestCaseError>) {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 500,
        failure_persistence: None,
        ..Default::default()
    };
    TestRunner::new(config).run(&strategy, check).unwrap();
}

#[test]
fn wrappers_quotes_and_flag_order_never_change_a_verdict() {
    let world = World::imagined();
    let shuffled = select(&COMMANDS[..]).prop_flat_map(|(verdict, start, rest)| {
        (Just(verdict), Just(start), Just(rest.to_vec()).prop_shuffle())
    });
    let wrappers = prop::collection::vec(select(&WRAPPERS[..]), 0..4);
    run(
        (shuffled, prop::array::uniform8(0..6_usize), wrappers, select(&SETTINGS[..])),
        |((verdict, start, rest), styles, wrappers, setting)| {
            let words =
                start.split(' ').chain(rest).zip(styles).map(|(word, style)| quote(word, style));
            let plain = words.collect::<Vec<_>>().join(" ");
            let line = wrappers
                .iter()
                .chain([&setting])
                .fold(plain, |line, template| fill(template, &line));
            prop_assert_eq!(world.verdict(&line), verdict, "{}", line);
            Ok(())
        },
    );
}

#[test]
fn a_command_that_is_only_data_is_never_stopped() {
    let world = World::imagined();
    let commands: Vec<_> = crate::corpus::cases().into_iter().map(|case| case.command).collect();
    run((select(commands), select(&AS_DATA[..])), |(command, template)| {
        let line = fill(template, &command);
        prop_assert_eq!(world.verdict(&line), "pass", "{}", line);
        Ok(())
    });
}

#[test]
fn no_text_makes_the_reader_fail() {
    let commands: Vec<_> = crate::corpus::cases().into_iter().map(|case| case.command).collect();
    let junk = r#"[ a\n'"`$(){}\[\]<>|&;\\#=~*家]{0,6}"#;
    run((select(commands), any::<prop::sample::Index>(), junk), |(mut line, at, junk)| {
        line.insert_str(line.floor_char_boundary(at.index(line.len())), &junk);
        // Whatever follows, the first command is found.
        let script = crate::read(&format!("first\n{line}"));
        prop_assert_eq!(&script.commands[0].program, "first");
        Ok(())
    });
}
