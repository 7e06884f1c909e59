//! Runs another program under a time limit, and leaves none of its processes behind.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs::File, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// Output past this size, on each stream, is read and dropped.
pub const MAX_OUTPUT_BYTES: usize = 16 << 20;

/// Most children have ended by then, and are spared the cost of a watchman.
const WATCHED_AFTER: Duration = Duration::from_millis(15);

#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs `command` in a process group of its own, which is killed when the command ends or its
/// time is up. The latter is an error of the kind [`io::ErrorKind::TimedOut`].
pub fn run(command: &mut Command, stdin: &[u8], limit: Duration) -> io::Result<Finished> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.process_group(0).spawn()?;
    let mut watchman = None;
    let output = exchange(&mut child, &mut watchman, stdin, limit);
    // The leader is not reaped yet, so its id cannot have passed to another process.
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    let status = child.wait()?;
    if let Some(mut watchman) = watchman {
        watchman.wait()?;
    }
    let [stdout, stderr] = output?;
    Ok(Finished { status, stdout, stderr })
}

/// Joins the child's group, and kills it when our end of a pipe closes: that is, if we are killed.
fn start_watchman(child: &Child) -> io::Result<Child> {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", "read _; kill -s KILL 0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    shell.process_group(child.id().cast_signed()).spawn()
}

fn exchange(
    child: &mut Child,
    watchman: &mut Option<Child>,
    mut unsent: &[u8],
    limit: Duration,
) -> io::Result<[Vec<u8>; 2]> {
    let started = Instant::now();
    let mut stdin = unblocked(child.stdin.take())?;
    let mut pipes = [unblocked(child.stdout.take())?, unblocked(child.stderr.take())?];
    let mut output = [Vec::new(), Vec::new()];
    loop {
        // Asked before reading, so that what it wrote last is still collected.
        let ended = has_ended(child)?;
        if let Some(pipe) = &mut stdin {
            match pipe.write(unsent) {
                Ok(sent) => unsent = &unsent[sent..],
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(_) => unsent = &[],
            }
        }
        stdin.take_if(|_| unsent.is_empty());
        for (pipe, bytes) in pipes.iter_mut().zip(&mut output) {
            // A bounded read, or a child that never pauses would keep us from the clock.
            pipe.take_if(|pipe| matches!(pipe.take(1 << 21).read_to_end(bytes), Ok(0)));
            bytes.truncate(MAX_OUTPUT_BYTES);
        }
        if ended {
            return Ok(output);
        }
        if started.elapsed() >= limit {
            let message = format!("it did not finish within {} s", limit.as_secs_f64());
            return Err(io::Error::new(io::ErrorKind::TimedOut, message));
        }
        if watchman.is_none() && started.elapsed() > WATCHED_AFTER {
            *watchman = start_watchman(child).ok();
        }
        wait_for_traffic(&pipes, stdin.as_ref());
    }
}

fn unblocked(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Option<File>> {
    let Some(pipe) = pipe.map(Into::into) else { return Ok(None) };
    rustix::io::ioctl_fionbio(&pipe, true)?;
    Ok(Some(File::from(pipe)))
}

fn has_ended(child: &Child) -> io::Result<bool> {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(waitid(WaitId::Pid(Pid::from_child(child)), peek)?.is_some())
}

/// Returns within moments in any case: a grandchild may hold the pipes after the child ends.
fn wait_for_traffic(pipes: &[Option<File>], stdin: Option<&File>) {
    let readers = pipes.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN));
    let writer = stdin.map(|pipe| PollFd::new(pipe, PollFlags::OUT));
    let mut open: Vec<_> = readers.chain(writer).collect();
    if open.is_empty() {
        thread::sleep(Duration::from_micros(200));
    } else {
        let _ = poll(&mut open, Some(&Timespec { tv_sec: 0, tv_nsec: 20_000_000 }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(script: &str, stdin: &[u8], millis: u64) -> io::Result<Finished> {
        run(Command::new("sh").args(["-c", script]), stdin, Duration::from_millis(millis))
    }

    #[test]
    fn passes_more_than_a_pipe_holds_both_ways() {
        let input = vec![b'x'; 3 << 20];
        let done = sh("cat; echo oops >&2; exit 3", &input, 60_000).unwrap();
        assert!(done.stdout == input);
        assert_eq!((done.status.code(), &done.stderr[..]), (Some(3), &b"oops\n"[..]));
    }

    #[test]
    fn a_hanging_child_dies_with_its_children() {
        let folder = tempfile::tempdir().unwrap();
        let mark = folder.path().join("survived");
        let script = format!("(sleep 1; touch '{}') & sleep 600", mark.display());
        assert_eq!(sh(&script, b"", 50).unwrap_err().kind(), io::ErrorKind::TimedOut);
        thread::sleep(Duration::from_millis(1500));
        assert!(!mark.exists());
    }

    #[test]
    fn a_grandchild_that_holds_the_pipe_is_not_waited_for() {
        assert_eq!(sh("sleep 600 & echo done", b"", 60_000).unwrap().stdout, b"done\n");
    }
}
