//! What rustfmt and cargo read in a project.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder};
use hookify_engine::places::absolute;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::consent::Code;
use super::site::{Site, data, extension, is_opaque, present, real, text};
use super::table::Run;
use super::words;

const MANIFEST: &str = "Cargo.toml";
const RUSTFMT_CONFIGS: [&str; 2] = ["rustfmt.toml", ".rustfmt.toml"];

fn manifest(package: &Path) -> Value {
    data(&package.join(MANIFEST))
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The folder of the workspace that the file's package belongs to.
pub fn workspace(site: &Site) -> Option<PathBuf> {
    let package = site.folder_with(&[MANIFEST])?;
    if let Some(named) = manifest(&package)["package"]["workspace"].as_str() {
        return Some(real(&absolute(&package, named)));
    }
    // Cargo looks beyond the checkout too.
    let holds_it = |folder: &&Path| {
        let workspace = &manifest(folder)["workspace"];
        let is_excluded =
            texts(&workspace["exclude"]).any(|it| package.starts_with(folder.join(it)));
        workspace.is_object() && !is_excluded
    };
    Some(package.ancestors().find(holds_it).unwrap_or(&package).to_owned())
}

/// rustfmt does not apply its `ignore` list to stdin.
pub fn rustfmt_home(site: &Site) -> Option<PathBuf> {
    if let Some(config) = site.nearest(&RUSTFMT_CONFIGS) {
        let inside = site.file.strip_prefix(config.parent()?).ok()?;
        let ignores = |pattern: &str| {
            let pattern = pattern.trim_end_matches('/');
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            let glob = Glob::new(&format!("{anywhere}{}", pattern.trim_start_matches('/')));
            glob.is_ok_and(|glob| inside.ancestors().any(|it| glob.compile_matcher().is_match(it)))
        };
        if texts(&data(&config)["ignore"]).any(ignores) {
            return None;
        }
    }
    site.nearest(&[MANIFEST]).or_else(|| site.nearest(&RUSTFMT_CONFIGS))?;
    // It looks for its config from where it runs.
    site.folders().next().map(Path::to_owned)
}

/// What `cargo fmt` would pass. On stdin, rustfmt follows no `mod` into other files.
pub fn rustfmt_args(site: &Site, text: &[u8]) -> Vec<OsString> {
    let config = site.nearest(&RUSTFMT_CONFIGS).map(|path| data(&path)).unwrap_or_default();
    let mut args = Vec::new();
    if let Some(edition) = edition(site) {
        args.extend(words(&["--edition", &edition]));
    }
    // It detects line endings in files, but not on stdin.
    let first_break = memchr::memchr(b'\n', text).map(|end| &text[..end]);
    let detects = config["newline_style"].as_str().is_none_or(|it| it.eq_ignore_ascii_case("auto"));
    if detects && first_break.is_some_and(|line| line.ends_with(b"\r")) {
        args.extend(words(&["--config", "newline_style=Windows"]));
    }
    args
}

fn edition(site: &Site) -> Option<String> {
    let mut edition = manifest(&site.folder_with(&[MANIFEST])?)["package"]["edition"].clone();
    if !edition.is_string() {
        edition = manifest(&workspace(site)?)["workspace"]["package"]["edition"].clone();
    }
    edition.as_str().map(String::from)
}

/// A target folder of its own keeps the agent's builds from waiting for cargo's lock.
pub fn cargo_runs(run: &Run) -> Vec<Vec<OsString>> {
    let mut args = words(&["check", "--workspace", "--all-targets", "--keep-going", "--offline"]);
    args.extend(words(&["--quiet", "--message-format=json", "--target-dir"]));
    args.push(run.cache.into());
    // Cargo would take the copy's results for the original's. With a wrapper it files the
    // workspace's crates apart, and still shares the dependencies.
    if run.is_copy {
        args.extend(words(&["--config", "build.rustc-workspace-wrapper='env'"]));
    }
    vec![args]
}

/// rustup runs a toolchain that a project names by its path.
pub fn toolchain_code(site: &Site) -> Vec<Code> {
    let names = ["rust-toolchain.toml", "rust-toolchain"];
    let found = site.file.ancestors().flat_map(|folder| present(folder, &names));
    let names_a_path = |path: &PathBuf| {
        let text = text(path);
        if text.is_empty() {
            return is_opaque(path);
        }
        let toolchain = toml::from_str::<Value>(&text).map(|it| it["toolchain"].clone());
        toolchain.map_or(text.contains('/'), |it| {
            it.get("path").is_some() || it["channel"].to_string().contains('/')
        })
    };
    found.filter(names_a_path).map(|path| Code::file(&path)).collect()
}

/// Build scripts and macros, and what they are built from. A package with no dependencies and
/// no build script has none.
pub fn cargo_code(site: &Site) -> Vec<Code> {
    let Some(top) = workspace(site) else { return Vec::new() };
    let mut code = toolchain_code(site);
    // One can name a compiler wrapper or a linker. The user's own is not the project's.
    let configs =
        site.folders().flat_map(|it| present(it, &[".cargo/config.toml", ".cargo/config"]));
    let home = std::env::home_dir().map(|home| real(&home).join(".cargo"));
    let is_harmless = |config: &PathBuf| {
        let sections = data(config);
        config.parent() == home.as_deref()
            || sections.as_object().is_some_and(|it| it.keys().all(|key| key == "alias"))
    };
    for config in configs.filter(|it| !is_harmless(it)) {
        let base = config.ancestors().nth(2).unwrap_or(&config);
        let content = text(&config);
        let named = content.split(['"', '\'', ' ', '=']).filter(|word| word.contains('/'));
        let named = named.map(|word| absolute(base, word)).filter(|it| it.starts_with(&site.root));
        code.extend(named.filter(|it| it.is_file()).map(|path| Code::file(&path)));
        code.push(Code::file(&config));
    }

    let shared = manifest(&top)["workspace"].clone();
    let mut unseen: Vec<_> = members(&top, &shared).map(|package| (package, false)).collect();
    let mut seen = BTreeSet::new();
    let mut foreign = BTreeSet::new();
    while let Some((package, is_executed)) = unseen.pop() {
        if !seen.insert((package.clone(), is_executed)) {
            continue;
        }
        let manifest = manifest(&package);
        let lib = &manifest["lib"];
        let is_macro = ["proc-macro", "proc_macro"].iter().any(|key| lib[key] == true)
            || ["crate-type", "crate_type"]
                .iter()
                .any(|key| texts(&lib[key]).any(|it| it == "proc-macro"));
        let is_executed = is_executed || is_macro;
        if is_executed {
            let main = lib["path"].as_str().unwrap_or("src/lib.rs");
            code.extend(with_modules(&absolute(&package, main)));
        }
        let build = &manifest["package"]["build"];
        if *build != false {
            code.extend(with_modules(&absolute(&package, build.as_str().unwrap_or("build.rs"))));
        }
        if is_opaque(&package.join(MANIFEST)) {
            foreign.insert(text(&package.join(MANIFEST)));
        }
        for (name, dependency, is_for_build) in dependencies(&manifest) {
            let (base, dependency) = match dependency["workspace"] == true {
                true => (&top, &shared["dependencies"][name]),
                false => (&package, dependency),
            };
            match dependency["path"].as_str() {
                Some(path) => {
                    unseen.push((real(&absolute(base, path)), is_executed || is_for_build))
                }
                // Cargo runs offline, so a new version or name brings no code that was not here.
                None => drop(
                    foreign.insert(json!([dependency["git"], dependency["registry"]]).to_string()),
                ),
            }
        }
    }
    if !foreign.is_empty() {
        let sources = Code::with_content(&top.join(MANIFEST), json!(foreign).to_string());
        code.push(Code {
            how: "has dependencies whose build scripts and macros are run by",
            ..sources
        });
    }
    code
}

fn members(top: &Path, workspace: &Value) -> impl Iterator<Item = PathBuf> {
    let matching = move |pattern: &str| {
        let pattern = absolute(top, pattern);
        let is_plain = |path: &&Path| !path.to_string_lossy().contains(['*', '?', '[']);
        let start =
            pattern.ancestors().find(is_plain).filter(|_| !pattern.is_dir()).unwrap_or(&pattern);
        let rest = pattern.strip_prefix(start).unwrap_or(&pattern).to_string_lossy().into_owned();
        let depth = if rest.contains("**") { 16 } else { Path::new(&rest).components().count() };
        let glob = GlobBuilder::new(&rest).build().map(|glob| glob.compile_matcher());
        let found = WalkDir::new(start).max_depth(depth).follow_links(true).into_iter().flatten();
        let is_member = |path: &PathBuf| {
            path.strip_prefix(start)
                .is_ok_and(|it| glob.as_ref().is_ok_and(|glob| glob.is_match(it)))
        };
        found
            .map(|entry| entry.into_path())
            .filter(is_member)
            .map(|it| real(&it))
            .collect::<Vec<_>>()
    };
    texts(&workspace["members"]).flat_map(matching).chain([top.to_owned()])
}

/// Each dependency with its name, and whether it may be built into a build script.
fn dependencies(manifest: &Value) -> Vec<(&str, &Value, bool)> {
    fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
        table.as_object().into_iter().flatten()
    }
    let sections =
        entries(&manifest["target"]).map(|(_, it)| it).chain([manifest]).flat_map(entries);
    let lists = sections.filter(|(key, _)| key.ends_with("dependencies") || *key == "replace");
    let lists = lists.map(|(key, list)| (list, key.starts_with("build") || key == "replace"));
    let patches = entries(&manifest["patch"]).map(|(_, list)| (list, true));
    let listed =
        |(list, is_for_build)| entries(list).map(move |(name, it)| (&**name, it, is_for_build));
    lists.chain(patches).flat_map(listed).collect()
}

/// A crate's main file, with the modules that it may have.
fn with_modules(main: &Path) -> Option<Code> {
    let folder = main.parent().filter(|_| main.is_file())?;
    let source = text(main);
    let declared =
        source.split("mod ").skip(1).filter_map(|rest| Some(rest.split_once(';')?.0.trim()));
    let declared =
        declared.flat_map(|name| [folder.join(name), folder.join(name).with_extension("rs")]);
    let quoted = source.split('"').filter(|it| it.ends_with(".rs")).map(|it| folder.join(it));
    // A build script names the sources that it watches or generates, too.
    let included = quoted.filter(|_| source.contains("include!") || source.contains("#[path"));
    let starts = declared.filter(|it| it != folder).chain(included).chain([main.to_owned()]);
    let found = starts.flat_map(|start| WalkDir::new(start).into_iter().flatten());
    Some(Code::files(main, found.map(|it| it.into_path()).filter(|it| extension(it) == "rs")))
}
