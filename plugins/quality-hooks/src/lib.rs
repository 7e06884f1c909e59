//! Formats and checks what an agent writes, and keeps an audit log.

mod settings;

pub use settings::Settings;
