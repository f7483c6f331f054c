//! The books that every streamer keeps.

use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub baked: u64,
    /// Results that were stale when they came.
    pub discarded: u64,
    pub failed: u64,
    pub bake_time: Duration,
}

impl Totals {
    pub fn count_bake(&mut self, time: Duration) {
        self.baked += 1;
        self.bake_time += time;
    }
}

/// An estimate of the share done since the last rest. It only rises, and stays below 1.
#[derive(Default)]
pub struct Progress {
    baked_at_rest: u64,
    pub share: f64,
}

impl Progress {
    pub fn rest(&mut self, totals: &Totals) {
        *self = Progress { baked_at_rest: totals.baked, share: 0.0 };
    }

    /// Each chunk that is `wanted` tends to lead to about one more.
    pub fn advance(&mut self, totals: &Totals, wanted: usize) {
        let done = (totals.baked - self.baked_at_rest) as f64;
        self.share = self.share.max(done / (done + 2.0 * wanted as f64 + 1.0));
    }
}
