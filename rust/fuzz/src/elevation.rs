//! Elevation files, and the ground that they make.

use std::io::Cursor;
use std::sync::Arc;

use celestial_core::planet::geometry::{Key, Lattice, Patch, direction_at, possible_heights};
use celestial_core::planet::source::Surface;
use celestial_core::planet::source::heightmap::{
    Cancel, Elevation, Heightmap, HeightmapSettings, HeightmapSurface, ReadOptions, SeaLevel, Sidecar, find_sidecars,
};
use glam::DVec3;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

const RADIUS: f64 = 6_371_000.0;
/// A small file may rightly hold a large map, which would be slow and show nothing more.
const MOST_SAMPLES: u64 = 1 << 14;

/// The input is a file's name, a line feed, and its bytes, which are cut to a square if they are not one.
/// If the name is that of a sidecar of `map.r16`, the bytes are that sidecar.
pub fn headerless(bytes: &[u8]) -> bool {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let (name, file) = (String::from_utf8_lossy(parts.next().unwrap_or_default()), parts.next().unwrap_or_default());
    let (square, place) = (&file[..2 * (file.len() / 2).isqrt().pow(2)], direction_at(44.5, -71.5));
    if let Some((kind, path)) = find_sidecars("map.r16", |path| path == name).pop() {
        let sidecars = vec![Sidecar { kind, path, bytes: file.into() }];
        return show("map.r16", &[0, 0, 7, 0, 0, 1, 255, 255], &ReadOptions { sidecars, ..Default::default() }, place);
    }
    [file, square].iter().any(|file| show(&name, file, &ReadOptions::default(), place))
}

pub fn geotiff(bytes: &[u8]) -> bool {
    let mut place = DVec3::Z;
    if let Ok(mut decoder) = Decoder::new(Cursor::new(bytes)) {
        if decoder.dimensions().is_ok_and(|(width, height)| u64::from(width) * u64::from(height) > MOST_SAMPLES) {
            return false;
        }
        let tags = [Tag::ModelTransformationTag, Tag::ModelTiepointTag];
        let [matrix, tie] = tags.map(|tag| decoder.get_tag_f64_vec(tag).unwrap_or_default());
        if let (&[_, _, _, x, _, _, _, y, ..], _) | (_, &[_, _, _, x, y, ..]) = (&matrix[..], &tie[..]) {
            place = direction_at(y, x).normalize_or(place);
        }
    }
    // Other formats are not ours to parse.
    matches!(bytes, [b'I' | b'M', ..]) && show("map.tif", bytes, &ReadOptions::default(), place)
}

/// Bakes and queries the ground at `place` and at a pole.
fn show(name: &str, file: &[u8], options: &ReadOptions, place: DVec3) -> bool {
    let Ok(elevation) = Elevation::read_with_options(name, Cursor::new(file), options, &Cancel::default()) else {
        return false;
    };
    let map = Heightmap {
        elevation: Arc::new(Ok(Arc::new(elevation)).into()),
        colors: None,
        settings: HeightmapSettings::default(),
        base: Arc::new(SeaLevel),
        on_failure: Box::new(|_| {}),
    };
    let (ground, lattice) = (HeightmapSurface::new(map, RADIUS, 0.5), Lattice::new(RADIUS, 8, 8, 0.5, 28));
    let mut heights = ground.heights_of(&[place, DVec3::Y, DVec3::NEG_Y].into_iter().collect()).unwrap();
    for (direction, depth) in [(place, 0), (place, 7), (place, lattice.finest - 1), (DVec3::Y, 0), (DVec3::Y, 9)] {
        heights.extend(ground.sample(&Patch { lattice, key: Key::toward(direction, depth) }).unwrap().heights);
    }
    for height in heights {
        assert!(possible_heights(RADIUS * 1.001).contains(&height), "a height of {height}");
    }
    for swing in [0.0, 1.0, RADIUS].map(|distance| ground.swing(distance)) {
        assert!(swing.is_finite() && swing >= 0.0, "a swing of {swing}");
    }
    true
}
