//! `cargo xtask package`: the addon as a zip, in the Asset Library's layout.

mod licences;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::cargo::{self, Profile};
use crate::{addon, repo};

pub const NOTICES: &str = "THIRD_PARTY_LICENSES.txt";

/// Before Godot 4.7, the asset installer strips an archive's only top-level entry, which would be `addons/`.
pub const TOP_LEVEL_FILE: &str = "CELESTIAL_TERRAIN.txt";
const TOP_LEVEL_TEXT: &str = "Celestial Terrain must be in res://addons/celestial. This file may be deleted.\n";

/// With no `libraries`, builds the one for this machine.
pub fn run(out: Option<PathBuf>, mut libraries: Vec<PathBuf>) -> Result<()> {
    let out = out.unwrap_or(repo::root().join(concat!("rust/target/celestial-", env!("CARGO_PKG_VERSION"), ".zip")));
    ensure!(!out.is_dir(), "{} is a folder: give the name of the zip to write", out.display());
    if libraries.is_empty() {
        libraries.push(cargo::build_library(Profile::Release)?);
    }
    write(&out, &libraries)?;
    println!("Wrote {}", out.display());
    Ok(())
}

pub fn write(out: &Path, libraries: &[PathBuf]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let project = scratch.path().join("project");
    for library in libraries {
        check_library(library)?;
        addon::place_library(library, &project)?;
    }
    addon::copy_sources(&project)?;
    fs::write(project.join(addon::ADDON).join(NOTICES), licences::of_dependencies()?)?;
    fs::write(project.join(TOP_LEVEL_FILE), TOP_LEVEL_TEXT)?;

    let archive = scratch.path().join("package.zip");
    let mut zip = ZipWriter::new(File::create(&archive)?);
    for file in repo::files_under(&project)? {
        let name = file.strip_prefix(&project)?.to_string_lossy().replace('\\', "/");
        zip.start_file(name, SimpleFileOptions::default())?;
        io::copy(&mut File::open(file)?, &mut zip)?;
    }
    zip.finish()?;
    addon::replace_file(&archive, &std::path::absolute(out)?)
}

/// Godot would never load a library under any other name.
fn check_library(library: &Path) -> Result<()> {
    let manifest = fs::read_to_string(repo::root().join(addon::ADDON).join("celestial.gdextension"))?;
    let names: Vec<_> = manifest.lines().filter_map(|line| line.split_once("/bin/")?.1.strip_suffix('"')).collect();
    let is_named = names.iter().any(|name| library.ends_with(name));
    ensure!(is_named, "{} is not one of {}", library.display(), names.join(", "));
    File::open(library).map(drop).with_context(|| format!("cannot read {}", library.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misnamed_or_missing_library_is_refused_and_nothing_is_written() {
        let scratch = tempfile::tempdir().unwrap();
        let out = scratch.path().join("out.zip");
        let refusal = |name: &str| write(&out, &[scratch.path().join(name)]).unwrap_err().to_string();
        assert!(refusal("other.so").contains("is not one of libcelestial.so, celestial.dll"));
        assert!(refusal("celestial.dll").contains("cannot read"));
        assert!(!out.exists());
    }
}
