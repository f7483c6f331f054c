//! Nodes that are placed on a planet: pins, stamps and roads.

mod mark;
mod picture;
mod pin;
mod road;
mod stamp;

use celestial_core::planet::modifier::{Flaw, MOST_KNOTS};
use godot::prelude::*;

pub use stamp::CelestialStamp;

use super::planet::placing::{Host, id_of};

/// Why a node does nothing, and the remedy. `no_area` is that for a shape with none.
fn warning<T: GodotClass>(node: &Gd<T>, host: Option<&Host>, no_area: &str) -> Option<String> {
    let Some(host) = host else {
        return Some("This does nothing without a planet above it. Put it, or its scene, under a Celestial.".into());
    };
    Some(match host.read(|state| state.site.flaw(id_of(node)))? {
        Flaw::Unplaceable => "Its transform or its curve is flat or not finite. Reset it.".into(),
        Flaw::OffTheGround => format!(
            "It is at the planet's centre, or out in space. Put it under a CelestialPin, or bring it to the ground, \
             which is about {} m from the centre.",
            host.radius()
        ),
        Flaw::NoArea => no_area.into(),
        Flaw::TooWide => "It reaches more than a quarter of the way round the planet. Make it, or its falloff, \
                          smaller, or bring it up to the ground."
            .into(),
        Flaw::NoLength => "It has no length. Give its `curve` two points at different places on the ground.".into(),
        Flaw::TooManyKnots => format!("Its `curve` has more than {MOST_KNOTS} points. Split it into several roads."),
        Flaw::NoShortWay => "Two neighbouring points are on opposite sides of the planet. Add one between them.".into(),
    })
}
