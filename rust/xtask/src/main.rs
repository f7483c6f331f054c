//! `cargo xtask`: the whole set-up, from a fresh checkout to a running planet.

mod addon;
mod bench;
mod cargo;
mod debian;
mod demo;
mod godot;
mod package;
mod process;
mod repo;
mod soak;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::cargo::Profile;

/// Builds, runs, tests and installs Celestial Terrain.
///
/// Godot is $GODOT, else the official $GODOT_VERSION, else one on the PATH that is 4.5 or newer, else fetched.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the library into addons/celestial/bin
    Build {
        /// Optimise
        #[arg(long)]
        release: bool,
    },
    /// Build in release and copy the addon into a game; needs no Godot
    Install {
        /// The folder that holds the game's project.godot
        dir: PathBuf,
    },
    /// Zip the addon, with its licences, for the Asset Library or to unzip into a game; needs no Godot
    Package {
        /// [default: rust/target/celestial-VERSION.zip]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// A built library to pack, once for each platform [default: build this machine's, in release]
        #[arg(long = "library", value_name = "FILE")]
        libraries: Vec<PathBuf>,
    },
    /// Open the demo; with no display, fly a tour and save pictures in screenshots/
    Demo {
        /// A scene under demo/, such as `planet` [default: the menu, or `planet` for a tour]
        scene: Option<String>,
    },
    /// Time the terrain against its peers
    Bench {
        /// Only the jobs, or the scripts in benches/, whose name contains this
        filter: Option<String>,
        /// Also write all rows to this file, as one JSON array
        #[arg(long, value_name = "FILE")]
        json: Option<PathBuf>,
        #[command(flatten)]
        target: godot::Target,
    },
    /// Play seeded random games, and fail on any error, leak, growth in memory or lost body
    Soak(soak::Options),
    /// Run the lints, the type check, the Rust tests and the engine suites
    Test {
        /// Only what has this in its name: a step (rustfmt, clippy, gdlint, actionlint, settle_results, cargo_test,
        /// type_check, harness, install, package, no_library), a Rust test, an engine test (SUITE::RUN::TEST), a page of the docs
        /// (samples::RUN::PAGE) or an exit script (exits::SCRIPT::RUN)
        filter: Option<String>,
        #[command(flatten)]
        target: godot::Target,
    },
}

fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Build { release } => {
            let library = addon::build(if release { Profile::Release } else { Profile::Dev })?;
            println!("Built {}", library.display());
        }
        Task::Install { dir } => addon::install(&dir)?,
        Task::Package { out, libraries } => package::run(out, libraries)?,
        Task::Demo { scene } => demo::open(scene.as_deref())?,
        Task::Bench { filter, json, target } => bench::run(filter.as_deref(), json.as_deref(), &target)?,
        Task::Soak(options) => soak::run(options)?,
        Task::Test { filter, target } => return test::run(&filter.unwrap_or_default(), &target),
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
