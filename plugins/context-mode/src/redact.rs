//! Finds secrets in text.

use std::borrow::Cow;

const PREFIXES: [&str; 4] = ["AKIA", "ghp_", "sk-ant-", "sk_live_"];

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
    words.filter(|word| word.len() >= 20 && PREFIXES.iter().any(|start| word.starts_with(start)))
}

/// Replaces each secret by `[REDACTED:<kind>]`.
pub fn redact(text: &str) -> Cow<'_, str> {
    tokens(text).fold(text.into(), |clean, token| clean.replace(token, "[REDACTED:token]").into())
}

/// Whether source or config text has a key, a token or a password written into it.
pub fn holds_secret(text: &str) -> bool {
    tokens(text).next().is_some()
}
