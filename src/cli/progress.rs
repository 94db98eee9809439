//! A line on the terminal that says what a long run is doing.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A run that is shorter than this shows nothing.
const QUIET_PERIOD: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(250);
const WIDTH: usize = 40;

/// Dropping it clears the line.
#[derive(Debug)]
pub(super) struct Progress(Option<(Sender<&'static str>, JoinHandle<()>)>);

impl Progress {
    pub(super) fn start() -> Self {
        if !io::stderr().is_terminal() {
            return Self(None);
        }
        let (sender, stages) = mpsc::channel();
        let painter =
            thread::Builder::new().spawn(move || paint(&stages, io::stderr(), QUIET_PERIOD));
        Self(painter.ok().map(|painter| (sender, painter)))
    }

    pub(super) fn stage(&self, stage: &'static str) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(stage);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, painter)) = self.0.take() {
            drop(sender);
            let _ = painter.join();
        }
    }
}

fn paint(stages: &Receiver<&'static str>, mut terminal: impl Write, quiet_period: Duration) {
    let start = Instant::now();
    let (mut stage, mut has_painted) = ("", false);
    loop {
        match stages.recv_timeout(TICK) {
            Ok(next) => stage = next,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if start.elapsed() >= quiet_period {
            let line = format!("{stage}... {} s", start.elapsed().as_secs());
            has_painted |= write!(terminal, "\r{line:WIDTH$}").is_ok();
        }
    }
    if has_painted {
        let _ = write!(terminal, "\r{:WIDTH$}\r", "");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn painted(quiet_period: Duration) -> String {
        let (sender, stages) = mpsc::channel();
        sender.send("Planning").unwrap();
        drop(sender);
        let mut terminal = Vec::new();
        paint(&stages, &mut terminal, quiet_period);
        String::from_utf8(terminal).unwrap()
    }

    #[test]
    fn only_a_long_run_shows_its_stage_and_then_clears_it() {
        assert_eq!(painted(Duration::MAX), "");
        let long = painted(Duration::ZERO);
        assert!(long.starts_with("\rPlanning... "));
        assert!(long.ends_with(&format!("\r{:WIDTH$}\r", "")));
    }
}
