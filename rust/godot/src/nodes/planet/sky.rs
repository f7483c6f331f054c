//! A planet's sea, air and texture layers: from its properties to its picture.

use godot::prelude::*;

use super::Celestial;
use crate::nodes::common::defaults;
use crate::render::{Scenery, Sea, coats_problem};
use crate::util::pose::Pose;

/// What `is_underwater` reads: the water's level, if there is water.
#[derive(Clone, Copy)]
pub struct Tide(Option<f64>);

/// As the water that a new planet will get.
impl Default for Tide {
    fn default() -> Tide {
        Tide(Some(0.0))
    }
}

impl Tide {
    /// The radius of the sea, if that is above `from_centre`.
    pub fn over(self, from_centre: f64, radius: f64) -> Option<f64> {
        self.0.map(|level| Sea::radius(radius, level)).filter(|&sea| from_centre < sea)
    }
}

#[godot_api(secondary)]
impl Celestial {
    #[func]
    pub(super) fn _on_sky_changed(&mut self) {
        let level = self.water.as_ref().map(|water| water.bind().sea().level);
        *self.registration.shared.tide.lock() = Tide(level.or(Tide::default().0.filter(|_| !self.water_is_cleared)));
    }
}

impl Celestial {
    pub(super) fn give_default_sky(&mut self) {
        self.set_water(defaults::or_new(&self.water, self.water_is_cleared, Gd::default));
        self.set_atmosphere(defaults::or_new(&self.atmosphere, self.atmosphere_is_cleared, Gd::default));
    }

    pub(super) fn texture_layers_problem(&self) -> Option<String> {
        coats_problem(self.texture_layers.iter_shared().flatten().count())
    }

    /// The resources are compared, since an array does not signal its changes.
    pub(super) fn draw_sky(&mut self, pose: &Pose) {
        let world = self.base().get_world_3d();
        let Some(running) = &mut self.running else { return };
        let (Some(picture), Some(presence), Some(world)) = (&mut running.picture, &running.presence, world) else {
            return;
        };
        let scenery = Scenery {
            radius: self.radius,
            sea: self.water.as_ref().map(|water| water.bind().sea()),
            weather: self.atmosphere.as_ref().map(|atmosphere| atmosphere.bind().weather()),
            lowest: running.streamer.inner_radius(),
        };
        let layers = &self.texture_layers;
        let coats = (0..layers.len()).filter_map(|index| layers.at(index)).map(|layer| layer.bind().coat());
        picture.adorn(coats, scenery, presence.scene.sun(&world, &pose.to_local).unwrap_or_default(), &pose.to_global);
        picture.keep_dry(|level| running.streamer.dry_land(level));
    }
}
