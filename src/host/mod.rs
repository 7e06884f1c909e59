//! The adapters: only they know a host's JSON, tool names and quirks.

pub mod claude;
pub mod openclaw;
pub mod sample;

mod abilities;
mod common;
mod json;
mod registration;

pub use abilities::cannot;
pub use registration::{Registration, registration};
