//! `cargo xtask demo`.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::cargo::Profile;
use crate::godot::{self, Godot, display};
use crate::{addon, process, repo};

const TOUR_LIMIT: Duration = Duration::from_secs(15 * 60);

pub fn open(scene: Option<&str>) -> Result<()> {
    // The menu has no tour.
    let scene = scene.or((!display::is_present()).then_some("planet")).map(find_scene).transpose()?;
    let (godot, root) = (Godot::find()?, repo::root());
    addon::build(Profile::Release)?;
    godot.import(&root)?;
    let mut command = godot.windowed(&root)?;
    command.args(scene);
    if display::is_present() {
        return process::run(&mut command);
    }

    let screenshots = root.join("screenshots");
    fs::create_dir_all(&screenshots)?;
    // Otherwise the editor imports every picture as a texture.
    fs::write(screenshots.join(".gdignore"), "")?;
    println!("No display: flying a tour, with pictures saved in {}", screenshots.display());
    command.args(["--resolution", "960x540", "--"]).arg(format!("--tour={}", screenshots.display()));
    godot::run_clean(command, TOUR_LIMIT, |line| println!("{line}")).context("the tour failed")
}

fn find_scene(name: &str) -> Result<String> {
    let scenes: Vec<_> = repo::sources_under("demo", "tscn")?.iter().map(|scene| repo::res_path(scene)).collect();
    let short = |scene: &str| scene.trim_start_matches("res://").trim_start_matches("demo/").replace(".tscn", "");
    match scenes.iter().find(|scene| short(scene) == short(name)) {
        Some(scene) => Ok(scene.clone()),
        None => {
            let names: Vec<_> = scenes.iter().map(|scene| short(scene)).collect();
            bail!("demo/ has no scene `{name}`; choose from: {}", names.join(", "))
        }
    }
}
