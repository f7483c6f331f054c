//! The `CelestialVolume` node and its properties.

mod baking;
mod design;
mod digging;
mod frame;
mod navigation;
mod queries;
mod status;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Material, PhysicsMaterial};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::common::registry::Registration;
use crate::resources::edits::{CelestialEdits, EditsSlot};
use crate::resources::field::{FIELD_CLASSES, Watch};
use frame::Running;
use queries::Shared;

/// Voxel terrain: endless ground with caves and overhangs, or a solid within `bounds`.
///
/// Add it to a scene with a camera and a light. It may be moved and rotated, and its scale is ignored.
/// Points that it takes or returns are global. Queries work with no camera, and from any thread.
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
pub struct CelestialVolume {
    /// What is solid, and what it is made of. A `CelestialNoiseField` if never assigned; null is all air.
    #[var(set, hint = RESOURCE_TYPE, hint_string = FIELD_CLASSES, usage_flags = [DEFAULT])]
    field: Option<Gd<Resource>>,

    /// Tells a `field` that was set to null from one that was never assigned, since a scene saves neither.
    #[var(set, usage_flags = [STORAGE])]
    field_is_cleared: bool,

    /// What has been dug, filled and painted. It is never null: setting null gives new, empty edits.
    #[var(get, set, hint = RESOURCE_TYPE, hint_string = "CelestialEdits", usage_flags = [DEFAULT, ALWAYS_DUPLICATE])]
    edits: PhantomVar<Option<Gd<CelestialEdits>>>,

    /// What turns the field into triangles.
    #[var(set, hint = ENUM, hint_string = "Marching Cubes,Surface Nets,Dual Contouring,Subgrid,Blocks", usage_flags = [DEFAULT])]
    extractor: i64,

    /// The solid ends, closed, at this box in the node's frame. A box with no volume is endless.
    #[export]
    #[var(set)]
    bounds: Aabb,

    /// Null draws with the built-in material. Any other gets the field's colour in `COLOR.rgb`, the blocks'
    /// occlusion in `COLOR.a`, and the material id in `UV.x`.
    #[export]
    #[var(set)]
    material: Option<Gd<Material>>,

    /// The edge of the finest cells, whose triangles are the ground.
    #[export_group(name = "Detail")]
    #[export(range = (0.01, 16.0, 0.01, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    cell_size: f64,

    /// For `EXTRACTOR_SUBGRID`: samples along a cell's edge, from 1 to 32.
    #[export(range = (1.0, 32.0, 1.0))]
    #[var(set)]
    #[init(val = 8)]
    subgrid_samples: i64,

    /// How far from a camera there is ground. 0 suits it to the extractor: 2048 cells with levels of detail,
    /// 96 for subgrid, and otherwise 192.
    #[export(range = (0.0, 10000.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    view_distance: f64,

    /// Makes distant chunks coarser. Only marching cubes and surface nets can.
    #[export]
    #[var(set)]
    #[init(val = true)]
    lod_enabled: bool,

    /// The widest that a coarser cell may be, over its distance. Halving it draws four times the triangles.
    #[export(range = (0.004, 0.1, 0.001, exp))]
    #[var(set)]
    #[init(val = 0.02)]
    screen_error: f64,

    /// A ceiling for the volume's meshes. When it is too little, the view is shortened, with a warning.
    #[export_group(name = "Budgets")]
    #[export(range = (0.01, 8.0, 0.01, or_greater, exp, suffix = "GiB"))]
    #[var(set)]
    #[init(val = 1.0)]
    vram_budget_gib: f64,

    /// The main-thread time that a frame may spend on new chunks. One always gets through.
    #[export(range = (0.0, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[var(set)]
    #[init(val = 2.0)]
    frame_budget_ms: f64,

    /// Keeps solid ground around every rigid, character and vehicle body whose mask has one of the
    /// volume's layers, and around each `CelestialAnchor`.
    #[export_group(name = "Physics")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    collision_enabled: bool,

    /// As on a static body.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: i64,

    /// As on a static body.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_mask: i64,

    /// The ground's friction and bounce.
    #[export]
    #[var(set)]
    physics_material: Option<Gd<PhysicsMaterial>>,

    /// The render layers, as on a mesh instance. A camera that leaves them all out gets no ground.
    #[export_group(name = "Rendering")]
    #[export(flags_3d_render)]
    #[var(set)]
    #[init(val = 1)]
    layers: i64,

    /// As `GeometryInstance3D.cast_shadow`.
    #[var(set, hint = ENUM, hint_string = "Off,On,Double-Sided,Shadows Only", usage_flags = [DEFAULT])]
    #[init(val = 1)]
    cast_shadow: i64,

    /// As `GeometryInstance3D.gi_mode`.
    #[var(set, hint = ENUM, hint_string = "Disabled,Static,Dynamic", usage_flags = [DEFAULT])]
    #[init(val = 1)]
    gi_mode: i64,

    /// Adds what `bake_mesh` returns to the scene, as a `MeshInstance3D` beside the volume, and hides the volume.
    #[export_group(name = "")]
    #[export_tool_button(fn = Self::press_bake_button, name = "Bake to Mesh", icon = "MeshInstance3D")]
    bake_button: PhantomVar<Callable>,

    #[init(val = Registration::new(&base_param))]
    registration: Registration<Shared>,
    edits_slot: std::sync::OnceLock<EditsSlot>,
    watch: Watch,
    /// There from the first time that the node is in a tree.
    running: Option<Running>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for CelestialVolume {
    fn on_notification(&mut self, notification: Node3DNotification) {
        match notification {
            Node3DNotification::ENTER_TREE => self.enter(),
            Node3DNotification::EXIT_TREE => self.leave(),
            Node3DNotification::LOCAL_TRANSFORM_CHANGED => self.follow_transform(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        self.edits_slot().validate(property);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

// It uses macros that deriving the class defines, and so comes after that.
mod setters;
