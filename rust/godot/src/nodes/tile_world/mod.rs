//! The `CelestialTileWorld` node and its properties.

mod atlases;
mod collision;
mod frame;
mod layers;
mod neighbours;
mod queries;
mod reader;
mod status;
mod tiles;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Material, PhysicsMaterial};
use godot::prelude::*;

use crate::resources::CelestialTileProfile;
use crate::util::weak_node::WeakNode;
use frame::Running;

/// Stands a top-down 2D tile map up as a 3D diorama, from its art alone.
///
/// Point `source` at a `TileMapLayer`, or at a node with several below it. Houses get walls and roofs, trees
/// become round, props become voxels and water sinks. Painting the map, or editing its TileSet, is live.
///
/// Map x is the node's +X and map y its +Z. The corner of cell (0, 0) is at the node's origin.
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
pub struct CelestialTileWorld {
    /// A `TileMapLayer`, or a node with several below it. It may be hidden, or outside the scene tree.
    #[export]
    #[var(get, set)]
    source: PhantomVar<Option<Gd<Node>>>,

    /// Metres to an art pixel. The default makes a 16-pixel tile a metre wide.
    #[export(range = (0.001, 1.0, 0.0001, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.0625)]
    pixel_size: f64,

    /// Says what given tiles are, where the art is not enough.
    #[export]
    #[var(set)]
    profile: Option<Gd<CelestialTileProfile>>,

    /// For all but water, grass and cards; null draws with the built-in one. Each atlas gets a copy. A
    /// `StandardMaterial3D` gets the atlas as its albedo, and a `ShaderMaterial` through `tile.gdshaderinc`.
    #[export_group(name = "Look")]
    #[export]
    #[var(set)]
    material: Option<Gd<Material>>,

    /// As `material`, for water.
    #[export]
    water_material: Option<Gd<Material>>,

    /// How much darker faces are by their direction. It is baked in, so the shapes read under any light.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.5)]
    face_shading: f64,

    /// How much darker corners and the feet of things are. It is baked in.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.6)]
    ambient_occlusion: f64,

    /// How far water is sunk, as a share of a cell. It is rounded to whole pixels.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.1875)]
    water_depth: f64,

    /// How far grass and flowers bend in the wind, as a share of their height.
    #[export(range = (0.0, 0.5, 0.01))]
    #[var(set)]
    #[init(val = 0.08)]
    grass_sway: f64,

    /// Cells of border tiles around the map, except where another `CelestialTileWorld` joins it.
    #[export_group(name = "Border", prefix = "border_")]
    #[export(range = (0.0, 64.0, 1.0))]
    #[var(set)]
    border_width: i64,

    /// The atlas of the border tiles, in the first layer's TileSet.
    #[export(range = (0.0, 64.0, 1.0, or_greater))]
    #[var(set)]
    border_source_id: i64,

    /// The atlas coordinates of the border tiles. A rectangle of several is repeated.
    #[export]
    #[var(set)]
    #[init(val = Rect2i::new(Vector2i::ZERO, Vector2i::ONE))]
    border_tiles: Rect2i,

    /// Keeps solid ground under every rigid, character and vehicle body whose mask has one of the map's
    /// layers, and around each `CelestialAnchor`. It needs no camera.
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

    /// The map has meshes while a camera, or the spot that one looks down at, is this near it along the ground.
    /// They reach twice as far. The last map that the cameras left keeps its meshes.
    #[export_group(name = "Budgets")]
    #[export(range = (1.0, 1000.0, 1.0, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 100.0)]
    view_distance: f64,

    /// The main-thread time that a frame may spend on new chunks. One always gets through.
    #[export(range = (0.0, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[var(set)]
    #[init(val = 2.0)]
    frame_budget_ms: f64,

    /// The render layers, as on a mesh instance. A camera that leaves them all out does not count as near.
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

    source_node: WeakNode,
    has_had_source: bool,
    running: Running,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for CelestialTileWorld {
    fn on_notification(&mut self, notification: Node3DNotification) {
        match notification {
            Node3DNotification::ENTER_TREE => self.enter(),
            Node3DNotification::EXIT_TREE => self.leave(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

// It uses macros that deriving the class defines, and so comes after that.
mod setters;
