//! The `Celestial` node and its properties.

mod collision;
mod design;
mod digging;
mod frame;
pub(super) mod placing;
mod probe;
mod problems;
mod queries;
mod scatter;
mod scatter_queries;
mod scripts;
mod sky;
mod status;
mod underground;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Material, PhysicsMaterial};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use crate::resources::edits::{CelestialEdits, EditsSlot};
use crate::resources::field::{FIELD_CLASSES, Watch};
use crate::resources::scatter::Layers;
use crate::resources::{BUILDER_CLASSES, CelestialAtmosphere, CelestialTextureLayer, CelestialWater};
use frame::Running;

/// A planet to orbit, land on and ask about, from 1 m to 100,000 km in radius.
///
/// Add it to a scene with a camera and a light. It refines toward every camera that can see it.
/// It may be moved and rotated; its size is `radius`, and its scale is ignored.
///
/// Points and directions that it takes or returns are global. North is its +Y, longitude 0 its +Z
/// and east its +X. Queries work with no camera, and from any thread.
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
pub struct Celestial {
    /// Metres from the centre to sea level, from 1 m to 100,000 km.
    #[export(range = (1.0, 10000.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1000.0)]
    pub radius: f64,

    /// What shapes and colours the ground. A `CelestialNoiseBuilder` if never assigned; null is a plain white sphere.
    #[var(set, hint = RESOURCE_TYPE, hint_string = BUILDER_CLASSES, usage_flags = [DEFAULT])]
    builder: Option<Gd<Resource>>,

    /// Tells a `builder` that was set to null from one that was never assigned, since a scene saves neither.
    // It follows `builder`, so that a copy of the node gets it last.
    #[var(set, usage_flags = [STORAGE])]
    builder_is_cleared: bool,

    /// Ore and caves: rock of the field's material where it is negative, and a cave where it is positive.
    #[var(set, hint = RESOURCE_TYPE, hint_string = FIELD_CLASSES, usage_flags = [DEFAULT])]
    underground: Option<Gd<Resource>>,

    /// What has been dug, filled and painted. It is never null: setting null gives new, empty edits.
    #[var(get, set, hint = RESOURCE_TYPE, hint_string = "CelestialEdits", usage_flags = [DEFAULT, ALWAYS_DUPLICATE])]
    edits: PhantomVar<Option<Gd<CelestialEdits>>>,

    /// The sea. One with the defaults if never assigned; null removes it.
    #[export]
    #[var(set)]
    water: Option<Gd<CelestialWater>>,

    /// As `builder_is_cleared`.
    #[var(set, usage_flags = [STORAGE])]
    water_is_cleared: bool,

    /// The air and its clouds. One with the defaults if never assigned; null removes it.
    #[export]
    #[var(set)]
    atmosphere: Option<Gd<CelestialAtmosphere>>,

    /// As `builder_is_cleared`.
    #[var(set, usage_flags = [STORAGE])]
    atmosphere_is_cleared: bool,

    /// Null draws with the built-in material. A `ShaderMaterial` gets the planet's vertex work from
    /// `planet.gdshaderinc`. Of a `StandardMaterial3D`, the albedo, normal, roughness, metallic and emission
    /// are used, with their textures.
    #[export]
    #[var(set)]
    material: Option<Gd<Material>>,

    /// Grass, trees and rocks: an array of `CelestialScatterLayer`. Empty entries are ignored.
    #[export]
    #[var(set)]
    scatter_layers: Layers,

    /// Up to 8 sets of textures for the ground, by height and slope. Later ones cover earlier ones, and
    /// empty entries are ignored.
    #[export]
    texture_layers: Array<Option<Gd<CelestialTextureLayer>>>,

    /// Gives each triangle one colour and one normal. Raise `screen_error` or `cell_size` for larger facets.
    #[export]
    flat_shaded: bool,

    /// The longest that a triangle's edge may be, over its distance. Halving it draws four times the triangles.
    #[export_group(name = "Detail")]
    #[export(range = (0.002, 0.2, 0.001, or_greater, exp))]
    #[var(set)]
    #[init(val = 0.02)]
    screen_error: f64,

    /// The finest level is the first whose triangle edges are at most this long. Its triangles are the ground.
    #[export(range = (0.01, 100.0, 0.01, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.5)]
    cell_size: f64,

    /// A cap on the finest level. 0 is the cube's six faces.
    #[export(range = (0.0, 28.0, 1.0))]
    #[var(set)]
    #[init(val = 28)]
    max_depth: i64,

    /// Cells along a chunk's edge: a power of two from 2 to 256.
    #[var(set, hint = ENUM, hint_string = "2:2,4:4,8:8,16:16,32:32,64:64,128:128,256:256", usage_flags = [DEFAULT])]
    #[init(val = 16)]
    chunk_res: i64,

    /// Colour and normal texels along a chunk's edge: a power of two from 4 to 1024. Doubling it sharpens
    /// the picture, for four times the memory and baking.
    #[var(set, hint = ENUM, hint_string = "4:4,8:8,16:16,32:32,64:64,128:128,256:256,512:512,1024:1024", usage_flags = [DEFAULT])]
    #[init(val = 32)]
    tile_res: i64,

    /// Blends each level into the next, so that nothing pops.
    #[export]
    #[var(set)]
    #[init(val = true)]
    geomorph: bool,

    /// Neither draws nor refines ground that the planet itself hides.
    #[export]
    #[var(set)]
    #[init(val = true)]
    horizon_cull: bool,

    /// Paints each level its own colour.
    #[export]
    #[var(set)]
    #[init(val = false)]
    lod_colors: bool,

    /// A ceiling for the planet's GPU memory, and for its caches in RAM. Memory is taken as needed. When it
    /// is too little for `screen_error`, the whole planet gets coarser.
    #[export_group(name = "Budgets")]
    #[export(range = (0.01, 8.0, 0.01, or_greater, exp, suffix = "GiB"))]
    #[var(set)]
    #[init(val = 1.0)]
    vram_budget_gib: f64,

    /// The most new chunks that one frame takes in.
    #[export(range = (1.0, 512.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 48)]
    max_bakes_per_frame: i64,

    /// The main-thread time that a frame may spend on new chunks. One always gets through.
    #[export(range = (0.0, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[var(set)]
    #[init(val = 2.0)]
    frame_budget_ms: f64,

    /// Keeps solid ground under every rigid, character and vehicle body whose mask has one of the
    /// planet's layers, and around each `CelestialAnchor`.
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

    /// The pull toward the centre at sea level, which falls with the square of the distance. Within
    /// `gravity_range` it replaces the project's own gravity. 0 is none.
    #[export(range = (0.0, 50.0, 0.01, or_greater, or_less, suffix = "m/s²"))]
    #[var(set)]
    #[init(val = 9.8)]
    gravity: f64,

    /// Metres from the centre at which gravity ends. 0 is ten radii, or less beside a heavier planet.
    /// Where two ranges overlap, the lighter planet's pull is the one that acts.
    #[export(range = (0.0, 100000.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    gravity_range: f64,

    /// The render layers, as on a mesh instance. A camera that leaves them all out gets no detail.
    #[export_group(name = "Rendering")]
    #[export(flags_3d_render)]
    #[var(set)]
    #[init(val = 1)]
    layers: i64,

    /// As `GeometryInstance3D.cast_shadow`. Ground that is off screen casts too.
    #[var(set, hint = ENUM, hint_string = "Off,On,Double-Sided,Shadows Only", usage_flags = [DEFAULT])]
    #[init(val = 1)]
    cast_shadow: i64,

    /// As `GeometryInstance3D.gi_mode`.
    #[var(set, hint = ENUM, hint_string = "Disabled,Static,Dynamic", usage_flags = [DEFAULT])]
    #[init(val = 1)]
    gi_mode: i64,

    #[init(val = probe::Registration::new(&base_param))]
    registration: probe::Registration,
    underground_watch: Watch,
    edits_slot: std::sync::OnceLock<EditsSlot>,
    /// There from the first time that the node is in a tree.
    running: Option<Running>,
    scatter: scatter::Scatter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for Celestial {
    fn on_notification(&mut self, notification: Node3DNotification) {
        match notification {
            Node3DNotification::ENTER_TREE => self.enter(),
            Node3DNotification::EXIT_TREE => self.leave(),
            Node3DNotification::LOCAL_TRANSFORM_CHANGED => self.follow_transform(),
            Node3DNotification::TRANSFORM_CHANGED => self.move_pins(),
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
