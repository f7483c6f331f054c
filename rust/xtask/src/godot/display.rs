//! A virtual display, for machines that have none.

use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::debian;
use crate::process::Running;

pub fn is_present() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Started directly, since killing `xvfb-run` on a timeout would leave both the server and Godot running.
pub struct Xvfb {
    /// The value for `DISPLAY`.
    pub display: String,
    _server: Running,
}

impl Xvfb {
    pub fn start() -> Result<Self> {
        if which::which("Xvfb").is_err() {
            debian::install(&["xvfb", "libvulkan1", "mesa-vulkan-drivers", "vulkan-validationlayers"])?;
        }
        // With -displayfd the server picks a free number, and prints it when ready.
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]);
        let mut server = Running::start(command.stdout(Stdio::piped()).stderr(Stdio::null()))?;
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().expect("stdout is piped")).read_line(&mut number)?;
        ensure!(!number.trim().is_empty(), "Xvfb did not start: run it by hand to see why");
        Ok(Self { display: format!(":{}", number.trim()), _server: server })
    }
}
