//! What every kind of builder has in common.
//!
//! The bindings cannot derive one extension class from another, so the kinds share this trait
//! in place of a base class.

pub mod heightmap;
mod noise;
mod script;
mod shader;

use std::cell::Cell;
use std::mem::DropGuard;
use std::sync::Arc;

use celestial_core::Error;
use celestial_core::planet::geometry::{Lattice, Scope};
use celestial_core::planet::source::deferred::Known;
use celestial_core::planet::source::{Broken, Sphere, Surface};
use godot::obj::WithBaseField;
use godot::prelude::*;

use super::downcast::try_into_dyn;
use crate::util::complaint::Complaint;
use crate::util::signals::relay;
pub use noise::CelestialNoiseBuilder;
pub use script::CelestialBuilder;

/// The classes that implement [`Builder`], as a property hint.
pub const BUILDER_CLASSES: &str =
    "CelestialNoiseBuilder,CelestialHeightmapBuilder,CelestialShaderBuilder,CelestialBuilder";

/// The planet that a surface is made for.
#[derive(Clone)]
pub struct Fit {
    pub lattice: Lattice,
    pub cell_size: f64,
    pub complaint: Arc<Complaint>,
    /// What an async builder has delivered to this planet so far.
    pub known: Option<Arc<Known>>,
}

impl Fit {
    /// For the builder that another builds on.
    pub fn inner(&self) -> Fit {
        Fit { known: None, ..self.clone() }
    }

    /// The surface of a builder that cannot work. The planet says why in its next frame, or when asked.
    pub fn broken(&self, problem: String) -> Arc<dyn Surface> {
        let error = Error::source(problem);
        self.complaint.postpone(error.clone());
        Arc::new(Broken(error))
    }
}

pub trait Builder {
    /// The ground that its values give now. It emits `changed` when that is out of date.
    fn surface(&self, fit: &Fit) -> Arc<dyn Surface>;

    /// The builder that it builds on, if any.
    fn inner(&self) -> Option<Gd<Resource>> {
        None
    }

    /// The strength of the fine detail that the built-in shader adds to its ground.
    fn grain(&self) -> f64 {
        0.0
    }

    /// What is amiss with it, and the remedy.
    fn problem(&self) -> Option<String> {
        None
    }

    fn is_on_gpu(&self) -> bool {
        false
    }
}

thread_local! {
    static CHANGING: Cell<Option<Scope>> = const { Cell::new(None) };
}

/// Emits `changed` for a part of the ground. The scope reaches planets through any builders in between.
pub fn emit_changed_in(builder: &mut Gd<Resource>, scope: Scope) {
    let _guard = DropGuard::new(CHANGING.replace(Some(scope)), |outer| CHANGING.set(outer));
    builder.emit_changed();
}

/// Where the ground has changed, for a handler of a builder's `changed`.
pub fn scope_of_change() -> Scope {
    let scope = CHANGING.take();
    CHANGING.set(scope.clone());
    scope.unwrap_or(Scope::Everywhere)
}

type AnyBuilder = DynGd<Resource, dyn Builder>;

fn cast_to_builder(resource: Gd<Resource>) -> Result<AnyBuilder, Gd<Resource>> {
    try_into_dyn!(
        resource,
        CelestialNoiseBuilder,
        heightmap::CelestialHeightmapBuilder,
        shader::CelestialShaderBuilder,
        CelestialBuilder
    )
}

pub fn surface_of(builder: Option<Gd<Resource>>, fit: &Fit) -> Arc<dyn Surface> {
    chain_of(builder).next().map_or_else(|| Arc::new(Sphere) as _, |builder| builder.dyn_bind().surface(fit))
}

/// A builder, the one that it builds on, and so on. None is borrowed before the next is asked for.
pub fn chain_of(mut builder: Option<Gd<Resource>>) -> impl Iterator<Item = AnyBuilder> {
    let mut last: Option<AnyBuilder> = None;
    std::iter::from_fn(move || {
        last = cast_to_builder(builder.take().or_else(|| last.as_ref()?.dyn_bind().inner())?).ok();
        last.clone()
    })
}

/// Whether `value` may be the builder in `owner`'s property `name`. Says why if not.
pub fn accepts(owner: InstanceId, name: &str, value: Option<&Gd<Resource>>) -> bool {
    let Some(value) = value else { return true };
    if chain_of(Some(value.clone())).next().is_none() {
        godot_error!("{name} must be a builder, such as a CelestialNoiseBuilder, not a {}.", value.get_class());
        return false;
    }
    let is_loop = chain_of(Some(value.clone())).any(|builder| builder.instance_id() == owner);
    if is_loop {
        godot_error!("{name} cannot be the builder itself, nor one that builds on it.");
    }
    !is_loop
}

/// Makes `value` the inner builder in `owner`'s `field`, whose changes become its own. Returns whether that changed.
pub fn set_inner<T: WithBaseField<Base = Resource> + Inherits<Resource>>(
    owner: &mut T,
    field: impl Fn(&mut T) -> &mut Option<Gd<Resource>>,
    name: &str,
    value: Option<Gd<Resource>>,
) -> bool {
    let resource: Gd<Resource> = owner.to_gd().upcast();
    // The check for a loop may come back round to the owner, which must not be borrowed then.
    let is_new = *field(owner) != value && accepts(owner.base_mut().instance_id(), name, value.as_ref());
    if is_new {
        relay(field(owner), value, &resource.callable("emit_changed"));
    }
    is_new
}
