//! Asking a planet where its ground is.

use celestial_core::planet::geometry::{coordinates_of, direction_at, upright_at};
use celestial_core::planet::heightfield::normal_of;

use celestial_core::Result;
use glam::{DAffine3, DVec3};
use godot::prelude::*;

use super::Celestial;

use super::probe::Probe;
use crate::nodes::common::query::{self, Faces, finite_point, require};
use crate::util::convert::{narrow, to_transform, widen};

/// Runs a query. If it fails, reports why, and gives what `otherwise` makes of the planet.
pub(super) fn answer<T>(
    planet: &Gd<Celestial>,
    query: &str,
    ask: impl FnOnce(&Probe) -> Result<T>,
    otherwise: impl FnOnce(&Probe) -> T,
) -> T {
    let probe = Probe::of(planet);
    ask(&probe).unwrap_or_else(|error| {
        query::report_error::<Celestial>(&error, query, &probe.shared.complaint);
        otherwise(&probe)
    })
}

fn finite<const N: usize>(names: &str, values: [f64; N]) -> Result<[f64; N]> {
    require(values.iter().all(|value| value.is_finite()), values, || format!("{names} must be finite, not {values:?}"))
}

/// In doubles, the square of a 32-bit length neither overflows nor vanishes.
#[inline]
fn is_direction(vector: DVec3) -> bool {
    vector.length_squared().is_normal()
}

impl Probe {
    #[inline]
    fn turned(&self, direction: Vector3) -> DVec3 {
        self.pose.to_local.transform_vector3(widen(direction))
    }

    fn direction(&self, direction: Vector3) -> Result<DVec3> {
        let local = self.turned(direction);
        require(is_direction(local), local, || format!("a direction must be finite and not zero, not {direction}"))
    }

    pub(super) fn point(&self, point: Vector3) -> Result<DVec3> {
        Ok(self.pose.local_point(finite_point(point)?))
    }

    pub(super) fn global_direction(&self, local: DVec3) -> Vector3 {
        narrow(self.pose.to_global.transform_vector3(local))
    }

    fn global_point(&self, local: DVec3) -> Vector3 {
        narrow(self.pose.to_global.transform_point3(local))
    }

    fn altitude(&self, local: DVec3) -> Result<f64> {
        Ok(local.length() - self.ground.radius_at(local.normalize_or(DVec3::Y))?)
    }

    fn north(&self) -> Vector3 {
        self.global_direction(DVec3::Y)
    }

    fn sea_level(&self) -> f64 {
        self.ground.lattice.radius
    }
}

#[godot_api(secondary)]
impl Celestial {
    /// Metres from the centre to the ground. `direction` need not be of unit length.
    #[func(gd_self)]
    fn ground_radius_at(this: Gd<Self>, direction: Vector3) -> f64 {
        answer(&this, "ground_radius_at", |probe| probe.ground.radius_at(probe.direction(direction)?), Probe::sea_level)
    }

    /// `ground_radius_at` for many directions, and several times faster.
    #[func(gd_self)]
    fn ground_radii_at(this: Gd<Self>, directions: PackedVector3Array) -> PackedFloat64Array {
        let ask = |probe: &Probe| {
            let mut bad = Vec::new();
            let mut local: Vec<_> = directions.as_slice().iter().map(|&direction| probe.turned(direction)).collect();
            for (index, local) in local.iter_mut().enumerate().filter(|(_, local)| !is_direction(**local)) {
                bad.extend(probe.direction(directions[index]).err().map(|error| (index, error)));
                *local = DVec3::Y;
            }
            let mut radii = probe.ground.radii_at(&local)?;
            bad.iter().for_each(|&(index, _)| radii[index] = probe.sea_level());
            if let Some((index, failure)) = bad.first() {
                godot_error!(
                    "Celestial.ground_radii_at: {failure}, at index {index}. In all, {} are unusable.",
                    bad.len()
                );
            }
            Ok(radii)
        };
        answer(&this, "ground_radii_at", ask, |probe| vec![probe.sea_level(); directions.len()]).into()
    }

    /// The point of the ground in `direction` from the centre.
    #[func(gd_self)]
    fn ground_position(this: Gd<Self>, direction: Vector3) -> Vector3 {
        let ask = |probe: &Probe| {
            let direction = probe.direction(direction)?.normalize();
            Ok(probe.global_point(direction * probe.ground.radius_at(direction)?))
        };
        answer(&this, "ground_position", ask, |probe| probe.global_point(DVec3::ZERO))
    }

    /// The normal of the ground's triangle in `direction` from the centre.
    #[func(gd_self)]
    fn ground_normal(this: Gd<Self>, direction: Vector3) -> Vector3 {
        let ask = |probe: &Probe| {
            Ok(probe.global_direction(normal_of(probe.ground.triangle_under(probe.direction(direction)?)?)))
        };
        answer(&this, "ground_normal", ask, Probe::north)
    }

    /// Metres from the ground up to `point`; negative below the ground.
    #[func(gd_self)]
    fn altitude_at(this: Gd<Self>, point: Vector3) -> f64 {
        answer(&this, "altitude_at", |probe| probe.altitude(probe.point(point)?), |_| 0.0)
    }

    /// Whether `point` is below the surface of the `water`. It is false if there is none, and in a mine
    /// under dry land.
    #[func(gd_self)]
    fn is_underwater(this: Gd<Self>, point: Vector3) -> bool {
        let ask = |probe: &Probe| {
            let point = probe.point(point)?;
            let Some(sea) = probe.shared.tide.lock().over(point.length(), probe.sea_level()) else { return Ok(false) };
            Ok(!probe.excavation().is_dry_mine(point, sea)?)
        };
        answer(&this, "is_underwater", ask, |_| false)
    }

    /// The unit direction from the centre to `point`. At the centre itself it is north.
    #[func(gd_self)]
    fn up_at(this: Gd<Self>, point: Vector3) -> Vector3 {
        answer(
            &this,
            "up_at",
            |probe| Ok(probe.global_direction(probe.point(point)?.normalize_or(DVec3::Y))),
            Probe::north,
        )
    }

    /// The unit direction of a latitude and longitude, in degrees.
    #[func(gd_self)]
    fn direction_at(this: Gd<Self>, latitude: f64, longitude: f64) -> Vector3 {
        let ask = |probe: &Probe| {
            finite("the latitude and longitude", [latitude, longitude])?;
            Ok(probe.global_direction(direction_at(latitude, longitude)))
        };
        answer(&this, "direction_at", ask, Probe::north)
    }

    /// The latitude of `point` in x and its longitude in y, in degrees.
    #[func(gd_self)]
    fn coordinates_of(this: Gd<Self>, point: Vector3) -> Vector2 {
        let (latitude, longitude) =
            answer(&this, "coordinates_of", |probe| Ok(coordinates_of(probe.point(point)?)), |_| (0.0, 0.0));
        Vector2::new(latitude as real, longitude as real)
    }

    /// A transform `altitude` metres above the ground, with +Y away from the centre and -Z toward
    /// `heading`, in degrees clockwise from north. It is worked out in doubles, for large planets.
    #[func(gd_self)]
    fn surface_transform(
        this: Gd<Self>,
        latitude: f64,
        longitude: f64,
        #[opt(default = 0.0)] altitude: f64,
        #[opt(default = 0.0)] heading: f64,
    ) -> Transform3D {
        let ask = |probe: &Probe| {
            finite("the latitude, longitude, altitude and heading", [latitude, longitude, altitude, heading])?;
            let basis = upright_at(latitude, longitude, heading);
            let origin = basis.y_axis * (probe.ground.radius_at(basis.y_axis)? + altitude);
            let transform = to_transform(probe.pose.to_global * DAffine3::from_mat3_translation(basis, origin));
            require(transform.is_finite(), transform, || {
                format!("an altitude of {altitude:e} m does not fit a transform")
            })
        };
        answer(&this, "surface_transform", ask, |probe| to_transform(probe.pose.to_global))
    }

    /// The latitude, longitude and altitude above the ground of `point`, as `surface_transform` takes them.
    #[func(gd_self)]
    fn geodetic_of(this: Gd<Self>, point: Vector3) -> PackedFloat64Array {
        let ask = |probe: &Probe| {
            let local = probe.point(point)?;
            let (latitude, longitude) = coordinates_of(local);
            Ok([latitude, longitude, probe.altitude(local)?])
        };
        answer(&this, "geodetic_of", ask, |_| [0.0; 3]).into()
    }

    /// Where the segment first enters the ground, as `position` and `normal`; empty on a miss.
    /// It needs no collider, and finds the finest ground whatever is drawn, with its digging and caves.
    #[func(gd_self)]
    fn raycast(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        let ask =
            |probe: &Probe| query::raycast(&probe.pose, [from, to], |from, to| probe.excavation().raycast(from, to));
        answer(&this, "raycast", ask, |_| VarDictionary::new())
    }

    /// The finest triangles that touch `region`, three points each, in Godot's winding. For baking
    /// navigation and for export. A region of more than 4,000,000 triangles is refused.
    #[func(gd_self)]
    fn get_faces(this: Gd<Self>, region: Aabb) -> PackedVector3Array {
        let ask = |probe: &Probe| {
            Faces::find(region, |region, faces| {
                probe
                    .excavation()
                    .visit_faces(&probe.pose.to_global, region.low, region.high, |triangle| faces.add(triangle))
            })
        };
        answer(&this, "get_faces", ask, |_| PackedVector3Array::new())
    }
}
