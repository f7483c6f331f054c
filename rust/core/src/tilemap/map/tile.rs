//! What a tile set says of a tile, and what its names give away.

use std::sync::Arc;

use glam::IVec2;

use crate::tilemap::area::{Area, Raster};

/// An atlas, in RGBA.
pub type Picture = Raster<[u8; 4]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Shape {
    Flat,
    Water,
    Ledge,
    Volume,
    Prop,
    Tree,
    Grass,
    /// A prop as deep as a box, whatever its silhouette.
    Furniture,
    /// A picture that leans toward the camera.
    Card,
}

impl Shape {
    pub const NAMED: [(&str, Shape); 9] = [
        ("flat", Shape::Flat),
        ("water", Shape::Water),
        ("ledge", Shape::Ledge),
        ("volume", Shape::Volume),
        ("prop", Shape::Prop),
        ("tree", Shape::Tree),
        ("grass", Shape::Grass),
        ("furniture", Shape::Furniture),
        ("card", Shape::Card),
    ];

    pub fn named(name: &str) -> Option<Shape> {
        Shape::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim())).map(|&(_, shape)| shape)
    }

    pub fn name(self) -> &'static str {
        Shape::NAMED[self as usize].0
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Roof {
    Gabled,
    Hipped,
    Flat,
}

/// What is known of a tile besides its art.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct Marks {
    /// The user's word, which is final. So are `height` and `roof`.
    pub shape: Option<Shape>,
    /// Of a ledge, or a volume's walls, in pixels.
    pub height: Option<u16>,
    pub roof: Option<Roof>,
    pub is_blocked: bool,
    /// Whether the tile set marks any tile as blocked, so that one which is not can be walked on.
    pub could_be_blocked: bool,
    pub is_water: bool,
    pub is_ledge: bool,
    pub is_animated: bool,
}

/// What a flag or a label in a tile set, such as `IsCellBlocked` or `"deep_water"`, says of a tile.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Meaning {
    Blocked,
    Walkable,
    Water,
    Ledge,
}

impl Meaning {
    pub fn of(name: &str) -> Option<Meaning> {
        let words = words_of(name);
        let has = |stems: &[&str]| words.iter().any(|word| stems.iter().any(|stem| word.starts_with(stem)));
        let is = |wholes: &[&str]| words.iter().any(|word| wholes.contains(&word.as_str()));
        let blocks = if has(&["block", "solid", "colli", "obstacle", "obstruct", "impass", "unwalk"]) || is(&["wall"]) {
            Some(true)
        } else {
            has(&["walk", "passable", "travers", "unblock"]).then_some(false)
        };
        if is(&["water", "iswater", "sea", "ocean", "river", "lake", "pond", "liquid"]) || has(&["swim"]) {
            Some(Meaning::Water)
        } else if has(&["ledge"]) {
            Some(Meaning::Ledge)
        } else if is(&["light", "sight", "vision", "view", "sound", "speed", "cost"]) {
            None
        } else {
            blocks.map(|blocks| if blocks != is(&["no", "not", "non"]) { Meaning::Blocked } else { Meaning::Walkable })
        }
    }
}

impl Marks {
    /// Takes in a flag of that meaning.
    pub fn note(&mut self, meaning: Meaning, is_set: bool) {
        self.could_be_blocked |= matches!(meaning, Meaning::Blocked | Meaning::Walkable);
        match meaning {
            Meaning::Blocked => self.is_blocked |= is_set,
            Meaning::Walkable => self.is_blocked |= !is_set,
            Meaning::Water => self.is_water |= is_set,
            Meaning::Ledge => self.is_ledge |= is_set,
        }
    }
}

/// What a layer is for, as far as its name tells.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub enum Purpose {
    #[default]
    Unknown,
    Floor,
    Water,
    Walls,
}

impl Purpose {
    pub fn of(layer_name: &str) -> Purpose {
        let of_word = |word: &String| match word.trim_end_matches('s') {
            "ground" | "floor" | "path" | "road" | "terrain" | "bridge" => Purpose::Floor,
            "water" | "sea" | "river" | "ocean" | "lake" => Purpose::Water,
            "building" | "house" | "wall" | "roof" | "cliff" => Purpose::Walls,
            _ => Purpose::Unknown,
        };
        // In "AboveGround" or "WaterPlants", the known word is not what the layer holds.
        match &words_of(layer_name).iter().filter(|word| *word != "layer").collect::<Vec<_>>()[..] {
            [word] => of_word(word),
            _ => Purpose::Unknown,
        }
    }
}

/// Splits `snake_case` and `CamelCase` into words in lower case.
fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower {
            spaced.push(' ');
        }
        follows_lower = letter.is_lowercase();
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The transposition comes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub struct Turn {
    pub transpose: bool,
    pub flip_h: bool,
    pub flip_v: bool,
}

impl Turn {
    /// This turn followed by `next`.
    pub fn then(self, next: Turn) -> Turn {
        let (flip_h, flip_v) = if next.transpose { (self.flip_v, self.flip_h) } else { (self.flip_h, self.flip_v) };
        Turn {
            transpose: self.transpose != next.transpose,
            flip_h: flip_h != next.flip_h,
            flip_v: flip_v != next.flip_v,
        }
    }

    pub fn apply(self, vector: IVec2) -> IVec2 {
        let vector = if self.transpose { IVec2::new(vector.y, vector.x) } else { vector };
        vector * IVec2::new(if self.flip_h { -1 } else { 1 }, if self.flip_v { -1 } else { 1 })
    }
}

/// A tile as one layer draws it.
#[derive(Clone)]
pub struct Tile {
    pub picture: Arc<Picture>,
    /// The caller's number for the texture and animation. Surfaces are split by it.
    pub skin: u32,
    /// In the picture; of the first frame, if it is animated.
    pub region: Area,
    /// The pixels between one tile of the atlas and the next.
    pub separation: IVec2,
    pub turn: Turn,
    /// From the centre of its cell to the centre of the art, with the layer's own offset.
    pub offset: IVec2,
    pub tint: [u8; 4],
    pub marks: Marks,
    pub purpose: Purpose,
}

impl Tile {
    /// The tile as the ring draws it, which is on no layer of the map's.
    pub fn for_border(self) -> Tile {
        let is_open_ground = self.marks.could_be_blocked && !self.marks.is_blocked;
        Tile { purpose: if is_open_ground { Purpose::Floor } else { Purpose::Unknown }, ..self }
    }
}
