//! Pieces of ground as shapes of static bodies on the physics server.
//!
//! Jolt smooths over the edges between shapes only within one body, so all the pieces that a body
//! needs are gathered in one, called an island. Godot Physics has no such edges to hide, and pays
//! for each change to a large body, so there each piece is an island of its own.

use std::collections::{BTreeMap, HashMap};

use celestial_core::collision::{Piece, PieceKey, Shapes};
use glam::{DAffine3, DVec3};
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{PhysicsServer3D, ProjectSettings};
use godot::prelude::*;

use super::Settings;
use crate::util::convert::{narrow, to_transform};

/// Beyond these, an island's 32-bit offsets round too much, or changing it costs too much.
const MOST_REACH: f64 = 128.0;
const MOST_PIECES: usize = 256;

pub fn is_jolt() -> bool {
    ProjectSettings::singleton().get_setting_with_override("physics/3d/physics_engine").to_string() == "Jolt Physics"
}

struct Island {
    body: Rid,
    origin: DVec3,
    /// In the order of the body's shapes.
    keys: Vec<PieceKey>,
}

struct Placed {
    shape: Rid,
    origin: DVec3,
    island: u64,
}

pub struct Islands {
    server: Gd<PhysicsServer3D>,
    is_jolt: bool,
    /// What a ray's `collider` is.
    owner: InstanceId,
    space: Rid,
    to_global: DAffine3,
    settings: Settings,
    islands: BTreeMap<u64, Island>,
    placed: HashMap<PieceKey, Placed>,
    made: u64,
}

impl Islands {
    pub fn new(owner: InstanceId, space: Rid, to_global: DAffine3, settings: Settings) -> Islands {
        let (server, islands, placed) = (PhysicsServer3D::singleton(), BTreeMap::new(), HashMap::new());
        Islands { server, is_jolt: is_jolt(), owner, space, to_global, settings, islands, placed, made: 0 }
    }

    pub fn count(&self) -> usize {
        self.placed.len()
    }

    pub fn set_pose(&mut self, to_global: DAffine3) {
        self.to_global = to_global;
        self.islands.values().for_each(|island| self.move_body(island));
    }

    pub fn set_settings(&mut self, settings: Settings) {
        self.settings = settings;
        self.islands.values().for_each(|island| self.settings.apply(island.body));
    }

    fn move_body(&self, island: &Island) {
        let transform = to_transform(self.to_global * DAffine3::from_translation(island.origin));
        self.server.clone().body_set_state(island.body, BodyState::TRANSFORM, &transform.to_variant());
    }

    /// Makes an island of shapes that have none. It enters the space whole, and so is built once.
    fn found(&mut self, origin: DVec3, keys: &[PieceKey]) {
        let island = Island { body: self.server.body_create(), origin, keys: Vec::new() };
        let body = island.body;
        self.server.body_set_mode(body, BodyMode::STATIC);
        self.server.body_attach_object_instance_id(body, self.owner.to_i64() as u64);
        self.settings.apply(body);
        self.move_body(&island);
        self.made += 1;
        self.islands.insert(self.made, island);
        keys.iter().for_each(|&key| self.join(key, self.made));
        self.server.body_set_space(body, self.space);
    }

    fn join(&mut self, key: PieceKey, id: u64) {
        let (placed, island) =
            (self.placed.get_mut(&key).expect("it has a shape"), self.islands.get_mut(&id).expect("it exists"));
        let offset = Transform3D::IDENTITY.translated(narrow(placed.origin - island.origin));
        self.server.body_add_shape_ex(island.body, placed.shape).transform(offset).done();
        placed.island = id;
        island.keys.push(key);
    }

    fn leave(&mut self, key: PieceKey) {
        let id = self.placed[&key].island;
        let Some(island) = self.islands.get_mut(&id) else { return };
        let index = island.keys.iter().position(|&own| own == key).expect("a piece is in its island");
        island.keys.remove(index);
        if island.keys.is_empty() {
            self.server.free_rid(island.body);
            self.islands.remove(&id);
        } else {
            self.server.body_remove_shape(island.body, index as i32);
        }
    }
}

impl Shapes for Islands {
    fn gather(&mut self, centre: DVec3, keys: &[PieceKey], new: &[(PieceKey, &Piece)]) {
        for &(key, piece) in new {
            let corners: Vec<Vector3> =
                piece.triangles.as_flattened().iter().map(|at| Vector3::new(at.x, at.y, at.z)).collect();
            let data: VarDictionary =
                vdict! { "faces" => &PackedVector3Array::from(corners.as_slice()), "backface_collision" => false };
            let shape = self.server.concave_polygon_shape_create();
            self.server.shape_set_data(shape, &data.to_variant());
            self.placed.insert(key, Placed { shape, origin: piece.origin, island: 0 });
            if !self.is_jolt {
                self.found(piece.origin, &[key]);
            }
        }
        let homes = || keys.iter().filter_map(|key| Some((*key, self.placed.get(key)?.island)));
        let Some((_, first)) = homes().next().filter(|_| self.is_jolt) else { return };
        if first != 0 && homes().all(|(_, id)| id == first) {
            return;
        }
        // Always the newest, so that two bodies do not pull the pieces that they share back and forth.
        let suits = |island: &Island| {
            island.keys.len() < MOST_PIECES.max(2 * keys.len()) && island.origin.distance(centre) < MOST_REACH
        };
        let home = homes().map(|(_, id)| id).filter(|id| self.islands.get(id).is_some_and(suits)).max();
        let movers: Vec<_> = homes().filter(|&(_, id)| Some(id) != home).map(|(key, _)| key).collect();
        movers.iter().for_each(|&key| self.leave(key));
        match home {
            Some(id) => movers.into_iter().for_each(|key| self.join(key, id)),
            None => self.found(self.placed[&movers[0]].origin, &movers),
        }
    }

    fn remove(&mut self, key: PieceKey) {
        self.leave(key);
        self.placed.remove(&key).into_iter().for_each(|placed| self.server.free_rid(placed.shape));
    }
}

impl Drop for Islands {
    fn drop(&mut self) {
        let (bodies, shapes) =
            (self.islands.values().map(|island| island.body), self.placed.values().map(|placed| placed.shape));
        bodies.chain(shapes).for_each(|rid| self.server.clone().free_rid(rid));
    }
}
