//! Ordering from a remote baker, and from its fallback until the baker answers.

use crate::Error;
use std::time::Instant;

use super::{Globe, Ledger, Tuning};
use crate::planet::geometry::Patch;
use crate::planet::heightfield::Ground;
use crate::planet::source::deferred::{Remote, Request};
use crate::task::Crew;

/// Unanswered requests that a remote baker has at one time.
const MOST_REQUESTS: usize = 64;

impl Globe {
    pub(super) fn order_remotely(
        &mut self,
        remote: &Remote,
        tuning: &Tuning,
        room: usize,
        crew: &Crew,
        ledger: &mut Ledger,
    ) {
        for key in self.stream.expire(remote.timeout) {
            ledger
                .fail(Error::timeout(format!("{} did not answer a request within its `request_timeout`", remote.name)));
            remote.known.fail(key, false);
            self.note_failure(key);
        }
        // A chunk that has a stand-in is stale, and is wanted again as such.
        let (mut wanted, mut missing) = (remote.known.asked(), Vec::new());
        let (start, lattice) = (Instant::now(), self.blueprint.layout.lattice);
        let mut presses = tuning.max_bakes_per_frame;
        for key in self.cut.wants.keys.clone() {
            match &remote.fallback {
                _ if self.cut.tree.slot_of(key).is_some() && self.kept.has(key) => {
                    if presses > 0 {
                        let tile = self.kept.press(&Patch { lattice, key }, &self.stamps());
                        ledger.totals.baked += 1;
                        self.admit(tile, false);
                        presses = if start.elapsed() < tuning.frame_budget { presses - 1 } else { 0 };
                    }
                }
                _ if self.cut.tree.slot_of(key).is_some() => wanted.push(key),
                Some(_) if !self.has_real_ground || key.depth() == 0 => missing.push(key),
                None if key.depth() == 0 => self.stand_in_with_sphere(key),
                _ => wanted.push(key),
            }
        }
        // A chunk can be asked for again once its failure has been trimmed from what is known.
        wanted.iter().filter(|&&key| self.stream.has_failed(key)).for_each(|&key| remote.known.fail(key, true));
        if let Some(fallback) = &remote.fallback {
            let orders =
                self.stand_ins.want(&missing, tuning.max_bakes_per_frame, if fallback.is_ready() { room } else { 0 });
            if !orders.is_empty() {
                let ground = Ground { source: fallback.clone(), ..self.blueprint.ground.clone() };
                self.dispatch(&ground, orders, crew);
            }
        }
        let mut orders = self.stream.want(&wanted, tuning.max_bakes_per_frame, room.min(MOST_REQUESTS));
        if !orders.is_empty() {
            orders.sort_by_cached_key(|order| self.cut.nearness(order.key));
            let surface = self.blueprint.ground.source.clone();
            crew.main_thread.push(move || {
                let remote = surface.remote().expect("it was remote when the orders were placed");
                orders.retain(|order| !order.is_cancelled());
                if !orders.is_empty() {
                    remote.baker.begin(orders.into_iter().map(|order| Request::new(remote, order)).collect());
                }
            });
        }
    }
}
