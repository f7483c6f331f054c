//! Scatter instances as static bodies, one each, wherever other bodies can reach them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use celestial_core::planet::geometry::Scope;
use celestial_core::planet::scatter::{Id, Instance, Nearby, Placer, Sizes};
use glam::{DAffine3, DVec3};
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{PhysicsServer3D, ProjectSettings};
use godot::prelude::*;
use parking_lot::Mutex;

use super::islands::is_jolt;
use super::mailbox::{Companion, Settings, Surroundings};
use crate::util::checks::set;
use crate::util::complaint::Complaint;
use crate::util::convert::{narrow, to_transform};

/// What each instance of a layer is made solid with.
#[derive(Clone, Copy, PartialEq)]
pub struct Mould {
    /// The layer's place in `scatter_layers`.
    pub index: usize,
    pub shape: Rid,
    pub offset: DVec3,
    /// No part of the shape is farther than this from the instance's origin, at a size of 1.
    pub radius: f64,
    pub sizes: Sizes,
}

/// Each solid layer, by an id that stays the same.
pub type Orders = BTreeMap<u64, (Mould, Placer)>;

/// A planet's solid instances. Its bodies go when the last copy does, and the companion holds one.
///
/// Placing may call a builder's script, which may call the planet. So the planet never locks `bodies`.
#[derive(Default)]
pub struct Solids {
    inbox: Mutex<Option<(Orders, Scope)>>,
    bodies: Mutex<Bodies>,
    by_body: Mutex<HashMap<Rid, (Mould, Instance)>>,
}

#[derive(Default)]
struct Bodies {
    layers: BTreeMap<u64, Layer>,
    /// The space, the planet's pose and the settings that the bodies have.
    setting: Option<(Rid, DAffine3, Settings)>,
}

struct Layer {
    mould: Mould,
    nearby: Nearby,
    bodies: HashMap<Id, Body>,
}

/// Solid layers, on all planets.
static LAYER_COUNT: AtomicUsize = AtomicUsize::new(0);

impl Drop for Layer {
    fn drop(&mut self) {
        LAYER_COUNT.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Jolt refuses bodies past a fixed limit, so all layers together leave half of that to the game and the ground.
fn get_max_bodies_per_layer() -> usize {
    let setting = ProjectSettings::singleton().get_setting_with_override("physics/jolt_physics_3d/limits/max_bodies");
    let max_bodies = setting.try_to::<u32>().ok().filter(|_| is_jolt());
    max_bodies.map_or(usize::MAX, |max_bodies| max_bodies as usize / 2 / LAYER_COUNT.load(Ordering::Relaxed))
}

struct Body {
    rid: Rid,
    instance: Instance,
}

impl Body {
    fn new(instance: Instance, mould: &Mould, owner: InstanceId, around: &Surroundings) -> Body {
        let mut server = PhysicsServer3D::singleton();
        let (body, size) = (Body { rid: server.body_create(), instance }, f64::from(mould.sizes.of(instance.size)));
        let fit = Transform3D::new(Basis::from_scale(narrow(DVec3::splat(size))), narrow(mould.offset * size));
        server.body_set_mode(body.rid, BodyMode::STATIC);
        server.body_attach_object_instance_id(body.rid, owner.to_i64() as u64);
        server.body_add_shape_ex(body.rid, mould.shape).transform(fit).done();
        around.settings.apply(body.rid);
        body.follow(around.to_global);
        server.body_set_space(body.rid, around.space);
        body
    }

    fn follow(&self, to_global: DAffine3) {
        let transform = to_transform(to_global * self.instance.transform(Sizes { scale: 1.0, variation: 0.0 }));
        PhysicsServer3D::singleton().body_set_state(self.rid, BodyState::TRANSFORM, &transform.to_variant());
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.rid);
    }
}

impl Solids {
    /// `scope` is where instances may differ from those of the last orders.
    pub fn post(&self, orders: Orders, scope: Scope) {
        let mut inbox = self.inbox.lock();
        *inbox = Some((orders, inbox.take().into_iter().fold(scope, |scope, (_, earlier)| earlier.join(scope))));
    }

    pub fn instance_of(&self, body: Rid) -> Option<(Mould, Instance)> {
        self.by_body.lock().get(&body).copied()
    }

    pub fn count(&self) -> usize {
        self.by_body.lock().len()
    }

    /// `owner` is what a ray's `collider` is.
    pub fn companion(self: Arc<Self>, owner: InstanceId, complaint: Arc<Complaint>) -> Companion {
        Box::new(move |around| {
            let (mut bodies, orders) = (self.bodies.lock(), self.inbox.lock().take());
            let mut has_changed = orders.is_some();
            orders.into_iter().for_each(|(orders, scope)| bodies.take_orders(orders, &scope));
            has_changed |= bodies.follow(around);
            for layer in bodies.layers.values_mut() {
                has_changed |= layer.surround(owner, around, &complaint);
            }
            if has_changed {
                let entries = |layer: &Layer, body: &Body| (body.rid, (layer.mould, body.instance));
                let all = bodies
                    .layers
                    .values()
                    .flat_map(|layer| layer.bodies.values().map(move |body| entries(layer, body)));
                *self.by_body.lock() = all.collect();
            }
        })
    }
}

impl Bodies {
    fn take_orders(&mut self, orders: Orders, scope: &Scope) {
        self.layers.retain(|id, layer| orders.get(id).is_some_and(|(mould, _)| *mould == layer.mould));
        for (id, (mould, placer)) in orders {
            match self.layers.get_mut(&id) {
                Some(layer) => layer.nearby.redesign(placer, scope),
                None => _ = self.layers.insert(id, Layer::new(mould, placer)),
            }
        }
    }

    /// Returns whether any body went.
    fn follow(&mut self, around: &Surroundings) -> bool {
        let old = self.setting;
        let is_new = set(&mut self.setting, Some((around.space, around.to_global, *around.settings)));
        let Some((space, to_global, settings)) = old.filter(|_| is_new) else { return false };
        if space != around.space {
            self.layers.values_mut().for_each(|layer| layer.bodies.clear());
        }
        for body in self.layers.values().flat_map(|layer| layer.bodies.values()) {
            if to_global != around.to_global {
                body.follow(around.to_global);
            }
            if settings != *around.settings {
                around.settings.apply(body.rid);
            }
        }
        space != around.space
    }
}

impl Layer {
    fn new(mould: Mould, placer: Placer) -> Layer {
        LAYER_COUNT.fetch_add(1, Ordering::Relaxed);
        Layer { mould, nearby: Nearby::new(placer), bodies: HashMap::new() }
    }

    /// Returns whether any body came or went.
    fn surround(&mut self, owner: InstanceId, around: &Surroundings, complaint: &Complaint) -> bool {
        // The metres to spare are for the rays that a character casts around itself.
        let reach = self.mould.radius * f64::from(self.mould.sizes.of(u16::MAX)) + 2.0;
        let spheres = if around.settings.is_enabled { around.spheres } else { &[] };
        let gathered = self.nearby.gather(spheres, reach, get_max_bodies_per_layer());
        let mut wanted = gathered.inspect_err(|failure| complaint.make(failure)).unwrap_or_default();
        let pose = |one: &Instance| (one.position, one.rotation, one.size);
        let before = self.bodies.len();
        self.bodies.retain(|id, body| wanted.get(id).is_some_and(|one| pose(one) == pose(&body.instance)));
        wanted.retain(|id, _| !self.bodies.contains_key(id));
        let has_changed = self.bodies.len() != before || !wanted.is_empty();
        self.bodies.extend(wanted.into_iter().map(|(id, one)| (id, Body::new(one, &self.mould, owner, around))));
        has_changed
    }
}
