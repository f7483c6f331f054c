//! The warnings that the editor shows beside a node.

use godot::classes::Engine;
use godot::prelude::*;

/// Deferred, since the scene dock reads them back at once, which must not happen while the node is borrowed.
pub fn refresh<T: Inherits<Node>>(node: &Gd<T>) {
    if Engine::singleton().is_editor_hint() {
        node.clone().upcast().call_deferred("update_configuration_warnings", &[]);
    }
}
