//! `cargo xtask soak`: seeded random games, for as long as asked.

use std::time::Duration;

use anyhow::Result;

use crate::cargo::Profile;
use crate::godot::{self, Godot};
use crate::{addon, repo};

/// For the game that is under way when the time is up.
const GRACE: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 20)]
    minutes: u64,
    /// The first game's; each game prints its own, to play it again
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Draw nothing, which plays many more moves
    #[arg(long, conflicts_with = "validation")]
    headless: bool,
    /// Under Vulkan's validation layers
    #[arg(long)]
    validation: bool,
}

/// On the dev library, whose overflow checks and assertions are part of the test.
pub fn run(Options { minutes, seed, headless, validation }: Options) -> Result<()> {
    let (godot, root, seconds) = (Godot::find()?, repo::root(), minutes.saturating_mul(60));
    addon::build(Profile::Dev)?;
    godot.import(&root)?;
    let mut command = if headless { godot.headless(&root) } else { godot.windowed(&root)? };
    command.args(validation.then_some("--gpu-validation"));
    command.args(["--resolution", "320x180", "--script", "res://tests/soak/main.gd", "--"]);
    command.args([seconds, seed].map(|number| number.to_string()));
    godot::run_clean(command, Duration::from_secs(seconds).saturating_add(GRACE), |line| println!("{line}"))
}
