//! The rule files of `rules/`, as `(file name, text)`.

include!(concat!(env!("OUT_DIR"), "/builtin.rs"));
