//! The bundle's own files, which rules can name as places.

use std::path::{Path, PathBuf};

use hookify_engine::facts::{Facts, Mark};
use hookify_engine::library::{RuleSet, project_folders, user_folders};
use hookify_engine::places::Places;
use hookify_engine::rule::{Action, Dialect};

use crate::command_hooks::{Loaded, scripts};
use crate::settings::{PLUGIN_IDS, PROJECT_FILE, Settings, USER_FILE};

/// What rules can know of a project's disk, with these files marked.
pub fn facts(
    places: &Places,
    project: &Path,
    settings: &Settings,
    rules: Option<&RuleSet>,
    hooks: &Loaded,
) -> Facts {
    let files = rules.into_iter().flat_map(RuleSet::files);
    let hookify =
        files.filter(|it| Dialect::of(it) == Dialect::Hookify).map(Path::to_owned).collect();
    let owned = (places.clone(), project.to_owned(), settings.clone());
    let running =
        rules.into_iter().flat_map(RuleSet::in_force).filter(|it| it.action() == Action::Run);
    let running = running.filter_map(|it| it.rule()).chain(&hooks.rules);
    let handlers: Vec<_> = running.filter_map(|rule| rule.handler.clone()).collect();
    let hook_files = hooks.files.clone();
    Facts::with_lazy_marks(places, project, move || {
        let (places, project, settings) = &owned;
        let scripts = handlers.iter().flat_map(|handler| scripts(handler, places, project));
        let of_hooks = scripts.chain(hook_files).map(|path| (Mark::Guard, path));
        of_hooks.chain(marks(places, project, settings, hookify)).collect()
    })
}

fn marks(
    places: &Places,
    project: &Path,
    settings: &Settings,
    hookify: Vec<PathBuf>,
) -> Vec<(Mark, PathBuf)> {
    let [rules_dir, claude] = user_folders(places, &settings.hookify_engine);
    let [project_rules, project_claude] = project_folders(project);
    let (codex, logs) = (places.codex_dir(), places.expand(&settings.quality_hooks.log_dir));
    let (own_links, project_links) = (links_in(&rules_dir), links_in(&project_rules));
    let fixed = [
        rules_dir,
        logs.clone(),
        places.own(),
        places.home.join(USER_FILE),
        places.home.join(".local/bin/openclaw-hooks"),
        places.openclaw_config(),
        claude.join("settings.json"),
        // One key in either of these switches every hook off.
        project_claude.join("settings.json"),
        project_claude.join("settings.local.json"),
        codex.join("hooks.json"),
        codex.join("config.toml"),
    ];
    let plugins = PLUGIN_IDS.map(|id| places.state.join("extensions").join(id));
    let guard = fixed
        .into_iter()
        .chain(plugins)
        .chain(own_links)
        .chain(settings.named_files.clone())
        .chain(std::env::current_exe());

    // What a project adds can only tighten, so only what is there already needs guarding.
    let present =
        [project_rules, project.join(PROJECT_FILE)].into_iter().chain(hookify).chain(project_links);

    let chats = settings.context_mode.store_files(places).into_iter().chain([
        logs,
        places.own().join("sessions"),
        places.own().join("chats-v1"),
    ]);
    let marked = guard
        .map(|path| (Mark::Guard, path))
        .chain(present.map(|path| (Mark::GuardIfPresent, path)));
    marked.chain(chats.map(|path| (Mark::Chats, path))).collect()
}

/// Rules that are linked in, as from a folder of dotfiles, are guarded where they really are.
fn links_in(folder: &Path) -> Vec<PathBuf> {
    const MOST_ENTRIES: usize = 20_000;
    let entries = walkdir::WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let links = entries.take(MOST_ENTRIES).flatten().filter(|entry| entry.path_is_symlink());
    links.map(walkdir::DirEntry::into_path).collect()
}
