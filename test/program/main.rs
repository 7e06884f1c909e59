//! Tests that drive the real executable in a scratch home. Commands in them are never executed.

mod scratch;
