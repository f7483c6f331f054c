//! Finds the slabs of a site that may hold surface, and gets their meshes.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::DVec3;

use super::caves::{BLIND, Caves, Sight};
use super::piece::{Block, Piece, TALL};
use super::site::{Column, Sector, Site};
use super::{CAVE_DEPTH, Excavation, FLOOR};
use crate::Error;
use crate::edit::{Mark, Revision, Weigh};
use crate::math::Region;
use crate::sdf::Span;

/// A piece, and the log up to the last edit that touched it.
#[derive(Clone)]
pub(super) struct Kept(Revision, Arc<Piece>);

impl Weigh for Kept {
    fn bytes(&self) -> usize {
        self.1.bytes()
    }
}

impl Excavation {
    pub(super) fn column(&self, site: Site) -> Result<Arc<Column>, Error> {
        if let Some(column) = self.quarry.columns.get(&site) {
            return Ok(column);
        }
        let column = Arc::new(Column::new(self.ground(), site)?);
        self.quarry.columns.put(site, column.clone());
        Ok(column)
    }

    fn floor(&self) -> f64 {
        FLOOR * self.ground().lattice.radius
    }

    /// Whether anything may set the ground in `sector` apart from the heightfield.
    pub(in crate::planet) fn is_worked(&self, sector: &Sector, caves: &Caves) -> bool {
        self.sculpture.touches(sector) || self.underground().is_some() && caves.extent_in(sector).is_some()
    }

    /// The distances from the centre between which edits or caves are.
    pub(super) fn worked_radii(&self, column: &Column, caves: &Caves) -> Option<(f64, f64)> {
        let (ground, edits) = (column.all_radii, self.sculpture.extent_in(&column.sector));
        let caves = self.underground().and_then(|_| caves.extent_in(&column.sector));
        let caves = caves.map(|caves| (caves.low.w.max(ground.low - CAVE_DEPTH), caves.high.w.min(ground.high)));
        let both =
            edits.map(|edits| (edits.low.w, edits.high.w)).into_iter().chain(caves.filter(|(near, far)| near <= far));
        both.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|(near, far)| (near.max(self.floor()), far))
    }

    /// Those of `among` that may hold surface, from the lowest up.
    pub(super) fn slabs(&self, column: &Column, among: RangeInclusive<i64>, caves: &Caves) -> Vec<i64> {
        let worked = self.worked_radii(column, caves).map_or(0..=0, |(near, far)| column.slabs_between(near, far));
        let (low, high) = (*worked.start().max(among.start()), *worked.end().min(among.end()));
        let ground = if among.contains(&0) { 0..=0 } else { low..=low - 1 };
        let (mut pending, mut slabs) = (vec![low.max(1)..=high, ground, low..=high.min(-1)], Vec::new());
        while let Some(range) = pending.pop() {
            if !range.is_empty() && self.span(column, &range, caves).may_be_zero() {
                let (first, last) = range.into_inner();
                let middle = first + (last - first) / 2;
                if first == last { slabs.push(first) } else { pending.extend([middle + 1..=last, first..=middle]) }
            }
        }
        slabs
    }

    fn sight(&self, column: &Column, slabs: &RangeInclusive<i64>, caves: &Caves) -> Sight {
        if self.underground().is_none() || *slabs.start() > 0 {
            return BLIND;
        }
        let sector = column.sector_of(slabs);
        let (centre, radius) = column.ball_of(&sector);
        // The ball leaves out the rim.
        caves.sight(&sector, &Region::about(centre, DVec3::splat(radius + 2.0 * column.layers.thickness())))
    }

    fn span(&self, column: &Column, slabs: &RangeInclusive<i64>, caves: &Caves) -> Span {
        let (heights, sector) = (column.layers.heights_of(slabs), column.sector_of(slabs));
        let (mut natural, ball) = (Span { low: heights.low, high: heights.high }, column.ball_of(&sector));
        if let Some(underground) = self.underground().filter(|_| self.sight(column, slabs, caves) != BLIND) {
            natural.high = natural.high.max(underground.span(&Region::about(ball.0, DVec3::splat(ball.1))).high);
        }
        let span = self.sculpture.span_in(&sector, natural, ball, (slabs.end() - slabs.start() + 1) as usize);
        if sector.near < self.floor() { Span { low: span.low.min(natural.low), ..span } } else { span }
    }

    pub(super) fn piece(&self, column: &Column, slab: i64, caves: &Caves) -> Result<Arc<Piece>, Error> {
        let (sector, sight) = (column.sector_of(&(slab..=slab)), self.sight(column, &(slab..=slab), caves));
        let (key, revision) = ((column.site, slab, sight), self.sculpture.revision_of(&sector));
        if let Some(Kept(then, piece)) = self.quarry.pieces.get(&key) {
            if then == revision {
                return Ok(piece);
            } else if piece.is_air && self.sculpture.has_only_dug(&sector, then) {
                self.quarry.pieces.put(key, Kept(revision, piece.clone()));
                return Ok(piece);
            }
        }
        let first_layer = column.layers.first_of(slab) - 1;
        let heights: [f64; TALL] = std::array::from_fn(|layer| column.layers.height(first_layer + layer as i64));
        // The coarsest slabs are deeper than the planet.
        let innermost = 1e-3 * self.floor();
        let mut points = Vec::with_capacity(TALL * column.radii.len());
        for (&direction, radius) in column.directions.iter().zip(&column.radii) {
            points.extend(heights.iter().map(|height| direction * (radius + height).max(innermost)));
        }
        let Site { face, depth, first, size } = column.site;
        let side = size as usize + 3;
        let name = [1, face.index() as i64, depth.into(), first.x, first.y, slab, sight as i64, 0, 0];
        let mut samples = self.sculpture.block(name, &sector, revision.len, (&points, [TALL, side, side]), || {
            let mut distances = heights.map(|height| height as f32).repeat(column.radii.len());
            if sight != BLIND {
                self.quarry.bedrock.carve(&points, &mut distances, |point| caves.holds(point))?;
            }
            Ok(distances)
        })?;
        // A save from a smaller planet may have edits under the floor.
        if sector.near < self.floor() {
            let samples = Arc::make_mut(&mut samples);
            for index in (0..points.len()).filter(|&index| heights[index % TALL] < 0.0) {
                if points[index].length() < self.floor() {
                    (samples.distances[index], samples.marks[index]) = (heights[index % TALL] as f32, Mark::default());
                }
            }
        }
        let block = Block { column, heights, points: &points, samples: &samples };
        let piece = Arc::new(Piece::new(&block, &self.ground().lattice, &self.sculpture)?);
        self.quarry.pieces.put(key, Kept(revision, piece.clone()));
        Ok(piece)
    }
}
