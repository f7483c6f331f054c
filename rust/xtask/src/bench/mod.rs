//! `cargo xtask bench`: collects rows from the bench crate and from benches/*.gd.

mod table;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cargo::{self, Profile};
use crate::godot::{self, Target};
use crate::{process, repo};

const SCRIPT_LIMIT: Duration = Duration::from_secs(15 * 60);

pub fn run(filter: Option<&str>, json: Option<&Path>, target: &Target) -> Result<()> {
    let mut lines = Vec::new();
    // What was measured before a failure is still shown.
    let outcome = if target.gpu { Ok(()) } else { run_crate(filter, &mut lines) };
    let outcome = outcome.and_then(|()| run_scripts(filter, target, &mut lines));
    let rows = lines.iter().map(|line| table::parse_row(line)).collect::<Result<Vec<Value>>>()?;
    print!("{}", table::render(&rows));
    outcome?;
    ensure!(
        !rows.is_empty(),
        "no benchmark matches `{}`: name a script in benches/, or a job in docs/performance.md",
        filter.unwrap_or_default()
    );
    if let Some(file) = json {
        let text = serde_json::to_string_pretty(&rows)? + "\n";
        fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}

fn run_crate(filter: Option<&str>, lines: &mut Vec<String>) -> Result<()> {
    let mut command = cargo::command("run");
    // Peers choose their instructions when compiled, so they get those that CELESTIAL_SIMD leaves us.
    let processor = if env::var("CELESTIAL_SIMD").as_deref() == Ok("avx2") { "x86-64-v3" } else { "native" };
    // Its own target folder: other flags in the shared one would rebuild the extension every time.
    let folder = format!("rust/target/{processor}");
    command.args(["--release", "--package", "celestial-bench", "--target-dir", &folder, "--"]).args(filter);
    command.env("RUSTFLAGS", format!("{} -C target-cpu={processor}", env::var("RUSTFLAGS").unwrap_or_default()));
    process::read_lines(&mut command, |line| match line.starts_with('{') {
        true => lines.push(line.to_owned()),
        false => println!("{line}"),
    })
    .context("celestial-bench failed")
}

fn run_scripts(filter: Option<&str>, target: &Target, lines: &mut Vec<String>) -> Result<()> {
    let mut scripts = repo::runnable_scripts("benches")?;
    if let Some(filter) = filter {
        let names_it = |script: &PathBuf| {
            repo::stem(script).contains(filter)
                || fs::read_to_string(script).is_ok_and(|text| text.contains(&format!("\"{filter}")))
        };
        scripts.retain(names_it);
    }
    if scripts.is_empty() {
        return Ok(());
    }
    let (godot, root) = (target.find_godot()?, repo::root());
    target.install_library(Profile::Release)?;
    godot.import(&root)?;
    for script in scripts {
        let path = repo::res_path(&script);
        let job_filter = filter.filter(|filter| !repo::stem(&script).contains(filter));
        eprintln!("Running {path}");
        let mut command = godot.windowed(&root)?;
        command.args(["--rendering-method", "forward_plus", "--resolution", "960x540", "--script", &path, "--"]);
        command.args(job_filter.map(|filter| format!("--filter={filter}")));
        godot::run_clean(command, SCRIPT_LIMIT, |line| match line.strip_prefix("BENCH ") {
            Some(row) => lines.push(row.to_owned()),
            None => println!("{line}"),
        })
        .with_context(|| format!("{path} failed"))?;
    }
    Ok(())
}
