//! Trees, props, fences, grass and cards: each is built once, and stamped wherever it stands.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{IVec2, Vec2, Vec3};
use parking_lot::RwLock;
use rustc_hash::{FxHashMap, FxHasher};

use super::mesher::{Coat, Mesher, Pass};
use super::sprite::{Face, Sprite};
use super::voxels::Body;
use super::{Builder, hull, voxels};
use crate::mesh::{Placement, Surface};
use crate::tilemap::analysis::{Part, Thing};
use crate::tilemap::area::{Area, EAST, NORTH, SOUTH, WEST};
use crate::tilemap::map::{Piece, Shape};

/// Its origin is on the ground, under its middle.
pub struct Model {
    /// No other model has it.
    pub id: u64,
    pub surfaces: Vec<(Coat, Surface)>,
    /// The lowest and highest corner.
    pub bounds: [Vec3; 2],
    /// Where it stands on the map, from the corner of its first cell.
    foot: Vec2,
}

/// The models built so far, by a hash of what they were built from.
#[derive(Default)]
pub(crate) struct Workshop(RwLock<FxHashMap<u64, Arc<Model>>>);

impl Workshop {
    pub(crate) fn bytes(&self) -> usize {
        let models = self.0.read();
        models.values().flat_map(|model| &model.surfaces).map(|(_, surface)| surface.bytes()).sum()
    }

    pub(crate) fn clear(&self) {
        *self.0.write() = FxHashMap::default();
    }
}

#[derive(Clone, Copy, Hash)]
enum Form {
    Hull,
    Voxels(Body),
    /// Two pictures that cross.
    Tuft,
    Card,
}

impl<'m> Builder<'m> {
    pub(super) fn thing_of(&mut self, cell: IVec2, piece: &'m Piece) -> Rc<Thing<'m>> {
        self.survey.thing(Part { cell, piece, blob: 0 })
    }

    /// Stamps the things that have their foot in a cell. `parts` is scratch space.
    pub(crate) fn furnish(&mut self, cell: IVec2, parts: &mut Vec<Part<'m>>) {
        self.survey.parts(cell, parts);
        for part in parts.drain(..) {
            let thing = self.survey.thing(part);
            if thing.foot().key() == part.key() {
                self.visit_stamps(&thing, Self::stamp);
            }
        }
    }

    fn stamp(&mut self, model: Arc<Model>, placement: Placement) {
        match self.stamps.iter_mut().find(|(known, _)| known.id == model.id) {
            Some((_, copies)) => copies.push(placement),
            None => self.stamps.push((model, vec![placement])),
        }
    }

    /// The top of a thing, in pixels.
    pub(crate) fn top_of(&mut self, thing: &Thing<'m>) -> Option<f32> {
        let mut tops = Vec::new();
        self.visit_stamps(thing, |_, model, placement| tops.push(placement[1][3] + model.bounds[1].y));
        tops.into_iter().reduce(f32::max)
    }

    pub(crate) fn visit_stamps(&mut self, thing: &Thing<'m>, mut visit: impl FnMut(&mut Self, Arc<Model>, Placement)) {
        let foot = thing.foot();
        let first = Area::around(thing.parts.iter().map(|part| part.cell)).min;
        let level = self.level(foot.cell) as f32;
        let corner = self.corner(first, foot.piece.shift, level);
        let mut stamp = |builder: &mut Self, parts: &[Part], form, crop, is_turned| {
            let model = builder.model(parts, form, crop);
            let at = corner + Vec3::new(model.foot.x, 0.0, model.foot.y);
            // Turned, its east end points south.
            let placement = match is_turned {
                true => [[0.0, 0.0, -1.0, at.x], [0.0, 1.0, 0.0, at.y], [1.0, 0.0, 0.0, at.z]],
                false => [[1.0, 0.0, 0.0, at.x], [0.0, 1.0, 0.0, at.y], [0.0, 0.0, 1.0, at.z]],
            };
            if !model.surfaces.is_empty() {
                visit(builder, model, placement);
            }
        };
        let form = match thing.shape {
            Shape::Tree => Form::Hull,
            Shape::Prop => Form::Voxels(Body::Guessed),
            Shape::Furniture => Form::Voxels(Body::Boxy),
            Shape::Grass => Form::Tuft,
            Shape::Card => Form::Card,
            _ => return,
        };
        if !thing.is_fence {
            return stamp(self, &thing.parts, form, Area::ALL, false);
        }
        let (fence, size) = (self.survey.fence(foot), self.cell.max);
        let rows = Area { min: IVec2::new(0, fence.rows[0]), max: size.with_y(fence.rows[1]) };
        let lies_across = fence.arms[EAST] || fence.arms[WEST];
        let rail = |open| Form::Voxels(Body::Rail(open));
        match fence.straight {
            Some(piece) => {
                if lies_across || !fence.arms[NORTH] && !fence.arms[SOUTH] {
                    stamp(self, &[foot], rail(fence.joins), rows, false);
                }
                if fence.arms[NORTH] || fence.arms[SOUTH] {
                    // At a corner, the arm starts behind the post.
                    let near = if lies_across { (size.x / 8).max(1) + 1 } else { 0 };
                    let from = if fence.arms[NORTH] { 0 } else { size.x / 2 + near };
                    let to = if fence.arms[SOUTH] { size.x } else { size.x / 2 - near };
                    let crop = Area { min: rows.min.with_x(from), max: rows.max.with_x(to) };
                    stamp(self, &[Part { piece, ..foot }], rail([fence.arms[NORTH], fence.arms[SOUTH]]), crop, true);
                }
            }
            None => stamp(self, &[foot], rail([false; 2]), rows, !lies_across),
        }
    }

    fn model(&self, parts: &[Part], form: Form, crop: Area) -> Arc<Model> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut hasher = FxHasher::default();
        (form, crop).hash(&mut hasher);
        parts.iter().for_each(|part| (part.cell - parts[0].cell, part.piece.id, part.blob).hash(&mut hasher));
        let (key, models) = (hasher.finish(), &self.diorama.workshop.0);
        if let Some(known) = models.read().get(&key) {
            return known.clone();
        }
        let mut mesher = Mesher::new(self.mesher.shading, 64);
        let sprite = Sprite::new(parts, crop);
        let foot = if sprite.bounds.is_empty() { Vec2::ZERO } else { self.shape(&mut mesher, &sprite, form, crop) };
        let grow = |[low, high]: [Vec3; 2], [a, b]: [Vec3; 2]| [low.min(a), high.max(b)];
        let bounds = mesher.surfaces.iter().map(|(_, surface)| surface.bounds()).fold([Vec3::ZERO; 2], grow);
        let model = Model { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), surfaces: mesher.surfaces, bounds, foot };
        models.write().entry(key).or_insert(Arc::new(model)).clone()
    }

    /// Returns the model's foot.
    fn shape(&self, mesher: &mut Mesher, sprite: &Sprite, form: Form, crop: Area) -> Vec2 {
        let (bounds, occlusion) = (sprite.bounds, self.diorama.style.occlusion);
        let (size, middle) = (bounds.size().as_vec2(), (bounds.min.x + bounds.max.x) as f32 / 2.0);
        let bottom = bounds.max.y as f32;
        let mut picture = |pass, side: usize| {
            let at = mesher.facings[side].across * -size.x / 2.0 + Vec3::Y * size.y;
            sprite.paint(mesher, pass, bounds, Face { side, at, size, light: [1.0, self.occluded(0.4)] });
        };
        match form {
            Form::Hull => hull::build(mesher, sprite, occlusion),
            Form::Voxels(body @ Body::Rail(_)) => {
                let centre = sprite.cell_size.as_vec2() / 2.0;
                voxels::build(mesher, sprite, body, centre.with_y(crop.max.y as f32), occlusion);
                centre
            }
            Form::Voxels(body) => {
                let depth = voxels::build(mesher, sprite, body, Vec2::new(middle, bottom), occlusion);
                Vec2::new(middle, bottom - depth as f32)
            }
            Form::Tuft => {
                [SOUTH, EAST].into_iter().for_each(|side| picture(Pass::Grass, side));
                Vec2::new(middle, bottom - size.min_element().min(sprite.cell_size.y as f32) / 2.0)
            }
            Form::Card => {
                picture(Pass::Card, SOUTH);
                Vec2::new(middle, bottom - sprite.cell_size.y as f32 / 4.0)
            }
        }
    }
}
