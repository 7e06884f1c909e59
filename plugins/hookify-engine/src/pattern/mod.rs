//! Regular expressions and globs as rules use them.
//!
//! Compiling a pattern costs more than the rest of an event, so a pattern is stored with the
//! literals that every match needs, and is compiled only for a text that has them.

mod dialect;
mod glob;
mod literals;
mod regex;
mod wildcard;

pub use self::glob::Glob;
pub use self::literals::{AnyOf, Haystack};
pub use self::regex::{Regex, WorkLimit, set_cache_size};
pub use self::wildcard::{wildcard, wildcard_ignoring_case};
