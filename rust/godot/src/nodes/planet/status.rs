//! How far along a planet is, and what it costs.

use godot::prelude::*;

use super::Celestial;
use crate::nodes::common::{self, Stats};
use crate::resources::chain_of;

#[godot_api(secondary)]
impl Celestial {
    /// Whether all that is wanted now is built, drawn and solid. It is false from the moment a property
    /// changes. A camera's move is noticed within two frames.
    #[func]
    pub(super) fn is_settled(&self) -> bool {
        let journal = self.registration.shared.digging.link.journal();
        let running = self.running.as_ref().filter(|running| journal.rests_at(running.dug_to.revision()));
        running.is_some_and(|running| running.is_settled && running.streamer.is_settled())
            && !self.has_new_layers()
            && self.registration.shared.collision.is_settled()
            && self.registration.shared.placing.is_at_rest()
    }

    /// For loading screens: works without frame budgets until settled, or for `timeout_ms`.
    /// Returns whether it is settled. Call it on the main thread, with the cameras in place.
    #[func(gd_self)]
    fn settle(this: Gd<Self>, timeout_ms: i64) -> bool {
        common::settle(this, timeout_ms)
    }

    /// The chunks that are wanted and not yet applied.
    #[func]
    fn chunks_in_queue(&self) -> i64 {
        self.running.as_ref().map_or(0, |running| (running.streamer.chunks_in_queue() + self.scatter.waiting()) as i64)
    }

    /// An estimate of the share done since the planet was last settled, from 0 to 1.
    #[func]
    fn get_progress(&self) -> f64 {
        match &self.running {
            _ if self.is_settled() => 1.0,
            Some(running) if !running.streamer.is_settled() => self.scatter.progress(running.streamer.progress()),
            Some(_) if !self.scatter.is_settled() => self.scatter.progress(1.0),
            _ => 0.0,
        }
    }

    /// What is drawn, held and under way. The numbers are also in the debugger's Monitors tab.
    ///
    /// Now: `chunks`, `dug_chunks`, `triangles`, `depths`, `stand_ins`, `shadow_chunks`, `resident`, `slots`,
    /// `vram_bytes`, `ram_bytes`, `waiting`, `in_flight`, `colliders`, `samplers` and `device`. For the last frame:
    /// `select_ms` and `frame_ms`. In all: `baked`, `discarded`, `failed`, `executes` and `bake_ms`.
    /// Of the scatter layers: `scatter_instances`, `scatter_bytes` and `scatter_colliders` now, `scatter_ms` for
    /// the last frame, and `scatter_placed` in all.
    #[func]
    pub(super) fn get_stats(&self) -> VarDictionary {
        let running = self.running.as_ref();
        let stats = running.map(|running| running.streamer.stats()).unwrap_or_default();
        let picture = running.and_then(|running| running.picture.as_ref());
        let is_on_gpu = chain_of(self.builder.clone()).next().is_some_and(|builder| builder.dyn_bind().is_on_gpu());
        let mut all = Stats {
            chunks: stats.chunks,
            triangles: stats.triangles,
            resident: stats.resident,
            vram_bytes: picture.map_or(0, |picture| picture.bytes + picture.dug_bytes()),
            ram_bytes: stats.ram_bytes + picture.map_or(0, |picture| picture.mirrored_bytes()),
            waiting: stats.waiting,
            in_flight: stats.in_flight,
            colliders: self.registration.shared.collision.status().colliders,
            select_time: stats.select_time,
            frame_time: running.map(|running| running.frame_time).unwrap_or_default(),
            totals: stats.totals,
        }
        .to_dictionary();
        all.set("dug_chunks", stats.dug_chunks as i64);
        all.set("depths", &stats.depths.iter().map(|&count| count as i32).collect::<PackedInt32Array>());
        all.set("stand_ins", stats.stand_ins as i64);
        all.set("shadow_chunks", stats.casters as i64);
        all.set("slots", self.layout().slots as i64);
        all.set("device", if is_on_gpu { "gpu" } else { "cpu" });
        all.set("samplers", picture.map_or(0, |picture| picture.get_sampler_count() as i64));
        all.set("executes", picture.map_or(0, |picture| picture.executes as i64));
        self.scatter.add_stats(all)
    }
}
