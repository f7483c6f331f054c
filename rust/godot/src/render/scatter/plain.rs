//! The painter that needs no compute kernel. Each tile is a plain MultiMesh that the engine culls,
//! and the main thread fills it again as the eyes and the ground move, the nearest most often.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use celestial_core::planet::geometry::Key;
use celestial_core::planet::scatter::{FADE_MS, Filling, PLAIN_FLOATS, Sight, Stored};
use glam::{DAffine3, DVec3};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting};
use godot::prelude::*;

use super::{Look, Outlook, Painter, Setting, Sheaf, age, create_instance};
use crate::render::common::instances::{free_all, upload_instances};
use crate::util::checks::set;
use crate::util::convert::{narrow, to_transform};

/// An instance in the world, and its MultiMesh.
struct Batch([Rid; 2]);

impl Drop for Batch {
    fn drop(&mut self) {
        free_all(&self.0);
    }
}

struct Patch {
    stored: Stored,
    /// Near and far, each made when it is first needed.
    batches: [Option<Batch>; 2],
    /// As of the last filling: the layer's `changes` and odometer, the tile's age, and its distance.
    filled: Option<(u64, f64, u32, f64)>,
    /// Frames for which it has been out of date.
    waited: u32,
}

struct Layer {
    /// Dropped before the meshes that they draw.
    patches: BTreeMap<Key, Patch>,
    look: Look,
    placement: Option<(Setting, DAffine3)>,
    /// What the instances' places and sizes depend on, besides the eyes; and how often it has changed.
    terms: (Sight, (u64, u64, usize), [f64; 2]),
    changes: u64,
    is_listed: bool,
}

#[derive(Default)]
pub struct Plain {
    layers: BTreeMap<u64, Layer>,
    eyes: Vec<DVec3>,
    /// Adds up how far the eyes have moved.
    odometer: f64,
    /// Whether no tile was out of date after the last frame.
    is_current: bool,
    filling: Filling,
}

impl Painter for Plain {
    fn paint(&mut self, outlook: &Outlook, sheaves: &mut dyn Iterator<Item = Sheaf>) -> bool {
        let start = Instant::now();
        if self.eyes != outlook.eyes {
            let steps = self.eyes.iter().zip(outlook.eyes).map(|(then, now)| then.distance(*now));
            self.odometer += if self.eyes.len() == outlook.eyes.len() { steps.fold(0.0, f64::max) } else { 1e9 };
            (self.eyes, self.is_current) = (outlook.eyes.to_vec(), false);
        }
        self.layers.values_mut().for_each(|layer| layer.is_listed = false);
        for sheaf in sheaves {
            let layer = self.layers.entry(sheaf.id).or_insert_with(|| Layer::new(sheaf.look));
            self.is_current &= !layer.follow(sheaf, outlook);
        }
        self.layers.retain(|_, layer| layer.is_listed);
        if self.is_current {
            return true;
        }

        let mut due = Vec::new();
        for (&id, layer) in &mut self.layers {
            let urgency =
                |(&key, patch): (&Key, &mut Patch)| Some((patch.urgency(layer.changes, self.odometer)?, id, key));
            due.extend(layer.patches.iter_mut().filter_map(urgency));
        }
        due.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.is_current = true;
        while let Some((_, id, key)) = due.pop() {
            let layer = self.layers.get_mut(&id).expect("it was listed above");
            self.is_current &= layer.fill(key, outlook, self.odometer, &mut self.filling);
            if start.elapsed() >= outlook.budget {
                break;
            }
        }
        self.is_current &= due.is_empty();
        self.is_current
    }

    fn hide(&mut self) {
        for layer in self.layers.values_mut() {
            if let Some((setting, pose)) = layer.placement {
                layer.place((Setting { scenario: Rid::Invalid, ..setting }, pose));
            }
        }
    }
}

impl Patch {
    /// `None` if it is up to date.
    fn urgency(&mut self, changes: u64, odometer: f64) -> Option<f64> {
        let Some((filled_changes, reading, age, distance)) = self.filled else {
            // Before any refill, and oldest first, since a small limit replaces some tiles in most frames.
            self.waited += 1;
            return Some(1e30 * f64::from(self.waited));
        };
        let span = distance + 20.0;
        let is_due = filled_changes != changes || age < FADE_MS || odometer - reading > 0.01 * span;
        self.waited += u32::from(is_due);
        is_due.then(|| f64::from(self.waited) / span)
    }

    fn transform(&self, pose: DAffine3) -> Transform3D {
        to_transform(pose * DAffine3::from_translation(self.stored.tile.origin.as_dvec3()))
    }
}

impl Layer {
    fn new(look: &Look) -> Layer {
        let (patches, terms) = (BTreeMap::new(), Default::default());
        Layer { patches, look: look.clone(), placement: None, terms, changes: 0, is_listed: true }
    }

    /// Returns whether any tile may have fallen out of date.
    fn follow(&mut self, Sheaf { look, cover, .. }: Sheaf, outlook: &Outlook) -> bool {
        self.is_listed = true;
        let mut has_changed = self.look != *look;
        if (&self.look.meshes, self.look.casts) != (&look.meshes, look.casts) {
            self.patches.values_mut().for_each(|patch| (patch.batches, patch.filled) = Default::default());
        }
        self.place((Setting::of(look, outlook), outlook.pose));
        if has_changed {
            self.look = look.clone();
        }
        let (drawn, morph) = (outlook.drawn, outlook.drawn.morph);
        has_changed |= set(&mut self.terms, (cover.sight(), drawn.version, [morph.reach, morph.sink]));
        self.changes += u64::from(has_changed);
        let Some(delivery) = cover.shelf.deliver() else { return has_changed };
        self.patches.retain(|&key, _| cover.shelf.get(key).is_some());
        for stored in delivery.fresh {
            let patch = self.patches.get(&stored.tile.key);
            if patch.is_none_or(|patch| !Arc::ptr_eq(&patch.stored.tile, &stored.tile)) {
                // The old batches are drawn until the tile is filled.
                let old = self.patches.remove(&stored.tile.key);
                let (batches, waited) = old.map(|old| (old.batches, old.waited)).unwrap_or_default();
                self.patches.insert(stored.tile.key, Patch { stored, batches, filled: None, waited });
            }
        }
        true
    }

    fn place(&mut self, (setting, pose): (Setting, DAffine3)) {
        let Some(old) = self.placement.replace((setting, pose)).filter(|&old| old != (setting, pose)) else { return };
        for patch in self.patches.values() {
            for Batch([instance, _]) in patch.batches.iter().flatten() {
                if old.0 != setting {
                    setting.apply(*instance);
                }
                RenderingServer::singleton().instance_set_transform(*instance, patch.transform(pose));
            }
        }
    }

    /// Returns whether the tile has faded in.
    fn fill(&mut self, key: Key, outlook: &Outlook, odometer: f64, filling: &mut Filling) -> bool {
        let (look, mut server) = (&self.look, RenderingServer::singleton());
        let (setting, pose) = self.placement.expect("`follow` comes first");
        let patch = self.patches.get_mut(&key).expect("it was due");
        let (tile, age) = (patch.stored.tile.clone(), age(outlook.now, Some(patch.stored.row.born)));
        let mut sizes = look.sizes;
        sizes.scale *= age as f32 / FADE_MS as f32;
        filling.fill(&tile, &outlook.drawn, outlook.eyes, &self.terms.0, sizes, look.far_distance);
        if patch.filled.is_none() {
            patch.batches = Default::default();
        }
        let transform = patch.transform(pose);
        let (low, size) = (filling.low.as_dvec3(), (filling.high - filling.low).as_dvec3());
        let bounds = Aabb::new(narrow(low), narrow(size)).grow(real::from_f32(2.0 * look.sizes.scale * look.radius()));
        for ((batch, floats), mesh) in patch.batches.iter_mut().zip(&filling.floats).zip(&look.meshes) {
            let Some(mesh) = mesh.as_ref().filter(|_| !floats.is_empty()) else {
                *batch = None;
                continue;
            };
            let Batch([_, multimesh]) = *batch.get_or_insert_with(|| {
                let (multimesh, format) = (server.multimesh_create(), MultimeshTransformFormat::TRANSFORM_3D);
                let allocation = server.multimesh_allocate_data_ex(multimesh, tile.instances.len() as i32, format);
                allocation.color_format(true).custom_data_format(true).done();
                server.multimesh_set_mesh(multimesh, mesh.get_rid());
                let casting = if look.casts { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF };
                let instance = create_instance(multimesh, casting);
                setting.apply(instance);
                server.instance_set_transform(instance, transform);
                Batch([instance, multimesh])
            });
            server.multimesh_set_custom_aabb(multimesh, bounds);
            upload_instances(multimesh, floats, PLAIN_FLOATS, tile.instances.len());
        }
        (patch.filled, patch.waited) = (Some((self.changes, odometer, age, filling.nearest.into())), 0);
        age == FADE_MS
    }
}
