//! The addon as it reaches a user: installed, unzipped, or copied with no library.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::slice;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use zip::ZipArchive;

use super::engine::{Engine, SCRIPT_LIMIT, isolate};
use crate::godot;
use crate::{addon, package, process, repo};

const PLUGIN: &str = r#"[plugin]
name="Check"
description=""
author=""
version=""
script="plugin.gd"
"#;
const PROJECT_WITH_PLUGIN: &str = r#"config_version=5
[editor_plugins]
enabled=PackedStringArray("res://check/plugin.cfg")
"#;

/// It must work in a game that has nothing else, and that no editor has opened.
pub fn check_install(engine: &Engine) -> Result<()> {
    let game = new_game()?;
    addon::copy_into(game.path(), &engine.library)?;
    play(engine, game.path())
}

pub fn check_package(engine: &Engine) -> Result<()> {
    let (game, scratch) = (new_game()?, tempfile::tempdir()?);
    let file = scratch.path().join("celestial.zip");
    package::write(&file, slice::from_ref(&engine.library))?;
    ZipArchive::new(File::open(file)?)?.extract(game.path())?;
    ensure!(fs::read_dir(game.path())?.count() == 3, "the zip must have two top-level entries");
    ensure!(game.path().join(package::TOP_LEVEL_FILE).is_file(), "the zip has no {}", package::TOP_LEVEL_FILE);
    for (file, wanted) in [("LICENSE", "MIT License"), (package::NOTICES, "MPL-2.0"), (package::NOTICES, "For exr ")] {
        let text = fs::read_to_string(game.path().join(addon::ADDON).join(file))?;
        ensure!(text.contains(wanted), "{file} lacks `{wanted}`");
    }
    godot::run_clean(first_open(engine, game.path(), scratch.path())?, SCRIPT_LIMIT, |_| {})
        .context("at the first open")?;
    play(engine, game.path())
}

pub fn check_no_library(engine: &Engine) -> Result<()> {
    let (game, scratch) = (new_game()?, tempfile::tempdir()?);
    addon::copy_sources(game.path())?;
    let mut lines = Vec::new();
    let fault = process::watch(first_open(engine, game.path(), scratch.path())?, SCRIPT_LIMIT, |line, _| {
        lines.push(line.to_owned())
    })?;
    ensure!(fault.is_none(), "Godot {}", fault.unwrap_or_default());
    let count = lines.iter().filter(|line| line.contains("has no library for")).count();
    ensure!(count == 1, "the remedy was given {count} times, in:\n{}", lines.join("\n"));
    Ok(())
}

fn new_game() -> Result<TempDir> {
    let game = tempfile::Builder::new().prefix("mon jeu d'été ").tempdir()?;
    fs::write(game.path().join("project.godot"), "config_version=5\n")?;
    Ok(game)
}

/// Opens the editor, which a plugin then quits.
fn first_open(engine: &Engine, game: &Path, scratch: &Path) -> Result<Command> {
    addon::replace_file(&repo::root().join("tests/harness/first_open.gd"), &game.join("check/plugin.gd"))?;
    fs::write(game.join("check/plugin.cfg"), PLUGIN)?;
    fs::write(game.join("project.godot"), PROJECT_WITH_PLUGIN)?;
    let mut command = engine.godot.headless(game);
    command.arg("--editor");
    isolate(&mut command, scratch);
    Ok(command)
}

fn play(engine: &Engine, game: &Path) -> Result<()> {
    fs::copy(repo::root().join("tests/harness/install_check.gd"), game.join("check.gd"))?;
    let mut command = engine.godot.headless(game);
    command.args(["--script", "res://check.gd"]);
    godot::run_clean(command, SCRIPT_LIMIT, |_| {})
}
