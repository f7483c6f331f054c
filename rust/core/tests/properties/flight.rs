//! A streamer, and a stand-in for the renderer that places vertices as the shader does.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use celestial_core::math::{View, Volume};
use celestial_core::planet::geometry::{CELL_TRIANGLES, Lattice};
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::source::Surface;
use celestial_core::planet::tile::{DeviceLimits, Layout, Record, Slot};
use celestial_core::planet::voxel::Shown;
use celestial_core::planet::{Blueprint, Streamer, Tuning};
use glam::{DVec3, Vec3, Vec4};

/// An owner's slot, and a vertex in it.
pub type Vertex = (Slot, usize);

pub fn blueprint(lattice: Lattice, surface: Arc<dyn Surface>, mebibytes: f64) -> Blueprint {
    Blueprint {
        layout: Layout::new(lattice, (mebibytes * 1048576.0) as u64, DeviceLimits::default()),
        ground: Ground::new(lattice, surface),
    }
}

pub struct Flight {
    pub streamer: Streamer,
    pub tuning: Tuning,
    pub view: View,
    pub layout: Layout,
    pub room: usize,
    pub stages: usize,
    pub visible: Vec<Slot>,
    pub leaves: Vec<Slot>,
    pub dug: Vec<Shown>,
    pub records: HashMap<Slot, Record>,
    vertices: HashMap<Slot, Vec<[f32; 4]>>,
    generation: u64,
}

impl Flight {
    pub fn new(blueprint: Blueprint) -> Flight {
        let layout = blueprint.layout;
        Flight {
            streamer: Streamer::new(blueprint),
            tuning: Tuning { frame_budget: Duration::MAX, ..Default::default() },
            view: View::perspective(DVec3::Z * 3.0 * layout.lattice.radius, DVec3::NEG_Z, DVec3::Y, 75.0, 1.8),
            layout,
            room: 0,
            stages: 0,
            visible: Vec::new(),
            leaves: Vec::new(),
            dug: Vec::new(),
            records: HashMap::new(),
            vertices: HashMap::new(),
            generation: 0,
        }
    }

    pub fn look(&mut self, eye: DVec3, forward: DVec3) {
        self.view = View::perspective(eye, forward, forward.normalize().any_orthonormal_vector(), 75.0, 1.8);
    }

    /// A frame, after which this thread bakes up to `bakes` chunks.
    pub fn frame(&mut self, bakes: usize) {
        self.streamer.step(&[self.view], &self.tuning);
        self.streamer.cull(&[self.view], &[Volume::default()]);
        if let Some(stage) = self.streamer.stage() {
            if std::mem::replace(&mut self.generation, stage.generation) != stage.generation {
                self.vertices.clear();
                self.records.clear();
            }
            assert!(
                stage.cells.iter().all(|(slot, _)| (*slot as usize) < stage.room) && stage.room <= stage.layout.slots
            );
            (self.layout, self.room, self.stages) = (stage.layout, stage.room, self.stages + 1);
            self.vertices.extend(stage.cells.into_iter().map(|(slot, cells)| (slot, cells.vertices)));
            self.records.extend(stage.records);
            self.visible = stage.visible.unwrap_or(std::mem::take(&mut self.visible));
            self.dug = stage.dug.unwrap_or(std::mem::take(&mut self.dug));
            self.leaves = stage.casters.unwrap_or(std::mem::take(&mut self.leaves));
        }
        (0..bakes).for_each(|_| _ = self.streamer.help(Duration::from_micros(200)));
    }

    pub fn settle(&mut self) {
        for _ in 0..100_000 {
            self.frame(48);
            if self.streamer.is_settled() {
                return;
            }
        }
        panic!("never settled: {:?}", self.streamer.stats());
    }

    pub fn resolve(&self, slot: Slot, mut at: [usize; 2]) -> Vertex {
        let (res, links) = (self.layout.lattice.chunk_res, &self.records[&slot].links);
        let side = |at: usize| usize::from(at > 0) + usize::from(at == res);
        let shift = links[side(at[0]) + 3 * side(at[1])].shift as usize;
        at = at.map(|at| at >> shift << shift);
        let part = side(at[0]) + 3 * side(at[1]);
        if part == 4 {
            return (slot, at[1] * (res + 1) + at[0]);
        }
        let along = if side(at[0]) == 1 { at[0] } else { at[1] };
        let link = links[part];
        (link.owner as Slot, (link.first + link.stride * (along >> link.shift as usize) as f32) as usize)
    }

    pub fn triangles(&self, slot: Slot) -> impl Iterator<Item = [Vertex; 3]> {
        let res = self.layout.lattice.chunk_res;
        let corners = (0..res * res)
            .flat_map(move |cell| CELL_TRIANGLES.map(|corners| corners.map(|[x, y]| [cell % res + x, cell / res + y])));
        corners
            .map(move |corners| corners.map(|at| self.resolve(slot, at)))
            .filter(|[a, b, c]| a != b && b != c && c != a)
    }

    pub fn position(&self, (slot, index): Vertex) -> DVec3 {
        Vec3::from(self.records[&slot].origin).as_dvec3()
            + Vec4::from(self.vertices[&slot][index]).truncate().as_dvec3()
    }

    pub fn height(&self, (slot, index): Vertex) -> f32 {
        self.vertices[&slot][index][3]
    }

    /// Every edge is used once each way, by owner and index, so no arithmetic can open a crack.
    pub fn assert_watertight(&self) {
        let mut edges: HashMap<(Vertex, Vertex), i32> = HashMap::new();
        for [a, b, c] in self.leaves.iter().flat_map(|&slot| self.triangles(slot)) {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *edges.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
            }
        }
        assert!(edges.values().all(|&balance| balance == 0), "an edge is open");
    }
}
