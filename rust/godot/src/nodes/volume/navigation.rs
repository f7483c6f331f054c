//! Hands a volume's triangles to Godot's own navmesh baking.
//!
//! The navigation classes are experimental, so the bindings leave them out, and they are called by name.

use celestial_core::math::Region;
use glam::{DAffine3, DVec3};
use godot::classes::Engine;
use godot::prelude::*;

use super::CelestialVolume;
use super::baking::ENDLESS_CELLS;
use super::queries::{Probe, answer};
use crate::util::convert::{narrow, to_region, widen};

/// `NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS`.
const ONLY_COLLIDERS: i64 = 1;

/// The server calls it for each node that a bake looks at, until this is dropped.
pub struct Parser {
    server: Gd<Object>,
    rid: Variant,
}

impl Parser {
    /// `None` in an engine that was built without navigation.
    pub fn add(callback: &Callable) -> Option<Parser> {
        let (engine, name) = (Engine::singleton(), "NavigationServer3D");
        let mut server = engine.has_singleton(name).then(|| engine.get_singleton(name))??;
        let rid = server.call("source_geometry_parser_create", &[]);
        server.call("source_geometry_parser_set_callback", &[rid.clone(), callback.to_variant()]);
        Some(Parser { server, rid })
    }
}

impl Drop for Parser {
    fn drop(&mut self) {
        self.server.call("free_rid", vslice![self.rid]);
    }
}

/// From global space to the navmesh's. The geometry does not tell that, but applies it to what it is given.
fn frame_of(geometry: &mut Gd<Resource>) -> DAffine3 {
    const ARM: real = 1024.0;
    let (vertices, indices) = (geometry.call("get_vertices", &[]), geometry.call("get_indices", &[]));
    let probes = [Vector3::ZERO, Vector3::RIGHT, Vector3::UP, Vector3::ZERO, Vector3::BACK, Vector3::UP];
    geometry.call("add_faces", vslice![PackedVector3Array::from(probes.map(|at| at * ARM)), Transform3D::IDENTITY]);
    let all: PackedFloat32Array = geometry.call("get_vertices", &[]).to();
    geometry.call("set_vertices", &[vertices]);
    geometry.call("set_indices", &[indices]);
    let moved = &all.as_slice()[all.len() - 3 * probes.len()..];
    let [origin, x, y, z] = [0, 1, 2, 4].map(|probe| glam::Vec3::from_slice(&moved[3 * probe..]).as_dvec3());
    let [x, y, z] = [x, y, z].map(|end| (end - origin) / f64::from(ARM));
    DAffine3::from_cols(x, y, z, origin)
}

#[godot_api(secondary)]
impl CelestialVolume {
    #[func(gd_self)]
    fn _parse_for_navigation(this: Gd<Self>, navmesh: Gd<Resource>, mut geometry: Gd<Resource>, node: Gd<Node>) {
        if node.instance_id() != this.instance_id() {
            return;
        }
        let layer = if this.bind().collision_enabled { this.bind().collision_layer as u32 } else { 0 };
        let is_solid = layer & navmesh.get("geometry_collision_mask").to::<u32>() != 0;
        if !is_solid && navmesh.get("geometry_parsed_geometry_type").to::<i64>() == ONLY_COLLIDERS {
            return;
        }
        let (filter, to_navmesh) = (navmesh.get("filter_baking_aabb").to::<Aabb>(), frame_of(&mut geometry));
        let offset = widen(navmesh.get("filter_baking_aabb_offset").to());
        let filter = to_region(filter).filter(|_| filter.has_volume());
        let ask = |Probe { design, pose }: &Probe| {
            let region = match (filter, design.bounds()) {
                (Some(filter), _) => Region::about(filter.centre() + offset, filter.half_size()),
                (None, Some(_)) => Region::EVERYWHERE,
                (None, None) => Region::about(DVec3::ZERO, DVec3::splat(ENDLESS_CELLS * design.cell_size())),
            };
            let (mut points, to_global) = (Vec::new(), to_navmesh.inverse());
            let keep = |triangle: [DVec3; 3]| points.extend(triangle.map(|at| narrow(to_global.transform_point3(at))));
            design.visit_faces(&(to_navmesh * pose.to_global), &region, keep)?;
            Ok(points)
        };
        if let Some(points) = answer(&this, "get_faces, for a navigation bake", ask).filter(|points| !points.is_empty())
        {
            geometry.call("add_faces", vslice![PackedVector3Array::from(points), Transform3D::IDENTITY]);
        }
    }
}
