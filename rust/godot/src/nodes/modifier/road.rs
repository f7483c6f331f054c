//! The `CelestialRoad` node.

use celestial_core::planet::modifier::{Design, Finish, Form, Knot, MOST_KNOTS};
use godot::classes::notify::Node3DNotification;
use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;

use super::mark::{LENGTHS, Mark, Marker, marker_api};
use super::warning;
use crate::util::checks::set_clamped;
use crate::util::convert::widen;

/// Levels a planet's ground along its `curve`.
///
/// The ground is at each point's own height, and climbs evenly from one to the next, following the planet's
/// curve. Handles bend it sideways only. Put it under a `CelestialPin`, or anywhere else under a `Celestial`.
/// Stamps and roads apply in tree order.
#[derive(GodotClass)]
#[class(base = Path3D, init, tool)]
pub struct CelestialRoad {
    /// Off leaves the ground as it would be without it.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// From one side to the other. Its ends are round.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 6.0)]
    width: f64,

    /// Metres beyond its edge over which the ground eases back to what it was. 0 is a sheer edge.
    #[export(range = (0.0, 200.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 6.0)]
    falloff: f64,

    /// The colour that it gives the ground. Its alpha is how much of the ground's own it covers.
    #[export_group(name = "Ground")]
    #[export]
    #[var(set)]
    #[init(val = Color::from_rgba(0.56, 0.47, 0.35, 0.9))]
    tint: Color,

    /// Metres beyond its edge over which the tint fades out.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.6)]
    tint_falloff: f64,

    /// Keeps every scatter layer off it. The falloff is left as it is.
    #[export]
    #[var(set)]
    #[init(val = true)]
    clear_scatter: bool,

    mark: Mark,
    base: Base<Path3D>,
}

#[godot_api]
impl IPath3D for CelestialRoad {
    fn on_notification(&mut self, notification: Node3DNotification) {
        if notification == Node3DNotification::ENTER_TREE {
            let on_changed = self.base().callable("_refresh");
            if !self.base().is_connected("curve_changed", &on_changed) {
                self.base_mut().connect("curve_changed", &on_changed);
            }
        }
        self.notice(notification);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

marker_api!(
    impl CelestialRoad {
        #[func]
        fn set_width(&mut self, value: f64) {
            let has_changed = set_clamped(&mut self.width, "CelestialRoad.width", value, LENGTHS);
            self.redesign(has_changed);
        }

        /// What the editor shows beside the node: why it does nothing, and the remedy.
        #[func]
        fn get_warnings(&self) -> PackedStringArray {
            warning(&self.base(), self.mark.host.as_ref(), "`width` is 0. Raise it.").iter().map(GString::from).collect()
        }
    }
);

impl CelestialRoad {
    fn knots(&self) -> Vec<Knot> {
        let Some(curve) = self.base().get_curve() else { return Vec::new() };
        // One too many is enough to be refused.
        let count = curve.get_point_count().min(MOST_KNOTS as i32 + 1);
        let knot = |index| Knot {
            position: widen(curve.get_point_position(index)),
            before: widen(curve.get_point_in(index)),
            after: widen(curve.get_point_out(index)),
        };
        (0..count).chain((curve.is_closed() && count > 0).then_some(0)).map(knot).collect()
    }
}

impl Marker for CelestialRoad {
    fn mark(&mut self) -> &mut Mark {
        &mut self.mark
    }

    fn design(&mut self) -> Option<Design> {
        let finish = self.finish();
        self.enabled.then(|| Design { form: Form::Road { width: self.width, knots: self.knots() }, finish })
    }
}
