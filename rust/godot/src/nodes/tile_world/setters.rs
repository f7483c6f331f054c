//! What each of a map's properties accepts, and what a change to it sets off.

use super::*;
use crate::nodes::common::terrain_api;
use crate::util::checks::{set, set_clamped};

terrain_api!(
    impl CelestialTileWorld {
        #[func]
        pub(super) fn get_source(&self) -> Option<Gd<Node>> {
            self.source_node.upgrade()
        }

        #[func]
        pub(super) fn set_source(&mut self, value: Option<Gd<Node>>) {
            self.has_had_source |= value.is_some();
            if set(&mut self.source_node, WeakNode::new(value)) {
                let reader = &mut self.running.reader;
                reader.restart(reader.painter.map().cell_size);
                self.reread();
            }
        }

        #[func]
        pub(super) fn set_pixel_size(&mut self, value: f64) {
            if !(1e-4..=1e3).contains(&value) {
                let old = self.pixel_size;
                godot_error!("CelestialTileWorld.pixel_size must be from 0.0001 to 1000 m, not {value}. It stays {old}.");
            } else if value != self.pixel_size {
                let cells = self.running.reader.painter.map().bounds.grown(self.border_width as i32);
                self.running.vacated = self.region_of(cells).into_iter().chain(self.running.vacated).reduce(Aabb::merge);
                (self.pixel_size, self.running.changed) = (value, self.running.changed.union(cells));
                self.reread();
            }
        }

        #[func]
        pub(super) fn set_profile(&mut self, value: Option<Gd<CelestialTileProfile>>) {
            if set(&mut self.profile, value) {
                self.outdate();
            }
        }

        #[func]
        pub(super) fn set_face_shading(&mut self, value: f64) {
            if set_clamped(&mut self.face_shading, "CelestialTileWorld.face_shading", value, 0.0..=1.0) {
                self.outdate();
            }
        }

        #[func]
        pub(super) fn set_ambient_occlusion(&mut self, value: f64) {
            if set_clamped(&mut self.ambient_occlusion, "CelestialTileWorld.ambient_occlusion", value, 0.0..=1.0) {
                self.outdate();
            }
        }

        #[func]
        pub(super) fn set_water_depth(&mut self, value: f64) {
            if set_clamped(&mut self.water_depth, "CelestialTileWorld.water_depth", value, 0.0..=1.0) {
                self.outdate();
            }
        }

        #[func]
        pub(super) fn set_grass_sway(&mut self, value: f64) {
            set_clamped(&mut self.grass_sway, "CelestialTileWorld.grass_sway", value, 0.0..=0.5);
        }

        #[func]
        pub(super) fn set_border_width(&mut self, value: i64) {
            if set(&mut self.border_width, value.clamp(0, 64)) {
                self.outdate();
            }
        }

        #[func]
        pub(super) fn set_border_source_id(&mut self, value: i64) {
            if set(&mut self.border_source_id, value.clamp(0, 65534)) {
                self.outdate();
            }
        }

        #[func]
        pub(super) fn set_border_tiles(&mut self, value: Rect2i) {
            let clamp = |corner: Vector2i| corner.clamp(Vector2i::ZERO, Vector2i::splat(4096));
            if set(&mut self.border_tiles, Rect2i::new(clamp(value.position), clamp(value.size))) {
                self.outdate();
            }
        }

        #[func]
        pub(super) fn set_view_distance(&mut self, value: f64) {
            if set_clamped(&mut self.view_distance, "CelestialTileWorld.view_distance", value, 0.01..=1e9) {
                self.outdate();
            }
        }
    }
);
