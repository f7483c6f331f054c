//! The main thread's work for script builders. A script may call the planet, so none of it runs under a borrow.

use std::time::Duration;

use godot::prelude::*;

use super::Celestial;
use crate::resources::{CelestialBuilder, chain_of};
use crate::script::host::have_exports_changed;

/// The script builders whose exports differ from when they were last looked at.
fn edited_builders(planet: &Gd<Celestial>) -> Vec<Gd<CelestialBuilder>> {
    let builder = planet.bind().builder.clone();
    let scripted = chain_of(builder).filter_map(|builder| builder.into_gd().try_cast().ok());
    scripted.filter_map(|mut builder| have_exports_changed(&mut builder).then_some(builder)).collect()
}

pub fn watch_exports(planet: &Gd<Celestial>) {
    edited_builders(planet).into_iter().for_each(|builder| builder.upcast::<Resource>().emit_changed());
    let underground = planet.bind().underground_watch.clone();
    underground.look();
}

/// Runs `work`, which returns whether it called a script. What a script does to its own exports meanwhile is no edit.
fn run(planet: &Gd<Celestial>, work: impl FnOnce() -> bool) -> bool {
    let has_run = work();
    if has_run && planet.is_instance_valid() {
        edited_builders(planet);
        let underground = planet.bind().underground_watch.clone();
        underground.overlook();
    }
    has_run
}

/// Bakes, or hands out requests, for `budget`. Returns whether there was any such work.
pub fn work_for(planet: &Gd<Celestial>, budget: Duration) -> bool {
    let crew = planet.bind().running.as_ref().map(|running| running.streamer.crew.clone());
    crew.is_some_and(|crew| run(planet, || crew.work_on_main_thread(budget)))
}

/// Catches pins, stamps and colliders up with new ground, bodies and anchors, which may call a script.
pub fn make_solid(planet: &Gd<Celestial>, ignore_budget: bool) {
    super::placing::step(planet);
    if !planet.is_instance_valid() {
        return;
    }
    // A physics material does not always signal its changes.
    planet.bind().post_settings();
    crate::physics::catch_up(ignore_budget);
}
