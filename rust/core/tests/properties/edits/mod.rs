//! The edit log, and what its tests share.

mod field;
mod history;
mod planet;
mod saves;
mod sync;

use std::collections::HashMap;
use std::hash::Hash;

use celestial_core::edit::{Brush, Command, Edit, Log, Mode, Shape};
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3};

use crate::random::{between, offset};

fn sphere(mode: Mode, centre: DVec3, radius: f64) -> Command {
    Command::Sculpt(Edit::at(Brush::sphere(mode, radius as f32), centre).unwrap())
}

fn dig(centre: DVec3, radius: f64) -> Command {
    sphere(Mode::Remove, centre, radius)
}

/// Of any shape and mode, about `size` in radius.
fn random_edit(rng: &mut Rng, centre: DVec3, size: f64) -> Command {
    let mut length = || (size * between(rng, 0.4, 1.0)) as f32;
    let shapes = [
        Shape::Sphere { radius: length() },
        Shape::Box { half_size: [length(), length(), length()] },
        Shape::Capsule { radius: length() / 2.0, half_length: length() },
    ];
    let modes =
        [Mode::Remove, Mode::Remove, Mode::Remove, Mode::Add, Mode::Add, Mode::Smooth, Mode::Flatten, Mode::Paint];
    let brush = Brush {
        shape: shapes[rng.usize(..3)],
        mode: modes[rng.usize(..modes.len())],
        strength: if rng.bool() { 1.0 } else { rng.f32() },
        blend: if rng.bool() { 0.0 } else { rng.f32() * size as f32 / 2.0 },
        material: rng.i32(0..4),
        color: rng.bool().then(|| [rng.u8(..), 0, 255]),
    };
    let pose = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(offset(rng) * 3.0), centre);
    let from = if rng.u8(..3) == 0 { centre + offset(rng) * size } else { centre };
    Command::Sculpt(Edit::swept(brush, from, &pose).unwrap())
}

fn log_of(commands: impl IntoIterator<Item = Command>) -> Log {
    Log::default().spliced(0, commands.into_iter().map(Into::into).collect::<Vec<_>>().into_iter())
}

/// Within `reach` of the origin, with a few instances uprooted.
fn random_log(rng: &mut Rng, count: usize, reach: f64) -> Log {
    log_of((0..count).map(|_| match (rng.u8(..12), offset(rng) * reach) {
        (0, _) => Command::Uproot { layer: rng.u32(..3), id: rng.u64(..) },
        (_, centre) => random_edit(rng, centre, 3.0),
    }))
}

/// The edges that are not used as often one way as the other.
fn open_edges<V: Copy + Ord + Hash>(triangles: impl IntoIterator<Item = [V; 3]>) -> Vec<(V, V)> {
    let mut edges: HashMap<(V, V), i32, rustc_hash::FxBuildHasher> = HashMap::default();
    for (from, to) in triangles.into_iter().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *edges.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
    }
    edges.into_iter().filter(|(_, balance)| *balance != 0).map(|(edge, _)| edge).collect()
}
