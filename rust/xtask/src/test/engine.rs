//! Godot with the dev library built and the project imported.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::run::Run;
use crate::cargo::Profile;
use crate::godot::{Godot, Target};
use crate::{addon, repo};

pub const SCRIPT_LIMIT: Duration = Duration::from_secs(120);

/// Added to project.godot. With a main scene, the editor would open it and bake a planet behind every test.
const EDITOR_SETTINGS: &str = r#"
[application]
run/main_scene=""
[editor_plugins]
enabled=PackedStringArray("res://tests/harness/plugin.cfg")
"#;

pub struct Engine {
    pub godot: Godot,
    pub library: PathBuf,
}

impl Engine {
    pub fn prepare(target: &Target) -> Result<Self> {
        let engine = Self { godot: target.find_godot()?, library: target.install_library(Profile::Dev)? };
        engine.godot.import(&repo::root())?;
        Ok(engine)
    }

    /// Runs a `SceneTree` script of the checkout.
    pub fn game(&self, script: &str, run: Run) -> Result<Command> {
        let mut command =
            if run.is_headless() { self.godot.headless(&repo::root()) } else { self.godot.windowed(&repo::root())? };
        command.env("GODOT_EDITOR_CUSTOM_FEATURES", run.feature());
        command.args(run.arguments()).args(["--resolution", "320x180", "--script", script]);
        Ok(command)
    }

    /// Opens the editor, with the harness plugin on, on a copy of the project made in the empty `scratch`.
    pub fn editor(&self, scratch: &Path) -> Result<Command> {
        let project = scratch.join("project");
        self.copy_project(&project, EDITOR_SETTINGS)?;
        let mut command = self.godot.windowed(&project)?;
        command.args(Run::Editor.arguments());
        isolate(&mut command, scratch);
        Ok(command)
    }

    /// Makes an imported copy of the checkout, with `settings` added to its project.godot.
    pub fn copy_project(&self, project: &Path, settings: &str) -> Result<()> {
        let root = repo::root();
        for file in repo::files_under(&root)? {
            addon::replace_file(&file, &project.join(file.strip_prefix(&root)?))?;
        }
        addon::copy_into(project, &self.library)?;
        self.godot.import(project)?;
        let file = project.join("project.godot");
        Ok(fs::write(&file, fs::read_to_string(&file)? + settings)?)
    }
}

/// Keeps the user's editor settings, project list and saves out of a test, and the test out of them.
pub fn isolate(command: &mut Command, scratch: &Path) {
    command.env("XDG_CONFIG_HOME", scratch.join("config")).env("XDG_DATA_HOME", scratch.join("data"));
    command.env("APPDATA", scratch.join("data"));
}
