//! What is amiss with a planet, and the remedy.

use celestial_core::planet::Streamer;
use celestial_core::planet::geometry::possible_heights;
use godot::prelude::*;

use super::Celestial;
use crate::{render, resources};

pub(super) const SCALE_WARNING: &str =
    "A planet ignores its scale and its parents'. Reset the scale to 1, and set the size with `radius`.";

#[godot_api(secondary)]
impl Celestial {
    /// What the editor shows beside the node: each setting that is amiss, and its remedy.
    #[func]
    pub(super) fn get_warnings(&self) -> PackedStringArray {
        self.warnings().iter().map(GString::from).collect()
    }
}

impl Celestial {
    fn warnings(&self) -> Vec<String> {
        let (mut warnings, layout) = (Vec::new(), self.layout());
        if self.registration.shared.pose(&self.base()).is_scaled() {
            warnings.push(SCALE_WARNING.into());
        }
        if self.builder_is_cleared {
            warnings.push(
                "With no `builder` this is a plain white sphere. Assign a new CelestialNoiseBuilder to give it land."
                    .into(),
            );
        }
        if layout.bytes(layout.slots) as u64 > self.budget_bytes() {
            warnings.push(
                "`vram_budget_gib` cannot hold even the six coarsest chunks. Raise it, or lower `tile_res`.".into(),
            );
        } else if self.running.as_ref().is_some_and(|running| running.is_throttled) {
            warnings.push(
                "`vram_budget_gib` is limiting the detail. Raise it, raise `screen_error`, or lower `tile_res`.".into(),
            );
        }
        let finest_edge = layout.lattice.longest_edge(layout.lattice.finest);
        if finest_edge > self.cell_size {
            warnings.push(format!(
                "`max_depth` stops the triangles at {finest_edge:.2} m, short of `cell_size`. Raise either."
            ));
        }
        warnings.extend(self.running.as_ref().and_then(|running| clamping(&running.streamer)));
        warnings.extend(resources::chain_of(self.builder.clone()).filter_map(|builder| builder.dyn_bind().problem()));
        warnings.extend(resources::field::collect_warnings(self.underground.clone()));
        let failure = self.registration.shared.complaint.made().filter(|failure| !warnings.contains(failure));
        warnings.extend(failure);
        warnings.extend(self.material.as_ref().and_then(render::material_problem));
        warnings.extend(self.scatter_warnings());
        warnings.extend(self.texture_layers_problem());
        warnings
    }
}

/// Builders clamp their heights to what is possible, so ground that lies at either limit has been cut off.
fn clamping(streamer: &Streamer) -> Option<String> {
    let drawn = streamer.drawn();
    let (lowest, highest) = possible_heights(drawn.layout.lattice.radius).into_inner();
    // Heights may have passed through 32 bits.
    let inside = lowest * (1.0 - 1e-6)..highest * (1.0 - 1e-6);
    let mut heights = drawn.tree.in_tree().map(|(_, chunk)| chunk.outline.bounds.heights);
    heights.any(|heights| heights.low < inside.start || heights.high > inside.end).then(|| {
        format!(
            "The planet is too small for its builder's heights, which are clamped to between {lowest:.0} and \
             {highest:.0} m. Raise `radius`, or lower the heights, as with a heightmap's `exaggeration`."
        )
    })
}
