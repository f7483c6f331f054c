//! Calling Cargo on the workspace.

use std::env::{self, consts};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{process, repo};

#[derive(Clone, Copy)]
pub enum Profile {
    Dev,
    Release,
}

pub fn command(subcommand: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(repo::root()).arg(subcommand);
    command
}

/// Builds the extension, and returns the library in Cargo's target folder.
pub fn build_library(profile: Profile) -> Result<PathBuf> {
    let mut build = command("build");
    build.args(["--package", "celestial", "--message-format", "json-render-diagnostics"]);
    if let Profile::Release = profile {
        build.arg("--release");
    }
    // Only Cargo knows the path: the user's settings can move the target folder.
    let file_name = format!("{}celestial{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let mut library = None;
    process::read_lines(&mut build, |line| {
        let message: Value = serde_json::from_str(line).unwrap_or_default();
        let files = message["filenames"].as_array().into_iter().flatten().filter_map(Value::as_str);
        library = files.map(PathBuf::from).find(|file| file.ends_with(&file_name)).or(library.take());
    })
    .context("the extension does not build")?;
    let library = library.with_context(|| format!("Cargo built no {file_name}"))?;
    if !cfg!(all(target_arch = "aarch64", not(target_os = "macos"))) {
        return Ok(library);
    }
    // celestial.gdextension gives each architecture its own file name.
    let renamed = library.with_extension(format!("arm64.{}", consts::DLL_EXTENSION));
    fs::copy(library, &renamed)?;
    Ok(renamed)
}
