//! From the node's properties to what the core is told.

use std::sync::Arc;

use celestial_core::planet::geometry::{Lattice, Scope};
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::tile::Layout;
use celestial_core::planet::{Blueprint, Tuning};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::Celestial;
use super::probe::Shared;
use crate::nodes::common::{defaults, may_handle};
use crate::render::{self, Style};
use crate::resources::{self, CelestialNoiseBuilder, Fit};
use crate::util::warnings;

#[godot_api(secondary)]
impl Celestial {
    #[func(gd_self)]
    fn _on_builder_changed(mut this: Gd<Self>) {
        if may_handle(&this, "_on_builder_changed") {
            let old = this.bind().ground();
            this.bind_mut().redesign_in(resources::scope_of_change(), Some(&old));
        }
    }
}

impl Celestial {
    fn lattice(&self) -> Lattice {
        Lattice::new(
            self.radius,
            self.chunk_res as usize,
            self.tile_res as usize,
            self.cell_size,
            self.max_depth as u32,
        )
    }

    pub(super) fn budget_bytes(&self) -> u64 {
        (self.vram_budget_gib * f64::from(1 << 30)) as u64
    }

    pub(super) fn layout(&self) -> Layout {
        Layout::new(self.lattice(), self.scatter.leave_of(self.budget_bytes()), render::device_limits())
    }

    /// The builder, or else the one that the node will get when it enters a tree.
    pub(super) fn builder_or_default(&self) -> Option<Gd<Resource>> {
        defaults::or_new(&self.builder, self.builder_is_cleared, || CelestialNoiseBuilder::new_gd().upcast())
    }

    /// `old` is the ground that the same builder gave before, if any.
    fn fresh_ground(&self, old: Option<&Ground>) -> Arc<Ground> {
        let (lattice, complaint) = (self.lattice(), self.registration.shared.complaint.clone());
        let remote = old.filter(|old| old.lattice == lattice).and_then(|old| old.source.remote());
        let fit =
            Fit { lattice, cell_size: self.cell_size, complaint, known: remote.map(|remote| remote.known.clone()) };
        Arc::new(Ground::new(lattice, resources::surface_of(self.builder_or_default(), &fit)))
    }

    pub(super) fn ground(&self) -> Arc<Ground> {
        self.registration.shared.ground.lock().get_or_insert_with(|| self.fresh_ground(None)).clone()
    }

    pub(super) fn blueprint(&self) -> Blueprint {
        Blueprint { layout: self.layout(), ground: Ground::clone(&self.ground()) }
    }

    pub(super) fn tuning(&self) -> Tuning {
        Tuning {
            screen_error: self.screen_error,
            horizon_cull: self.horizon_cull,
            max_bakes_per_frame: self.max_bakes_per_frame as usize,
            frame_budget: self.frame_budget(),
            waits_for_a_view: self.running.as_ref().is_some_and(|running| running.picture.is_none()),
        }
    }

    pub(super) fn style(&self) -> Style {
        let appearance = self.appearance();
        Style {
            visible: self.base().is_visible_in_tree(),
            layers: appearance.layers,
            cast_shadow: EngineEnum::from_ord(appearance.cast_shadow as i32),
            gi_mode: EngineEnum::from_ord(appearance.gi_mode as i32),
            geomorph: self.geomorph,
            lod_colors: self.lod_colors,
            flat_shaded: self.flat_shaded,
            grain: resources::chain_of(self.builder.clone()).next().map_or(0.0, |builder| builder.dyn_bind().grain()),
        }
    }

    /// The ground has changed. Queries see it at once, and the picture follows.
    pub(super) fn redesign(&mut self) {
        self.redesign_in(Scope::Everywhere, None);
    }

    /// The builder is the one that gave `old`, and has changed within `scope`.
    pub(super) fn redesign_in(&mut self, scope: Scope, old: Option<&Ground>) {
        self.registration.shared.complaint.reset();
        let Shared { ground, placing, .. } = &*self.registration.shared;
        let stamped = placing.reground(&self.fresh_ground(old), &scope);
        *ground.lock() = Some(Arc::new(stamped));
        let scope = placing.take_changes().into_iter().fold(scope, Scope::join);
        if self.running.is_some() {
            self.post_ground(scope.clone());
        }
        self.show_change(scope);
    }

    /// Stamps may have changed. The builder has not, so its surface and its complaint stay as they are.
    pub(super) fn restamp(&mut self) {
        match self.registration.shared.placing.take_changes() {
            Some(scope) => self.show_change(scope),
            None => self.retune(),
        }
    }

    fn show_change(&mut self, scope: Scope) {
        if let Some(running) = self.running.as_mut().filter(|running| running.has_stepped) {
            running.note_change(scope.clone());
        }
        self.rescatter(&scope);
        self.restream(scope);
    }

    /// A budget that allows the same slots needs no rebake.
    pub(super) fn rebudget(&mut self) {
        self.registration.shared.digging.set_budget(self.budget_bytes());
        if self.running.as_ref().is_some_and(|running| running.streamer.latest_layout() != self.layout()) {
            self.restream(Scope::Everywhere);
        }
        self.retune();
    }

    fn restream(&mut self, scope: Scope) {
        if let Some(blueprint) = self.running.is_some().then(|| self.blueprint()) {
            self.running.as_mut().expect("checked above").streamer.redesign(blueprint, scope);
        }
        self.retune();
    }

    /// Something has changed that the next frame will read.
    pub(super) fn retune(&mut self) {
        if let Some(running) = &mut self.running {
            running.is_settled = false;
            self.post_settings();
        }
        warnings::refresh(&self.base());
    }
}
