//! State that lives beside a node, so that no query borrows an object that the main thread changes.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use godot::prelude::*;
use parking_lot::RwLock;

static NODES: RwLock<BTreeMap<i64, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());

/// A node's entry in the table, removed when the node is freed.
pub struct Registration<T> {
    id: i64,
    pub shared: Arc<T>,
}

impl<T: Any + Default + Send + Sync> Registration<T> {
    /// In `#[init(val = ...)]`, the generated constructor's argument is named `base_param`.
    pub fn new(base: &Base<Node3D>) -> Self {
        let (id, shared) = (base.to_init_gd().instance_id().to_i64(), Arc::<T>::default());
        NODES.write().insert(id, shared.clone());
        Registration { id, shared }
    }

    pub fn ids_where(test: impl Fn(&T) -> bool) -> Vec<InstanceId> {
        let nodes = NODES.read();
        nodes
            .iter()
            .filter(|(_, shared)| shared.downcast_ref().is_some_and(&test))
            .map(|(&id, _)| InstanceId::from_i64(id))
            .collect()
    }

    pub fn find(node: InstanceId) -> Arc<T> {
        NODES.read()[&node.to_i64()].clone().downcast().expect("a node registers one kind of state")
    }
}

impl<T> Drop for Registration<T> {
    fn drop(&mut self) {
        NODES.write().remove(&self.id);
    }
}
