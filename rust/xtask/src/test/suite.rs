//! Reading and running a GDScript suite. Its other half is tests/harness/runner.gd.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::engine::Engine;
use super::report::Outcome;
use super::run::Run;
use super::transcript::Transcript;
use crate::godot::{LIMIT_AFTER_SCRIPT_ERROR, log};
use crate::{process, repo};

/// For each test, and again for starting and for quitting.
const TEST_LIMIT: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Suite {
    name: String,
    res_path: String,
    runs: Vec<Run>,
    tests: Vec<String>,
}

impl Suite {
    /// Reads the source as text, so that a filter can be applied before anything is built.
    pub fn read(script: &Path) -> Result<Self> {
        let source = fs::read_to_string(script)?;
        let (runs, tests) = (parse_runs(&source)?, parse_tests(&source)?);
        Ok(Self { name: repo::stem(script), res_path: repo::res_path(script), runs, tests })
    }

    /// The suite that runs the code in the docs. Its tests are the pages that have any.
    pub fn of_samples() -> Result<Self> {
        let script = repo::root().join("tests/docs/samples.gd");
        let mut tests = Vec::new();
        for page in [vec![repo::root().join("README.md")], repo::sources_under("docs", "md")?].concat() {
            let text = fs::read_to_string(&page)?;
            if ["```gdscript", "```glsl"].iter().any(|fence| text.contains(fence)) {
                tests.push(repo::res_path(&page).replace("res://", ""));
            }
        }
        let runs = parse_runs(&fs::read_to_string(&script)?)?;
        Ok(Self { name: repo::stem(&script), res_path: repo::res_path(&script), runs, tests })
    }

    /// The part of the suite that matches `filter`, for each run that has any.
    pub fn select(&self, filter: &str) -> Vec<(Self, Run)> {
        let narrow = |&run| {
            let mut suite = self.clone();
            suite.tests.retain(|test| self.full_name(run, test).contains(filter));
            (!suite.tests.is_empty()).then_some((suite, run))
        };
        self.runs.iter().filter_map(narrow).collect()
    }

    pub fn run(&self, engine: &Engine, run: Run, report: impl FnMut(&str, Outcome)) -> Result<()> {
        let launch = |scratch: &Path| match run {
            Run::Editor => engine.editor(scratch),
            _ => engine.game("res://tests/harness/game_main.gd", run),
        };
        self.run_in(launch, run, report)
    }

    /// Reports each test as it ends. After a crash or a timeout, the rest run in a new Godot.
    /// `launch` gets an empty folder, and gives a command that starts the runner.
    pub fn run_in(
        &self,
        launch: impl Fn(&Path) -> Result<Command>,
        run: Run,
        mut report: impl FnMut(&str, Outcome),
    ) -> Result<()> {
        let mut waiting = &self.tests[..];
        while !waiting.is_empty() {
            let scratch = tempfile::tempdir()?;
            let mut command = launch(scratch.path())?;
            let data = format!("--data={}", repo::find_shared_data().unwrap_or_default().display());
            command.args(["--", &self.res_path, &run.name(), &data]).args(waiting);

            let mut transcript = Transcript::new(waiting);
            let fault = process::watch(command, TEST_LIMIT, |line, deadline| {
                if line.starts_with("HARNESS ") {
                    deadline.restart(TEST_LIMIT);
                } else if log::is_script_error(line) {
                    deadline.shorten(LIMIT_AFTER_SCRIPT_ERROR);
                }
                if let Some((test, outcome)) = transcript.read(line) {
                    report(&self.full_name(run, test), outcome);
                }
            })?;
            let (failures, rest) = transcript.finish(fault);
            failures.into_iter().for_each(|(test, outcome)| report(&self.full_name(run, test), outcome));
            waiting = rest;
        }
        Ok(())
    }

    fn full_name(&self, run: Run, test: &str) -> String {
        format!("{}::{}::{test}", self.name, run.name())
    }
}

fn parse_runs(source: &str) -> Result<Vec<Run>> {
    let list = || Some(source.split_once("\nconst RUNS")?.1.split_once('=')?.1.split_once(']')?.0);
    let names = list().context("a suite needs a line such as `const RUNS = [\"headless\"]`")?;
    let runs = names.split(['"', '\'']).skip(1).step_by(2).map(Run::named).collect::<Result<Vec<_>>>()?;
    ensure!(!runs.is_empty(), "RUNS is empty");
    Ok(runs)
}

fn parse_tests(source: &str) -> Result<Vec<String>> {
    let functions = source.lines().filter_map(|line| Some(line.strip_prefix("func ")?.split_once('(')?.0.trim()));
    let tests: Vec<_> = functions.filter(|name| name.starts_with("test_")).map(str::to_owned).collect();
    ensure!(!tests.is_empty(), "the suite has no `func test_...`");
    Ok(tests)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_may_be_typed_and_span_lines() {
        let source = "extends Node\nconst RUNS: Array[String] = [\n\t\"mobile\",\n\t\"editor\",\n]\nvar a = [\"b\"]";
        assert_eq!(parse_runs(source).unwrap(), [Run::Mobile, Run::Editor]);
    }

    #[test]
    fn a_suite_that_would_run_nothing_is_refused() {
        for source in ["", "\nconst RUNS = []", "\nconst RUNS = [\"headles\"]"] {
            assert!(parse_runs(source).is_err(), "{source}");
        }
        assert!(parse_tests("func helper():\n# func test_off():").is_err());
    }

    #[test]
    fn a_filter_selects_by_suite_run_or_test() {
        let tests = parse_tests("func test_dive() -> void:\nfunc test_rest() -> void:").unwrap();
        let suite =
            Suite { name: "sky_test".into(), res_path: String::new(), runs: vec![Run::Headless, Run::Mobile], tests };
        let count = |filter| suite.select(filter).iter().map(|(part, _)| part.tests.len()).sum::<usize>();
        assert_eq!(["sky", "sky_test::mobile", "dive", "mobile::test_rest", "sea"].map(count), [4, 2, 2, 1, 0]);
    }
}
