//! Printing and counting results.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;

/// An error in every frame would otherwise bury the other results.
const MOST_LINES: usize = 150;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Passed,
    Failed(Vec<String>),
    Skipped(String),
}

#[derive(Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    pub time: Duration,
    /// What the test printed.
    pub output: Vec<String>,
}

#[derive(Default)]
pub struct Report {
    shows_output_of_passes: bool,
    passed: usize,
    failed: Vec<String>,
    skipped: Vec<String>,
}

impl Report {
    pub fn new(shows_output_of_passes: bool) -> Self {
        Self { shows_output_of_passes, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.passed + self.failed.len() + self.skipped.len() == 0
    }

    /// Runs `step`, and records it as one test.
    pub fn step(&mut self, name: &str, step: impl FnOnce() -> Result<()>) {
        let start = Instant::now();
        let verdict = step().map_or_else(|error| Verdict::Failed(vec![format!("{error:#}")]), |()| Verdict::Passed);
        self.record(name, Outcome { verdict, time: start.elapsed(), output: Vec::new() });
    }

    pub fn skip(&mut self, name: &str, reason: &str) {
        self.record(
            name,
            Outcome { verdict: Verdict::Skipped(reason.into()), time: Duration::ZERO, output: Vec::new() },
        );
    }

    pub fn record(&mut self, name: &str, Outcome { verdict, time, output }: Outcome) {
        let (label, reasons) = match &verdict {
            Verdict::Passed => ("ok", &[][..]),
            Verdict::Skipped(_) => ("skip", &[][..]),
            Verdict::Failed(reasons) => ("FAIL", &reasons[..]),
        };
        println!("{label:4} {name} ({:.1} s)", time.as_secs_f64());
        print_capped("", reasons);
        if self.shows_output_of_passes || !reasons.is_empty() {
            print_capped("| ", &output);
        }
        self.count(name, &verdict);
    }

    /// For a result that another program has printed already.
    pub fn count(&mut self, name: &str, verdict: &Verdict) {
        match verdict {
            Verdict::Passed => self.passed += 1,
            Verdict::Failed(_) => self.failed.push(name.to_owned()),
            Verdict::Skipped(reason) => self.skipped.push(format!("{name}: {reason}")),
        }
    }

    pub fn finish(self) -> ExitCode {
        println!();
        self.skipped.iter().for_each(|skip| println!("skipped {skip}"));
        self.failed.iter().for_each(|name| println!("failed {name}"));
        println!("{} passed, {} failed, {} skipped", self.passed, self.failed.len(), self.skipped.len());
        if self.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn print_capped(margin: &str, texts: &[String]) {
    let lines: Vec<_> = texts.iter().flat_map(|text| text.lines()).collect();
    lines.iter().take(MOST_LINES).for_each(|line| println!("       {margin}{line}"));
    if lines.len() > MOST_LINES {
        println!("       {margin}... and {} more lines", lines.len() - MOST_LINES);
    }
}
