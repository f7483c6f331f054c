//! Turning the output of one Godot process into the outcomes of its tests.
//!
//! The runner prints `HARNESS begin TEST`, `HARNESS end` and `HARNESS result JSON` for each test, in order.
//! Errors between the first two are the runner's to judge, since a test may expect them. All else is judged here.

use std::mem;
use std::time::Instant;

use serde_json::Value;

use super::report::{Outcome, Verdict};
use crate::godot::log;

/// Stands in for a test's name when the fault lies before the first test or after the last.
const OUTSIDE_TESTS: &str = "start_and_exit";

pub struct Transcript<'a> {
    /// The tests that have no result yet.
    waiting: &'a [String],
    /// When the first of them began, if it has.
    began: Option<Instant>,
    in_test: bool,
    test_lines: Vec<String>,
    outside_lines: Vec<String>,
}

impl<'a> Transcript<'a> {
    pub fn new(tests: &'a [String]) -> Self {
        Self { waiting: tests, began: None, in_test: false, test_lines: Vec::new(), outside_lines: Vec::new() }
    }

    /// Returns the test that `line` concludes, if any.
    pub fn read(&mut self, line: &str) -> Option<(&'a str, Outcome)> {
        if let Some(result) = line.strip_prefix("HARNESS result ") {
            let verdict = self.judge(result);
            return self.conclude(verdict);
        }
        if line.starts_with("HARNESS begin ") {
            (self.began, self.in_test) = (Some(Instant::now()), true);
        } else if line == "HARNESS end" {
            self.in_test = false;
        } else if self.in_test {
            self.test_lines.push(line.to_owned());
        } else {
            self.outside_lines.push(line.to_owned());
        }
        None
    }

    /// Takes how the process went wrong, if it did. Returns the last failures, and the tests worth another process.
    pub fn finish(mut self, fault: Option<String>) -> (Vec<(&'a str, Outcome)>, &'a [String]) {
        let mut failures = Vec::new();
        let mut problems = log::problems(&self.outside_lines);
        let fault = fault.map(|how| format!("Godot {how}"));
        if self.began.is_some() {
            let reason = fault.unwrap_or("Godot quit during the test".to_owned());
            failures.extend(self.conclude(Verdict::Failed(vec![reason])));
        } else {
            problems.extend(fault);
            // No test is to blame, so another process would stop at the same place.
            if !self.waiting.is_empty() {
                problems.push(format!("never ran: {}", mem::take(&mut self.waiting).join(", ")));
            }
        }
        if !problems.is_empty() {
            let outcome = Outcome { verdict: Verdict::Failed(problems), time: Default::default(), output: Vec::new() };
            failures.push((OUTSIDE_TESTS, outcome));
        }
        (failures, self.waiting)
    }

    fn judge(&self, result: &str) -> Verdict {
        let result: Value = serde_json::from_str(result).unwrap_or_default();
        let Some(failures) = result["failures"].as_array() else {
            return Verdict::Failed(vec!["the runner's result is unreadable".to_owned()]);
        };
        let fatal = self.test_lines.iter().map(String::as_str).filter(|line| log::is_fatal(line));
        let reasons: Vec<_> = failures.iter().filter_map(Value::as_str).chain(fatal).map(str::to_owned).collect();
        match result["skipped"].as_str().unwrap_or_default() {
            _ if !reasons.is_empty() => Verdict::Failed(reasons),
            "" => Verdict::Passed,
            reason => Verdict::Skipped(reason.to_owned()),
        }
    }

    fn conclude(&mut self, verdict: Verdict) -> Option<(&'a str, Outcome)> {
        let time = self.began.take()?.elapsed();
        let test = self.waiting.split_off_first()?;
        Some((test, Outcome { verdict, time, output: mem::take(&mut self.test_lines) }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEGIN: &str = "HARNESS begin test\n";
    const PASS: &str = "HARNESS end\nHARNESS result {\"failures\":[],\"skipped\":\"\"}\n";

    /// The failed names of a suite of tests `a` and `b`, and how many tests are left to run.
    fn failures(log: &[&str], fault: Option<&str>) -> (String, usize) {
        let tests = ["a".to_owned(), "b".to_owned()];
        let mut transcript = Transcript::new(&tests);
        let mut outcomes: Vec<_> = log.concat().lines().filter_map(|line| transcript.read(line)).collect();
        let (last, rest) = transcript.finish(fault.map(str::to_owned));
        outcomes.extend(last);
        let failed = outcomes.iter().filter(|(_, outcome)| outcome.verdict != Verdict::Passed);
        (failed.map(|(name, _)| *name).collect::<Vec<_>>().join(" "), rest.len())
    }

    #[test]
    fn a_test_may_expect_an_error_but_not_a_panic() {
        let log = [BEGIN, "ERROR: expected\n", PASS, BEGIN, "ERROR: [panic src/lib.rs:1]\n", PASS];
        assert_eq!(failures(&log, None), ("b".into(), 0));
    }

    #[test]
    fn a_leak_or_crash_at_exit_fails_a_suite_whose_tests_passed() {
        let leak = "WARNING: ObjectDB instances leaked at exit\n";
        assert_eq!(failures(&[BEGIN, PASS, BEGIN, PASS, leak], None), (OUTSIDE_TESTS.into(), 0));
        assert_eq!(failures(&[BEGIN, PASS, BEGIN, PASS], Some("crashed")), (OUTSIDE_TESTS.into(), 0));
    }

    #[test]
    fn a_crash_fails_its_test_and_leaves_the_rest_to_run() {
        assert_eq!(failures(&[BEGIN], Some("crashed")), ("a".into(), 1));
    }

    #[test]
    fn a_suite_that_stops_between_tests_fails_and_is_not_retried() {
        assert_eq!(failures(&[], None), (OUTSIDE_TESTS.into(), 0));
        assert_eq!(failures(&[BEGIN, PASS], None), (OUTSIDE_TESTS.into(), 0));
    }
}
