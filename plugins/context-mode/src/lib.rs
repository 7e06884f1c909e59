//! Remembers an agent's work, redacted, and hands it back after compaction.
