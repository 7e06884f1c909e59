//! Whether each host really reaches the bundle.

use std::time::SystemTime;

use hookify_engine::event::Host;

use super::findings::Findings;
use crate::bundle::last_delivery;
use crate::cli::Here;
use crate::install::{self, Plan, Trial, command_for, shown};

pub fn check(here: &Here, found: &mut Findings) {
    let installed = install::installed_hosts(&here.places);
    let as_plugin = install::is_claude_code_plugin(&here.places);
    if !installed.is_empty() {
        check_executable(here, &installed, found);
    } else if !as_plugin {
        found.heading("Installation");
        found.problem("the bundle is registered in no host", "openclaw-hooks install --host HOST");
    }
    for host in Host::ALL {
        found.heading(install::title(host));
        if installed.contains(&host) {
            check_registration(here, host, found);
        } else if host == Host::ClaudeCode && as_plugin {
            found.ok("the bundle is on as a plugin");
        } else {
            found.note(format!("not installed; to guard it: {}", command_for("install", &[host])));
            continue;
        }
        match install::advice(&here.places, host, &here.project) {
            Ok(advice) => advice.into_iter().for_each(|advice| found.advise(advice)),
            Err(error) => found.problem(format!("{error:#}"), "mend that file"),
        }
        check_delivery(here, host, found);
    }
}

fn check_executable(here: &Here, hosts: &[Host], found: &mut Findings) {
    found.heading("Executable");
    let places = &here.places;
    let (installed, repair) = (install::executable(places), command_for("install", hosts));
    match install::plan_executable(places) {
        Ok(plan) if plan.steps.is_empty() => {
            found.ok(format!("{} is {}", shown(places, &installed), env!("CARGO_PKG_VERSION")));
        }
        Ok(plan) => found.problem(left_to_do(&plan), repair),
        Err(error) => found.problem(format!("{error:#}"), repair),
    }
    install::path_advice(places).into_iter().for_each(|advice| found.advise(advice));
}

fn check_registration(here: &Here, host: Host, found: &mut Findings) {
    let repair = command_for("install", &[host]);
    match install::plan_registration(&here.places, host) {
        Ok(plan) if plan.steps.is_empty() => {
            let config = install::config_file(&here.places, host);
            found.ok(format!("registered in {}", shown(&here.places, &config)));
        }
        Ok(plan) => found.problem(left_to_do(&plan), &repair),
        // Nothing else can be told of a config that cannot be read.
        Err(error) => {
            return found.problem(format!("{error:#}"), format!("mend it, then {repair}"));
        }
    }
    match install::trial(&here.places, host) {
        Ok(Trial { is_stopped: true, summary }) => found.ok(summary),
        Ok(Trial { summary, .. }) => {
            found.problem(summary, "openclaw-hooks rules list, then switch the rule or plugin on");
        }
        Err(error) => found.problem(format!("a sample event got no verdict: {error:#}"), repair),
    }
}

fn left_to_do(plan: &Plan) -> String {
    let titles: Vec<_> = plan.steps.iter().map(|step| step.title.as_str()).collect();
    format!("missing, changed or of another version; it remains to {}", titles.join("; "))
}

fn check_delivery(here: &Here, host: Host, found: &mut Findings) {
    match last_delivery(&here.places, host) {
        Some(time) => found.ok(format!("it last delivered an event {}", ago(time))),
        None => found.note(format!("it has delivered no event yet; {}", install::first_step(host))),
    }
}

fn ago(time: SystemTime) -> String {
    const UNITS: [(u64, &str); 3] = [(24 * 3600, "days"), (3600, "hours"), (60, "minutes")];
    let seconds = time.elapsed().unwrap_or_default().as_secs();
    let unit = UNITS.iter().find(|(length, _)| seconds >= 2 * length);
    unit.map_or("just now".into(), |(length, name)| format!("{} {name} ago", seconds / length))
}
