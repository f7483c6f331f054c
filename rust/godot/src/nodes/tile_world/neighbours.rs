//! What maps know of each other.

use std::sync::Arc;

use celestial_core::math::Region;
use celestial_core::tilemap::Area;
use celestial_core::tilemap::map::{Map, Neighbour};
use glam::{DAffine2, DAffine3, DVec3, Vec3Swizzles};
use godot::prelude::*;
use parking_lot::Mutex;

use crate::util::convert::to_affine;

struct Entry {
    node: InstanceId,
    map: Arc<Map>,
    pixel_size: f64,
    border_width: i32,
}

struct World {
    /// The maps that are in a tree, oldest first.
    entries: Vec<Entry>,
    last_left: Option<InstanceId>,
}

static WORLD: Mutex<World> = Mutex::new(World { entries: Vec::new(), last_left: None });

/// From a map's pixels to global space. `None` if the node is squashed flat, or nowhere.
pub fn pose_of(transform: Transform3D, pixel_size: f64) -> Option<DAffine3> {
    let pose = to_affine(transform) * DAffine3::from_scale(DVec3::splat(pixel_size));
    (pose.is_finite() && pose.inverse().is_finite()).then_some(pose)
}

impl Entry {
    /// From cells to global space, and the world that this is in.
    fn place(&self) -> Option<(DAffine3, Rid)> {
        let node = Gd::<Node3D>::try_from_instance_id(self.node).ok().filter(|node| node.is_inside_tree())?;
        let cell = self.map.cell_size.as_dvec2();
        let pose = pose_of(node.get_global_transform(), self.pixel_size)?
            * DAffine3::from_scale(DVec3::new(cell.x, cell.y, cell.y));
        Some((pose, node.get_world_3d()?.get_scenario()))
    }

    fn reach(&self) -> Region {
        let Area { min, max } = self.map.bounds.grown(self.border_width + 1);
        Region::around(&[min, max].map(|corner| DVec3::new(corner.x.into(), 0.0, corner.y.into())))
    }
}

/// A map's place among the others, for as long as it is in a tree.
pub struct Membership(pub InstanceId);

impl Membership {
    pub fn publish(&self, map: &Arc<Map>, pixel_size: f64, border_width: i32) {
        let (entry, entries) =
            (Entry { node: self.0, map: map.clone(), pixel_size, border_width }, &mut WORLD.lock().entries);
        match entries.iter_mut().find(|known| known.node == self.0) {
            Some(known) => *known = entry,
            None => entries.push(entry),
        }
    }

    /// The maps on the same level that this one, or its ring, touches.
    pub fn neighbours(&self) -> Vec<Neighbour> {
        let entries = &WORLD.lock().entries;
        let Some(rank) = entries.iter().position(|entry| entry.node == self.0) else { return Vec::new() };
        let Some((pose, world)) = entries[rank].place() else { return Vec::new() };
        let neighbour = |(other_rank, other): (usize, &Entry)| {
            let (other_pose, _) = other.place().filter(|&(_, other_world)| other_world == world)?;
            let to_other = other_pose.inverse() * pose;
            let (own, theirs) = (entries[rank].reach().transformed(&to_other), other.reach());
            let touches = own.low.cmplt(theirs.high + DVec3::Y).all() && own.high.cmpgt(theirs.low - DVec3::Y).all();
            let DAffine3 { matrix3, translation } = to_other;
            let to_cells = DAffine2::from_cols(matrix3.x_axis.xz(), matrix3.z_axis.xz(), translation.xz());
            touches.then(|| Neighbour { map: other.map.clone(), to_cells, has_priority: other_rank < rank })
        };
        let others = entries.iter().enumerate().filter(|(other, entry)| *other != rank && !entry.map.bounds.is_empty());
        others.filter_map(neighbour).collect()
    }

    /// Takes the one place that is kept for a map which the cameras have left, or gives it up.
    pub fn set_left(&self, has_left: bool) {
        let last_left = &mut WORLD.lock().last_left;
        *last_left = if has_left { Some(self.0) } else { last_left.filter(|&node| node != self.0) };
    }

    pub fn is_last_left(&self) -> bool {
        WORLD.lock().last_left == Some(self.0)
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.set_left(false);
        WORLD.lock().entries.retain(|entry| entry.node != self.0);
    }
}
