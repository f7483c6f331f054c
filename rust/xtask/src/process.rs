//! Running other programs.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::repo;

const POLL: Duration = Duration::from_millis(20);

/// A child that does not outlive an early return.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        command.spawn().map(Self).with_context(|| format!("cannot start {}", command.get_program().display()))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only when the child is already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs on our terminal, and fails if the program does.
pub fn run(command: &mut Command) -> Result<()> {
    let child = Running::start(command)?;
    wait_for_success(child, command)
}

/// Like [`run`], but hands over each line of standard output.
pub fn read_lines(command: &mut Command, mut on_line: impl FnMut(&str)) -> Result<()> {
    let mut child = Running::start(command.stdout(Stdio::piped()))?;
    lossy_lines(child.0.stdout.take().expect("stdout is piped")).for_each(|line| on_line(&line));
    wait_for_success(child, command)
}

fn wait_for_success(mut child: Running, command: &Command) -> Result<()> {
    let status = child.0.wait()?;
    ensure!(status.success(), "{} failed ({status})", repo::stem(command.get_program().as_ref()));
    Ok(())
}

/// When a watched program is killed.
pub struct Deadline(Instant);

impl Deadline {
    pub fn restart(&mut self, limit: Duration) {
        self.0 = Instant::now() + limit;
    }

    pub fn shorten(&mut self, limit: Duration) {
        self.0 = self.0.min(Instant::now() + limit);
    }
}

/// Runs for at most `limit`, handing over the lines of both output streams in the order written.
/// Returns how the program went wrong, if it did; an error means that it could not be run.
pub fn watch(
    mut command: Command,
    limit: Duration,
    mut on_line: impl FnMut(&str, &mut Deadline),
) -> Result<Option<String>> {
    let (reader, writer) = io::pipe()?;
    let mut child = Running::start(command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer))?;
    // The command holds the pipe's writing end, which would keep the reader waiting.
    drop(command);
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || lossy_lines(reader).try_for_each(|line| sender.send(line)));

    let start = Instant::now();
    let mut deadline = Deadline(start + limit);
    while Instant::now() < deadline.0 {
        match lines.recv_timeout(POLL) {
            Ok(line) => on_line(&line, &mut deadline),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => match child.0.try_wait()? {
                Some(status) => return Ok((!status.success()).then(|| format!("ended with {status}"))),
                None => thread::sleep(POLL),
            },
        }
    }
    Ok(Some(format!("timed out, and was killed after {} s", start.elapsed().as_secs())))
}

// A crashing program can print bytes that are not UTF-8.
fn lossy_lines(stream: impl io::Read) -> impl Iterator<Item = String> {
    let lines = BufReader::new(stream).split(b'\n').map_while(Result::ok);
    lines.map(|bytes| String::from_utf8_lossy(&bytes).trim_end().to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn watch_shell(script: &str, limit: Duration) -> (Vec<String>, Option<String>) {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let mut lines = Vec::new();
        let fault = watch(command, limit, |line, _| lines.push(line.to_owned())).unwrap();
        (lines, fault)
    }

    #[test]
    fn both_streams_arrive_in_order_with_the_exit_status() {
        let (lines, fault) = watch_shell("echo a; echo b >&2; printf c; exit 3", Duration::from_secs(60));
        assert_eq!(lines, ["a", "b", "c"]);
        assert!(fault.unwrap().contains('3'));
    }

    #[test]
    fn a_hung_program_is_killed_whether_or_not_it_closed_its_output() {
        for script in ["exec sleep 600", "exec sleep 600 >&- 2>&-"] {
            assert!(watch_shell(script, Duration::from_millis(100)).1.unwrap().contains("timed out"));
        }
    }
}
