//! Choosing a Godot: `$GODOT`, else the official `$GODOT_VERSION`, else one on the PATH, else a fetched one.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::release::{self, Release};
use crate::{debian, process, repo};

/// Major and minor; the same as `compatibility_minimum` in celestial.gdextension.
const OLDEST: (u32, u32) = (4, 5);

pub fn executable() -> Result<PathBuf> {
    if let Some(name) = env::var_os("GODOT").filter(|name| !name.is_empty()) {
        let chosen = which::which(&name).with_context(|| format!("$GODOT is {}, not a program", name.display()))?;
        check_version(&chosen).with_context(|| format!("$GODOT is {}", name.display()))?;
        return Ok(path::absolute(chosen)?);
    }
    if let Some(version) = env::var("GODOT_VERSION").ok().filter(|version| !version.is_empty()) {
        let fetched = Release::for_host(Some(&version))?.fetch(release::SITE, &repo::tool_cache()?);
        return fetched.with_context(|| format!("$GODOT_VERSION is {version}"));
    }
    let mut on_path = ["godot", "godot4", "Godot"].into_iter().flat_map(which::which_all).flatten();
    match on_path.find(|candidate| check_version(candidate).is_ok()) {
        Some(found) => Ok(found),
        None => fetch().context("cannot fetch Godot; to use your own, set $GODOT"),
    }
}

fn fetch() -> Result<PathBuf> {
    if !debian::is_host() {
        return Release::for_host(None)?.fetch(release::SITE, &repo::tool_cache()?);
    }
    let mut printed = PathBuf::new();
    process::read_lines(&mut Command::new(repo::root().join("tools/debian-godot")), |line| printed = line.into())?;
    Ok(printed)
}

fn check_version(executable: &Path) -> Result<()> {
    let mut command = Command::new(executable);
    command.arg("--version");
    let mut version = None;
    process::watch(command, Duration::from_secs(60), |line, _| version = version.or(parse_version(line)))?;
    let (major, minor) = version.context("it does not print a Godot version")?;
    ensure!((major, minor) >= OLDEST, "Godot {major}.{minor} is too old: {}.{} is the oldest", OLDEST.0, OLDEST.1);
    Ok(())
}

fn parse_version(line: &str) -> Option<(u32, u32)> {
    let mut parts = line.split('.');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        assert!(parse_version("4.10.stable.official.1a2b3c").unwrap() > OLDEST);
        assert!(parse_version("4.4.1.stable.mono").unwrap() < OLDEST);
        assert_eq!(parse_version("WARNING: Started as root. Be careful."), None);
    }

    #[test]
    fn the_oldest_godot_is_the_one_that_the_extension_claims() {
        let manifest = std::fs::read_to_string(repo::root().join("addons/celestial/celestial.gdextension")).unwrap();
        assert!(manifest.contains(&format!("compatibility_minimum = \"{}.{}\"", OLDEST.0, OLDEST.1)));
    }
}
