//! A heightmap's tiles against the default noise's, and its memory against its samples'.

use std::hint::black_box;
use std::io::Cursor;
use std::sync::Arc;

use celestial_core::planet::geometry::{Key, Lattice, Patch};
use celestial_core::planet::source::heightmap::{
    ColorMap, Elevation, Heightmap, HeightmapSettings, HeightmapSurface, Load, Pending, SeaLevel,
};
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use celestial_core::planet::source::{Surface, bake_on_cpu};

use crate::noise::{EARTH, places};
use crate::race::{race, report_figure, report_ratio};

const EARTH_FILE: &[u8] = include_bytes!("../../../demo/earth/earth_etopo5_2160x1080.png");
const EARTH_SIZE: [usize; 2] = [2160, 1080];

fn finished<T: Send + Sync + 'static>(load: Load<T>) -> Pending<T> {
    load.result().wait();
    load.result()
}

fn earth() -> Pending<Elevation> {
    finished(Load::start(|cancel| Elevation::read("earth.png", Cursor::new(EARTH_FILE), cancel)))
}

/// Whole bakes, averaged over every depth at several places.
pub fn tile() {
    let pixels = vec![[40, 90, 60]; EARTH_SIZE[0] * EARTH_SIZE[1]];
    let picture = finished(Load::start(move |cancel| ColorMap::new(&pixels, EARTH_SIZE[0], cancel)));
    for (job, radius, colors, detail, target) in [
        ("heightmap_tile", EARTH, None, 0.0, Some(1.0)),
        ("heightmap_tile_1km", 1000.0, None, 0.0, Some(1.0)),
        ("heightmap_tile_color_map", EARTH, Some(picture), 0.0, Some(1.0)),
        ("heightmap_tile_detail", EARTH, None, 50.0, None),
    ] {
        let exaggeration = (radius / EARTH).sqrt();
        let settings =
            HeightmapSettings { min_height: -12000.0, max_height: 9845.0, exaggeration, detail, ..Default::default() };
        let on_failure = Box::new(|cause: &celestial_core::Error| panic!("{cause}"));
        let map = Heightmap { elevation: earth(), colors, settings, base: Arc::new(SeaLevel), on_failure };
        let (map, noise) =
            (HeightmapSurface::new(map, radius, 0.5), NoiseSurface::new(&NoiseSettings::default(), radius, 0.5));
        let lattice = Lattice::new(radius, 16, 32, 0.5, 28);
        let patches: Vec<_> = places(5)
            .flat_map(|place| (0..=lattice.finest).map(move |depth| Patch { lattice, key: Key::toward(place, depth) }))
            .collect();
        let bake =
            |surface: &dyn Surface| patches.iter().for_each(|patch| drop(black_box(bake_on_cpu(surface, patch))));
        let times = race([&mut || bake(&map), &mut || bake(&noise)]);
        report_ratio(job, "the default noise tile", times.map(|time| time / patches.len() as f64), target);
    }
}

pub fn memory() {
    let loaded = earth().wait().as_ref().expect("the demo's Earth loads").bytes();
    let share = loaded as f64 / (2 * EARTH_SIZE[0] * EARTH_SIZE[1]) as f64;
    assert!(share <= 1.5, "a loaded map takes {share} times its raw samples");
    report_figure("heightmap_memory", share, "x its raw samples");
}
