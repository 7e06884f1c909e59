//! What must last from one event of a session to the next, in small owner-only files.
//!
//! Nothing here can fail: without its file, a warning repeats or a field is missing.

use std::cell::OnceCell;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;

use crate::event::{Event, Kind};
use crate::places::Places;
use crate::text::shorten;
use crate::{Redactor, files};

const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_PROMPT_BYTES: usize = 1 << 20;
const MAX_TRANSCRIPT_BYTES: usize = 8 << 20;
const MAX_TRANSCRIPT_TEXT_BYTES: usize = 4096;

pub struct SessionFiles<'a> {
    places: &'a Places,
    event: &'a Event,
    stem: OnceCell<PathBuf>,
}

impl<'a> SessionFiles<'a> {
    pub fn new(places: &'a Places, event: &'a Event) -> Self {
        Self { places, event, stem: OnceCell::new() }
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.stem
            .get_or_init(|| self.places.own().join("sessions").join(stem(self.event)))
            .with_extension(extension)
    }

    /// True the first time that the session makes this mark, whichever process makes it.
    pub fn claim(&self, mark: &str) -> bool {
        let line = files::name_for(mark) + "\n";
        let claim = || {
            let mut file = files::open_private(&self.path("marks"))?;
            file.lock()?;
            let mut marks = String::new();
            file.read_to_string(&mut marks)?;
            let is_first = !marks.contains(&line);
            if is_first {
                file.write_all(line.as_bytes())?;
            }
            std::io::Result::Ok(is_first)
        };
        claim().unwrap_or(true)
    }

    pub fn prompt(&self) -> Option<String> {
        files::read_text(&self.path("prompt"), MAX_PROMPT_BYTES).ok()
    }

    pub fn keep_prompt(&self, prompt: &str, redact: Redactor) {
        let _ = files::replace(
            &self.path("prompt"),
            shorten(&redact(prompt), MAX_PROMPT_BYTES).as_bytes(),
        );
    }

    /// For a host whose events do not all name the project.
    pub fn project(&self) -> Option<PathBuf> {
        files::read_text(&self.path("project"), MAX_PROMPT_BYTES).ok().map(PathBuf::from)
    }

    pub fn keep_project(&self) {
        let project = self.event.project.as_os_str();
        let _ = files::replace(&self.path("project"), project.as_encoded_bytes());
    }

    /// Stands in for the host's transcript where that is not a file.
    pub fn transcript(&self) -> String {
        files::read_text(&self.path("transcript"), 2 * MAX_TRANSCRIPT_BYTES).unwrap_or_default()
    }

    pub fn extend_transcript(&self, redact: Redactor) {
        let clean = |text: &str| shorten(&redact(text), MAX_TRANSCRIPT_TEXT_BYTES).into_owned();
        let entry = match &self.event.kind {
            Kind::Prompt(prompt) => json!({ "prompt": clean(prompt) }),
            Kind::Stop(stop) => json!({ "answer": clean(&stop.last_message) }),
            Kind::AfterTool(call, outcome) => {
                let text = |value: &serde_json::Value| {
                    value.as_str().map_or_else(|| clean(&value.to_string()), clean)
                };
                let input: serde_json::Map<_, _> = call
                    .params
                    .iter()
                    .map(|(key, value)| (clean(key), text(value).into()))
                    .collect();
                // Once more as a whole, since a secret may be known only by its key.
                let input = redact(&json!(input).to_string()).into_owned();
                let input = serde_json::from_str(&input).unwrap_or_else(|_| json!(input));
                json!({ "name": call.name, "input": input, "output": clean(&outcome.output) })
            }
            _ => return,
        };
        let path = self.path("transcript");
        let Ok(mut file) = files::open_private(&path) else { return };
        let _ = file.write_all(format!("{entry}\n").as_bytes());
        if file.metadata().is_ok_and(|it| it.len() > MAX_TRANSCRIPT_BYTES as u64) {
            let all = self.transcript();
            let _ =
                files::replace(&path, &all.as_bytes()[all.floor_char_boundary(all.len() / 2)..]);
        }
    }

    /// Where a handler that runs in the background leaves its answer for a later event.
    pub fn mailbox(&self) -> PathBuf {
        self.path("mail")
    }

    pub fn forget(&self) {
        for extension in ["marks", "prompt", "project", "transcript", "mail"] {
            let _ = fs::remove_file(self.path(extension));
        }
    }
}

/// Deletes the prompt and the transcript of the session whose files are named `stem`.
pub fn forget_text(places: &Places, stem: &str) {
    for extension in ["prompt", "transcript"] {
        let _ = fs::remove_file(places.own().join("sessions").join(stem).with_extension(extension));
    }
}

/// What a session's files are named after. It is a digest, since a key may be a phone number.
pub fn stem(event: &Event) -> String {
    files::name_for(format!("{} {}", event.host.name(), event.session.key))
}

/// Deletes the files in one of the bundle's folders that have not changed for a week.
pub fn expire(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age =
            entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        if age.is_some_and(|age| age > LIFETIME) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
