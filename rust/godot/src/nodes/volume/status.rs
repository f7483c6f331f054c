//! How far along a volume is, and what it costs.

use godot::prelude::*;

use super::CelestialVolume;
use crate::nodes::common::{self, Stats};
use crate::resources::field::{collect_warnings, field_of};

pub(super) const SCALE_WARNING: &str =
    "A volume ignores its scale and its parents'. Reset the scale to 1, and size the field instead.";

#[godot_api(secondary)]
impl CelestialVolume {
    /// Whether all that is wanted now is built, drawn and solid. It is false from the moment a property
    /// changes. A camera's move is noticed within two frames.
    #[func]
    pub(super) fn is_settled(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.is_settled)
            && self.registration.shared.digging.is_at_rest()
            && self.registration.shared.collision.is_settled()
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
        self.running.as_ref().map_or(0, |running| running.streamer.chunks_in_queue() as i64)
    }

    /// An estimate of the share done since the volume was last settled, from 0 to 1.
    #[func]
    fn get_progress(&self) -> f64 {
        let most = if self.is_settled() { 1.0 } else { 0.99 };
        self.running.as_ref().map_or(0.0, |running| running.streamer.progress().min(most))
    }

    /// What the editor shows beside the node: each setting that is amiss, and its remedy.
    #[func]
    pub(super) fn get_warnings(&self) -> PackedStringArray {
        let scale = self.pose().is_scaled().then(|| SCALE_WARNING.to_owned());
        let warnings = scale.into_iter().chain(field_of(self.field.clone()).err().map(|error| error.to_string()));
        warnings.chain(collect_warnings(self.field.clone())).map(|warning| GString::from(&warning)).collect()
    }

    /// What is drawn, held and under way. The numbers are also in the debugger's Monitors tab.
    ///
    /// Now: `chunks`, `triangles`, `depths` (coarsest first), `resident`, `vram_bytes`, `ram_bytes`, `waiting`,
    /// `in_flight`, `colliders`, `device`, and `view_distance` as the budget allows. For the last frame:
    /// `select_ms` and `frame_ms`. In all: `baked`, `discarded`, `failed` and `bake_ms`.
    #[func]
    pub(super) fn get_stats(&self) -> VarDictionary {
        let running = self.running.as_ref();
        let stats = running.map(|running| running.streamer.stats()).unwrap_or_default();
        let picture = running.and_then(|running| running.picture.as_ref());
        let mut all = Stats {
            colliders: self.registration.shared.collision.status().colliders,
            chunks: stats.chunks,
            triangles: stats.triangles,
            resident: stats.resident,
            vram_bytes: if picture.is_some() { stats.vram_bytes } else { 0 },
            ram_bytes: stats.ram_bytes
                + self.registration.shared.digging.bytes()
                + picture.map_or(0, |picture| picture.skylight.bytes()),
            waiting: stats.waiting,
            in_flight: stats.in_flight,
            select_time: stats.select_time,
            frame_time: running.map(|running| running.frame_time).unwrap_or_default(),
            totals: stats.totals,
        }
        .to_dictionary();
        all.set("depths", &stats.levels.iter().rev().map(|&count| count as i32).collect::<PackedInt32Array>());

        all.set("view_distance", stats.view_distance);
        all
    }
}
