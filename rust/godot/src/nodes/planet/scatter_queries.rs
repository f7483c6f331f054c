//! Single scatter instances: finding them, removing them, and telling the physics about the solid ones.

use celestial_core::Error;
use celestial_core::edit::Command;
use celestial_core::planet::geometry::Scope;
use celestial_core::planet::scatter::{Id, Instance, MOST_CANDIDATES, Placer, Sizes, cap_of};
use godot::prelude::*;

use super::Celestial;
use super::digging::submit;
use super::probe::Probe;
use super::queries::answer;
use super::scatter::Sown;
use crate::nodes::common::query::require;
use crate::physics::scatter::{Mould, Orders};
use crate::util::convert::to_transform;

impl Celestial {
    /// Instances may have changed within `scope`.
    pub(super) fn post_solids(&mut self, scope: &Scope) {
        let is_in_tree = self.running.as_ref().is_some_and(|running| running.presence.is_some());
        let orders = self.scatter.beds.iter().filter(|_| is_in_tree).filter_map(|bed| {
            let (shape, offset, radius) = bed.design.solid.clone()?;
            let mould =
                Mould { index: bed.index, shape: shape.get_rid(), offset, radius, sizes: bed.design.look.sizes };
            Some((bed.id, (mould, self.placer(&bed.rules, bed.index))))
        });
        let (orders, shared): (Orders, _) = (orders.collect(), &self.registration.shared);
        if orders.is_empty() {
            if self.scatter.solids.take().is_some() {
                shared.collision.set_companion(Box::new(|_| ()));
            }
            return;
        }
        let solids = self.scatter.solids.get_or_insert_default().clone();
        solids.post(orders, scope.clone());
        shared.collision.set_companion(solids.companion(self.base().instance_id(), shared.complaint.clone()));
    }
}

impl Probe {
    fn describe(&self, instance: &Instance, sizes: Sizes, keys: &[Variant; 2]) -> VarDictionary {
        let transform = to_transform(self.pose.to_global * instance.transform(sizes));
        vdict! { &keys[0] => instance.id as i64, &keys[1] => transform }
    }
}

fn keys() -> [Variant; 2] {
    ["id", "transform"].map(|key| key.to_variant())
}

/// The layers as they are now, or on another thread as they were last followed.
fn sown(planet: &mut Gd<Celestial>) -> Sown {
    if godot::sys::is_main_thread() && planet.bind().has_new_layers() {
        planet.bind_mut().follow_layers();
    }
    Probe::shared(planet).sown.lock().clone()
}

fn entry_of<T>(sown: &[T], layer: i64) -> Result<&T, Error> {
    let entry = usize::try_from(layer).ok().and_then(|layer| sown.get(layer));
    entry.ok_or_else(|| {
        Error::invalid_argument(format!("there is no layer {layer}, as `scatter_layers` has {}", sown.len()))
    })
}

/// Whether `get_scatter_instances` would find it.
fn stands(placer: &Placer, id: Id) -> Result<bool, Error> {
    let Some(cap) = cap_of(id) else { return Ok(false) };
    let radius = placer.ground.radius_at(cap.axis)?;
    // Far more than the two ways to the same spot can round apart, even on a cliff.
    let found = placer.within(cap.axis * radius, 0.05 + 1e-8 * radius)?;
    Ok(found.iter().flatten().any(|instance| instance.id == id))
}

#[godot_api(secondary)]
impl Celestial {
    /// The instances of `scatter_layers[layer]` that stand within `radius` of `point`, drawn or not, by id.
    /// Each has an `id`, and a global `transform` with its origin on the ground.
    /// A radius that would take in more than 4,000,000 at the layer's full density is refused.
    #[func(gd_self)]
    fn get_scatter_instances(mut this: Gd<Self>, layer: i64, point: Vector3, radius: f64) -> Array<VarDictionary> {
        let sown = sown(&mut this);
        let ask = |probe: &Probe| {
            let point = probe.point(point)?;
            require(radius.is_finite() && radius >= 0.0, (), || format!("the radius must be 0 or more, not {radius}"))?;
            let Some((rules, sizes)) = entry_of(&sown, layer)? else {
                return Ok(Array::new());
            };
            let found = probe.shared.digging.placer(&probe.ground, rules, layer as usize).within(point, radius)?;
            let too_many = || {
                Error::limit_exceeded(format!(
                    "a radius of {radius} m is over the limit of {MOST_CANDIDATES} instances"
                ))
            };
            let found = found.ok_or_else(too_many)?;
            let keys = keys();
            Ok(found.iter().map(|instance| probe.describe(instance, *sizes, &keys)).collect())
        };
        answer(&this, "get_scatter_instances", ask, |_| Array::new())
    }

    /// Queues the removal of one instance of `scatter_layers[layer]`, by its id in `get_scatter_instances`.
    /// It is an edit like any other: it is saved, shared and can be undone. It is rejected if no such instance stands.
    #[func(gd_self)]
    fn remove_scatter_instance(mut this: Gd<Self>, layer: i64, id: i64) -> i64 {
        let (sown, ground, shared) = (sown(&mut this), Probe::of(&this).ground, Probe::shared(&this));
        submit(&this, |_| {
            let placer = entry_of(&sown, layer)?
                .as_ref()
                .map(|(rules, _)| shared.digging.placer(&ground, rules, layer as usize));
            // Where the builder cannot answer, as on a thread that it does not allow, the id is taken on trust.
            match placer.is_some_and(|placer| stands(&placer, id as Id).unwrap_or(true)) {
                true => Ok(Command::Uproot { layer: layer as u32, id: id as Id }),
                false => Err(Error::invalid_argument(format!(
                    "no instance of layer {layer} has the id {id}, or it is gone already"
                ))),
            }
        })
    }

    /// Which instance a physics body is: its `layer`, `id` and `transform`. Empty for any other body.
    /// `body` is the `rid` of a ray's hit, or a collision's `get_collider_rid()`. Its `collider` is the planet.
    #[func]
    fn get_scatter_hit(&self, body: Rid) -> VarDictionary {
        let hit = self.scatter.solids.as_ref().and_then(|solids| solids.instance_of(body));
        hit.map_or_else(VarDictionary::new, |(mould, instance)| {
            let mut entry = Probe::of(&self.to_gd()).describe(&instance, mould.sizes, &keys());
            entry.set("layer", mould.index as i64);
            entry
        })
    }
}
