//! The cut: which chunks are drawn, and which are wanted next.
//!
//! It owns no thread and no mesh. Views and bakes go in, in any order; wanted keys and draw lists come out.

mod cull;
mod gauge;
mod horizon;
mod links;
mod listing;
mod morph;
mod reshape;
mod throttle;
mod tree;

use gauge::{Gauge, Rule};
pub use horizon::Occluder;
pub use listing::Listing;
pub use morph::Morph;
use reshape::Pass;
use throttle::Throttle;
pub(crate) use tree::{Chunk, Role, Tree};

use crate::math::View;
use crate::planet::geometry::{Bounds, Key, Lattice, Scope};
use crate::planet::tile::{Layout, Outline, Slot};

/// The epoch of ground that was never the real one, or has been changed by itself.
const STAND_IN: u64 = 0;

/// What the cut is waiting for.
#[derive(Default)]
pub struct Wants {
    /// Most urgent first.
    pub keys: Vec<Key>,
    /// How many of them are in view, and how many of those would replace ground of an old epoch.
    pub in_view: usize,
    pub stale_in_view: usize,
}

pub struct Cut {
    lattice: Lattice,
    pub tree: Tree,
    pub wants: Wants,
    gauge: Gauge,
    throttle: Throttle,
    epoch: u64,
    /// Whether any chunk in the tree may be of an old epoch.
    has_stale: bool,
    /// Counts reshapings.
    pass: u64,
    /// Chunks whose role may not be what the views ask for, with repeats.
    unsettled: Vec<Slot>,
    /// Whether a reshaping would change something even if no eye moved.
    restless: bool,
    screen_error: f64,
    /// The lowest height seen, rounded down. The ground under it hides what is behind.
    pub lowest: f64,
}

impl Cut {
    pub fn new(layout: &Layout) -> Cut {
        Cut {
            lattice: layout.lattice,
            tree: Tree::new(layout),
            wants: Wants::default(),
            gauge: Gauge::new(layout.lattice),
            throttle: Throttle::default(),
            epoch: STAND_IN + 1,
            has_stale: false,
            pass: 1,
            unsettled: Vec::new(),
            restless: true,
            screen_error: 0.0,
            lowest: f64::INFINITY,
        }
    }

    /// Whether nothing is wanted, and nothing will be until a view moves.
    pub fn is_settled(&self) -> bool {
        !self.restless && self.wants.keys.is_empty()
    }

    /// Marks ground as old. It stays drawn until each chunk's new bake is admitted.
    pub fn mark_stale(&mut self, scope: &Scope) {
        let is_everywhere = *scope == Scope::Everywhere;
        self.epoch += u64::from(is_everywhere);
        (self.has_stale, self.restless) = (true, true);
        for slot in 0..self.tree.chunks.len() as Slot {
            match self.tree[slot].role {
                _ if !scope.touches_chunk(self.tree[slot].outline.key, &self.lattice) => {}
                Role::Spare => self.tree.evict(slot),
                _ if !is_everywhere => self.tree[slot].epoch = STAND_IN,
                _ => {}
            }
        }
    }

    /// Takes in a bake of this epoch, or one that only stands in for that: see [`Tree::admit`].
    pub fn admit(&mut self, outline: Outline, is_stand_in: bool) -> Option<(Slot, Option<Key>)> {
        self.note_depth_of(outline.bounds.heights.low);
        self.restless = true;
        let (slot, evicted) = self.tree.admit(outline, if is_stand_in { STAND_IN } else { self.epoch }, self.pass)?;
        self.gauge.look_at(&self.tree, slot, &mut self.unsettled);
        Some((slot, evicted))
    }

    /// Gives a resident chunk the bounds that digging has left it with.
    pub fn reshape_chunk(&mut self, slot: Slot, bounds: Bounds, is_dug: bool, is_dug_away: bool) {
        let chunk = &mut self.tree[slot];
        (chunk.outline.bounds, chunk.is_dug, chunk.is_dug_away) = (bounds, is_dug, is_dug_away);
        self.note_depth_of(bounds.heights.low);
        self.restless = true;
        self.tree.touched.push(slot);
        self.gauge.look_at(&self.tree, slot, &mut self.unsettled);
    }

    /// To be called when a wanted key has failed.
    pub fn reconsider(&mut self) {
        self.restless = true;
    }

    /// Leaves some slack, because each change of the occluder makes every chunk due.
    fn note_depth_of(&mut self, height: f64) {
        if height < self.lowest {
            self.lowest = height - 0.1 * height.abs();
        }
    }

    /// Splits and merges as the views ask and the resident chunks allow, and renews [`Cut::wants`].
    pub fn update(&mut self, views: &[View], screen_error: f64, horizon_cull: bool, has_failed: &dyn Fn(Key) -> bool) {
        if std::mem::replace(&mut self.screen_error, screen_error) != screen_error {
            self.throttle = Throttle::default();
        }
        let reach = self.throttle.detail / screen_error;
        // Triangles dip below their corners: those at the horizon, and the finest if they are large.
        let sag =
            (self.lattice.radius / (reach * reach)).clamp(self.lattice.sag(self.lattice.finest), self.lattice.sag(0));
        let hides = horizon_cull && self.lowest.is_finite();
        let occluder = Occluder { radius: if hides { self.lattice.radius + self.lowest - sag } else { 0.0 } };
        let waiting = self.unsettled.len();
        let moved = self.gauge.advance(&self.tree, views, Rule { reach, occluder }, &mut self.unsettled);
        self.throttle.travel(moved);

        // While keys are wanted, their order follows the views.
        let is_due = self.restless || self.unsettled.len() > waiting || !self.wants.keys.is_empty();
        if is_due || (moved > 0.0 && self.unsettled.iter().any(|&slot| self.is_content(slot))) {
            self.restless = false;
            Pass::run(self, views, has_failed);
        }
        if self.is_settled() && self.throttle.may_raise(&self.tree) {
            self.throttle.raise();
            self.restless = true;
        }
    }

    /// Whether a chunk has the role that the views ask for.
    #[inline]
    fn is_content(&self, slot: Slot) -> bool {
        !self.tree[slot].is_in_tree() || self.gauge.wants_finer(slot) != (self.tree[slot].role == Role::Leaf)
    }

    /// Metres from a chunk's middle to the nearest eye, as bits that sort as the number does.
    pub fn nearness(&self, key: Key) -> Option<u64> {
        self.gauge.nearness(key)
    }

    pub fn is_throttled(&self) -> bool {
        self.throttle.detail < 1.0
    }

    /// A chunk splits within its longest edge times this.
    pub fn reach(&self) -> f64 {
        self.gauge.rule.reach
    }

    /// Whether a leaf is drawn only because its children are not there.
    pub fn is_stand_in(&self, slot: Slot) -> bool {
        self.tree[slot].role == Role::Leaf && self.gauge.wants_finer(slot)
    }

    /// Metres by which the ground must be lowered, so that a leaf too coarse for `view` does not bury it.
    pub fn burial(&self, view: &View) -> f64 {
        let Some(up) = view.eye.try_normalize() else { return 0.0 };
        let Some(mut slot) = self.tree.find(Key::toward(up, 0)) else { return 0.0 };
        let finest = Key::toward(up, self.lattice.finest);
        while let Role::Branch(children) = self.tree[slot].role {
            let quarter = finest.at() >> (finest.depth() - self.tree[slot].outline.key.depth() - 1) & 1;
            slot = children[(quarter.x + 2 * quarter.y) as usize];
        }
        let outline = &self.tree[slot].outline;
        if outline.key == finest || self.tree[slot].is_dug {
            return 0.0;
        }
        let drawn = self.lattice.height_in(outline.key, &outline.heights, up);
        let depth = self.lattice.radius + drawn + (0.1 * outline.edge).min(1.5) - view.eye.length();
        // A leaf is not off by more than about its edge, so an eye deeper than that is really underground.
        if depth > outline.edge { 0.0 } else { depth.max(0.0) }
    }
}
