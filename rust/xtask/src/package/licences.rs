//! The licences of the crates that are linked into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{cargo, process, repo};

/// What the release workflow builds.
const TARGETS: [&str; 4] =
    ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin"];
const FILE_PREFIXES: [&str; 4] = ["LICEN", "UNLICENSE", "COPYING", "NOTICE"];
const HEADING: &str = "\
The library in bin/ contains the Rust standard library (MIT OR Apache-2.0, https://github.com/rust-lang/rust)
and the crates below, unmodified. The source of each is at its address. Ship this file with your game.
";

pub fn of_dependencies() -> Result<String> {
    let (metadata, linked) = (metadata()?, linked_crates()?);
    let mut notices = format!("{HEADING}\n");
    // Many crates carry the same text, which is printed once.
    let mut users_by_text = BTreeMap::<String, Vec<String>>::new();
    // Our own crates have no source.
    for package in metadata["packages"].as_array().into_iter().flatten().filter(|package| !package["source"].is_null())
    {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} {}", field("name"), field("version"));
        if !linked.contains(&name) {
            continue;
        }
        let licence = package["license"].as_str().with_context(|| format!("{name} states no licence"))?;
        notices += &format!("{name}: {licence}, {}\n", field("repository"));
        let mut texts = texts_in(Path::new(field("manifest_path")).parent().context("a manifest has a folder")?)?;
        if texts.is_empty() {
            texts.push(format!("{licence}, whose text is at https://spdx.org/licenses/"));
        }
        texts.into_iter().for_each(|text| users_by_text.entry(text).or_default().push(name.clone()));
    }
    for (text, users) in users_by_text {
        notices += &format!("\n{}\nFor {}:\n\n{text}\n", "=".repeat(80), users.join(", "));
    }
    Ok(notices)
}

fn metadata() -> Result<Value> {
    let mut command = cargo::command("metadata");
    command.args(["--format-version", "1"]).args(TARGETS.map(|target| format!("--filter-platform={target}")));
    let mut json = String::new();
    process::read_lines(&mut command, |line| json += line)?;
    Ok(serde_json::from_str(&json)?)
}

/// Each one's name and version, without those that run only during the build or the tests.
fn linked_crates() -> Result<BTreeSet<String>> {
    let mut command = cargo::command("tree");
    command.args(["--package", "celestial", "--edges", "normal,no-proc-macro", "--prefix", "none", "--no-dedupe"]);
    command.args(TARGETS.map(|target| format!("--target={target}")));
    let mut crates = BTreeSet::new();
    process::read_lines(&mut command, |line| _ = crates.insert(line.replacen(" v", " ", 1)))?;
    Ok(crates)
}

fn texts_in(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if FILE_PREFIXES.iter().any(|prefix| repo::stem(&path).to_uppercase().starts_with(prefix)) {
            for file in repo::files_under(&path)? {
                texts.push(String::from_utf8_lossy(&fs::read(file)?).replace("\r\n", "\n").trim_end().to_owned());
            }
        }
    }
    Ok(texts)
}
