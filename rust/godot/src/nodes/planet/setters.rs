//! What each of a planet's properties accepts, and what a change to it sets off.

use celestial_core::planet::geometry::MAX_DEPTH;

use super::*;
use crate::nodes::common::{defaults, terrain_api};
use crate::resources::accepts;
use crate::util::checks::{power_of_two, set, set_clamped};

terrain_api!(
    impl Celestial {
        #[func]
        pub(super) fn set_radius(&mut self, value: f64) {
            if !(1.0..=1e8).contains(&value) {
                godot_error!("Celestial.radius must be from 1 m to 100,000 km, not {value} m. It stays {}.", self.radius);
            } else if set(&mut self.radius, value) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_builder(&mut self, value: Option<Gd<Resource>>) {
            if !accepts(self.base().instance_id(), "Celestial.builder", value.as_ref()) {
                return;
            }
            let on_changed = self.base().callable("_on_builder_changed");
            if defaults::assign(&mut self.builder, &mut self.builder_is_cleared, value, &on_changed) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_builder_is_cleared(&mut self, value: bool) {
            if defaults::mark(&self.builder, &mut self.builder_is_cleared, value) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_water(&mut self, value: Option<Gd<CelestialWater>>) {
            let on_changed = self.base().callable("_on_sky_changed");
            defaults::assign(&mut self.water, &mut self.water_is_cleared, value, &on_changed);
            self._on_sky_changed();
        }

        #[func]
        pub(super) fn set_water_is_cleared(&mut self, value: bool) {
            defaults::mark(&self.water, &mut self.water_is_cleared, value);
            self._on_sky_changed();
        }

        #[func]
        pub(super) fn set_atmosphere(&mut self, value: Option<Gd<CelestialAtmosphere>>) {
            let on_changed = self.base().callable("_on_sky_changed");
            defaults::assign(&mut self.atmosphere, &mut self.atmosphere_is_cleared, value, &on_changed);
            self._on_sky_changed();
        }

        #[func]
        pub(super) fn set_atmosphere_is_cleared(&mut self, value: bool) {
            defaults::mark(&self.atmosphere, &mut self.atmosphere_is_cleared, value);
            self._on_sky_changed();
        }

        #[func]
        pub(super) fn set_underground(&mut self, value: Option<Gd<Resource>>) {
            self.assign_underground(value);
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
        pub(super) fn set_scatter_layers(&mut self, value: Layers) {
            match value.checked() {
                Ok(layers) => self.scatter_layers = layers,
                Err(entry) => godot_error!("Celestial.scatter_layers must hold only CelestialScatterLayers, not {entry}."),
            }
            self.follow_layers();
        }

        #[func]
        pub(super) fn set_screen_error(&mut self, value: f64) {
            if set_clamped(&mut self.screen_error, "Celestial.screen_error", value, 0.001..=1.0) {
                self.retune();
            }
        }

        #[func]
        pub(super) fn set_cell_size(&mut self, value: f64) {
            if set_clamped(&mut self.cell_size, "Celestial.cell_size", value, 0.001..=1e8) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_max_depth(&mut self, value: i64) {
            if set(&mut self.max_depth, value.clamp(0, MAX_DEPTH.into())) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_chunk_res(&mut self, value: i64) {
            if set(&mut self.chunk_res, power_of_two(value, 2..=256)) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_tile_res(&mut self, value: i64) {
            if set(&mut self.tile_res, power_of_two(value, 4..=1024)) {
                self.redesign();
            }
        }

        #[func]
        pub(super) fn set_geomorph(&mut self, value: bool) {
            if set(&mut self.geomorph, value) {
                self.retune();
            }
        }

        #[func]
        pub(super) fn set_horizon_cull(&mut self, value: bool) {
            if set(&mut self.horizon_cull, value) {
                self.retune();
            }
        }

        #[func]
        pub(super) fn set_lod_colors(&mut self, value: bool) {
            if set(&mut self.lod_colors, value) {
                self.retune();
            }
        }

        #[func]
        pub(super) fn set_vram_budget_gib(&mut self, value: f64) {
            if set_clamped(&mut self.vram_budget_gib, "Celestial.vram_budget_gib", value, 1e-6..=1024.0) {
                self.rebudget();
            }
        }

        #[func]
        pub(super) fn set_max_bakes_per_frame(&mut self, value: i64) {
            if set(&mut self.max_bakes_per_frame, value.clamp(1, 65536)) {
                self.retune();
            }
        }

        #[func]
        pub(super) fn set_gravity(&mut self, value: f64) {
            if set_clamped(&mut self.gravity, "Celestial.gravity", value, -1e6..=1e6) {
                self.retune();
            }
        }

        #[func]
        pub(super) fn set_gravity_range(&mut self, value: f64) {
            if set_clamped(&mut self.gravity_range, "Celestial.gravity_range", value, 0.0..=1e10) {
                self.retune();
            }
        }
    }
);
