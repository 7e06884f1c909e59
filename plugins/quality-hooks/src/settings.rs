//! The `qualityHooks` section of the settings.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    pub log_dir: String,
    pub audit: AuditSettings,
    pub formatter: FormatterSettings,
    pub gate: GateSettings,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AuditSettings {
    pub enabled: bool,
    pub file_name: String,
    pub max_bytes: u64,
    /// Counts the live file.
    pub max_files: u32,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FormatterSettings {
    pub enabled: bool,
    pub when: When,
    pub timeout_seconds: u32,
    /// Names of formatters that are never used.
    pub skip: Vec<String>,
    pub commands: Vec<CustomCommand>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    AfterEdit,
    EndOfTurn,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GateSettings {
    pub enabled: bool,
    /// How long edits must have paused before a run starts.
    pub quiet_milliseconds: u32,
    pub timeout_seconds: u32,
    /// How long a finishing agent waits for checks that are still running.
    pub stop_wait_seconds: u32,
    /// Whether new errors send a finishing agent back.
    pub block_stop: bool,
    /// The most findings that one note lists.
    pub max_findings: usize,
    /// Names of checkers that are never used.
    pub skip: Vec<String>,
    pub commands: Vec<CustomCommand>,
}

/// A formatter or checker that the user names.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CustomCommand {
    /// Globs for the files that it concerns, relative to the project.
    pub files: Vec<String>,
    /// The program and its arguments. No shell reads them.
    pub run: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            log_dir: "~/.openclaw/logs/openclaw-quality-hooks".into(),
            audit: AuditSettings::default(),
            formatter: FormatterSettings::default(),
            gate: GateSettings::default(),
        }
    }
}

impl Default for AuditSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            file_name: "audit.log.jsonl".into(),
            max_bytes: 1 << 20,
            max_files: 5,
        }
    }
}

impl Default for FormatterSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            when: When::AfterEdit,
            timeout_seconds: 8,
            skip: Vec::new(),
            commands: Vec::new(),
        }
    }
}

impl Default for GateSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            quiet_milliseconds: 1500,
            timeout_seconds: 180,
            stop_wait_seconds: 45,
            block_stop: true,
            max_findings: 20,
            skip: Vec::new(),
            commands: Vec::new(),
        }
    }
}

impl Settings {
    /// Whether a project may change `key` from `current` to `wanted` without being trusted.
    pub fn tightens(key: &str, current: &Value, wanted: &Value) -> bool {
        match key {
            // The formatter and the gate run programs, so switching them on needs consent too.
            "audit.enabled" | "gate.blockStop" => wanted == true,
            "audit.maxBytes" | "audit.maxFiles" | "gate.stopWaitSeconds" | "gate.maxFindings" => {
                wanted.as_u64() >= current.as_u64()
            }
            "formatter.when" => true,
            _ => false,
        }
    }
}
