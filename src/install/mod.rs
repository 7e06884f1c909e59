//! Installing the bundle in each host, and taking it out again. All of it is first a [`Plan`].

mod assets;
mod claude_code;
mod codex;
mod copies;
mod hooks_file;
mod json_file;
mod openclaw;
mod openclaw_config;
mod plan;
mod trial;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use hookify_engine::event::Host;
use hookify_engine::places::Places;
use hookify_engine::text::printable;

pub use claude_code::has_plugin as is_claude_code_plugin;
use copies::Originals;
pub use openclaw_config::OpenClawConfig;
use plan::{Action, mode_of, occupied};
pub use plan::{Backup, Plan};
pub use trial::{Trial, trial};

const NAME: &str = "openclaw-hooks";

/// Something that keeps the bundle from its job, and that only the user can settle.
pub struct Advice {
    pub what: String,
    /// A command, where there is one.
    pub repair: String,
    /// The user may have chosen it, so it is no fault.
    pub may_be_meant: bool,
}

impl Advice {
    fn fault(what: impl Into<String>, repair: impl Into<String>) -> Self {
        Self { what: what.into(), repair: repair.into(), may_be_meant: false }
    }

    fn choice(what: impl Into<String>, repair: impl Into<String>) -> Self {
        Self { may_be_meant: true, ..Self::fault(what, repair) }
    }
}

/// The one installed copy, which every host runs.
pub fn executable(places: &Places) -> PathBuf {
    places.own().join("bin").join(NAME)
}

/// The link to it that is meant to be on `PATH`.
pub fn link(places: &Places) -> PathBuf {
    places.home.join(".local/bin").join(NAME)
}

/// What a file needs comes before it, and a host hears of us last.
pub fn plan_install(
    places: &Places,
    settings: &hookify_engine::Settings,
    hosts: &[Host],
) -> Result<Plan> {
    let mut plan = plan_executable(places)?;
    if !is_linked(places) {
        let (path, target) = (link(places), executable(places));
        let title = format!("link it from {}", shown(places, &path));
        plan.optional_step(title, Action::Link { path, target });
    }

    let rules = hookify_engine::builtin::FILES;
    let mut originals = Originals::load(places);
    let record = originals.record(rules.iter().chain(assets::SKILLS));
    let records = record.into_iter().chain(hooks_file::record(places, hosts)?);
    plan.step("record what is installed, to tell it from your edits later".into(), records);
    let folder = places.expand(&settings.rules_dir);
    let refresh = originals.refresh(&folder, rules, |_| settings.builtin_rules);
    refresh.add_to(&mut plan, places, "the built-in rules", &folder);

    for &host in hosts {
        let folder = skills_folder(places, host);
        let refresh = originals.refresh(&folder, assets::SKILLS, |_| true);
        refresh.add_to(&mut plan, places, "the skill", &folder);
        plan.steps.extend(plan_registration(places, host)?.steps);
    }
    Ok(plan)
}

pub fn plan_registration(places: &Places, host: Host) -> Result<Plan> {
    let mut plan = Plan::default();
    match host {
        Host::OpenClaw => openclaw::install(places, &mut plan)?,
        _ => hooks_file::install(places, host, &mut plan)?,
    }
    Ok(plan)
}

pub fn plan_executable(places: &Places) -> Result<Plan> {
    let mut plan = Plan::default();
    let (own, installed) = (places.own(), executable(places));
    let is_open = mode_of(&own).is_some_and(|mode| mode & 0o077 != 0);
    let title = format!("make {} private", shown(places, &own));
    plan.step(title, is_open.then_some(Action::SetMode { path: own, mode: 0o700 }));

    let bytes = env::current_exe().and_then(fs::read).context("cannot read this executable")?;
    let title = format!("install {}", shown(places, &installed));
    plan.step(title, Action::ensure(installed, &bytes, 0o755));
    Ok(plan)
}

fn is_linked(places: &Places) -> bool {
    link(places).read_link().is_ok_and(|target| target == executable(places))
}

/// Hosts forget us first: one that calls a missing guard stops every tool call.
pub fn plan_uninstall(places: &Places, hosts: &[Host]) -> Result<Plan> {
    let mut plan = Plan::default();
    for &host in hosts {
        match host {
            Host::OpenClaw => openclaw::unregister(places, &mut plan)?,
            _ => hooks_file::unregister(places, host, &mut plan)?,
        }
    }
    let originals = Originals::load(places);
    for folder in hosts.iter().map(|&host| skills_folder(places, host)) {
        for skill in originals.unedited_folders(&folder) {
            plan.step(format!("remove {}", shown(places, &skill)), [Action::Remove(skill)]);
        }
    }
    let others: Vec<_> =
        installed_hosts(places).into_iter().filter(|host| !hosts.contains(host)).collect();
    if !others.is_empty() {
        let rest = command_for("uninstall", &others);
        plan.notes.push(format!(
            "The executable stays, for other hosts use it. To remove it too: {rest}"
        ));
    } else if let Some(file) = hooks_file::registered_elsewhere(places) {
        plan.notes.push(format!("The executable stays, for {} uses it.", shown(places, &file)));
    } else {
        let paths = is_linked(places).then(|| link(places)).into_iter().chain([executable(places)]);
        for path in paths.filter(|path| occupied(path)) {
            plan.step(format!("remove {}", shown(places, &path)), [Action::Remove(path)]);
        }
    }
    Ok(plan)
}

pub fn installed_hosts(places: &Places) -> Vec<Host> {
    let is_installed = |&host: &Host| match host {
        Host::OpenClaw => openclaw::is_installed(places),
        _ => hooks_file::is_registered(&config_file(places, host)),
    };
    Host::ALL.into_iter().filter(is_installed).collect()
}

/// What only the user can settle before `host` is guarded.
pub fn advice(places: &Places, host: Host, project: &Path) -> Result<Vec<Advice>> {
    match host {
        Host::OpenClaw => openclaw::advice(places),
        Host::ClaudeCode => claude_code::advice(places, project),
        Host::Codex => codex::advice(places),
    }
}

/// Hosts find the executable by its full path, but people and agents need it on `PATH`.
pub fn path_advice(places: &Places) -> Option<Advice> {
    let folder = if is_linked(places) { link(places) } else { executable(places) };
    let folder = quoted(&folder.parent()?.to_string_lossy());
    let repair = format!("export PATH={folder}:\"$PATH\"  # in your shell's profile");
    which::which(NAME).is_err().then(|| Advice::choice(format!("`{NAME}` is not on PATH"), repair))
}

pub fn title(host: Host) -> &'static str {
    match host {
        Host::OpenClaw => "OpenClaw",
        Host::ClaudeCode => "Claude Code",
        Host::Codex => "Codex",
    }
}

/// What makes a host notice a new registration.
pub fn first_step(host: Host) -> &'static str {
    match host {
        Host::OpenClaw => "if its gateway is running, restart it: openclaw gateway restart",
        Host::ClaudeCode | Host::Codex => "the hooks apply from its next session",
    }
}

/// The file in which we register with a host.
pub fn config_file(places: &Places, host: Host) -> PathBuf {
    match host {
        Host::OpenClaw => places.openclaw_config(),
        Host::ClaudeCode => places.claude_dir().join("settings.json"),
        Host::Codex => places.codex_dir().join("hooks.json"),
    }
}

fn skills_folder(places: &Places, host: Host) -> PathBuf {
    let folder = match host {
        Host::OpenClaw => places.state.clone(),
        Host::ClaudeCode => places.claude_dir(),
        Host::Codex => places.codex_dir(),
    };
    folder.join("skills")
}

/// The command line of `install` or `uninstall` for these hosts.
pub fn command_for(verb: &str, hosts: &[Host]) -> String {
    let options: String = hosts.iter().flat_map(|host| [" --host ", host.name()]).collect();
    format!("{NAME} {verb}{options}")
}

/// A path as messages give it.
pub fn shown(places: &Places, path: &Path) -> String {
    let short = path.strip_prefix(&places.home).map(|rest| Path::new("~").join(rest));
    printable(&short.as_deref().unwrap_or(path).to_string_lossy())
}

/// One word for a shell.
pub fn quoted(text: &str) -> String {
    shlex::try_quote(text).expect("paths and JSON hold no NUL").into_owned()
}
