//! A scatter layer's properties.

mod layers;
mod mask;

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use celestial_core::planet::scatter::{Limits, Mask, Rules, Sizes};
use glam::DVec3;
use godot::classes::{ConcavePolygonShape3D, ConvexPolygonShape3D, Material, Mesh, Shape3D};
use godot::prelude::*;

use crate::render::scatter::{Look, radius_of};
use crate::util::checks::{edit, set, set_clamped};
use crate::util::convert::widen;
use crate::util::signals::relay;
pub use layers::{Entry, Layers};
use mask::{MASK_CLASSES, mask_of};

/// Grass, trees or rocks all over a planet. Add it to `Celestial.scatter_layers`.
///
/// Instances have the same places and ids at every distance and on every machine. Every property is live
/// and rebakes no terrain, and only `seed` moves an instance. Planets may share a layer.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialScatterLayer {
    /// A layer that is off is not drawn, is not solid, and has no instances.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// What each instance draws, with +Y up and its origin on the ground. Without one the layer does nothing.
    #[export]
    #[var(set)]
    mesh: Option<Gd<Mesh>>,

    /// Null draws the meshes with their own materials.
    #[export]
    #[var(set)]
    material: Option<Gd<Material>>,

    /// Picks the places. Layers of one planet that have the same seed get different ones, by their order.
    #[export_group(name = "Placement")]
    #[export]
    #[var(set)]
    seed: i64,

    /// Instances to a square metre at sea level, where nothing rules them out. Lowering it only removes some.
    #[export(range = (0.0, 20.0, 0.0001, or_greater, exp, suffix = "/m²"))]
    #[var(set)]
    #[init(val = 0.01)]
    density: f64,

    /// The lowest ground, above the planet's radius. The default keeps instances out of the sea.
    #[export(range = (-1000.0, 1000.0, 0.01, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.0)]
    min_height: f64,

    /// The highest ground, above the planet's radius.
    #[export(range = (-1000.0, 1000.0, 0.01, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 100_000.0)]
    max_height: f64,

    /// The steepest ground.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 45.0)]
    max_slope: f64,

    /// Keeps instances to parts of the globe: a `CelestialScatterMask`, or only the texture or the noise of one.
    #[var(set, hint = RESOURCE_TYPE, hint_string = MASK_CLASSES, usage_flags = [DEFAULT])]
    mask: Option<Gd<Resource>>,

    /// The average size of an instance, as a multiple of its mesh's.
    #[export_group(name = "Shape")]
    #[export(range = (0.01, 10.0, 0.01, or_greater, exp))]
    #[var(set)]
    #[init(val = 1.0)]
    scale: f64,

    /// Sizes are spread evenly to within this share of `scale`.
    #[export(range = (0.0, 0.95, 0.01))]
    #[var(set)]
    #[init(val = 0.25)]
    scale_variation: f64,

    /// 0 stands instances upright, as trees grow, and 1 lays them square to the slope.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.0)]
    lean: f64,

    /// Instances shrink away toward this distance from the nearest camera.
    #[export_group(name = "Rendering")]
    #[export(range = (1.0, 4000.0, 0.1, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 300.0)]
    view_distance: f64,

    /// Beyond this, the share that is drawn falls with the square of the distance. 0 draws them all.
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.0)]
    thinning_distance: f64,

    /// A cheaper mesh for the distance.
    #[export]
    #[var(set)]
    far_mesh: Option<Gd<Mesh>>,

    /// About where `far_mesh` takes over.
    #[export(range = (1.0, 1000.0, 0.1, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 60.0)]
    far_distance: f64,

    /// The most that are kept ready to draw, up to 16,000,000. Past it, the far ones thin out first.
    #[export(range = (0.0, 4_000_000.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 1_000_000)]
    max_instances: i64,

    /// Whether instances cast shadows. Those that are off screen do too.
    #[export]
    #[var(set)]
    #[init(val = true)]
    cast_shadow: bool,

    /// Gives a shader the sRGB colour of the ground under each instance, in `INSTANCE_CUSTOM.rgb`.
    #[export]
    #[var(set)]
    #[init(val = false)]
    ground_color: bool,

    /// Makes the instances near physics bodies solid. It is turned and scaled with each.
    #[export_group(name = "Collision")]
    #[export]
    #[var(set)]
    collision_shape: Option<Gd<Shape3D>>,

    /// Where the shape's centre is, in the mesh's frame.
    #[export]
    #[var(set)]
    collision_offset: Vector3,

    read_mask: Mask,
    /// Planets place instances again when they get other ones.
    rules: OnceLock<Arc<Rules>>,
    /// Counts changes to the meshes.
    mesh_version: u64,
    base: Base<Resource>,
}

/// A layer's values, as a planet uses them.
#[derive(Clone)]
pub struct Design {
    pub rules: Arc<Rules>,
    pub look: Look,
    /// With no memory yet.
    pub limits: Limits,
    /// The collision shape, its offset, and how far from the origin it goes.
    pub solid: Option<(Gd<Shape3D>, DVec3, f64)>,
}

#[godot_api]
impl CelestialScatterLayer {
    #[func]
    fn set_enabled(&mut self, value: bool) {
        edit(self, |this| set(&mut this.enabled, value));
    }

    #[func]
    fn set_mesh(&mut self, value: Option<Gd<Mesh>>) {
        let on_changed = self.base().callable("_on_mesh_changed");
        relay(&mut self.mesh, value, &on_changed);
        self._on_mesh_changed();
    }

    #[func]
    fn set_far_mesh(&mut self, value: Option<Gd<Mesh>>) {
        let on_changed = self.base().callable("_on_mesh_changed");
        relay(&mut self.far_mesh, value, &on_changed);
        self._on_mesh_changed();
    }

    #[func]
    fn _on_mesh_changed(&mut self) {
        // A primitive mesh is built, and signals, when it is first asked for. That must not be within a frame's work.
        let (meshes, guard) = ([self.mesh.clone(), self.far_mesh.clone()], self.base_mut());
        meshes.iter().flatten().for_each(|mesh| _ = mesh.get_rid());
        drop(guard);
        self.mesh_version += 1;
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_material(&mut self, value: Option<Gd<Material>>) {
        edit(self, |this| set(&mut this.material, value));
    }

    #[func]
    fn set_seed(&mut self, value: i64) {
        if set(&mut self.seed, value) {
            self.change_rules();
        }
    }

    #[func]
    fn set_mask(&mut self, value: Option<Gd<Resource>>) {
        if let Some(other) = value.as_ref().filter(|mask| !MASK_CLASSES.split(',').any(|class| mask.is_class(class))) {
            let class = other.get_class();
            godot_error!(
                "CelestialScatterLayer.mask must be a CelestialScatterMask, a Texture2D or a Noise, not a {class}."
            );
            return;
        }
        let on_changed = self.base().callable("_on_mask_changed");
        relay(&mut self.mask, value, &on_changed);
        self._on_mask_changed();
    }

    #[func]
    fn _on_mask_changed(&mut self) {
        let resource = self.mask.clone();
        // A texture that makes its picture on demand may signal meanwhile.
        let guard = self.base_mut();
        let mask = resource.map(mask_of).unwrap_or_default();
        drop(guard);
        self.read_mask = mask;
        self.change_rules();
    }

    #[func]
    fn set_density(&mut self, value: f64) {
        if set_clamped(&mut self.density, "CelestialScatterLayer.density", value, 0.0..=1000.0) {
            self.change_rules();
        }
    }

    #[func]
    fn set_min_height(&mut self, value: f64) {
        if set_clamped(&mut self.min_height, "CelestialScatterLayer.min_height", value, -1e9..=1e9) {
            self.change_rules();
        }
    }

    #[func]
    fn set_max_height(&mut self, value: f64) {
        if set_clamped(&mut self.max_height, "CelestialScatterLayer.max_height", value, -1e9..=1e9) {
            self.change_rules();
        }
    }

    #[func]
    fn set_max_slope(&mut self, value: f64) {
        if set_clamped(&mut self.max_slope, "CelestialScatterLayer.max_slope", value, 0.0..=90.0) {
            self.change_rules();
        }
    }

    #[func]
    fn set_lean(&mut self, value: f64) {
        if set_clamped(&mut self.lean, "CelestialScatterLayer.lean", value, 0.0..=1.0) {
            self.change_rules();
        }
    }

    #[func]
    fn set_scale(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.scale, "CelestialScatterLayer.scale", value, 1e-4..=1e6));
    }

    #[func]
    fn set_scale_variation(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.scale_variation, "CelestialScatterLayer.scale_variation", value, 0.0..=0.95)
        });
    }

    #[func]
    fn set_view_distance(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.view_distance, "CelestialScatterLayer.view_distance", value, 0.01..=1e9)
        });
    }

    #[func]
    fn set_thinning_distance(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.thinning_distance, "CelestialScatterLayer.thinning_distance", value, 0.0..=1e9)
        });
    }

    #[func]
    fn set_far_distance(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.far_distance, "CelestialScatterLayer.far_distance", value, 0.0..=1e9));
    }

    #[func]
    fn set_max_instances(&mut self, value: i64) {
        edit(self, |this| set(&mut this.max_instances, value.clamp(0, 16_000_000)));
    }

    #[func]
    fn set_cast_shadow(&mut self, value: bool) {
        edit(self, |this| set(&mut this.cast_shadow, value));
    }

    #[func]
    fn set_ground_color(&mut self, value: bool) {
        if set(&mut self.ground_color, value) {
            self.change_rules();
        }
    }

    #[func]
    fn set_collision_shape(&mut self, value: Option<Gd<Shape3D>>) {
        let on_changed = self.base().callable("emit_changed");
        relay(&mut self.collision_shape, value, &on_changed);
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_collision_offset(&mut self, value: Vector3) {
        if !value.is_finite() {
            godot_error!("CelestialScatterLayer.collision_offset must be finite, not {value}. It stays as it was.");
        } else if set(&mut self.collision_offset, value) {
            self.base_mut().emit_changed();
        }
    }
}

impl CelestialScatterLayer {
    fn change_rules(&mut self) {
        self.rules.take();
        self.base_mut().emit_changed();
    }

    pub fn seed(&self) -> u64 {
        self.seed as u64
    }

    /// `None` for a layer that does nothing.
    pub fn design(&self) -> Option<Design> {
        let mesh = self.mesh.clone().filter(|_| self.enabled)?;
        let rules = self
            .rules
            .get_or_init(|| {
                Arc::new(Rules {
                    heights: self.min_height..=self.max_height,
                    max_slope: self.max_slope,
                    lean: self.lean,
                    mask: self.read_mask.clone(),
                    takes_color: self.ground_color,
                    ..Rules::new(self.seed(), self.density)
                })
            })
            .clone();
        let look = Look {
            meshes: [Some(mesh), self.far_mesh.clone()],
            mesh_version: self.mesh_version,
            material: self.material.clone(),
            far_distance: if self.far_mesh.is_some() { self.far_distance as f32 } else { 1e30 },
            sizes: Sizes { scale: self.scale as f32, variation: self.scale_variation as f32 },
            casts: self.cast_shadow,
        };
        let limits = Limits {
            view_distance: self.view_distance,
            thinning_distance: if self.thinning_distance > 0.0 { self.thinning_distance } else { f64::MAX },
            most_instances: self.max_instances as usize,
            bytes: 0,
            usual_bytes: 0,
            drawn_bytes: look.drawn_bytes(),
        };
        let offset = widen(self.collision_offset);
        let solid = self.collision_shape.clone().map(|shape| {
            let radius = shape.get_debug_mesh().map_or(0.0, |outline| radius_of(outline.get_aabb()));
            (shape, offset, radius + offset.length())
        });
        Some(Design { rules, look, limits, solid })
    }

    /// What keeps it from showing anything or from being solid, and the remedy.
    pub fn problem(&self) -> Option<&'static str> {
        let is_inverted = |range: &Option<RangeInclusive<f64>>| range.as_ref().is_some_and(RangeInclusive::is_empty);
        match self.enabled {
            false => None,
            _ if self.mesh.is_none() => Some("has no `mesh`, so it does nothing. Give it one"),
            _ if self.min_height > self.max_height => Some("has `min_height` above `max_height`. Swap them"),
            _ if is_inverted(&self.read_mask.latitudes) => {
                Some("has a `mask` with `min_latitude` above `max_latitude`. Swap them")
            }
            _ if is_inverted(&self.read_mask.moisture) => {
                Some("has a `mask` with `min_moisture` above `max_moisture`. Swap them")
            }
            _ if self.collision_shape.clone().is_some_and(is_empty) => {
                Some("has an empty `collision_shape`, so nothing is solid. Give the shape points, or clear it")
            }
            _ => None,
        }
    }
}

fn is_empty(shape: Gd<Shape3D>) -> bool {
    match_class! { shape,
        convex @ ConvexPolygonShape3D => convex.get_points().is_empty(),
        concave @ ConcavePolygonShape3D => concave.get_faces().is_empty(),
        _ => false,
    }
}
