//! What each of a volume's properties accepts, and what a change to it sets off.

use celestial_core::meshing::MOST_SUBGRID_SAMPLES;

use super::*;
use crate::nodes::common::{defaults, terrain_api};
use crate::resources::field::admit;
use crate::util::checks::{set, set_clamped};

terrain_api!(
    impl CelestialVolume {
        /// Smooth, with levels of detail.
        #[constant]
        pub(super) const EXTRACTOR_MARCHING_CUBES: i64 = 0;

        /// Smooth, with evener triangles and rounder corners, and levels of detail.
        #[constant]
        pub(super) const EXTRACTOR_SURFACE_NETS: i64 = 1;

        /// Keeps sharp edges and corners.
        #[constant]
        pub(super) const EXTRACTOR_DUAL_CONTOURING: i64 = 2;

        /// Keeps plates and wires that are thinner than a cell.
        #[constant]
        pub(super) const EXTRACTOR_SUBGRID: i64 = 3;

        /// Cubes, with ambient occlusion at their corners.
        #[constant]
        pub(super) const EXTRACTOR_BLOCKS: i64 = 4;

        #[func]
        pub(super) fn set_field(&mut self, value: Option<Gd<Resource>>) {
            if !admit(self.base().instance_id(), "CelestialVolume.field", value.as_ref()) {
                return;
            }
            Watch::of(value.clone()).follow_arrays();
            let on_changed = self.base().callable("_on_field_changed");
            if defaults::assign(&mut self.field, &mut self.field_is_cleared, value, &on_changed) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_field_is_cleared(&mut self, value: bool) {
            if defaults::mark(&self.field, &mut self.field_is_cleared, value) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn get_edits(&self) -> Option<Gd<CelestialEdits>> {
            Some(self.edits_slot().get())
        }

        #[func]
        pub(super) fn set_edits(&mut self, value: Option<Gd<CelestialEdits>>) {
            self.edits_slot().set(value);
        }

        #[func]
        pub(super) fn set_extractor(&mut self, value: i64) {
            if set(&mut self.extractor, value.clamp(Self::EXTRACTOR_MARCHING_CUBES, Self::EXTRACTOR_BLOCKS)) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_bounds(&mut self, value: Aabb) {
            if !value.is_finite() {
                godot_error!("CelestialVolume.bounds must be finite, not {value}. It stays {}.", self.bounds);
            } else if set(&mut self.bounds, value) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_cell_size(&mut self, value: f64) {
            if set_clamped(&mut self.cell_size, "CelestialVolume.cell_size", value, 1e-3..=1e4) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_subgrid_samples(&mut self, value: i64) {
            if set(&mut self.subgrid_samples, value.clamp(1, MOST_SUBGRID_SAMPLES as i64)) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_view_distance(&mut self, value: f64) {
            if set_clamped(&mut self.view_distance, "CelestialVolume.view_distance", value, 0.0..=1e9) {
                self.retune();
            }
        }

        #[func]
        pub(super) fn set_lod_enabled(&mut self, value: bool) {
            if set(&mut self.lod_enabled, value) {
                self.retune();
            }
        }

        #[func]
        pub(super) fn set_screen_error(&mut self, value: f64) {
            if set_clamped(&mut self.screen_error, "CelestialVolume.screen_error", value, 0.004..=0.125) {
                self.retune();
            }
        }

        #[func]
        pub(super) fn set_vram_budget_gib(&mut self, value: f64) {
            if set_clamped(&mut self.vram_budget_gib, "CelestialVolume.vram_budget_gib", value, 1e-6..=1024.0) {
                self.retune();
            }
        }
    }
);
