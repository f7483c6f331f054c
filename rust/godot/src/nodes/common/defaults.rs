//! Resource properties that get a default unless they were set to null.
//!
//! A scene saves a null no more than it saves what was never assigned, so each has a stored flag beside it.

use godot::prelude::*;

use crate::util::checks::set;
use crate::util::signals::relay;

/// Stores `value`, whose changes then call `on_changed`. Returns whether anything changed.
pub fn assign<T: Inherits<Resource>>(
    field: &mut Option<Gd<T>>,
    is_cleared: &mut bool,
    value: Option<Gd<T>>,
    on_changed: &Callable,
) -> bool {
    let is_new = set(is_cleared, value.is_none()) || value != *field;
    if is_new {
        relay(field, value, on_changed);
    }
    is_new
}

/// Restores the flag, as when a scene is loaded. Returns whether it changed.
pub fn mark<T>(field: &Option<T>, is_cleared: &mut bool, value: bool) -> bool {
    set(is_cleared, value && field.is_none())
}

/// The resource, or else the one that the node gets when it enters a tree.
pub fn or_new<T: Clone>(field: &Option<T>, is_cleared: bool, new: impl FnOnce() -> T) -> Option<T> {
    field.clone().or_else(|| (!is_cleared).then(new))
}
