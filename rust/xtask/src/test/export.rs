//! The demo, exported for Linux with the harness in it, as a game and as a dedicated server.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::engine::{Engine, SCRIPT_LIMIT, isolate};
use super::run::Run;
use crate::godot::{self, Template};

/// An exported game ignores `--script`, so the runner starts as an autoload.
const SETTINGS: &str = r#"
[application]
run/flush_stdout_on_print=true
[autoload]
Runner="*res://tests/harness/export_main.gd"
"#;

const GAME: (&str, &str) = ("game", r#"export_filter="all_resources""#);
/// As the editor's "Export as dedicated server" writes it: textures and meshes become placeholders.
const SERVER: (&str, &str) =
    ("server", "dedicated_server=true\nexport_filter=\"customized\"\ncustomized_files={\"res://\": \"strip\"}");

pub struct Exports {
    scratch: TempDir,
    template: Template,
}

impl Exports {
    pub fn new(engine: &Engine, template: Template) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let project = scratch.path().join("project");
        engine.copy_project(&project, SETTINGS)?;
        let presets = [GAME, SERVER].into_iter().enumerate().map(|(index, kind)| preset(index, kind, &template.file));
        fs::write(project.join("export_presets.cfg"), presets.collect::<String>())?;
        for (name, _) in [GAME, SERVER] {
            let mut command = engine.godot.headless(&project);
            fs::create_dir(scratch.path().join(name))?;
            command.args(["--export-release", name]).arg(scratch.path().join(name).join("demo"));
            isolate(&mut command, scratch.path());
            godot::run_clean(command, SCRIPT_LIMIT, |_| {}).with_context(|| format!("cannot export the {name}"))?;
        }
        // Nothing may reach the games but through their packs.
        fs::remove_dir_all(project)?;
        Ok(Self { scratch, template })
    }

    pub fn launch(&self, engine: &Engine, run: Run) -> Result<Command> {
        let (name, _) = if run == Run::Headless { SERVER } else { GAME };
        let folder = self.scratch.path().join(name);
        let mut command = self.template.command(&folder.join("demo"));
        // A server must turn headless by itself.
        if run != Run::Headless {
            engine.godot.give_display(&mut command)?;
        }
        command.current_dir(folder).args(run.arguments()).args(["--resolution", "320x180"]);
        isolate(&mut command, self.scratch.path());
        Ok(command)
    }
}

fn preset(index: usize, (name, filter): (&str, &str), template: &Path) -> String {
    let template = serde_json::Value::from(template.to_string_lossy());
    format!(
        r#"[preset.{index}]
name="{name}"
platform="Linux"
runnable=false
include_filter=""
exclude_filter=""
{filter}
[preset.{index}.options]
custom_template/release={template}
binary_format/architecture="{}"
"#,
        std::env::consts::ARCH.replace("aarch64", "arm64")
    )
}
