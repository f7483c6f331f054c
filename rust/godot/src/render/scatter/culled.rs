//! The painter of Forward+ and Mobile, on the main thread. It has no work for each instance, nor for each tile.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::cast_slice;
use celestial_core::math::Volume;
use celestial_core::planet::geometry::Key;
use celestial_core::planet::scatter::FADE_MS;
use celestial_core::planet::tile::Slot;
use glam::{DVec4, IVec3};
use godot::prelude::*;
use parking_lot::Mutex;

use super::lists::{Job, Kernels, Kit, LayerJob, Rig};
use super::{Look, Outlook, Painter, Setting, Sheaf, age};
use crate::gpu::on_render_thread;
use crate::util::checks::set;

/// The word of `Frame` in `scatter_cull.glsl` that holds the time.
const CLOCK_WORD: usize = 3;

/// What the render thread last heard of a layer.
struct Sent {
    /// Keeps the meshes alive for as long as they are drawn.
    look: Look,
    kit: Kit,
    radius: f32,
    placement: Option<(Setting, Transform3D)>,
    /// The push constants, and how far the last tile had faded in.
    pass: Option<([u32; 8], u32)>,
    is_listed: bool,
}

pub struct Culled {
    kernels: Kernels,
    /// Locked only on the render thread, and emptied there.
    rig: Arc<Mutex<Option<Rig>>>,
    sent: BTreeMap<u64, Sent>,
    frame: Vec<u32>,
    tree: Vec<[Slot; 4]>,
    scratch: (Vec<u32>, Vec<[Slot; 4]>),
    anchor: IVec3,
    /// The ground's version, and the planet's own jobs, as of the last pass.
    ground: ((u64, u64, usize), u64),
    /// The picture's, as of the last pass.
    shadow_revision: u64,
}

impl Painter for Culled {
    fn paint(&mut self, outlook: &Outlook, sheaves: &mut dyn Iterator<Item = Sheaf>) -> bool {
        let (anchor, transform) = outlook.picture.anchoring();
        write_frame(outlook, anchor, &mut self.scratch.0);
        let has_moved =
            set(&mut self.ground, (outlook.drawn.version, outlook.picture.executes)) | (self.frame != self.scratch.0);
        let has_new_ground = set(&mut self.shadow_revision, outlook.picture.shadow_revision);
        let has_jumped = set(&mut self.anchor, anchor);
        std::mem::swap(&mut self.frame, &mut self.scratch.0);

        // What is no longer drawn with is dropped only once the render thread has been told.
        let (mut layers, mut retired) = (Vec::new(), Vec::new());
        self.sent.values_mut().for_each(|sent| sent.is_listed = false);
        for Sheaf { id, look, cover } in sheaves {
            let sent = self.sent.entry(id).or_insert_with(|| Sent::new(look));
            if sent.look != *look {
                retired.push((id, std::mem::replace(sent, Sent::new(look))));
            }
            sent.is_listed = true;
            let (delivery, mut constants) = (cover.shelf.deliver(), [0; 8]);
            let numbers = [look.sizes.scale, look.sizes.variation, look.far_distance, sent.radius];
            constants[..4].copy_from_slice(cast_slice(&[cover.sight()]));
            constants[4..].copy_from_slice(cast_slice(&numbers));
            let is_due = set(&mut sent.pass, Some((constants, age(outlook.now, cover.last_birth))));
            let culls = is_due || delivery.is_some() || (has_moved && cover.shelf.instances() > 0);
            let invalidates_shadows = is_due || delivery.is_some() || has_new_ground;
            let placement = (Setting::of(look, outlook), transform);
            if set(&mut sent.placement, Some(placement)) || culls {
                let constants = culls.then_some(constants);
                layers.push(LayerJob { id, kit: sent.kit, placement, delivery, constants, invalidates_shadows });
            }
        }
        retired.extend(self.sent.extract_if(.., |_, sent| !sent.is_listed));
        if layers.is_empty() && retired.is_empty() {
            return true;
        }
        let mut frame = self.frame.clone();
        frame[CLOCK_WORD] = outlook.now;
        let (tree, ids) = (self.changed_tree(outlook), self.sent.keys().copied().collect());
        let (job, rig, sheets) =
            (Job { frame, tree, has_jumped, ids, layers }, self.rig.clone(), outlook.picture.sheets());
        let kernels = self.kernels;
        on_render_thread(move || rig.lock().get_or_insert_with(|| Rig::new(kernels)).run(job, sheets()));
        true
    }

    fn hide(&mut self) {
        self.sent.values_mut().for_each(|sent| sent.placement = None);
        let rig = self.rig.clone();
        on_render_thread(move || rig.lock().iter_mut().for_each(Rig::hide));
    }
}

impl Culled {
    pub fn new(kernels: Kernels) -> Culled {
        let (rig, sent, frame, tree, scratch, anchor, ground, shadow_revision) = Default::default();
        Culled { kernels, rig, sent, frame, tree, scratch, anchor, ground, shadow_revision }
    }

    /// The roots and then each slot's children, if they differ from what was last sent.
    fn changed_tree(&mut self, outlook: &Outlook) -> Option<Vec<u32>> {
        let table = &mut self.scratch.1;
        let [a, b, c, d, e, f] = Key::roots().map(|key| outlook.drawn.tree.find(key).unwrap_or(0));
        table.clear();
        table.extend([[a, b, c, d], [e, f, 0, 0]]);
        outlook.drawn.list_children(table);
        std::mem::swap(table, &mut self.tree);
        (self.tree != *table).then(|| self.tree.as_flattened().to_vec())
    }
}

impl Sent {
    fn new(look: &Look) -> Sent {
        let kit = Kit { surfaces: look.surfaces(), mesh_version: look.mesh_version, casts: look.casts };
        Sent { look: look.clone(), kit, radius: look.radius(), placement: None, pass: None, is_listed: true }
    }
}

/// `Frame` in `scatter_cull.glsl`, with no time in it.
fn write_frame(outlook: &Outlook, anchor: IVec3, words: &mut Vec<u32>) {
    let (layout, origin) = (outlook.drawn.layout, anchor.as_dvec3());
    let counts =
        [layout.lattice.chunk_res, layout.columns, outlook.eyes.len(), outlook.views.len(), outlook.shadows.len()];
    words.clear();
    words.extend(anchor.extend(0).as_uvec4().to_array());
    words.extend(counts.map(|count| count as u32));
    words.extend([FADE_MS, (outlook.drawn.morph.reach as f32).to_bits(), (outlook.drawn.morph.sink as f32).to_bits()]);
    let mut push = |item: DVec4| words.extend(item.as_vec4().to_array().map(f32::to_bits));
    outlook.eyes.iter().for_each(|eye| push((eye - origin).extend(0.0)));
    let volumes = outlook.views.iter().map(|view| view.frustum()).chain(outlook.shadows.iter().copied());
    volumes.for_each(|volume: Volume| {
        push(DVec4::splat(volume.planes().len() as f64));
        volume.planes().iter().for_each(|plane| push(plane.truncate().extend(plane.dot(origin.extend(1.0)))));
    });
}

impl Drop for Culled {
    fn drop(&mut self) {
        let rig = self.rig.clone();
        on_render_thread(move || drop(rig.lock().take()));
    }
}
