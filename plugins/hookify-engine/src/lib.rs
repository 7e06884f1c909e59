//! Rules written in Markdown decide on each event.
//!
//! This crate also holds what the three plugins share: the event model, the bundle's places,
//! trust, private files and child processes.

pub mod builtin;
pub mod change;
pub mod child;
pub mod event;
pub mod facts;
pub mod files;
pub mod guard;
pub mod library;
pub mod lock;
pub mod patch;
pub mod pattern;
pub mod places;
pub mod problem;
pub mod reply;
pub mod rule;
pub mod selector;
pub mod session;
pub mod shell;
pub mod text;
pub mod trust;
pub mod verdict;
pub mod yaml;

mod fields;
mod settings;

pub use settings::Settings;

/// Replaces the secrets in a text. context-mode has the one implementation; the executable hands
/// it to the other crates.
pub type Redactor = fn(&str) -> std::borrow::Cow<'_, str>;
