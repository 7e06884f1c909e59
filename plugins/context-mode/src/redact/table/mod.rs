//! Everything that redaction knows. To teach it a new secret, add a row here.
//!
//! Each row starts with a `word` of at least three bytes, which is what wakes its reader.

mod names;
mod places;
mod programs;
mod shapes;
pub mod words;

pub use names::{NAMES, Name, Sense};
pub use places::{PLACES, Place};
pub use programs::{PROGRAMS, Takes};
pub use shapes::{SHAPES, Shape};
