//! Where things are in the checkout.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

/// The checkout, which is also the Godot project.
pub fn root() -> PathBuf {
    // Read at run time first: checkouts that share a target folder also share this binary.
    let manifest = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()));
    manifest.ancestors().nth(2).expect("xtask is in rust/xtask").to_owned()
}

/// The optional directory of large test data beside the checkout.
pub fn find_shared_data() -> Option<PathBuf> {
    Some(root().with_file_name("shared").join("data")).filter(|directory| directory.is_dir())
}

/// The user's folder for fetched tools, shared by all checkouts.
pub fn tool_cache() -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("this user has no cache folder")?.join("celestial-terrain");
    fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
    Ok(cache)
}

/// The files under `folder`, sorted, without hidden ones or those of a subfolder that Godot or Cargo marks to skip.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let visible = |entry: &DirEntry| {
        let marked = [".gdignore", "CACHEDIR.TAG"].iter().any(|mark| entry.path().join(mark).exists());
        entry.depth() == 0 || !(marked || entry.file_name().to_string_lossy().starts_with('.'))
    };
    let entries: Result<Vec<_>, _> =
        WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible).collect();
    Ok(entries?.into_iter().map(DirEntry::into_path).filter(|path| path.is_file()).collect())
}

/// The files with `extension` at any depth in a folder of the checkout.
pub fn sources_under(folder: &str, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = files_under(&root().join(folder))?;
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    Ok(files)
}

/// The scripts directly in a folder of the checkout, without the helpers, whose names start with `_`.
pub fn runnable_scripts(folder: &str) -> Result<Vec<PathBuf>> {
    let mut scripts = sources_under(folder, "gd")?;
    scripts.retain(|script| script.parent() == Some(&root().join(folder)) && !stem(script).starts_with('_'));
    Ok(scripts)
}

pub fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Godot's name for a file of the checkout.
pub fn res_path(file: &Path) -> String {
    let relative = file.strip_prefix(root()).expect("the file is in the checkout");
    format!("res://{}", relative.to_string_lossy().replace('\\', "/"))
}
