//! The project's code leaves a mark when a real tool runs it, and that takes `trust`.

use crate::agent::{script, trust};
use crate::project::{CRATE, Files, agent, project};

const JS_MARK: &str = "require('fs').writeFileSync(process.env.HOME + '/mark', '');";
const RUST_MARK: &str = r#"std::fs::write(std::env::var("HOME").unwrap() + "/mark", "").unwrap();"#;

/// `code` is the file that runs, and `source` one that sets the tool off.
fn check(files: Files, code: &str, source: &str) {
    let scratch = project(files);
    let agent = agent(&scratch);
    let mut edits = 0;
    let mut work = || {
        edits += 1;
        let told = agent.write(source, &format!("// {edits}\n")).user + &agent.stop().user;
        (std::fs::remove_file(scratch.path("~/mark")).is_ok(), told.contains("waits until you run"))
    };
    assert_eq!(work(), (false, true), "{code}: before trust");
    assert_eq!(work(), (false, false), "{code}: told once");
    trust(&scratch);
    assert_eq!(work(), (true, false), "{code}: after trust");
    agent.write(code, &format!("{}\n// changed\n", scratch.read(code)));
    assert!(!work().0, "{code}: after a change");
}

#[test]
fn an_eslint_config_and_what_it_imports() {
    let config = ("web/eslint.config.cjs", "module.exports = require('../tools/rules')");
    let rules = format!("{JS_MARK} module.exports = [{{}}]");
    check(
        &[config, ("tools/rules.js", &rules), ("package.json", "{}")],
        "tools/rules.js",
        "web/a.js",
    );
}

#[test]
fn a_prettier_plugin() {
    let files = [(".prettierrc", "plugins: [./plugin.cjs]"), ("plugin.cjs", JS_MARK)];
    check(&files, "plugin.cjs", "a.js");
}

#[test]
fn a_build_script_and_its_modules() {
    let helper = format!("pub fn run() {{ {RUST_MARK} }}");
    let build = ("build.rs", "mod helper;\nfn main() { helper::run() }");
    check(&[("Cargo.toml", CRATE), build, ("helper.rs", &helper)], "helper.rs", "src/lib.rs");
}

#[test]
fn a_macro_of_a_dependency() {
    let manifest = format!("{CRATE}[dependencies]\nmacros.path = 'macros'\n");
    let source = format!(
        "use proc_macro::*;\n#[proc_macro] pub fn m(t: TokenStream) -> TokenStream {{ {RUST_MARK} t }}"
    );
    let files = [
        ("Cargo.toml", &*manifest),
        ("src/lib.rs", "mod a;\nmacros::m!();\n"),
        (
            "macros/Cargo.toml",
            "[package]\nname = 'macros'\nedition = '2021'\n[lib]\nproc-macro = true\n",
        ),
        ("macros/src/lib.rs", &source),
    ];
    check(&files, "macros/src/lib.rs", "src/a.rs");
}

#[test]
fn a_compiler_wrapper() {
    let scratch = project(&[
        ("Cargo.toml", CRATE),
        (".cargo/config.toml", "build.rustc-wrapper = './wrapper'"),
    ]);
    script(&scratch, "wrapper", r#"touch "$HOME/mark"; exec "$@""#);
    let work = |text| {
        agent(&scratch).write("src/lib.rs", text);
        agent(&scratch).stop();
        std::fs::remove_file(scratch.path("~/mark")).is_ok()
    };
    assert!(!work("// one\n"));
    trust(&scratch);
    assert!(work("// two\n"));
    script(&scratch, "wrapper", r#"touch "$HOME/mark"; echo changed"#);
    assert!(!work("// three\n"));
}
