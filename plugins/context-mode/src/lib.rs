//! Remembers an agent's work, redacted, and hands it back after compaction.

mod memory;
mod redact;
mod settings;

pub use memory::{Action, Error, Memory, Recorded, Scope};
pub use redact::{holds_secret, redact, redact_stream};
pub use settings::Settings;
