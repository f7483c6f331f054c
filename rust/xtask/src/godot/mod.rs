//! Starting Godot.

pub mod display;
mod find;
mod gpu;
pub mod log;
mod release;
mod template;

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use self::display::Xvfb;
pub use self::template::Template;
use crate::cargo::Profile;
use crate::{addon, process, repo};

const IMPORT_LIMIT: Duration = Duration::from_secs(300);
/// A script that dies before its `quit()` leaves Godot running for ever.
pub const LIMIT_AFTER_SCRIPT_ERROR: Duration = Duration::from_secs(10);

pub struct Godot {
    executable: PathBuf,
    xvfb: OnceCell<Xvfb>,
    /// `Some` with `--gpu`.
    gpu_environment: Option<gpu::Environment>,
}

/// What `test` and `bench` run on.
#[derive(clap::Args)]
pub struct Target {
    /// Run only what renders, on a hardware Vulkan device; fail if there is only a software one
    #[arg(long)]
    pub gpu: bool,
    /// A built library to use, for a machine without Cargo [default: build one]
    #[arg(long, value_name = "FILE", requires = "gpu")]
    library: Option<PathBuf>,
}

impl Target {
    pub fn find_godot(&self) -> Result<Godot> {
        if self.gpu { Godot::find_with_gpu() } else { Godot::find() }
    }

    /// Puts the library into the checkout's addon, and returns where it is.
    pub fn install_library(&self, profile: Profile) -> Result<PathBuf> {
        match &self.library {
            Some(library) => addon::place_library(library, &repo::root()),
            None => addon::build(profile),
        }
    }
}

impl Godot {
    pub fn find() -> Result<Self> {
        Ok(Self { executable: find::executable()?, xvfb: OnceCell::new(), gpu_environment: None })
    }

    /// Fails unless Godot then renders on a hardware Vulkan device.
    fn find_with_gpu() -> Result<Self> {
        let mut godot = Self::find()?;
        godot.gpu_environment = Some(gpu::prepare_environment(&godot.executable)?);
        let project = tempfile::tempdir()?;
        fs::write(project.path().join("project.godot"), "config_version=5\n")?;
        let (mut command, mut lines) = (godot.windowed(project.path())?, Vec::new());
        command.arg("--script").arg(repo::root().join("tests/harness/device_check.gd"));
        process::watch(command, IMPORT_LIMIT, |line, _| lines.push(line.to_owned()))?;
        println!("Rendering on {}", gpu::check_device(&lines)?);
        Ok(godot)
    }

    pub fn headless(&self, project: &Path) -> Command {
        let mut command = self.command(project);
        command.arg("--headless");
        command
    }

    pub fn template(&self) -> Option<Template> {
        Template::find(&self.executable)
    }

    pub fn windowed(&self, project: &Path) -> Result<Command> {
        let mut command = self.command(project);
        self.give_display(&mut command)?;
        Ok(command)
    }

    /// The user's display, or else a virtual one that lasts as long as `self`.
    pub fn give_display(&self, command: &mut Command) -> Result<()> {
        if let Some(environment) = &self.gpu_environment {
            command.envs(environment.clone()).args(["--rendering-driver", "vulkan"]);
        }
        if !display::is_present() {
            if self.xvfb.get().is_none() {
                let _ = self.xvfb.set(Xvfb::start()?);
            }
            command.env("DISPLAY", &self.xvfb.get().expect("set above").display).args(["--audio-driver", "Dummy"]);
        }
        Ok(())
    }

    /// Brings imported assets and script class names up to date, which only the editor can do.
    pub fn import(&self, project: &Path) -> Result<()> {
        let mut command = self.headless(project);
        command.arg("--import");
        // Errors alone do not count: a first import complains of icons that it has yet to reach.
        let mut lines = Vec::new();
        if let Some(fault) = process::watch(command, IMPORT_LIMIT, |line, _| lines.push(line.to_owned()))? {
            bail!("Godot's import {fault}:\n{}", lines.join("\n"));
        }
        Ok(())
    }

    fn command(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.executable);
        command.env("GODOT_SILENCE_ROOT_WARNING", "1").args(["--no-header", "--path"]).arg(project);
        command
    }
}

/// Runs Godot to its end, which must come within `limit`, with status 0 and a clean log.
pub fn run_clean(command: Command, limit: Duration, mut on_line: impl FnMut(&str)) -> Result<()> {
    let mut lines = Vec::new();
    let fault = process::watch(command, limit, |line, deadline| {
        if log::is_script_error(line) {
            deadline.shorten(LIMIT_AFTER_SCRIPT_ERROR);
        }
        on_line(line);
        lines.push(line.to_owned());
    })?;
    let problems: Vec<_> = log::problems(&lines).into_iter().chain(fault.map(|how| format!("Godot {how}"))).collect();
    if !problems.is_empty() {
        bail!("{}", problems.join("\n"));
    }
    Ok(())
}
