//! Refusing and clamping what scripts and the inspector pass in.

use std::ops::RangeInclusive;

use godot::obj::WithBaseField;
use godot::prelude::*;

/// Stores `value`, clamped. One that is not finite is refused with an error. Returns whether `field` changed.
pub fn set_clamped(field: &mut f64, name: &str, value: f64, range: RangeInclusive<f64>) -> bool {
    if !value.is_finite() {
        godot_error!("{name} must be a finite number, not {value}. It stays {field}.");
        return false;
    }
    set(field, value.clamp(*range.start(), *range.end()))
}

pub fn set_color(field: &mut Color, name: &str, value: Color) -> bool {
    if ![value.r, value.g, value.b, value.a].into_iter().all(f32::is_finite) {
        godot_error!("{name} must be a finite colour, not {value}. It stays {field}.");
        return false;
    }
    set(field, value)
}

/// Returns whether `field` changed.
pub fn set<T: PartialEq>(field: &mut T, value: T) -> bool {
    std::mem::replace(field, value) != *field
}

/// The power of two within `range` that is nearest to `value`.
pub fn power_of_two(value: i64, range: RangeInclusive<i64>) -> i64 {
    1 << (value.clamp(*range.start(), *range.end()) as f64).log2().round() as u32
}

/// Makes a change to a resource, and emits `changed` if it says that it was one.
pub fn edit<T: WithBaseField<Base = Resource>>(resource: &mut T, change: impl FnOnce(&mut T) -> bool) {
    if change(resource) {
        resource.base_mut().emit_changed();
    }
}

/// Stores a mask as the engine takes it: -1 is all 32 layers. Returns whether `field` changed.
pub fn set_bits(field: &mut i64, value: i64) -> bool {
    set(field, value & i64::from(u32::MAX))
}
