//! Running Godot on a hardware Vulkan device, also on a server with no display.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::display;
use crate::{debian, process, repo};

const DRIVER_DIRECTORIES: [&str; 3] =
    ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d", "/usr/local/nvidia/share/vulkan/icd.d"];
const LOADER_NAME: &str = "libvulkan.so.1";

pub type Environment = Vec<(&'static str, OsString)>;

/// The environment variables that make `godot` use the system's drivers and, with no display, render offscreen.
pub fn prepare_environment(godot: &Path) -> Result<Environment> {
    let mut environment = Environment::new();
    // The Godot that tools/debian-godot unpacks defaults to a software driver of its own.
    let entries = DRIVER_DIRECTORIES.iter().filter_map(|directory| fs::read_dir(directory).ok()).flatten();
    let drivers = env::join_paths(entries.filter_map(|entry| Some(entry.ok()?.path())))?;
    if env::var_os("VK_DRIVER_FILES").is_none() && !drivers.is_empty() {
        environment.push(("VK_DRIVER_FILES", drivers));
    }
    // A hardware driver cannot present to Xvfb.
    if !display::is_present() {
        environment.push(("LD_PRELOAD", build_offscreen_loader()?.into()));
        environment.push(("REAL_VULKAN_LOADER", find_loader(godot)?.into()));
    }
    Ok(environment)
}

fn build_offscreen_loader() -> Result<PathBuf> {
    let library = repo::tool_cache()?.join("liboffscreen_vulkan.so");
    let compile = || {
        let mut command = Command::new("cc");
        command.args(["-O2", "-shared", "-fPIC", &format!("-Wl,-soname,{LOADER_NAME}"), "-o"]).arg(&library);
        process::run(command.arg(repo::root().join("tools/gpu/offscreen_vulkan.c")))
    };
    if compile().is_err() {
        debian::install(&["gcc", "libvulkan-dev"])?;
        compile()?;
    }
    Ok(library)
}

fn find_loader(godot: &Path) -> Result<PathBuf> {
    let unpacked = godot.with_file_name(format!("root/usr/lib/{}-linux-gnu/{LOADER_NAME}", env::consts::ARCH));
    if let Some(loader) = env::var_os("REAL_VULKAN_LOADER").map(PathBuf::from).or(unpacked.canonicalize().ok()) {
        return Ok(loader);
    }
    let mut printed = PathBuf::new();
    process::read_lines(Command::new("cc").arg(format!("-print-file-name={LOADER_NAME}")), |line| {
        printed = line.into()
    })?;
    printed.canonicalize().with_context(|| format!("cannot find {LOADER_NAME}: install it, or set $REAL_VULKAN_LOADER"))
}

/// Takes the output of tests/harness/device_check.gd, and returns the device's name unless it is not a GPU.
pub fn check_device(lines: &[String]) -> Result<String> {
    let report = lines.iter().find_map(|line| line.strip_prefix("DEVICE "));
    let report = report.with_context(|| format!("Godot did not report its device:\n{}", lines.join("\n")))?;
    let device: Value = serde_json::from_str(report)?;
    let [name, driver] = ["name", "driver"].map(|key| device[key].as_str().unwrap_or_default());
    ensure!(driver == "vulkan", "--gpu needs a Vulkan device, but Godot fell back to {driver} on `{name}`");
    ensure!(device["is_hardware"] == true, "--gpu needs a hardware Vulkan device, but `{name}` is a software one");
    Ok(name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_hardware_vulkan_device_is_accepted() {
        let check = |driver: &str, is_hardware: bool| {
            let report = format!(r#"DEVICE {{"name":"X1","driver":"{driver}","is_hardware":{is_hardware}}}"#);
            check_device(&["noise".to_owned(), report]).map_err(|error| error.to_string())
        };
        assert_eq!(check("vulkan", true).unwrap(), "X1");
        assert!(check("vulkan", false).unwrap_err().contains("software"));
        assert!(check("opengl3", true).unwrap_err().contains("fell back to opengl3"));
        assert!(check_device(&["crash".to_owned()]).unwrap_err().to_string().contains("crash"));
    }
}
