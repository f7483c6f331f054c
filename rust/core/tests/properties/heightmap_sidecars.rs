//! World files, `.prj` and `.aux.xml`.

use celestial_core::planet::source::heightmap::{SidecarKind, find_sidecars};

use crate::heightmap_fixtures::{MapFixture, SIDE, SIZE, TiffImage, generate_samples};
use crate::heightmap_maps::{BASE, height_at, png16_file};

const WORLD_FILE: &str = "0.25\n0\n0\n-0.25\n10.125\n45.125\n";
const UTM_WORLD_FILE: &str = "30\n0\n0\n-30\n600015\n4999985\n";
const GEOGRAPHIC_WKT: &str =
    r#"GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.26]],UNIT["degree",0.01745]]"#;

fn create_tiff() -> MapFixture {
    MapFixture::from_tiff(TiffImage::new(&generate_samples(), 2))
}

fn create_png(multiplier: u16) -> MapFixture {
    let samples: Vec<u16> = generate_samples().into_iter().map(|sample| sample as u16 * multiplier).collect();
    MapFixture::new("map.png", png16_file(SIZE, png::ColorType::Grayscale, &samples))
}

fn format_aux_xml(dataset: &str, band: &str) -> String {
    format!(r#"<PAMDataset>{dataset}<PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>"#)
}

#[test]
fn world_file_is_found_under_each_name() {
    for name in ["map.tfw", "map.TFW", "map.tifw", "map.wld"] {
        create_tiff().with_file(name, WORLD_FILE).load().assert_no_diagnostic().assert_heights(|_, sample| sample);
    }
    let expected = [(SidecarKind::WorldFile, "a.b/c.d.pgw".to_owned())];
    assert_eq!(find_sidecars("a.b/c.d.png", |path| path == "a.b/c.d.pgw"), expected);
    assert!(find_sidecars("a.b/map", |_| true).is_empty());
    assert!(find_sidecars("map.tif", |path| path == "map.prj").is_empty());
}

#[test]
fn world_file_accepts_common_number_and_line_formats() {
    for text in [
        format!("\u{feff}{}", WORLD_FILE.replace('\n', "\r\n")),
        WORLD_FILE.replace('.', ","),
        "  2.5E-01\n\n0.0\n-0.0\n-2.5e-1\n+10.125\n45.125\ncomment".into(),
    ] {
        create_tiff().with_file("map.tfw", text).load().assert_no_diagnostic().assert_heights(|_, sample| sample);
    }
}

#[test]
fn south_up_world_file_flips_rows() {
    let samples: Vec<i16> = generate_samples().chunks(SIDE).rev().flatten().copied().collect();
    let fixture =
        MapFixture::from_tiff(TiffImage::new(&samples, 2)).with_file("map.tfw", "0.25 0 0 0.25 10.125 40.125");
    fixture.load().assert_no_diagnostic().assert_heights(|_, sample| sample);
}

#[test]
fn unusable_world_file_is_an_error_until_region_is_set() {
    let projected_wkt = format!(r#"PROJCS["Site grid",{GEOGRAPHIC_WKT},UNIT["metre",1]]"#);
    for (fixture, cause) in [
        (create_tiff().with_file("map.tfw", UTM_WORLD_FILE), "may be projected"),
        (create_tiff().with_file("map.tfw", WORLD_FILE).with_file("map.prj", projected_wkt), "projected (Site grid)"),
        (create_tiff().with_file("map.tfw", "0.25 0.1 0.1 -0.25 10 45"), "rotated"),
        (create_tiff().with_file("map.tfw", "0.25 0 0"), "\"map.tfw\" does not start with 6 numbers"),
    ] {
        fixture.load().assert_diagnostic(&["error", cause, "`region`"]).assert_heights(|_, _| BASE);
        fixture.with_region().load().assert_no_diagnostic().assert_heights(|_, sample| sample);
    }
}

#[test]
fn world_file_at_origin_warns_unless_prj_confirms_degrees() {
    let fixture = create_tiff().with_file("map.tfw", "1 0 0 -1 0.5 -0.5");
    fixture.load().assert_diagnostic(&["warning", "(0, 0)", "`region`"]);
    fixture.with_file("map.prj", GEOGRAPHIC_WKT).load().assert_no_diagnostic();
}

#[test]
fn global_image_with_world_file_keeps_covering_globe() {
    let samples: Vec<u16> = (0..14 * 7).map(|index| index * 600).collect();
    let fixture = MapFixture::new("map.png", png16_file([14, 7], png::ColorType::Grayscale, &samples));
    let rounded = fixture.clone().with_file("map.pgw", "25.7143 0 0 -25.7143 -167.1429 77.1429").load();
    let projected = fixture.clone().with_file("map.pgw", "1000 0 0 -1000 -6500 3000").load();
    rounded.assert_no_diagnostic();
    projected.assert_diagnostic(&["warning", "cover the globe", "`region`"]);
    for map in [rounded, projected] {
        assert_eq!(height_at(&map.surface, 33.0, 88.0), height_at(&fixture.load().surface, 33.0, 88.0));
    }
}

#[test]
fn aux_xml_overrides_tags_which_override_world_file() {
    let image = TiffImage::new(&generate_samples(), 2).with_geokeys(&[]).with_band_items(&[("scale", "3")]);
    let fixture = MapFixture::from_tiff(image).with_file("map.tfw", UTM_WORLD_FILE).with_file("map.prj", "text");
    fixture.load().assert_no_diagnostic().assert_heights(|_, sample| 3.0 * sample);

    let no_data = generate_samples()[30];
    let band =
        format!("<NoDataValue>{no_data}</NoDataValue><UnitType>dm</UnitType><Offset>-50</Offset><Scale>2</Scale>");
    let map = fixture.with_file("map.tif.aux.xml", format_aux_xml("", &band)).load();
    map.assert_no_diagnostic()
        .assert_heights(|_, sample| if sample == no_data.into() { BASE } else { 0.2 * sample - 5.0 });
}

#[test]
fn vertical_crs_is_read_from_each_wkt_dialect() {
    for (vertical, unit) in [
        (r#"VERT_CS["h",VERT_DATUM["d",2005],UNIT["foot",0.3048],AXIS["Height",UP]]"#, 0.3048),
        (r#"VERT_CS["h",VERT_DATUM["d",2005],UNIT["metre",1],AXIS["Depth",DOWN]]"#, -1.0),
        (r#"VERTCS["h",VDATUM["d"],PARAMETER["Direction",-1.0],UNIT["Foot",0.3048]]"#, -0.3048),
        ("VERTCRS[\"h\",\n CS[vertical,1],\n AXIS[\"depth (D)\",down,\n LENGTHUNIT[\"foot\",0.3048]]]", -0.3048),
    ] {
        let wkt = format!(r#"COMPD_CS["c",{GEOGRAPHIC_WKT},{vertical}]"#);
        let dataset = format!("<SRS>{wkt}</SRS><GeoTransform> 1.0e+01, 0.25, 0, 45.25, 0, -0.25</GeoTransform>");
        for fixture in [
            create_tiff().with_file("map.tfw", WORLD_FILE).with_file("map.prj", wkt),
            create_tiff().with_file("map.tif.aux.xml", format_aux_xml(&dataset, "")),
        ] {
            fixture.load().assert_no_diagnostic().assert_heights(|_, sample| sample * unit);
        }
    }
}

#[test]
fn invalid_sidecar_warns_and_is_ignored() {
    for (name, text) in [
        ("map.tif.aux.xml", "<PAMDataset>".into()),
        ("map.tif.aux.xml", format_aux_xml("", "<Scale>half</Scale>")),
        ("map.prj", "Projection UTM".into()),
    ] {
        let map = create_tiff().with_file("map.tfw", WORLD_FILE).with_file(name, text).load();
        map.assert_diagnostic(&["warning", name, "ignored"]).assert_heights(|_, sample| sample);
    }
}

#[test]
fn statistics_and_default_transform_in_aux_xml_change_nothing() {
    let xml = format_aux_xml(
        "<GeoTransform>0, 1, 0, 0, 0, 1</GeoTransform>",
        r#"<Metadata><MDI key="STATISTICS_MAXIMUM">3000</MDI></Metadata>"#,
    );
    let map = create_png(1).with_file("map.png.aux.xml", xml).with_region().load();
    map.assert_no_diagnostic().assert_heights(|_, sample| sample / 655.35);
}

#[test]
fn png_with_sidecars_holds_measurements_unless_stretched_or_given_a_range() {
    let meters = create_png(1).with_file("map.pgw", WORLD_FILE);
    meters.load().assert_no_diagnostic().assert_heights(|_, sample| sample);
    meters.with_settings(|settings| settings.max_height = 6553.5).load().assert_heights(|_, sample| sample / 10.0);

    let stretched = create_png(20).with_file("map.pgw", WORLD_FILE);
    stretched.load().assert_no_diagnostic().assert_heights(|_, sample| 20.0 * sample / 655.35);
    let scaled = stretched.clone().with_file("map.png.aux.xml", format_aux_xml("", "<Scale>0.05</Scale>"));
    let overridden = stretched.with_settings(|settings| settings.meters_per_unit = Some(0.05));
    for fixture in [scaled, overridden] {
        fixture.load().assert_no_diagnostic().assert_heights(|_, sample| sample);
    }
}
