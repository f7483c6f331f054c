//! What 10,000 stamps cost the tiles that they miss, the tiles that they touch, and a move.

use std::hint::black_box;
use std::sync::Arc;

use celestial_core::planet::geometry::{Key, Lattice, Patch, upright_at};
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::modifier::{Design, Finish, Form, Outline, Plan, Site};
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use glam::DAffine3;

use crate::noise::{EARTH, places};
use crate::race::{race, report_figure, report_ratio};

const COUNT: u64 = 10_000;

/// Spread evenly over the planet, along a spiral.
fn plan(design: &Arc<Design>, radius: f64, index: u64, turn: f64) -> Option<Plan> {
    let latitude = (2.0 * (index as f64 + 0.5) / COUNT as f64 - 1.0).asin().to_degrees();
    let basis = upright_at(latitude, index as f64 * 137.508 + turn, 0.0);
    Some(Plan {
        design: design.clone(),
        carrier: None,
        pose: DAffine3::from_mat3_translation(basis, basis.y_axis * radius),
    })
}

pub fn run() {
    for (title, radius, size) in [("stamps_1km", 1000.0, 3.0), ("stamps_earth", EARTH, 40.0)] {
        let lattice = Lattice::new(radius, 16, 32, 0.5, 28);
        let bare = Ground::new(lattice, Arc::new(NoiseSurface::new(&NoiseSettings::default(), radius, 0.5)));
        let form = Form::Pad { outline: Outline::Disc { radius: size }, relief: None };
        let (design, mut site) =
            (Arc::new(Design { form, finish: Finish { falloff: size, ..Finish::default() } }), Site::new(lattice));
        for index in 0..COUNT {
            site.add_stamp(index, |_| true);
            site.plan(index, plan(&design, radius, index, 0.0));
        }
        site.settle();
        let (stamps, ground) = (site.stamps(), bare.with_stamps(site.stamps()));
        let patches = places(12)
            .flat_map(|place| (0..=lattice.finest).map(move |depth| Patch { lattice, key: Key::toward(place, depth) }));
        let (touched, untouched): (Vec<_>, Vec<_>) = patches.partition(|patch| stamps.touches_chunk(patch));
        for (job, patches, target) in [("untouched_tile", untouched, Some(1.0 / 1.05)), ("touched_tile", touched, None)]
        {
            let bake = |ground: &Ground| patches.iter().for_each(|patch| drop(black_box(ground.bake_tile(patch))));
            let times = race([&mut || bake(&ground), &mut || bake(&bare)]).map(|time| time / patches.len() as f64);
            report_ratio(&format!("{title}_{job}"), "the same tile with no stamps", times, target);
        }
        let mut moves = 0;
        let [time] = race([&mut || {
            moves += 1;
            site.plan(moves % COUNT, plan(&design, radius, moves % COUNT, moves as f64 * 1e-3));
            site.settle();
            black_box((site.stamps(), site.take_fresh(), site.take_changes()));
        }]);
        report_figure(&format!("{title}_move_one"), time / 1000.0, "us");
    }
}
