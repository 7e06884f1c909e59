//! One session of one host, with a store in a scratch home.

use std::path::PathBuf;
use std::rc::Rc;

use context_mode::{Memory, Scope, Settings, Stats};
use hookify_engine::change::FileChange;
use hookify_engine::event::{
    Event, Host, Kind, Outcome, Session, StartSource, Task, TaskChange, TaskState, ToolCall,
    Trigger, Work,
};
use hookify_engine::places::Places;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

#[derive(Clone)]
pub struct Chat {
    pub home: Rc<TempDir>,
    pub host: Host,
    pub key: String,
    pub project: PathBuf,
    pub settings: Settings,
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

impl Chat {
    pub fn new(host: Host) -> Self {
        let home = Rc::new(TempDir::new().unwrap());
        let project = home.path().join("project");
        Self { home, host, key: "first".into(), project, settings: Settings::default() }
    }

    /// Another session key, with the same store and project.
    pub fn other(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    pub fn places(&self) -> Places {
        Places::in_home(self.home.path())
    }

    pub fn memory(&self) -> Memory {
        Memory::new(self.places())
    }

    fn session(&self) -> Session {
        Session { key: self.key.clone(), ..Session::default() }
    }

    /// What the model is given with the event.
    pub fn send(&self, kind: Kind) -> String {
        let (project, cwd) = (self.project.clone(), self.project.clone());
        let event = Event {
            host: self.host,
            session: self.session(),
            project,
            cwd,
            transcript: None,
            kind,
        };
        self.memory().on_event(&event, &self.settings).unwrap().for_model.concat()
    }

    pub fn prompt(&self, text: &str) -> String {
        self.send(Kind::Prompt(text.into()))
    }

    pub fn start(&self, source: StartSource) -> String {
        self.send(Kind::SessionStart(source))
    }

    pub fn call(&self, work: Work, output: &str, exit_code: Option<i32>) {
        let call =
            ToolCall { id: String::new(), name: "tool".into(), params: Default::default(), work };
        let failed = exit_code.is_some_and(|code| code != 0);
        self.send(Kind::AfterTool(call, Outcome { output: output.into(), failed, exit_code }));
    }

    pub fn run(&self, command: &str, output: &str, exit_code: impl Into<Option<i32>>) {
        self.call(
            Work::Shell { command: command.into(), background: false },
            output,
            exit_code.into(),
        );
    }

    pub fn write(&self, path: &str, text: &str, exit_code: i32) {
        let change = FileChange::write(self.project.join(path), text.into());
        self.call(Work::Change(vec![change]), "", Some(exit_code));
    }

    pub fn plan(&self, tasks: &[(&str, TaskState)]) {
        let tasks = tasks.iter().map(|&(title, state)| Task { title: title.into(), state });
        self.call(Work::Tasks(TaskChange::List(tasks.collect())), "", None);
    }

    /// The snapshot in the first request after compaction.
    pub fn compact(&self) -> String {
        assert_eq!(self.send(Kind::BeforeCompaction(Trigger::Auto)), "");
        let at_start = self.start(StartSource::Compact);
        assert_eq!(self.send(Kind::AfterCompaction(Trigger::Auto)), "");
        at_start + &self.send(Kind::Continuation)
    }

    /// The lines that the agent's search gives.
    pub fn search(&self, query: &str) -> Vec<String> {
        let found = self.memory().search_for_agent(
            self.host,
            &self.session(),
            &self.project,
            &self.settings,
            query,
            8,
        );
        found.unwrap().lines().filter(|line| line.starts_with("- ")).map(String::from).collect()
    }

    pub fn stats(&self) -> Stats {
        self.memory().stats(&self.settings, Scope::Everything).unwrap()
    }
}

/// The items of the snapshot's part whose title starts with `title`.
pub fn part<'a>(snapshot: &'a str, title: &str) -> Vec<&'a str> {
    let items = snapshot.lines().skip_while(|line| !line.starts_with(title)).skip(1);
    items.map_while(|line| line.strip_prefix("- ")).collect()
}
