//! What every kind of field has in common. As with builders, a trait stands in for a base class.

mod combined;
mod noise;
mod script;
mod shape;
mod vox;

use std::cell::Cell;
use std::collections::HashSet;
use std::mem::DropGuard;
use std::sync::Arc;

use crate::render::volume::Looks;
use celestial_core::Error;
use celestial_core::math::Region;
use celestial_core::sdf::{Combination, Field, Matter, Operation};
use godot::prelude::*;

use super::downcast::try_into_dyn;
use crate::script::host::have_exports_changed;
use combined::CelestialCombinedField;
pub use noise::CelestialNoiseField;
use script::CelestialField;

/// The classes that implement [`FieldResource`], as a property hint.
pub const FIELD_CLASSES: &str =
    "CelestialNoiseField,CelestialShapeField,CelestialCombinedField,CelestialVoxField,CelestialField";
/// Material ids reach shaders as floats, which hold whole numbers exactly up to here.
const MOST_MATERIAL: i64 = 1 << 24;
const DEEPEST: usize = 256;
const MOST_FIELDS: usize = 1 << 16;

pub trait FieldResource {
    /// The field that its values give now, from those of its operands. It emits `changed` when that is
    /// out of date. Chunks are remeshed only where the new field may differ from the old.
    fn field(&self, operands: Vec<Arc<dyn Field>>) -> Result<Arc<dyn Field>, Error>;

    fn operands(&self) -> Vec<Gd<Resource>> {
        Vec::new()
    }

    fn looks(&self) -> Option<Looks> {
        None
    }

    fn get_warning(&self) -> Option<String> {
        None
    }
}

type AnyField = DynGd<Resource, dyn FieldResource>;

fn cast_to_field(resource: Gd<Resource>) -> Result<AnyField, Gd<Resource>> {
    try_into_dyn!(
        resource,
        CelestialNoiseField,
        shape::CelestialShapeField,
        CelestialCombinedField,
        vox::CelestialVoxField,
        CelestialField
    )
}

/// Nothing but air.
pub fn void() -> Arc<dyn Field> {
    Arc::new(Combination::new(Operation::Union, 0.0, Vec::new()).expect("its smoothness is in range"))
}

pub fn field_of(resource: Option<Gd<Resource>>) -> Result<Arc<dyn Field>, Error> {
    resource.map_or_else(|| Ok(void()), |resource| build(resource, 0, &mut 0))
}

fn build(resource: Gd<Resource>, depth: usize, count: &mut usize) -> Result<Arc<dyn Field>, Error> {
    *count += 1;
    if depth > DEEPEST || *count > MOST_FIELDS {
        return Err(Error::source(format!("A field may combine at most {MOST_FIELDS} others, nested {DEEPEST} deep")));
    }
    let resource =
        cast_to_field(resource).map_err(|other| Error::source(format!("A {} is no field", other.get_class())))?;
    let operands = resource.dyn_bind().operands();
    let operands = operands.into_iter().map(|operand| build(operand, depth + 1, count)).collect::<Result<_, _>>()?;
    resource.dyn_bind().field(operands)
}

/// A field and all that it combines, each once, in order.
fn family_of(resource: Option<Gd<Resource>>) -> Vec<AnyField> {
    let (mut family, mut seen, mut pending) = (Vec::new(), HashSet::new(), Vec::from_iter(resource));
    while let Some(resource) = pending.pop() {
        if seen.insert(resource.instance_id())
            && let Ok(field) = cast_to_field(resource)
        {
            pending.extend(field.dyn_bind().operands().into_iter().rev());
            family.push(field);
        }
    }
    family
}

pub fn looks_of(resource: Option<Gd<Resource>>) -> Looks {
    family_of(resource).iter().find_map(|field| field.dyn_bind().looks()).unwrap_or_default()
}

/// Of a field and all that it combines.
pub fn collect_warnings(resource: Option<Gd<Resource>>) -> Vec<String> {
    family_of(resource).iter().filter_map(|field| field.dyn_bind().get_warning()).collect()
}

/// Whether `value` may be a field in `owner`'s property `name`. Says why if not. Call it before
/// connecting to the field's `changed`, and with `owner` not borrowed if it is a field.
pub fn admit(owner: InstanceId, name: &str, value: Option<&Gd<Resource>>) -> bool {
    let Some(value) = value else { return true };
    let family = family_of(Some(value.clone()));
    if family.is_empty() {
        godot_error!("{name} must be a field, such as a CelestialNoiseField, not a {}.", value.get_class());
        return false;
    } else if family.iter().any(|field| field.instance_id() == owner) {
        godot_error!("{name} cannot hold the field itself, nor one that combines it.");
        return false;
    }
    value.clone().try_cast().into_iter().for_each(CelestialField::hear_own_changes);
    true
}

/// The fields that can change with no signal: scripts' exports, and arrays that are edited in place.
/// Its methods may run scripts, so borrow nothing.
#[derive(Clone, Default)]
pub struct Watch {
    scripts: Vec<Gd<CelestialField>>,
    combinations: Vec<Gd<CelestialCombinedField>>,
}

impl Watch {
    pub fn of(resource: Option<Gd<Resource>>) -> Watch {
        let family = family_of(resource).into_iter().map(DynGd::into_gd);
        Watch {
            scripts: family.clone().filter_map(|field| field.try_cast().ok()).collect(),
            combinations: family.filter_map(|field| field.try_cast().ok()).collect(),
        }
    }

    /// Takes in the operands that were added in place, and theirs.
    pub fn follow_arrays(&self) {
        let mut pending = self.combinations.clone();
        while let Some(mut field) = pending.pop() {
            if field.bind_mut().follow_operands() {
                pending.extend(Watch::of(Some(field.upcast())).combinations);
            }
        }
    }

    /// Emits `changed` for each field that has.
    pub fn look(self) {
        self.follow_arrays();
        for mut script in self.scripts {
            if have_exports_changed(&mut script) {
                script.upcast::<Resource>().emit_changed();
            }
        }
    }

    /// What a script did to its own exports while it was making ground is no edit.
    pub fn overlook(mut self) {
        self.scripts.iter_mut().for_each(|script| _ = have_exports_changed(script));
    }
}

thread_local! {
    static REFRESHING: Cell<Option<Region>> = const { Cell::new(None) };
}

/// For a handler of a field's `changed`: if it is the same field with new values in a region, that region.
pub fn refreshed_region() -> Option<Region> {
    REFRESHING.get()
}

fn emit_changed_in(field: &mut Gd<Resource>, region: Region) {
    let _guard = DropGuard::new(REFRESHING.replace(Some(region)), |outer| REFRESHING.set(outer));
    field.emit_changed();
}

fn matter_of(material: i64, color: Color) -> Matter {
    let color = [color.r, color.g, color.b, color.a].map(|level| (level * 255.0).round() as u8);
    Matter { material: material as i32, color }
}
