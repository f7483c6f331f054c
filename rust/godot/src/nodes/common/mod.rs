//! What every terrain node does alike.

mod api;
pub mod defaults;
mod presence;
pub mod query;
pub mod registry;
mod stats;

use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;

pub(super) use api::{digging_api, terrain_api};
pub use presence::Presence;
pub use stats::Stats;

use crate::physics;

/// The signals that a step owes. They are emitted once the node is no longer borrowed.
#[derive(Default)]
pub struct News {
    pub settled: bool,
    pub ground_changed: Option<Aabb>,
}

impl News {
    pub fn emit<T: Inherits<Object>>(self, node: &Gd<T>) {
        // A handler may free the node, which the engine forbids only during the signal itself.
        let emit = |signal: &str, arguments: &[Variant]| {
            if node.is_instance_valid() {
                node.clone().upcast::<Object>().emit_signal(signal, arguments);
            }
        };
        if let Some(region) = self.ground_changed {
            emit("ground_changed", vslice![region]);
        }
        if self.settled {
            emit("settled", &[]);
        }
    }
}

pub trait Terrain: WithBaseField + Inherits<Node> + Inherits<Object> + Bounds<Declarer = bounds::DeclUser> {
    /// Takes in the changes that send no signal, unless `hurry` does.
    fn prepare(_node: &Gd<Self>) {}

    /// One step with no frame budget, of a node that is not borrowed. Also returns whether it is now settled.
    /// `None` if a script freed it meanwhile.
    fn hurry(node: &mut Gd<Self>, time_left: Duration) -> Option<(News, bool)>;

    /// Runs queued jobs on this thread, or waits a moment for the workers. Returns whether to go on
    /// helping before the next step.
    fn help(node: &Gd<Self>, time_left: Duration) -> bool;
}

/// How long `settle` bakes before it orders more. Many workers would run dry if it first emptied the queue.
pub const TURN: Duration = Duration::from_millis(3);

/// A node's `settle`.
pub fn settle<T: Terrain>(mut node: Gd<T>, timeout_ms: i64) -> bool {
    if !godot::sys::is_main_thread() || !node.upcast_ref::<Node>().is_inside_tree() {
        let class = T::class_id();
        godot_error!("{class}.settle needs the node to be in the scene tree, and the main thread to call it.");
        return false;
    }
    let (start, timeout) = (Instant::now(), Duration::from_millis(timeout_ms.max(0) as u64));
    let left = || timeout.saturating_sub(start.elapsed());
    T::prepare(&node);
    while let Some((news, is_settled)) = node.is_instance_valid().then(|| T::hurry(&mut node, left())).flatten() {
        news.emit(&node);
        if is_settled || left().is_zero() || !node.is_instance_valid() {
            return is_settled;
        }
        let turn = Instant::now();
        while T::help(&node, left()) && !left().is_zero() && turn.elapsed() < TURN {}
    }
    false
}

/// For a node that has moved. Within a tick, characters that ride it must see that at once.
pub fn carry_riders() {
    if godot::sys::is_main_thread() && Engine::singleton().is_in_physics_frame() {
        physics::follow_now();
    }
}

/// For the handler `method` of a signal that any thread may emit. Returns whether it is to run now. If not,
/// the main thread calls it again.
pub fn may_handle<T: Inherits<Node>>(node: &Gd<T>, method: &str) -> bool {
    let may_handle = godot::sys::is_main_thread() || !node.upcast_ref().is_inside_tree();
    if !may_handle {
        node.clone().upcast().call_deferred(method, &[]);
    }
    may_handle
}
