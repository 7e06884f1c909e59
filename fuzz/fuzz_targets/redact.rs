//! Any text through the redactor.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let redacted = context_mode::redact(text);
    assert!(redacted == text || redacted.contains("[REDACTED:"));
    context_mode::holds_secret(text);
});
