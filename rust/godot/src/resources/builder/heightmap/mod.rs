//! The elevation builder's properties.

mod files;
mod texture;

use std::sync::Arc;

use celestial_core::planet::source::heightmap::{
    ByteOrder, ColorMap, Encoding, Extent, Heightmap, HeightmapSettings, HeightmapSurface, Load, SeaLevel,
};
use celestial_core::planet::source::{Surface, Workplace};
use godot::classes::Texture2D;
use godot::prelude::*;
use parking_lot::Mutex;

use files::Diagnostic;
pub use files::{find_existing_sidecars, resolve, uid_note};

use super::{BUILDER_CLASSES, Builder, Fit, set_inner, surface_of};
use crate::util::checks::{set, set_clamped};
use crate::util::signals::relay;

/// Degrees by which a region may overhang the globe, as 32-bit sums round.
const ROUNDING: f64 = 1e-3;

/// Shapes a planet, or a part of one, from an elevation file.
///
/// It reads 8- and 16-bit PNG, EXR, GeoTIFF, SRTM `.hgt`, square `.r16`, and Terrarium, Terrain-RGB and
/// GSI images, at their full precision. It converts feet, depths and radii to heights in meters, and applies
/// masks, world files and `.aux.xml` files. An ambiguous file gives a warning that names the property to set.
///
/// The file loads in the background, and a query waits for it. Every property is live, and planets may share
/// one builder.
#[derive(GodotClass)]
#[class(base = Resource, tool)]
pub struct CelestialHeightmapBuilder {
    /// The elevation file: a `res://`, `user://`, `uid://` or absolute path. At most 65,536 samples on
    /// a side, and 2³⁰ in all. A file in the project is added to exported games, with its world file,
    /// `.prj`, `.aux.xml` and `.msk`.
    #[var(set, hint = FILE, hint_string = "*.png,*.webp,*.exr,*.tif,*.tiff,*.hgt,*.r16", usage_flags = [DEFAULT])]
    heightmap_file: GString,

    /// The byte order of a `.r16` or `.hgt` file. Changing it reads the file again. Other files ignore this.
    #[export(enum = (Auto, LittleEndian, BigEndian))]
    #[var(set)]
    byte_order: i64,

    /// How an 8-bit RGB image holds heights. Auto takes grey as shades, and otherwise chooses the first
    /// encoding that gives heights found on Earth. Set it for GSI tiles. Other files ignore this.
    #[export_group(name = "Heights")]
    #[export(enum = (Auto, Terrarium, TerrainRGB, GSI))]
    #[var(set)]
    encoding: i64,

    /// What black means, in an image that carries no metres.
    #[export(range = (-12000.0, 12000.0, 0.01, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    min_height: f64,

    /// What white means, in an image that carries no metres.
    #[export(range = (-12000.0, 12000.0, 0.01, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    max_height: f64,

    /// Overrides the file's vertical unit: 0.3048 for feet, or -1 for depths in meters. It multiplies each
    /// value after the file's scale and offset, and replaces `min_height` and `max_height`. 0 uses the unit
    /// that the file declares. RGB encodings ignore this.
    #[export(range = (-10.0, 10.0, 0.0000001, or_less, or_greater))]
    #[var(set)]
    meters_per_unit: f64,

    /// Multiplies the map's heights. Below 1, it fits real heights to a small planet.
    #[export(range = (0.0, 50.0, 0.0001, or_greater))]
    #[var(set)]
    exaggeration: f64,

    /// The height of noise finer than the map's pixels, which roughens the ground between them.
    #[export(range = (0.0, 200.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    detail: f64,

    /// West, south, width and height, in degrees. It may cross the date line. Empty takes the position
    /// from the file or its sidecars, or else covers the whole globe.
    #[export_group(name = "Place")]
    #[export]
    #[var(set)]
    region: Rect2,

    /// How far outside the region the map fades into `base`, as a share of the region's shorter side.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    rim_width: f64,

    /// The ground outside the region, and where the file has no data: any builder but an async one.
    /// Null is level ground at the radius.
    #[var(set, hint = RESOURCE_TYPE, hint_string = BUILDER_CLASSES, usage_flags = [DEFAULT])]
    base: Option<Gd<Resource>>,

    /// A picture of the same region, north up. Without one, the ground is coloured by height, slope and latitude.
    #[export_group(name = "Colors")]
    #[export]
    #[var(set)]
    color_map: Option<Gd<Texture2D>>,

    /// Mottling finer than the baked colours, which the built-in material adds. 0 is none.
    #[export(range = (0.0, 2.0, 0.01))]
    #[var(set)]
    grain: f64,

    /// Loads start when a planet first asks for ground, so that a scene's properties all arrive first.
    loads: Mutex<Loads>,
    resource: Base<Resource>,
}

#[derive(Default)]
struct Loads {
    file: files::Source,
    colors: Option<Load<ColorMap>>,
    has_refused_base: bool,
}

#[godot_api]
impl IResource for CelestialHeightmapBuilder {
    fn init(resource: Base<Resource>) -> Self {
        let HeightmapSettings { min_height, max_height, exaggeration, detail, rim_width, .. } = Default::default();
        Self {
            heightmap_file: GString::new(),
            byte_order: Self::BYTE_ORDER_AUTO,
            encoding: Self::ENCODING_AUTO,
            meters_per_unit: 0.0,
            min_height,
            max_height,
            exaggeration,
            detail,
            region: Rect2::default(),
            rim_width,
            base: None,
            color_map: None,
            grain: 1.0,
            loads: Mutex::default(),
            resource,
        }
    }
}

#[godot_dyn]
impl Builder for CelestialHeightmapBuilder {
    fn surface(&self, fit: &Fit) -> Arc<dyn Surface> {
        let base = self.base_surface(fit);
        if self.heightmap_file.is_empty() {
            return base;
        }
        let mut loads = self.loads.lock();
        if loads.colors.is_none() {
            loads.colors = self.color_map.as_ref().and_then(texture::load);
        }
        let byte_order = match self.byte_order {
            Self::BYTE_ORDER_LITTLE_ENDIAN => ByteOrder::LittleEndian,
            Self::BYTE_ORDER_BIG_ENDIAN => ByteOrder::BigEndian,
            _ => ByteOrder::Auto,
        };
        let (elevation, reporter) = loads.file.open(&self.heightmap_file, byte_order);
        let warning_reporter = reporter.clone();
        let on_failure =
            Box::new(move |cause: &celestial_core::Error| reporter.report(Diagnostic::Error(cause.to_string())));
        let on_warning = Box::new(move |cause: &str| warning_reporter.report(Diagnostic::Warning(cause.into())));
        let colors = loads.colors.as_ref().map(Load::result);
        let map = Heightmap { elevation, colors, settings: self.settings(), base, on_failure };
        Arc::new(HeightmapSurface::new(map, fit.lattice.radius, fit.cell_size).with_warning_callback(on_warning))
    }

    fn problem(&self) -> Option<String> {
        let diagnostic = self.loads.lock().file.get_diagnostic()?;
        Some(diagnostic.format_message(&self.heightmap_file.to_string()))
    }

    fn inner(&self) -> Option<Gd<Resource>> {
        self.base.clone()
    }

    fn grain(&self) -> f64 {
        self.grain
    }
}

impl CelestialHeightmapBuilder {
    fn base_surface(&self, fit: &Fit) -> Arc<dyn Surface> {
        let Some(base) = self.base.clone().map(|base| surface_of(Some(base), &fit.inner())) else {
            return Arc::new(SeaLevel);
        };
        if base.workplace() != Workplace::Remote {
            return base;
        }
        if !std::mem::replace(&mut self.loads.lock().has_refused_base, true) {
            godot_error!(
                "CelestialHeightmapBuilder.base cannot be an async builder, because a map needs the ground under it \
                 at once. Level ground is used instead. Make the map the async builder's `fallback`, or use `_height`."
            );
        }
        Arc::new(SeaLevel)
    }

    fn settings(&self) -> HeightmapSettings {
        let Self { min_height, max_height, exaggeration, detail, rim_width, .. } = *self;
        let encoding = match self.encoding {
            Self::ENCODING_TERRARIUM => Encoding::Terrarium,
            Self::ENCODING_TERRAIN_RGB => Encoding::TerrainRgb,
            Self::ENCODING_GSI => Encoding::Gsi,
            _ => Encoding::Auto,
        };
        let region = extent_of(self.region);
        let meters_per_unit = (self.meters_per_unit != 0.0).then_some(self.meters_per_unit);
        HeightmapSettings { min_height, max_height, encoding, meters_per_unit, exaggeration, detail, region, rim_width }
    }

    fn close_file(&mut self) {
        self.loads.get_mut().file.close();
        self.edit(|_| true);
    }

    fn edit(&mut self, change: impl FnOnce(&mut Self) -> bool) {
        if change(self) {
            self.loads.get_mut().file.outdate();
            self.base_mut().emit_changed();
        }
    }
}

/// `None` if the region is empty.
fn extent_of(region: Rect2) -> Option<Extent> {
    let [west, south, width, height] =
        [region.position.x, region.position.y, region.size.x, region.size.y].map(f64::from);
    (width != 0.0 && height != 0.0).then_some(Extent { west, south, width, height })
}

#[godot_api]
impl CelestialHeightmapBuilder {
    /// Shades if the image is grey; otherwise the first of Terrarium, Terrain-RGB and GSI that gives heights found on Earth.
    #[constant]
    const ENCODING_AUTO: i64 = 0;
    /// Metres are red × 256 + green + blue / 256 − 32768.
    #[constant]
    const ENCODING_TERRARIUM: i64 = 1;
    /// Metres are (red × 65536 + green × 256 + blue) / 10 − 10000.
    #[constant]
    const ENCODING_TERRAIN_RGB: i64 = 2;
    /// Japan's GSI tiles. Meters are (red × 65536 + green × 256 + blue) / 100, as a signed 24-bit integer.
    /// The color (128, 0, 0) is no data.
    #[constant]
    const ENCODING_GSI: i64 = 3;

    /// Little-endian for `.r16` and big-endian for `.hgt`, unless the samples are clearly in the other order.
    #[constant]
    const BYTE_ORDER_AUTO: i64 = 0;
    /// The low byte first, which some tools call "Windows" or "IBM PC".
    #[constant]
    const BYTE_ORDER_LITTLE_ENDIAN: i64 = 1;
    /// The high byte first, which some tools call "Mac".
    #[constant]
    const BYTE_ORDER_BIG_ENDIAN: i64 = 2;

    /// Reads the file, its sidecars and `color_map` again, after they have been written to.
    #[func]
    fn reload(&mut self) {
        self.loads.get_mut().colors = None;
        self.close_file();
    }

    #[func]
    fn set_heightmap_file(&mut self, value: GString) {
        if set(&mut self.heightmap_file, value) || self.loads.get_mut().file.is_outdated(&self.heightmap_file) {
            self.close_file();
        }
    }

    #[func]
    fn set_byte_order(&mut self, value: i64) {
        if !(Self::BYTE_ORDER_AUTO..=Self::BYTE_ORDER_BIG_ENDIAN).contains(&value) {
            let old = self.byte_order;
            godot_error!(
                "CelestialHeightmapBuilder.byte_order must be a BYTE_ORDER_ constant, not {value}. It stays {old}."
            );
        } else if set(&mut self.byte_order, value) {
            self.close_file();
        }
    }

    #[func]
    fn set_meters_per_unit(&mut self, value: f64) {
        let name = "CelestialHeightmapBuilder.meters_per_unit";
        self.edit(|this| set_clamped(&mut this.meters_per_unit, name, value, -1e6..=1e6));
    }

    #[func]
    fn set_encoding(&mut self, value: i64) {
        if !(Self::ENCODING_AUTO..=Self::ENCODING_GSI).contains(&value) {
            let old = self.encoding;
            godot_error!(
                "CelestialHeightmapBuilder.encoding must be an ENCODING_ constant, not {value}. It stays {old}."
            );
            return;
        }
        self.edit(|this| set(&mut this.encoding, value));
    }

    #[func]
    fn set_min_height(&mut self, value: f64) {
        self.edit(|this| set_clamped(&mut this.min_height, "CelestialHeightmapBuilder.min_height", value, -1e9..=1e9));
    }

    #[func]
    fn set_max_height(&mut self, value: f64) {
        self.edit(|this| set_clamped(&mut this.max_height, "CelestialHeightmapBuilder.max_height", value, -1e9..=1e9));
    }

    #[func]
    fn set_exaggeration(&mut self, value: f64) {
        let name = "CelestialHeightmapBuilder.exaggeration";
        self.edit(|this| set_clamped(&mut this.exaggeration, name, value, -1e6..=1e6));
    }

    #[func]
    fn set_detail(&mut self, value: f64) {
        self.edit(|this| set_clamped(&mut this.detail, "CelestialHeightmapBuilder.detail", value, 0.0..=1e8));
    }

    #[func]
    fn set_region(&mut self, value: Rect2) {
        if !value.is_finite() || extent_of(value).is_some_and(|extent| !extent.is_on_globe(ROUNDING, ROUNDING)) {
            godot_error!(
                "CelestialHeightmapBuilder.region must be finite degrees of west, south, width and height, between \
                 the poles and at most 360 wide, not {value}. It stays {}.",
                self.region
            );
            return;
        }
        self.edit(|this| set(&mut this.region, value));
    }

    #[func]
    fn set_rim_width(&mut self, value: f64) {
        self.edit(|this| set_clamped(&mut this.rim_width, "CelestialHeightmapBuilder.rim_width", value, 0.0..=10.0));
    }

    #[func]
    fn set_base(&mut self, value: Option<Gd<Resource>>) {
        let is_new = set_inner(self, |this| &mut this.base, "CelestialHeightmapBuilder.base", value);
        self.loads.get_mut().has_refused_base &= !is_new;
        self.edit(|_| is_new);
    }

    #[func]
    fn set_color_map(&mut self, value: Option<Gd<Texture2D>>) {
        if self.color_map != value {
            let on_changed = self.base().callable("_on_color_map_changed");
            relay(&mut self.color_map, value, &on_changed);
            self._on_color_map_changed();
        }
    }

    #[func]
    fn _on_color_map_changed(&mut self) {
        self.loads.get_mut().colors = None;
        self.edit(|_| true);
    }

    #[func]
    fn set_grain(&mut self, value: f64) {
        self.edit(|this| set_clamped(&mut this.grain, "CelestialHeightmapBuilder.grain", value, 0.0..=4.0));
    }
}
