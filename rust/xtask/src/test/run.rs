//! The ways to start Godot that a suite can list in `RUNS`.

use anyhow::{Result, anyhow};
use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Run {
    Headless,
    ForwardPlus,
    Mobile,
    Compatibility,
    RenderThread,
    Validation,
    Editor,
    /// Headless, with ticks as fast as they can go.
    Jolt,
    GodotPhysics,
    /// Likewise, with a compute device but no picture.
    JoltDevice,
    GodotPhysicsDevice,
}

impl Run {
    pub fn named(name: &str) -> Result<Self> {
        let names: Vec<_> = Self::value_variants().iter().map(|run| run.name()).collect();
        Self::from_str(name, false).map_err(|_| anyhow!("`{name}` is not one of {}", names.join(", ")))
    }

    pub fn name(self) -> String {
        self.to_possible_value().expect("no run is skipped").get_name().into()
    }

    pub fn is_headless(self) -> bool {
        matches!(self, Self::Headless | Self::Jolt | Self::GodotPhysics)
    }

    pub fn uses_vulkan(self) -> bool {
        !self.is_headless() && self != Self::Compatibility
    }

    /// The feature tag by which project.godot picks the other physics engine.
    pub fn feature(self) -> &'static str {
        if matches!(self, Self::GodotPhysics | Self::GodotPhysicsDevice) { "godot_physics" } else { "" }
    }

    /// What Godot needs besides the project and the window.
    pub fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Headless => &[],
            Self::ForwardPlus => &["--rendering-method", "forward_plus"],
            Self::Mobile => &["--rendering-method", "mobile"],
            Self::Compatibility => &["--rendering-method", "gl_compatibility"],
            Self::RenderThread => &["--rendering-method", "forward_plus", "--render-thread", "separate"],
            Self::Validation => &["--rendering-method", "forward_plus", "--gpu-validation"],
            Self::Editor => &["--rendering-method", "forward_plus", "--editor"],
            Self::Jolt | Self::GodotPhysics => &["--fixed-fps", "60"],
            Self::JoltDevice | Self::GodotPhysicsDevice => &["--fixed-fps", "60", "--disable-render-loop"],
        }
    }
}
