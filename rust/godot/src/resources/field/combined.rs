//! Fields joined, cut or intersected.

use std::collections::HashSet;
use std::sync::Arc;

use celestial_core::Error;
use celestial_core::sdf::{Combination, Field, Operation};
use godot::prelude::*;

use super::{FIELD_CLASSES, FieldResource, admit};
use crate::util::checks::{edit, set, set_clamped};

const OPERANDS: &str = "CelestialCombinedField.operands";

/// The union, difference or intersection of other fields, sharp or smooth.
///
/// A union has the colour and material of the last operand that a point is in. The other two have those of their first.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialCombinedField {
    /// How the operands are combined.
    #[var(set, hint = ENUM, hint_string = "Union,Subtraction,Intersection", usage_flags = [DEFAULT])]
    operation: i64,

    /// Operands within this many metres of each other are blended. 0 leaves a sharp crease.
    #[export(range = (0.0, 32.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    smoothness: f64,

    /// The fields to combine. Empty entries are ignored. An edit in place, such as `append`, is noticed within a frame.
    #[var(hint = TYPE_STRING, hint_string = &format!("24/17:{FIELD_CLASSES}"), usage_flags = [DEFAULT])]
    operands: VarArray,

    /// What `operands` last held. Each is a field, none leads back here, and their changes are relayed.
    followed: Vec<Gd<Resource>>,
    seen: VarArray,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for CelestialCombinedField {
    /// A plain setter would take only untyped arrays.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let Some(array) = value.try_to::<AnyArray>().ok().filter(|_| property == "operands") else { return false };
        let array: VarArray = array.iter_shared().collect();
        if array.iter_shared().all(|entry| self.admits(&entry)) {
            self.operands = array;
            self.follow_operands();
        }
        true
    }
}

impl CelestialCombinedField {
    fn admits(&mut self, entry: &Variant) -> bool {
        let Ok(resource) = entry.try_to::<Option<Gd<Resource>>>() else {
            godot_error!("{OPERANDS} must be a field, such as a CelestialNoiseField, not {entry}.");
            return false;
        };
        // The check for a loop may come back round to this, which must not be borrowed then.
        admit(self.base_mut().instance_id(), OPERANDS, resource.as_ref())
    }

    /// Catches up with `operands`, and empties the entries that cannot be used. Returns whether it had changed.
    pub(super) fn follow_operands(&mut self) -> bool {
        if self.seen == self.operands {
            return false;
        }
        for index in 0..self.operands.len() {
            if !self.admits(&self.operands.at(index)) {
                self.operands.set(index, &Variant::nil());
            }
        }
        self.seen = self.operands.duplicate_shallow();
        let (relay, mut relayed) = (self.base().callable("emit_changed"), HashSet::new());
        let operands = self.seen.iter_shared().filter_map(|entry| entry.try_to().ok()).collect();
        for mut old in std::mem::replace(&mut self.followed, operands) {
            relayed.insert(old.instance_id()).then(|| old.disconnect("changed", &relay));
        }
        relayed.clear();
        for new in &mut self.followed {
            relayed.insert(new.instance_id()).then(|| new.connect("changed", &relay));
        }
        self.base_mut().emit_changed();
        true
    }
}

#[godot_dyn]
impl FieldResource for CelestialCombinedField {
    fn field(&self, operands: Vec<Arc<dyn Field>>) -> Result<Arc<dyn Field>, Error> {
        let operation = [Operation::Union, Operation::Subtraction, Operation::Intersection][self.operation as usize];
        Ok(Arc::new(Combination::new(operation, self.smoothness, operands)?))
    }

    fn operands(&self) -> Vec<Gd<Resource>> {
        self.followed.clone()
    }
}

#[godot_api]
impl CelestialCombinedField {
    /// Solid where any operand is.
    #[constant]
    const OPERATION_UNION: i64 = 0;

    /// The first operand, less the others.
    #[constant]
    const OPERATION_SUBTRACTION: i64 = 1;

    /// Solid where all operands are.
    #[constant]
    const OPERATION_INTERSECTION: i64 = 2;

    #[func]
    fn set_operation(&mut self, value: i64) {
        edit(self, |this| set(&mut this.operation, value.clamp(Self::OPERATION_UNION, Self::OPERATION_INTERSECTION)));
    }

    #[func]
    fn set_smoothness(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.smoothness, "CelestialCombinedField.smoothness", value, 0.0..=1e8));
    }
}
