//! Asking a map what stands where.

use celestial_core::Error;
use celestial_core::tilemap::{Area, Diorama};
use godot::prelude::*;

use super::CelestialTileWorld;
use super::layers::widen_cell;
use crate::nodes::common::query::{Faces, finite_point, report_error};
use crate::util::convert::{narrow, widen};

#[godot_api(secondary)]
impl CelestialTileWorld {
    /// Reads those cells of every layer again, or all of them if `cells` is empty. A layer of under 10,000 cells,
    /// one with the addon's `tile_layer.gd`, and any layer in the editor are watched without it.
    #[func]
    fn refresh(&mut self, #[opt(default = Rect2i::default())] cells: Rect2i) {
        if !godot::sys::is_main_thread() {
            godot_error!("CelestialTileWorld.refresh reads nodes, so only the main thread may call it.");
            return;
        }
        let corners = [widen_cell(cells.position), widen_cell(cells.position).saturating_add(widen_cell(cells.size))];
        self.read();
        self.running.reader.refresh(Area { min: corners[0].min(corners[1]), max: corners[0].max(corners[1]) });
        self.commit();
    }

    /// The top of what stands on a cell, in metres above the map's ground: 0 for flat ground and off the map, and
    /// negative for water. A building has the height of its ridge on every cell that it is drawn on.
    #[func(gd_self)]
    fn height_at(this: Gd<Self>, cell: Vector2i) -> f64 {
        ask(this, |world, diorama| {
            diorama.top_at(widen_cell(cell)).map_or(0.0, |(_, top)| f64::from(top) * world.pixel_size)
        })
    }

    /// What stands on a cell: `flat`, `water`, `ledge`, `volume`, `prop`, `tree` or `grass`. Empty off the map.
    #[func(gd_self)]
    fn shape_at(this: Gd<Self>, cell: Vector2i) -> StringName {
        ask(this, |_, diorama| diorama.top_at(widen_cell(cell))).map_or("", |(shape, _)| shape.name()).into()
    }

    /// The global point on the ground at the middle of a cell.
    #[func(gd_self)]
    fn cell_position(this: Gd<Self>, cell: Vector2i) -> Vector3 {
        let (size, pose) = ask(this, |world, diorama| (diorama.map.cell_size.as_dvec2(), world.pose()));
        let middle = (widen_cell(cell).as_dvec2() + 0.5) * size;
        narrow(pose.unwrap_or_default().transform_point3(glam::DVec3::new(middle.x, 0.0, middle.y)))
    }

    /// The cell that a global point is over.
    #[func(gd_self)]
    fn cell_at(this: Gd<Self>, point: Vector3) -> Vector2i {
        let Ok(point) = finite_point(point).map_err(|error| report(error, "cell_at")) else {
            return Vector2i::ZERO;
        };
        let (size, pose) = ask(this, |world, diorama| (diorama.map.cell_size.as_dvec2(), world.pose()));
        let pixels = pose.unwrap_or_default().inverse().transform_point3(widen(point));
        Vector2i::new((pixels.x / size.x).floor() as i32, (pixels.z / size.y).floor() as i32)
    }

    /// The solid triangles that touch `region`, three points each, in Godot's winding. Grass and cards are not
    /// solid. For baking navigation and for export. A region of more than 4,000,000 triangles is refused.
    #[func(gd_self)]
    fn get_faces(this: Gd<Self>, region: Aabb) -> PackedVector3Array {
        let (diorama, pose) = ask(this, |world, diorama| (diorama.clone(), world.pose()));
        let found = Faces::find(region, |region, faces| {
            Ok(pose.is_none_or(|pose| diorama.visit_faces(&pose, region, |triangle| faces.add(triangle))))
        });
        found.map_err(|error| report(error, "get_faces")).unwrap_or_default()
    }
}

/// A map has no builder to fail.
fn report(error: Error, query: &str) {
    report_error::<CelestialTileWorld>(&error, query, &Default::default());
}

/// Asks the map as it is now, or on another thread as it was last read.
fn ask<T>(mut node: Gd<CelestialTileWorld>, question: impl FnOnce(&CelestialTileWorld, &Diorama) -> T) -> T {
    let mut world = node.bind();
    if godot::sys::is_main_thread() && (world.running.is_outdated || world.running.reader.has_mail()) {
        drop(world);
        node.bind_mut().read();
        world = node.bind();
    }
    question(&world, world.running.streamer.diorama())
}
