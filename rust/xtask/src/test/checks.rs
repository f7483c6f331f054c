//! The checks that are one script each.

use anyhow::{Result, ensure};

use super::engine::{Engine, SCRIPT_LIMIT};
use super::report::Verdict;
use super::run::Run;
use super::suite::Suite;
use crate::{godot, repo};

pub fn types(engine: &Engine) -> Result<()> {
    let mut command = engine.game("res://tests/harness/type_check.gd", Run::Headless)?;
    command.arg("--");
    for folder in ["addons", "demo", "benches", "rust/godot"] {
        command.args(repo::sources_under(folder, "gd")?.iter().map(|script| repo::res_path(script)));
    }
    godot::run_clean(command, SCRIPT_LIMIT, |_| {})
}

pub fn exit(engine: &Engine, script: &str, run: Run) -> Result<()> {
    godot::run_clean(engine.game(script, run)?, SCRIPT_LIMIT, |_| {})
}

/// A harness that missed failures would turn every suite green, so it is shown some.
pub fn harness(engine: &Engine) -> Result<()> {
    let suite = Suite::read(&repo::root().join("tests/harness/verdicts.gd"))?;
    let mut wrong = Vec::new();
    suite.run(engine, Run::Headless, |name, outcome| {
        let prefix = match outcome.verdict {
            Verdict::Passed => "::test_passes_",
            Verdict::Failed(_) => "::test_fails_",
            Verdict::Skipped(_) => "::test_skips_",
        };
        if !name.contains(prefix) {
            wrong.push(format!("{name}: {:?}", outcome.verdict));
        }
    })?;
    ensure!(wrong.is_empty(), "wrong verdicts:\n{}", wrong.join("\n"));
    Ok(())
}
