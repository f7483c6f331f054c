//! Formatting and lints, for Rust and GDScript.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{cargo, debian, process, repo};

const GDTOOLKIT: &str = "4.8.0";

pub fn rustfmt() -> Result<()> {
    process::run(cargo::command("fmt").args(["--all", "--check"])).context("run `cargo fmt --all`")
}

pub fn clippy() -> Result<()> {
    process::run(cargo::command("clippy").args(["--workspace", "--all-targets", "--", "-D", "warnings"]))
}

pub fn gdlint() -> Result<()> {
    let linter = cached_gdlint().context("cannot install gdlint")?;
    // It reads gdlintrc from the current folder.
    let scripts = [repo::sources_under("", "gd")?, repo::sources_under("rust/godot", "gd")?].concat();
    process::run(Command::new(linter).current_dir(repo::root()).args(scripts))
}

/// A test that ignores a timeout would go on to check an unfinished terrain.
pub fn check_settle_results() -> Result<()> {
    let mut locations = Vec::new();
    for script in repo::sources_under("tests", "gd")? {
        let source = fs::read_to_string(&script)?;
        let lines = (1..).zip(source.lines()).filter(|(_, line)| discards_settle_result(line));
        locations.extend(lines.map(|(number, _)| format!("{}:{number}", repo::res_path(&script))));
    }
    ensure!(locations.is_empty(), "the result of settle() is not checked at:\n{}", locations.join("\n"));
    Ok(())
}

fn discards_settle_result(line: &str) -> bool {
    let is_receiver = |text: &str| text.chars().all(|symbol| symbol.is_alphanumeric() || "_.[]$%".contains(symbol));
    line.trim()
        .split_once(".settle(")
        .is_some_and(|(before, _)| is_receiver(before.rsplit(": ").next().unwrap_or(before)))
}

/// Whether [`actionlint`] has the program, or a way to get it.
pub fn can_lint_workflows() -> bool {
    ["actionlint", "micromamba"].iter().any(|program| which::which(program).is_ok())
}

pub fn actionlint() -> Result<()> {
    let home = repo::tool_cache()?.join("actionlint");
    let linter = which::which("actionlint").unwrap_or(home.join("bin/actionlint"));
    if !linter.exists() {
        let create = ["create", "--yes", "--quiet", "--channel", "conda-forge", "actionlint", "--prefix"];
        process::run(Command::new("micromamba").args(create).arg(home)).context("cannot install actionlint")?;
    }
    process::run(Command::new(linter).args(repo::sources_under(".github/workflows", "yml")?))
}

fn cached_gdlint() -> Result<PathBuf> {
    let venv = repo::tool_cache()?.join(format!("gdtoolkit-{GDTOOLKIT}"));
    let programs = venv.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let gdlint = programs.join("gdlint");
    // Running it also catches a half-made venv, and one whose Python has been upgraded away.
    if Command::new(&gdlint).arg("--version").output().is_ok_and(|output| output.status.success()) {
        return Ok(gdlint);
    }
    eprintln!("Installing gdtoolkit {GDTOOLKIT}");
    if create_venv(&venv).is_err() {
        debian::install(&["python3-venv"])?;
        create_venv(&venv)?;
    }
    let requirement = format!("gdtoolkit=={GDTOOLKIT}");
    process::run(Command::new(programs.join("python")).args(["-m", "pip", "install", "--quiet", &requirement]))?;
    Ok(gdlint)
}

fn create_venv(venv: &Path) -> Result<()> {
    let python = if cfg!(windows) { "python" } else { "python3" };
    process::run(Command::new(python).args(["-m", "venv", "--clear"]).arg(venv))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_settle_call_that_is_a_statement_discards_its_result() {
        assert!(["\tplanets[1].settle(5)", "if ready: planet.settle(5)"].into_iter().all(discards_settle_result));
        assert!(!["check(planet.settle(5), 'x')", "if not planet.settle(5):"].into_iter().any(discards_settle_result));
    }
}
