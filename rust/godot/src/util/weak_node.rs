//! A reference to a node that may be freed at any time.

use godot::prelude::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct WeakNode(Option<InstanceId>);

impl WeakNode {
    pub fn new<T: GodotClass>(node: Option<Gd<T>>) -> WeakNode {
        WeakNode(node.map(|node| node.instance_id()))
    }

    /// `None` once the node has been freed.
    pub fn upgrade<T: Inherits<Node>>(self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0?).ok()
    }
}
