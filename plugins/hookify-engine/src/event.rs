//! What happened in a host, in terms that are the same for every host.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::change::FileChange;

/// The largest event that is read at all.
pub const MAX_EVENT_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    #[serde(rename = "openclaw")]
    OpenClaw,
    ClaudeCode,
    Codex,
}

impl Host {
    pub const ALL: [Host; 3] = [Host::OpenClaw, Host::ClaudeCode, Host::Codex];

    pub fn name(self) -> &'static str {
        match self {
            Host::OpenClaw => "openclaw",
            Host::ClaudeCode => "claude-code",
            Host::Codex => "codex",
        }
    }

    /// Whether text given with one prompt is still in the model's context at the next.
    pub fn keeps_prompt_notes(self) -> bool {
        self != Host::OpenClaw
    }

    /// Whether one workspace serves several people's chats, which must stay apart.
    pub fn serves_many_chats(self) -> bool {
        self == Host::OpenClaw
    }

    /// Whether an agent that has changed something can be sent back when it wants to stop.
    pub fn can_refuse_stop(self) -> bool {
        self != Host::OpenClaw
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    pub host: Host,
    pub session: Session,
    /// The agent's workspace. It does not follow `cd`.
    pub project: PathBuf,
    /// Where a shell command starts, and what relative paths are relative to.
    pub cwd: PathBuf,
    pub transcript: Option<PathBuf>,
    pub kind: Kind,
}

#[derive(Clone, Debug, Default)]
pub struct Session {
    /// What state is filed under: OpenClaw's session key, elsewhere the same as `id`.
    pub key: String,
    /// The host's session id. Empty where an event does not carry it.
    pub id: String,
    /// The turn.
    pub run_id: Option<String>,
    /// The agent is sandboxed or may not run commands, so nothing may be run on its behalf.
    pub confined: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    BeforeTool(ToolCall),
    /// A call that ran, well or badly. Calls that a guard stopped have no such event.
    AfterTool(ToolCall, Outcome),
    /// The start of a turn.
    Prompt(String),
    /// The host builds the model's request anew within a turn, as after compaction. Nobody typed
    /// anything, but a reply's notes reach the model as they do with a prompt.
    Continuation,
    Stop(Stop),
    SessionStart(StartSource),
    SessionEnd(EndReason),
    BeforeCompaction(Trigger),
    AfterCompaction(Trigger),
    SubagentStart(Subagent),
    SubagentStop(Subagent, Stop),
    /// The agent waits for a person.
    Notification(String),
}

impl Kind {
    /// Why the event came, in Claude Code's words.
    pub fn source(&self) -> Option<&str> {
        use Kind::{AfterCompaction, BeforeCompaction};
        Some(match self {
            Kind::SessionStart(source) => source.name(),
            Kind::SessionEnd(EndReason::Clear) => "clear",
            Kind::SessionEnd(EndReason::Other) => "other",
            BeforeCompaction(Trigger::Manual) | AfterCompaction(Trigger::Manual) => "manual",
            BeforeCompaction(Trigger::Auto) | AfterCompaction(Trigger::Auto) => "auto",
            Kind::SubagentStart(agent) | Kind::SubagentStop(agent, _) => &agent.kind,
            Kind::Notification(_) => "permission_prompt",
            _ => return None,
        })
    }

    /// Whether a block means anything here. After a call it is a complaint that the model reads.
    pub fn can_be_refused(&self) -> bool {
        use Kind::{BeforeCompaction, Prompt, Stop, SubagentStop};
        matches!(
            self,
            Kind::BeforeTool(_)
                | Kind::AfterTool(..)
                | Prompt(_)
                | Stop(_)
                | SubagentStop(..)
                | BeforeCompaction(_)
        )
    }

    /// Whether the model can be given a note. At a stop, one would restart the turn.
    pub fn takes_notes(&self) -> bool {
        use Kind::{Continuation, Prompt, SessionStart, SubagentStart};
        matches!(
            self,
            Kind::BeforeTool(_)
                | Kind::AfterTool(..)
                | Prompt(_)
                | Continuation
                | SessionStart(_)
                | SubagentStart(_)
        )
    }
}

#[derive(Clone, Debug, Default)]
pub struct Stop {
    pub last_message: String,
    /// A hook has already sent the agent back in this turn.
    pub sent_back: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Subagent {
    pub id: String,
    pub kind: String,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum StartSource {
    Startup,
    Resume,
    Fork,
    Clear,
    Compact,
}

impl StartSource {
    pub const ALL: [Self; 5] =
        [Self::Startup, Self::Resume, Self::Fork, Self::Clear, Self::Compact];

    pub fn name(self) -> &'static str {
        match self {
            Self::Startup => "startup",
            Self::Resume => "resume",
            Self::Fork => "fork",
            Self::Clear => "clear",
            Self::Compact => "compact",
        }
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum EndReason {
    /// The user cleared or reset the session.
    Clear,
    Other,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Trigger {
    Manual,
    Auto,
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    pub id: String,
    /// The host's name for the tool.
    pub name: String,
    /// The parameters as the host gave them.
    pub params: Map<String, Value>,
    pub work: Work,
}

impl ToolCall {
    /// The name that hookify rules and command hooks know the tool by, for one file of its work.
    pub fn claude_name(&self, change: Option<&FileChange>) -> &str {
        match (&self.work, change, self.name.as_str()) {
            (_, Some(change), _) if change.is_whole_file() => "Write",
            (Work::Change(_), ..) => "Edit",
            (Work::Shell { .. }, ..) => "Bash",
            (Work::Read(_), ..) => "Read",
            (.., "web_fetch") => "WebFetch",
            (.., "web_search") => "WebSearch",
            (.., "sessions_spawn") => "Agent",
            (.., name) => name,
        }
    }
}

/// What a tool call does, whichever tool it is.
#[derive(Clone, Debug)]
pub enum Work {
    /// A shell command line, run in the event's `cwd`.
    Shell {
        command: String,
        background: bool,
    },
    /// Text typed into a running process. Enter is `\n` and Escape is `\x1b`.
    Keys(String),
    Change(Vec<FileChange>),
    /// Reads a file, or searches the contents of a folder. The path is absolute.
    Read(PathBuf),
    Tasks(TaskChange),
    Other,
}

impl Work {
    /// The line as typed, into a shell or into a running process.
    pub fn command(&self) -> Option<&str> {
        match self {
            Work::Shell { command, .. } | Work::Keys(command) => Some(command),
            _ => None,
        }
    }

    /// The name that rules can use for this kind of tool on every host.
    pub fn common_name(&self) -> Option<&'static str> {
        match self {
            Work::Shell { .. } => Some("exec"),
            Work::Change(changes) if changes.iter().all(FileChange::is_whole_file) => Some("write"),
            Work::Change(_) => Some("edit"),
            Work::Read(_) => Some("read"),
            Work::Keys(_) | Work::Tasks(_) | Work::Other => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum TaskChange {
    /// The whole list, in place of the one before.
    List(Vec<Task>),
    /// One task, new or changed. What is `None` stays as it was.
    One { id: String, title: Option<String>, state: Option<TaskState> },
}

#[derive(Clone, Debug)]
pub struct Task {
    pub title: String,
    pub state: TaskState,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum TaskState {
    Open,
    InProgress,
    Done,
    Dropped,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The text that the model gets, error text included.
    pub output: String,
    /// The tool reported an error, or the command a non-zero exit.
    pub failed: bool,
    pub exit_code: Option<i32>,
}

impl Event {
    pub fn tool_call(&self) -> Option<&ToolCall> {
        match &self.kind {
            Kind::BeforeTool(call) | Kind::AfterTool(call, _) => Some(call),
            _ => None,
        }
    }
}
