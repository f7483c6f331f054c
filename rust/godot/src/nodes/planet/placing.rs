//! A planet's side of its pins, stamps and roads.
//!
//! A change reaches queries and colliders at once. The picture hears of it once a frame, so that a
//! stamp which is moved twice in between rebakes only where it began and where it ended.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::mem::DropGuard;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use celestial_core::planet::geometry::Scope;
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::modifier::{Id, Site};
use celestial_core::planet::source::Workplace;
use glam::DAffine3;
use godot::classes::Engine;
use godot::prelude::*;
use godot::sys::is_main_thread;
use parking_lot::Mutex;

use super::Celestial;
use super::probe::{Probe, Shared};
use crate::util::convert::{to_transform, widen};
use crate::util::pose::Pose;
use crate::util::warnings;

/// Up to this radius, a child's 32-bit transform is good to a millimetre.
const SMALL_RADIUS: f64 = 4096.0;
/// With more stamps than this, a new tree order is looked into once a frame and not at once.
const FEW_STAMPS: usize = 256;

thread_local! {
    static IS_MOVING: Cell<bool> = const { Cell::new(false) };
}

/// Whether nodes are being moved to keep them where they are on a planet, and not by the user.
pub fn is_keeping_in_place() -> bool {
    IS_MOVING.get()
}

fn keep_in_place(work: impl FnOnce()) {
    let _guard = DropGuard::new(IS_MOVING.replace(true), |outer| IS_MOVING.set(outer));
    work();
}

/// Runs `work`, which shifts the world's origin, and then puts each pin where its planet's doubles say.
pub fn shift_with_pins(work: impl FnOnce()) {
    keep_in_place(work);
    Probe::planets_where(|shared| shared.placing.state.lock().is_some())
        .iter()
        .for_each(|planet| Host::of(planet).follow());
}

pub fn id_of<T: GodotClass>(node: &Gd<T>) -> Id {
    node.instance_id().to_i64() as Id
}

fn node_of(id: Id) -> Option<Gd<Node3D>> {
    Gd::try_from_instance_id(InstanceId::from_i64(id as i64)).ok()
}

#[derive(Default)]
pub struct Placing {
    /// `None` until something is placed. It is never locked during a call to a script.
    state: Mutex<Option<State>>,
    /// Whether pins may be waiting for the builder's heights.
    is_behind: AtomicBool,
}

pub struct State {
    pub site: Site,
    /// Pins that are not the planet's own children, and so cannot follow it as children do.
    pub distant_pins: HashSet<Id>,
    /// Stamps that do not move with the planet, such as those under a plain `Node`.
    pub loose_stamps: HashSet<Id>,
    /// Each node that has stamps below it: how many, and its children when last counted.
    parents: HashMap<Id, (usize, i32)>,
    may_be_reordered: bool,
    /// The planet's pose when pins were last placed, and whether all were placed in the world's frame.
    followed: (DAffine3, bool),
}

impl State {
    /// A pin's transform, and whether it is a global one.
    fn transform_of(&self, pin: Id) -> Option<(Transform3D, bool)> {
        let (pose, is_global) = (self.site.pin_pose(pin)?, self.followed.1 || self.distant_pins.contains(&pin));
        Some((to_transform(if is_global { self.followed.0 * pose } else { pose }), is_global))
    }

    fn check_order(&mut self) {
        if std::mem::take(&mut self.may_be_reordered) {
            let mut nodes: Vec<_> =
                self.site.stamp_ids().map(|id| node_of(id).expect("a stamp leaves before it is freed")).collect();
            if !nodes.is_sorted_by(|a, b| b.is_greater_than(a)) {
                nodes.sort_by(|a, b| a.is_greater_than(b).cmp(&b.is_greater_than(a)));
                self.site.reorder(nodes.iter().map(id_of).collect());
            }
        }
    }
}

impl Placing {
    fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> Option<T> {
        self.state.lock().as_mut().map(work)
    }

    pub fn is_at_rest(&self) -> bool {
        self.with(|state| state.site.is_at_rest() && !state.may_be_reordered).unwrap_or(true)
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind.load(Ordering::Relaxed)
    }

    /// The builder now gives `ground`, which differs within `scope`. Returns it with the stamps on it.
    pub fn reground(&self, ground: &Ground, scope: &Scope) -> Ground {
        let stamps = self.with(|state| {
            state.site.reground(ground.lattice, scope);
            state.site.settle();
            self.is_behind.store(true, Ordering::Relaxed);
            state.site.stamps()
        });
        ground.with_stamps(stamps.unwrap_or_default())
    }

    /// Where stamps have changed since the picture last heard.
    pub fn take_changes(&self) -> Option<Scope> {
        self.with(|state| state.site.take_changes()).flatten()
    }
}

/// The planet that a node is placed on. Nothing here borrows it, so it may be used at any time.
#[derive(Clone)]
pub struct Host {
    pub planet: Gd<Celestial>,
    shared: Arc<Shared>,
}

impl Host {
    pub fn of(planet: &Gd<Celestial>) -> Host {
        Host { planet: planet.clone(), shared: Probe::shared(planet) }
    }

    /// The nearest planet above a node that is in the tree.
    pub fn above(node: &Node) -> Option<Host> {
        let planet =
            std::iter::successors(node.get_parent(), |node| node.get_parent()).find_map(|node| node.try_cast().ok())?;
        let host = Host::of(&planet);
        let lattice = host.ground().lattice;
        host.shared.placing.state.lock().get_or_insert_with(|| State {
            site: Site::new(lattice),
            distant_pins: HashSet::new(),
            loose_stamps: HashSet::new(),
            parents: HashMap::new(),
            may_be_reordered: false,
            followed: (DAffine3::IDENTITY, false),
        });
        Some(host)
    }

    pub(super) fn ground(&self) -> Arc<Ground> {
        self.shared.ground.lock().clone().expect("a planet that has been in a tree has ground")
    }

    pub fn pose(&self) -> Pose {
        self.shared.pose(self.planet.upcast_ref())
    }

    pub fn radius(&self) -> f64 {
        self.ground().lattice.radius
    }

    pub fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        self.shared.placing.with(|state| read(state)).expect("`above` made it")
    }

    /// Makes a change, and carries it through. It may call the builder, and moves pins.
    pub fn edit(&self, change: impl FnOnce(&mut State)) {
        self.shared.placing.with(change);
        let surface = self.ground().source.clone();
        // A builder that blocks is asked once a frame, for all pins together.
        self.catch_up(surface.is_ready() && surface.workplace() != Workplace::Workers);
    }

    pub fn catch_up(&self, may_ask_builder: bool) {
        let placing = &self.shared.placing;
        if !is_main_thread() || is_keeping_in_place() {
            return;
        }
        placing.is_behind.store(!may_ask_builder, Ordering::Relaxed);
        if may_ask_builder && let Some(mut survey) = placing.with(|state| state.site.survey()).flatten() {
            let ground = self.ground();
            survey
                .take(&ground.lattice, &*ground.source)
                .unwrap_or_else(|failure| self.shared.complaint.make(&failure));
            placing.with(|state| state.site.learn(survey));
        }
        let settle = |State { site, .. }: &mut State| {
            site.settle();
            (site.take_fresh().map(|scope| (site.stamps(), scope)), site.take_moved())
        };
        let Some((fresh, moved)) = placing.with(settle) else { return };
        if let Some((stamps, scope)) = fresh {
            let old = self.ground();
            let ground = Arc::new(old.with_stamps(stamps));
            self.shared.digging.reground(&old, &ground, &scope);
            *self.shared.ground.lock() = Some(ground.clone());
            self.shared.post_ground(ground, scope);
        }
        self.follow();
        if !moved.is_empty() && Engine::singleton().is_editor_hint() {
            moved.iter().filter_map(|&id| node_of(id)).for_each(|node| warnings::refresh(&node));
        }
        self.place(moved);
    }

    /// The transform that a pin has been given, and whether it is a global one.
    pub fn transform_of(&self, pin: Id) -> Option<(Transform3D, bool)> {
        self.read(|state| state.transform_of(pin))
    }

    pub fn place(&self, pins: impl IntoIterator<Item = Id>) {
        for pin in pins {
            if let Some((mut node, (transform, is_global))) = node_of(pin).zip(self.transform_of(pin)) {
                keep_in_place(|| {
                    node.set_as_top_level(is_global);
                    node.set_transform(transform);
                });
            }
        }
    }

    /// Catches up with where the planet is. On a small planet, its own children need nothing.
    pub fn follow(&self) {
        let is_unused = || self.shared.placing.state.lock().is_none();
        if !is_main_thread()
            || is_keeping_in_place()
            || is_unused()
            || !self.planet.is_instance_valid()
            || !self.planet.is_inside_tree()
        {
            return;
        }
        let pose = self.pose();
        // After origin shifts, the node's own transform is only a rounding of the pose.
        let has_drifted = widen(self.planet.get_global_position()).distance(pose.to_global.translation) > 1e-3;
        let now = (pose.to_global, self.radius() > SMALL_RADIUS || pose.is_scaled() || has_drifted);
        let due = self.shared.placing.with(|state| {
            let before = std::mem::replace(&mut state.followed, now);
            let pins = || {
                if now.1 || before.1 {
                    state.site.pin_ids().collect()
                } else {
                    Vec::from_iter(state.distant_pins.clone())
                }
            };
            (before != now).then(|| (pins(), state.loose_stamps.clone()))
        });
        if let Some((pins, loose_stamps)) = due.flatten() {
            self.place(pins);
            loose_stamps.into_iter().filter_map(node_of).for_each(|mut stamp| _ = stamp.call_deferred("_refresh", &[]));
        }
    }

    fn on_order_changed(&self, parent: Id) -> Callable {
        self.planet.callable("_on_child_order_changed").bind(vslice![parent as i64])
    }

    /// Gives a stamp its place in the order, and watches for that to change. Returns what it watches.
    pub fn enrol(&self, stamp: &Gd<Node3D>) -> Vec<Gd<Node>> {
        let top = self.planet.get_parent();
        let above = std::iter::successors(stamp.get_parent(), |node| node.get_parent());
        let mut parents: Vec<_> = above.take_while(|node| Some(node) != top.as_ref()).collect();
        self.shared.placing.with(|state| {
            state
                .site
                .add_stamp(id_of(stamp), |other| node_of(other).is_some_and(|other| stamp.is_greater_than(&other)));
            for parent in &mut parents {
                let id = id_of(parent);
                let (stamps, _) = state.parents.entry(id).or_insert_with(|| {
                    parent.connect("child_order_changed", &self.on_order_changed(id));
                    (0, count_children(parent))
                });
                *stamps += 1;
            }
        });
        parents
    }

    pub fn dismiss(&self, stamp: Id, parents: Vec<Gd<Node>>) {
        self.edit(|state| {
            state.site.remove_stamp(stamp);
            state.loose_stamps.remove(&stamp);
            for mut parent in parents {
                let id = id_of(&parent);
                let (stamps, _) = state.parents.get_mut(&id).expect("`enrol` counted it");
                *stamps -= 1;
                if *stamps == 0 {
                    state.parents.remove(&id);
                    parent.disconnect("child_order_changed", &self.on_order_changed(id));
                }
            }
        });
    }
}

fn count_children(node: &Node) -> i32 {
    node.get_child_count_ex().include_internal(true).done()
}

/// One frame's work, before the planet's step. It may call a script.
pub(super) fn step(planet: &Gd<Celestial>) {
    let host = Host::of(planet);
    if host.shared.placing.is_at_rest() {
        return host.follow();
    }
    host.shared.placing.with(State::check_order);
    host.catch_up(host.ground().source.is_ready());
    if planet.is_instance_valid() {
        planet.clone().bind_mut().restamp();
    }
}

#[godot_api(secondary)]
impl Celestial {
    #[func(gd_self)]
    fn _on_child_order_changed(this: Gd<Self>, parent: i64) {
        let Ok(node) = Gd::<Node>::try_from_instance_id(InstanceId::from_i64(parent)) else { return };
        let (host, count) = (Host::of(&this), count_children(&node));
        // Adding or removing a child sends the same signal, and leaves the others in order.
        let is_move =
            |state: &mut State| Some(std::mem::replace(&mut state.parents.get_mut(&(parent as Id))?.1, count) == count);
        if host.shared.placing.with(is_move).flatten() == Some(true) && count > 1 {
            host.edit(|state| {
                state.may_be_reordered = true;
                if state.site.stamp_ids().len() <= FEW_STAMPS {
                    state.check_order();
                }
            });
        }
    }
}
