//! `cargo xtask test`: picks the steps that a filter names, and runs them, quickest first.

mod checks;
mod engine;
mod export;
mod layers;
mod lints;
mod report;
mod run;
mod rust;
mod shipping;
mod suite;
mod transcript;

use std::process::ExitCode;

use anyhow::{Result, ensure};

use self::engine::Engine;
use self::export::Exports;
use self::report::Report;
use self::run::Run;
use self::suite::Suite;
use crate::godot::Target;
use crate::repo;

type Lint = fn() -> Result<()>;
type EngineCheck = fn(&Engine) -> Result<()>;

const LINTS: [(&str, Lint); 5] = [
    ("rustfmt", lints::rustfmt),
    ("gdlint", lints::gdlint),
    ("settle_results", lints::check_settle_results),
    ("layers", layers::check_layers),
    ("clippy", lints::clippy),
];
const ENGINE_CHECKS: [(&str, EngineCheck); 5] = [
    ("type_check", checks::types),
    ("harness", checks::harness),
    ("install", shipping::check_install),
    ("package", shipping::check_package),
    ("no_library", shipping::check_no_library),
];

/// The empty filter selects everything.
pub fn run(filter: &str, target: &Target) -> Result<ExitCode> {
    let mut report = Report::new(!filter.is_empty());
    if !target.gpu {
        run_without_engine(filter, &mut report)?;
    }
    if let Err(error) = run_in_engine(filter, target, &mut report) {
        report.step("engine set-up", || Err(error));
    }
    ensure!(!report.is_empty(), "no step, suite or test has `{filter}` in its name");
    Ok(report.finish())
}

fn run_without_engine(filter: &str, report: &mut Report) -> Result<()> {
    for (name, lint) in LINTS {
        if name.contains(filter) {
            report.step(name, lint);
        }
    }
    if "actionlint".contains(filter) {
        match lints::can_lint_workflows() {
            true => report.step("actionlint", lints::actionlint),
            false => report.skip("actionlint", "neither it nor micromamba is installed"),
        }
    }
    rust::run_tests(filter, report)
}

fn run_in_engine(filter: &str, target: &Target, report: &mut Report) -> Result<()> {
    let checks: Vec<_> = ENGINE_CHECKS.into_iter().filter(|(name, _)| name.contains(filter) && !target.gpu).collect();
    let mut suites = select_suites("tests", filter, report)?;
    suites.extend(Suite::of_samples()?.select(filter));
    let mut exported = select_suites("tests/exported", filter, report)?;
    let mut exits = Vec::new();
    for script in repo::runnable_scripts("tests/exits")? {
        for run in [Run::Headless, Run::ForwardPlus] {
            exits.push((format!("exits::{}::{}", repo::stem(&script), run.name()), repo::res_path(&script), run));
        }
    }
    let is_selected = |run: &Run| !target.gpu || run.uses_vulkan();
    exits.retain(|(name, _, run)| name.contains(filter) && is_selected(run));
    suites.retain(|(_, run)| is_selected(run));
    exported.retain(|(_, run)| is_selected(run));
    if checks.is_empty() && suites.is_empty() && exported.is_empty() && exits.is_empty() {
        return Ok(());
    }

    let engine = Engine::prepare(target)?;
    for (name, check) in checks {
        report.step(name, || check(&engine));
    }
    for (suite, run) in suites {
        suite.run(&engine, run, |name, outcome| report.record(name, outcome))?;
    }
    for (name, script, run) in exits {
        report.step(&name, || checks::exit(&engine, &script, run));
    }
    if exported.is_empty() { Ok(()) } else { run_exported(&engine, exported, report) }
}

fn run_exported(engine: &Engine, suites: Vec<(Suite, Run)>, report: &mut Report) -> Result<()> {
    let Some(template) = engine.godot.template() else {
        report.skip("tests/exported", "it needs Linux, and a release template in $GODOT_TEMPLATE");
        return Ok(());
    };
    let exports = Exports::new(engine, template)?;
    for (suite, run) in suites {
        suite.run_in(|_| exports.launch(engine, run), run, |name, outcome| report.record(name, outcome))?;
    }
    Ok(())
}

fn select_suites(folder: &str, filter: &str, report: &mut Report) -> Result<Vec<(Suite, Run)>> {
    let mut selected = Vec::new();
    for script in repo::runnable_scripts(folder)?.iter().filter(|script| repo::stem(script).ends_with("_test")) {
        match Suite::read(script) {
            Ok(suite) => selected.extend(suite.select(filter)),
            Err(error) if repo::stem(script).contains(filter) => report.step(&repo::stem(script), || Err(error)),
            Err(_) => {}
        }
    }
    Ok(selected)
}
