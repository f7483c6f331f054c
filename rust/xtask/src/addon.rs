//! Putting the addon, and its library, into a Godot project.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use crate::cargo::{self, Profile};
use crate::repo;

pub const ADDON: &str = "addons/celestial";
const EXTENSION: &str = "res://addons/celestial/celestial.gdextension";

/// Builds the library into the checkout's own addon, and returns where it now is.
pub fn build(profile: Profile) -> Result<PathBuf> {
    place_library(&cargo::build_library(profile)?, &repo::root())
}

pub fn install(game: &Path) -> Result<()> {
    check_game(game)?;
    copy_into(game, &cargo::build_library(Profile::Release)?)?;
    println!("Installed {}. If the game is open in the editor, reload it.", game.join(ADDON).display());
    Ok(())
}

/// Overwrites the addon's own files in `game`, and deletes nothing.
pub fn copy_into(game: &Path, library: &Path) -> Result<()> {
    // The library goes first: an open editor loads the extension as soon as it sees it.
    place_library(library, game)?;
    copy_sources(game)
}

/// All of the addon but its libraries.
pub fn copy_sources(game: &Path) -> Result<()> {
    let (source, target) = (repo::root().join(ADDON), game.join(ADDON));
    for file in repo::files_under(&source)? {
        let relative = file.strip_prefix(&source)?;
        if !relative.starts_with("bin") {
            replace_file(&file, &target.join(relative))?;
        }
    }
    replace_file(&repo::root().join("LICENSE"), &target.join("LICENSE"))
}

/// Copies, then renames: overwriting a library in place crashes whatever has it loaded.
pub fn replace_file(source: &Path, target: &Path) -> Result<()> {
    let replace = || -> io::Result<()> {
        let folder = target.parent().expect("a file is in a folder");
        fs::create_dir_all(folder)?;
        let staged = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        fs::copy(source, &staged)?;
        Ok(staged.persist(target)?)
    };
    replace().with_context(|| format!("cannot copy {} to {}", source.display(), target.display()))
}

fn check_game(game: &Path) -> Result<()> {
    let name = game.display();
    ensure!(game.exists(), "{name} does not exist");
    ensure!(game.is_dir(), "{name} is not a directory: give the folder that holds project.godot");
    ensure!(game.join("project.godot").is_file(), "{name} has no project.godot: give the folder of a Godot project");
    ensure!(
        game.canonicalize()? != repo::root().canonicalize()?,
        "{name} is this repository, which has the addon already: use `cargo xtask build --release`"
    );
    Ok(())
}

pub fn place_library(library: &Path, project: &Path) -> Result<PathBuf> {
    let placed = project.join(ADDON).join("bin").join(library.file_name().expect("a library is a file"));
    replace_file(library, &placed)?;
    list_extension(project).with_context(|| format!("cannot list the extension in {}/.godot", project.display()))?;
    Ok(placed)
}

// Unlisted, the extension is not loaded by a game, and the headless import that discovers it aborts.
fn list_extension(project: &Path) -> io::Result<()> {
    let list = project.join(".godot/extension_list.cfg");
    let listed = if list.exists() { fs::read_to_string(&list)? } else { String::new() };
    if listed.lines().any(|line| line.trim() == EXTENSION) {
        return Ok(());
    }
    fs::create_dir_all(project.join(".godot"))?;
    fs::write(list, listed.lines().chain([EXTENSION, ""]).collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(file: &Path, text: &str) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    #[test]
    fn reinstalling_updates_our_files_and_keeps_the_users() {
        let scratch = tempfile::tempdir().unwrap();
        let (game, library) = (scratch.path().join("my game"), scratch.path().join("library"));
        write(&game.join(ADDON).join("notes.txt"), "mine");
        write(&game.join(".godot/extension_list.cfg"), "res://other.gdextension");
        for version in ["old", "new"] {
            write(&library, version);
            copy_into(&game, &library).unwrap();
        }
        let read = |file: &str| fs::read_to_string(game.join(file)).unwrap();
        assert_eq!(read("addons/celestial/bin/library"), "new");
        assert_eq!(read("addons/celestial/notes.txt"), "mine");
        assert!(read("addons/celestial/celestial.gdextension").contains("entry_symbol"));
        assert_eq!(read(".godot/extension_list.cfg"), format!("res://other.gdextension\n{EXTENSION}\n"));
    }

    #[test]
    #[cfg(unix)]
    fn a_replaced_library_is_unchanged_for_whoever_has_it_open() {
        let scratch = tempfile::tempdir().unwrap();
        let (built, placed) = (scratch.path().join("built"), scratch.path().join("placed"));
        write(&built, "new");
        write(&placed, "old");
        let loaded = fs::File::open(&placed).unwrap();
        replace_file(&built, &placed).unwrap();
        assert_eq!(io::read_to_string(loaded).unwrap(), "old");
        assert_eq!(fs::read_to_string(placed).unwrap(), "new");
    }

    #[test]
    fn a_folder_that_is_not_another_game_is_refused_with_the_reason() {
        let scratch = tempfile::tempdir().unwrap();
        let refusal = |game: &Path| check_game(game).unwrap_err().to_string();
        assert!(refusal(&scratch.path().join("missing")).contains("does not exist"));
        assert!(refusal(scratch.path()).contains("no project.godot"));
        assert!(refusal(&repo::root().join("project.godot")).contains("not a directory"));
        assert!(refusal(&repo::root().join("rust/..")).contains("this repository"));
    }
}
