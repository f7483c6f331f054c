//! A stage as bytes: packed for the compute job, or piece by piece for a plain renderer.

use bytemuck::{bytes_of, cast_slice};
use celestial_core::planet::streaming::Stage;
use celestial_core::planet::tile::{Sheet, Slot, Texels};
use godot::prelude::*;

/// Instances in one task, which is the size of the compute job's work group.
const GROUP: usize = 64;
const TASK_BYTES: usize = 16;

/// Every cell that a stage fills.
pub fn cells_of(stage: &Stage) -> impl Iterator<Item = (Sheet, Slot, &[u8])> {
    let tiles = stage.cells.iter().flat_map(|(slot, cells)| {
        let texels = match &cells.texels {
            Texels::Baked(texels) => Some((Sheet::Texels, *slot, cast_slice(texels))),
            Texels::Recipe(_) => None,
        };
        [(Sheet::Vertices, *slot, cast_slice(&cells.vertices))].into_iter().chain(texels)
    });
    tiles.chain(stage.records.iter().map(|(slot, record)| (Sheet::Records, *slot, bytes_of(record))))
}

/// Each list that a stage replaces: 0 is what is seen, and 1 what casts shadows.
pub fn lists_of(stage: &Stage) -> impl Iterator<Item = (usize, &[Slot])> {
    [&stage.visible, &stage.casters].into_iter().enumerate().filter_map(|(index, list)| Some((index, list.as_deref()?)))
}

/// An identity transform, then the slot in two parts that are exact even in half precision.
pub fn instance_of(slot: Slot) -> [f32; 16] {
    let mut instance = [0.0; 16];
    [instance[0], instance[5], instance[10]] = [1.0; 3];
    [instance[12], instance[13]] = [(slot & 1023) as f32, (slot >> 10) as f32];
    instance
}

/// One filling of the staging buffer: data, then the tasks that say where it goes.
pub struct Batch {
    pub bytes: PackedByteArray,
    pub first_task_word: u32,
    pub tasks: u32,
}

/// A task's kind, target and total, and its data.
type Piece<'a> = ([u32; 3], &'a [u8]);

/// The tiles that `noise_tile.glsl` is to bake.
pub fn recipes_of(stage: &Stage) -> impl Iterator<Item = Piece<'_>> {
    stage.cells.iter().filter_map(|(slot, cells)| match &cells.texels {
        Texels::Recipe(recipe) => Some(([0, *slot, 0], cast_slice(recipe))),
        Texels::Baked(_) => None,
    })
}

/// What `stage.glsl` is to copy.
pub fn copies_of(stage: &Stage) -> impl Iterator<Item = Piece<'_>> {
    let cells = cells_of(stage).map(|(sheet, slot, data)| ([sheet as u32, slot, 0], data));
    let lists = lists_of(stage).flat_map(|(list, slots)| {
        // An empty list needs a task too, to set the count.
        (0..slots.len().max(1)).step_by(GROUP).map(move |first| {
            let task = [(Sheet::ALL.len() + list) as u32, first as u32, slots.len() as u32];
            (task, cast_slice(&slots[first..slots.len().min(first + GROUP)]))
        })
    });
    cells.chain(lists)
}

/// Packs pieces into batches of at most `limit` bytes.
pub fn pack<'a>(all: impl Iterator<Item = Piece<'a>>, limit: usize, mut run: impl FnMut(Batch)) {
    let (mut pieces, mut size) = (Vec::new(), 0);
    for piece in all {
        if size + piece.1.len() + TASK_BYTES > limit {
            run(join(&std::mem::take(&mut pieces), std::mem::take(&mut size)));
        }
        size += piece.1.len() + TASK_BYTES;
        pieces.push(piece);
    }
    if !pieces.is_empty() {
        run(join(&pieces, size));
    }
}

fn join(pieces: &[Piece], size: usize) -> Batch {
    let mut bytes = PackedByteArray::new();
    bytes.resize(size);
    let (data, tasks) = bytes.as_mut_slice().split_at_mut(size - pieces.len() * TASK_BYTES);
    let mut source = 0;
    for (&([kind, target, total], piece), task) in pieces.iter().zip(tasks.chunks_mut(TASK_BYTES)) {
        data[source..][..piece.len()].copy_from_slice(piece);
        task.copy_from_slice(cast_slice(&[kind, target, total, source as u32 / 4]));
        source += piece.len();
    }
    Batch { bytes, first_task_word: source as u32 / 4, tasks: pieces.len() as u32 }
}
