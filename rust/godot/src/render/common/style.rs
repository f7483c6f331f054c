//! The per-node render settings of a planet.

use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::rendering_server::ShadowCastingSetting;

#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub visible: bool,
    pub layers: u32,
    pub cast_shadow: ShadowCastingSetting,
    pub gi_mode: GiMode,
    pub geomorph: bool,
    pub lod_colors: bool,
    pub grain: f64,
    pub flat_shaded: bool,
}
