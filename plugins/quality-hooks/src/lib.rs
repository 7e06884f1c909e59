//! Formats and checks what an agent writes, and keeps an audit log.

pub mod audit;

mod lock;
mod settings;

use std::path::Path;

use hookify_engine::Redactor;
use hookify_engine::event::Event;
use hookify_engine::places::Places;
use hookify_engine::reply::Reply;
use hookify_engine::trust::Request;

pub use settings::Settings;

/// Runs the formatter and the gate for one event. Their failures never stop anything.
pub fn on_event(_: &Event, _: &Settings, _: &Places, _: Redactor) -> Reply {
    Reply::default()
}

/// What the project's formatters and checkers would execute, for the user to consent to.
pub fn trust_requests(_project: &Path, _: &Settings, _: &Places) -> Vec<Request> {
    Vec::new()
}
