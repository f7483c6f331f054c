//! The user's word on what tiles are.

use celestial_core::tilemap::map::{Marks, Roof, Shape};
use godot::prelude::*;

use crate::util::checks::set;
use crate::util::signals::Connections;

const ROOFS: [Option<Roof>; 4] = [None, Some(Roof::Gabled), Some(Roof::Hipped), Some(Roof::Flat)];

/// Says what the tiles in one rectangle of an atlas are. It goes in a `CelestialTileProfile`.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialTileRule {
    /// The atlas's ID in the TileSet. -1 is any atlas.
    #[export_group(name = "Which Tiles")]
    #[export(range = (-1.0, 64.0, 1.0, or_greater))]
    #[var(set)]
    source_id: i64,

    /// The atlas coordinates of the tiles. Their alternatives are included.
    #[export]
    #[var(set)]
    #[init(val = Rect2i::new(Vector2i::ZERO, Vector2i::ONE))]
    tiles: Rect2i,

    /// What they are. Empty leaves that to the art. `furniture` is a prop as deep as a box, and a `card`
    /// is a picture that leans toward the camera.
    #[export_group(name = "What They Are")]
    #[var(set, hint = ENUM_SUGGESTION, hint_string = "flat,water,ledge,volume,prop,tree,grass,furniture,card", usage_flags = [DEFAULT])]
    shape: StringName,

    /// The height of a ledge, or of the walls of the volume that they are in, in art pixels. 0 leaves it to the art.
    #[export(range = (0.0, 256.0, 1.0, or_greater, suffix = "px"))]
    #[var(set)]
    height: i64,

    /// The roof of the volume that they are in.
    #[var(set, hint = ENUM, hint_string = "Auto,Gabled,Hipped,Flat", usage_flags = [DEFAULT])]
    roof: i64,

    base: Base<Resource>,
}

#[godot_api]
impl CelestialTileRule {
    /// The art decides.
    #[constant]
    const ROOF_AUTO: i64 = 0;
    /// Two slopes, with the ridge from west to east.
    #[constant]
    const ROOF_GABLED: i64 = 1;
    /// Four slopes. A building that is not a rectangle gets gables instead.
    #[constant]
    const ROOF_HIPPED: i64 = 2;
    /// Level with the top of the walls.
    #[constant]
    const ROOF_FLAT: i64 = 3;

    #[func]
    fn set_source_id(&mut self, value: i64) {
        if set(&mut self.source_id, value.max(-1)) {
            self.base_mut().emit_changed();
        }
    }

    #[func]
    fn set_tiles(&mut self, value: Rect2i) {
        if set(&mut self.tiles, value) {
            self.base_mut().emit_changed();
        }
    }

    #[func]
    fn set_shape(&mut self, value: StringName) {
        if is_shape("CelestialTileRule.shape", &value) && set(&mut self.shape, value) {
            self.base_mut().emit_changed();
        }
    }

    #[func]
    fn set_height(&mut self, value: i64) {
        if set(&mut self.height, value.clamp(0, 4096)) {
            self.base_mut().emit_changed();
        }
    }

    #[func]
    fn set_roof(&mut self, value: i64) {
        if set(&mut self.roof, value.clamp(Self::ROOF_AUTO, Self::ROOF_FLAT)) {
            self.base_mut().emit_changed();
        }
    }
}

impl CelestialTileRule {
    fn covers(&self, source_id: i32, tile: Vector2i) -> bool {
        let along = |at: i32, start: i32, size: i32| (0..i64::from(size)).contains(&(i64::from(at) - i64::from(start)));
        let Rect2i { position, size } = self.tiles;
        [-1, source_id.into()].contains(&self.source_id)
            && along(tile.x, position.x, size.x)
            && along(tile.y, position.y, size.y)
    }
}

/// The names that a shape may have, for a message.
pub fn shape_names() -> String {
    Shape::NAMED.map(|(name, _)| name).join(", ")
}

/// Whether it is a shape's name, or empty. Says so if not.
fn is_shape(what: &str, name: &StringName) -> bool {
    let is_known = name.is_empty() || Shape::named(&name.to_string()).is_some();
    if !is_known {
        godot_error!("{what} must be empty or one of {}, not \"{name}\".", shape_names());
    }
    is_known
}

/// Tells a `CelestialTileWorld` what given tiles are, where their art is not enough.
///
/// It overrules both the art and a `celestial_shape` custom data layer. Changes to it are live, and
/// maps may share one.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialTileProfile {
    /// Where two rules say different things of a tile, the later one holds. Empty entries are ignored.
    /// After changing the array in place, call `emit_changed`.
    #[export]
    #[var(set)]
    rules: Array<Option<Gd<CelestialTileRule>>>,

    base: Base<Resource>,
}

#[godot_api]
impl CelestialTileProfile {
    #[func]
    fn set_rules(&mut self, value: Array<Option<Gd<CelestialTileRule>>>) {
        self.rules = value;
        self.base_mut().emit_changed();
    }

    /// Says what one tile is, and returns its rule, on which `height` and `roof` can be set too.
    /// Returns null if `shape` is no shape's name.
    #[func]
    fn set_shape(
        &mut self,
        source_id: i32,
        atlas_coords: Vector2i,
        shape: StringName,
    ) -> Option<Gd<CelestialTileRule>> {
        is_shape("CelestialTileProfile.set_shape: the shape", &shape).then_some(())?;
        let (source_id, tiles) = (i64::from(source_id.max(-1)), Rect2i::new(atlas_coords, Vector2i::ONE));
        let rule = Gd::from_init_fn(|base| CelestialTileRule { source_id, tiles, shape, height: 0, roof: 0, base });
        let is_other = |old: &Gd<CelestialTileRule>| (old.bind().source_id, old.bind().tiles) != (source_id, tiles);
        let rules = self.rules.iter_shared().flatten().filter(is_other).chain([rule.clone()]).map(Some).collect();
        self.set_rules(rules);
        Some(rule)
    }

    /// What the rules say that a tile is; empty if they do not.
    #[func]
    fn get_shape(&self, source_id: i32, atlas_coords: Vector2i) -> StringName {
        let mut marks = Marks::default();
        self.mark(source_id, atlas_coords, &mut marks);
        marks.shape.map_or("", Shape::name).into()
    }
}

impl CelestialTileProfile {
    pub fn mark(&self, source_id: i32, tile: Vector2i, marks: &mut Marks) {
        for rule in self.rules.iter_shared().flatten().filter(|rule| rule.bind().covers(source_id, tile)) {
            let rule = rule.bind();
            marks.shape = Shape::named(&rule.shape.to_string()).or(marks.shape);
            marks.height = (rule.height > 0).then_some(rule.height as u16).or(marks.height);
            marks.roof = ROOFS[rule.roof as usize].or(marks.roof);
        }
    }

    /// Has `on_changed` called when the profile, or one of the rules that it has now, changes.
    pub fn watch(this: &Gd<Self>, connections: &mut Connections, on_changed: &Callable) {
        connections.add(this.clone().upcast(), "changed", on_changed.clone());
        for rule in this.bind().rules.iter_shared().flatten() {
            connections.add(rule.upcast(), "changed", on_changed.clone());
        }
    }
}
