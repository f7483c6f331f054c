//! Installing system packages, which is done unasked only on Debian.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process;

pub fn is_host() -> bool {
    fs::read_to_string("/etc/os-release").is_ok_and(|release| release.lines().any(|line| line == "ID=debian"))
}

pub fn install(packages: &[&str]) -> Result<()> {
    let names = packages.join(" ");
    ensure!(is_host(), "install what Debian calls {names}, and try again");
    eprintln!("Installing {names}");
    process::run(apt_get()?.arg("update"))?;
    process::run(apt_get()?.args(["install", "-y", "--no-install-recommends"]).args(packages))
}

fn apt_get() -> Result<Command> {
    let is_root = Command::new("id").arg("-u").output()?.stdout.trim_ascii() == b"0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    Ok(command)
}
