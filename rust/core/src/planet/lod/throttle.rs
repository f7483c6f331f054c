//! Makes the whole cut coarser when its slots run out.

use super::tree::Tree;

pub(super) struct Throttle {
    /// Scales every split distance. It is 1 when there is room.
    pub detail: f64,
    /// Detail may not rise before the eyes have gone this much further, so that it never thrashes.
    cooldown: f64,
}

impl Default for Throttle {
    fn default() -> Self {
        Self { detail: 1.0, cooldown: 0.0 }
    }
}

impl Throttle {
    pub(super) fn travel(&mut self, distance: f64) {
        self.cooldown -= distance;
    }

    /// `cooldown` is how far the eyes must move before the same chunks could fit.
    pub(super) fn lower(&mut self, cooldown: f64) {
        (self.detail, self.cooldown) = (self.detail * 0.88, cooldown);
    }

    pub(super) fn may_raise(&self, tree: &Tree) -> bool {
        self.detail < 1.0 && self.cooldown <= 0.0 && 10 * tree.size < 7 * tree.capacity
    }

    pub(super) fn raise(&mut self) {
        self.detail = (self.detail * 1.06).min(1.0);
    }
}
