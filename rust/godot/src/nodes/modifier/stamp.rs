//! The `CelestialStamp` node.

use std::sync::Arc;

use celestial_core::planet::modifier::{Design, Finish, Form, Outline, Picture, Relief};
use glam::DVec2;
use godot::classes::Texture2D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::mark::{LENGTHS, Mark, Marker, marker_api};
use super::{picture, warning};
use crate::util::checks::{set, set_clamped};
use crate::util::convert::{narrow, rigid, undo};
use crate::util::signals::relay;

/// Levels a disc or a rectangle of a planet's ground to its own height, or adds a heightmap to it.
///
/// Put it under a `CelestialPin`, or anywhere else under a `Celestial`. Queries, colliders, scatter and the
/// picture all see it. Stamps and roads apply in tree order. Its tilt and its scale are ignored.
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
pub struct CelestialStamp {
    /// Off leaves the ground as it would be without it.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    /// `SHAPE_DISC` uses `radius`, and `SHAPE_RECTANGLE` uses `size`.
    #[var(set, hint = ENUM, hint_string = "Disc,Rectangle", usage_flags = [DEFAULT])]
    shape: i64,

    /// Of the disc, along the ground.
    #[export(range = (0.0, 500.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 10.0)]
    radius: f64,

    /// Of the rectangle, along its own X and Z.
    #[export]
    #[var(set)]
    #[init(val = Vector2::new(20.0, 20.0))]
    size: Vector2,

    /// Metres beyond its edge over which the ground eases back to what it was. 0 is a sheer edge.
    #[export(range = (0.0, 200.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 10.0)]
    falloff: f64,

    /// If set, its red channel is added to the ground, and nothing is levelled. It spans the shape, with its
    /// top toward -Z, and its border goes on through the falloff.
    #[export_group(name = "Heightmap")]
    #[export]
    #[var(set)]
    heightmap: Option<Gd<Texture2D>>,

    /// The metres that black adds. Make it negative for a crater.
    #[export(range = (-100.0, 100.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    min_height: f64,

    /// The metres that white adds.
    #[export(range = (-100.0, 100.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = 10.0)]
    max_height: f64,

    /// The colour that it gives the ground. Its alpha is how much of the ground's own it covers.
    #[export_group(name = "Ground")]
    #[export]
    #[var(set)]
    #[init(val = Color::from_rgba(0.5, 0.5, 0.5, 0.0))]
    tint: Color,

    /// Metres beyond its edge over which the tint fades out.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    tint_falloff: f64,

    /// Keeps every scatter layer off it. The falloff is left as it is.
    #[export]
    #[var(set)]
    #[init(val = false)]
    clear_scatter: bool,

    /// `heightmap` as it was last read.
    picture: Option<Result<Arc<Picture>, String>>,
    mark: Mark,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for CelestialStamp {
    fn on_notification(&mut self, notification: Node3DNotification) {
        self.notice(notification);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

marker_api!(
    impl CelestialStamp {
        /// A disc of `radius`.
        #[constant]
        const SHAPE_DISC: i64 = 0;
        /// A rectangle of `size`.
        #[constant]
        const SHAPE_RECTANGLE: i64 = 1;

        #[func]
        fn set_shape(&mut self, value: i64) {
            let has_changed = set(&mut self.shape, value.clamp(Self::SHAPE_DISC, Self::SHAPE_RECTANGLE));
            self.redesign(has_changed);
        }

        #[func]
        fn set_radius(&mut self, value: f64) {
            let has_changed = set_clamped(&mut self.radius, "CelestialStamp.radius", value, LENGTHS);
            self.redesign(has_changed);
        }

        #[func]
        fn set_size(&mut self, value: Vector2) {
            if !value.is_finite() {
                return godot_error!("CelestialStamp.size must be finite, not {value}. It stays {}.", self.size);
            }
            let has_changed = set(&mut self.size, value.coord_max(Vector2::ZERO));
            self.redesign(has_changed);
        }

        #[func]
        fn set_heightmap(&mut self, value: Option<Gd<Texture2D>>) {
            if value != self.heightmap {
                let on_changed = self.base().callable("_on_heightmap_changed");
                relay(&mut self.heightmap, value, &on_changed);
                self.picture = None;
                self.redesign(true);
            }
        }

        #[func]
        fn _on_heightmap_changed(&mut self) {
            if godot::sys::is_main_thread() {
                self.picture.take().into_iter().flatten().for_each(|old| picture::forget(&old));
                self.redesign(true);
            } else {
                self.base_mut().call_deferred("_on_heightmap_changed", &[]);
            }
        }

        #[func]
        fn set_min_height(&mut self, value: f64) {
            let has_changed = set_clamped(&mut self.min_height, "CelestialStamp.min_height", value, -1e9..=1e9);
            self.redesign(has_changed);
        }

        #[func]
        fn set_max_height(&mut self, value: f64) {
            let has_changed = set_clamped(&mut self.max_height, "CelestialStamp.max_height", value, -1e9..=1e9);
            self.redesign(has_changed);
        }

        /// What the editor shows beside the node: why it does nothing, and the remedy.
        #[func]
        fn get_warnings(&self) -> PackedStringArray {
            let no_area = if self.shape == Self::SHAPE_DISC {
                "`radius` is 0. Raise it."
            } else {
                "A side of `size` is 0. Raise it."
            };
            let unreadable =
                self.picture.iter().filter_map(|picture| Some(format!("`heightmap` {}.", picture.as_ref().err()?)));
            let all = warning(&self.base(), self.mark.host.as_ref(), no_area).into_iter().chain(unreadable);
            all.map(|text| GString::from(&text)).collect()
        }
    }
);

impl CelestialStamp {
    pub fn outline(&self) -> Outline {
        match self.shape {
            Self::SHAPE_DISC => Outline::Disc { radius: self.radius },
            _ => Outline::Rectangle { size: DVec2::new(self.size.x.into(), self.size.y.into()) },
        }
    }

    /// For the editor: its edge and the end of its falloff, as pairs of points in its own frame.
    pub fn guide_lines(&self) -> PackedVector3Array {
        let Some(host) = &self.mark.host else { return PackedVector3Array::new() };
        let (pose, own) = (host.pose(), self.base().get_global_transform());
        let at = pose.to_local * rigid(own).unwrap_or_default();
        let to_own = undo(&at);
        let rings = [0.0, self.falloff].map(|margin| self.outline().ring(&at, margin));
        let ends = rings.iter().flat_map(|ring| ring.windows(2)).flatten();
        ends.map(|&point| narrow(to_own.transform_point3(point))).collect()
    }
}

impl Marker for CelestialStamp {
    fn mark(&mut self) -> &mut Mark {
        &mut self.mark
    }

    fn design(&mut self) -> Option<Design> {
        self.base_mut().update_gizmos();
        let picture =
            self.heightmap.as_ref().map(|texture| self.picture.get_or_insert_with(|| picture::of(texture)).clone());
        let relief =
            picture.transpose().ok()?.map(|picture| Relief { picture, black: self.min_height, white: self.max_height });
        let finish = self.finish();
        self.enabled.then_some(Design { form: Form::Pad { outline: self.outline(), relief }, finish })
    }
}
