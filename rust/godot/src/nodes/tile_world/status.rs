//! How far along a map is, what it costs, and what is wrong with it.

use godot::classes::Engine;
use godot::prelude::*;

use super::CelestialTileWorld;
use crate::nodes::common::{Stats, settle};
use crate::util::checks::set;
use crate::util::warnings;

const NO_SOURCE: &str = "It has no `source`. Point that at a TileMapLayer, or at a node with several below it.";

#[godot_api(secondary)]
impl CelestialTileWorld {
    /// Whether all that is wanted now is built, drawn and solid. It is false from the moment a property, the
    /// profile or the TileSet changes. Painted cells and a camera's move are noticed within two frames.
    #[func]
    fn is_settled(&self) -> bool {
        self.running.is_settled && !self.running.reader.has_mail() && self.running.collision.mailbox.is_settled()
    }

    /// For loading screens: works without frame budgets until settled, or for `timeout_ms`.
    /// Returns whether it is settled. Call it on the main thread, with the cameras in place.
    #[func(gd_self)]
    fn settle(this: Gd<Self>, timeout_ms: i64) -> bool {
        settle(this, timeout_ms)
    }

    /// The chunks that are wanted and not yet applied.
    #[func]
    fn chunks_in_queue(&self) -> i64 {
        self.running.streamer.chunks_in_queue() as i64
    }

    /// The share done since the map was last settled, from 0 to 1.
    #[func]
    fn get_progress(&self) -> f64 {
        if self.is_settled() { 1.0 } else { self.running.streamer.progress() }
    }

    /// What the editor shows beside the node: each thing that is amiss, and its remedy.
    #[func]
    pub(super) fn get_warnings(&self) -> PackedStringArray {
        self.problems().map(GString::from).collect()
    }

    /// What is drawn, held and under way. The numbers are also in the debugger's Monitors tab.
    ///
    /// Now: `chunks`, `triangles`, `resident`, `vram_bytes`, `ram_bytes`, `waiting`, `in_flight`, `colliders` and
    /// `device`. For the last frame: `select_ms` and `frame_ms`. In all: `baked`, `discarded`, `failed` and `bake_ms`.
    #[func]
    pub(super) fn get_stats(&self) -> VarDictionary {
        let (running, streamer) = (&self.running, &self.running.streamer);
        let ((chunks, triangles), totals) = (streamer.size(), streamer.totals);
        let stats = Stats {
            chunks,
            triangles,
            resident: chunks,
            vram_bytes: running.picture.as_ref().map_or(0, |picture| picture.meshes.bytes()),
            ram_bytes: running.reader.bytes() + streamer.diorama().model_bytes(),
            waiting: streamer.chunks_in_queue().saturating_sub(streamer.in_flight()),
            in_flight: streamer.in_flight(),
            colliders: running.collision.mailbox.status().colliders,
            select_time: streamer.select_time,
            frame_time: running.frame_time,
            totals,
        };
        stats.to_dictionary()
    }
}

impl CelestialTileWorld {
    fn problems(&self) -> impl Iterator<Item = &str> {
        let no_source = self.get_source().is_none().then_some(NO_SOURCE);
        no_source.into_iter().chain(self.running.reader.problems().map(String::as_str))
    }

    /// Each is reported once, when it appears. In the editor, where a map is often half set up, it is only shown.
    pub(super) fn report_problems(&mut self) {
        let (problems, old): (Vec<String>, _) =
            (self.problems().map(str::to_owned).collect(), self.running.reported.clone());
        if !set(&mut self.running.reported, problems) {
            return;
        } else if Engine::singleton().is_editor_hint() {
            return warnings::refresh(&self.base());
        }
        for problem in self.running.reported.iter().filter(|problem| !old.contains(problem)) {
            let name = self.base().get_name();
            match problem == NO_SOURCE {
                // A source that was taken away, or freed with its scene, is no mistake.
                true if self.has_had_source => {}
                true => godot_warn!("CelestialTileWorld {name}: {problem}"),
                false => godot_error!("CelestialTileWorld {name}: {problem}"),
            }
        }
    }
}
