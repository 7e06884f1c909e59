//! The adapters: only they know a host's JSON, tool names and quirks.

mod registration;

pub use registration::{Registration, registration};
