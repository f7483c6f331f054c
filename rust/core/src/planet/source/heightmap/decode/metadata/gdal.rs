//! GDAL's XML metadata for the first band: the TIFF tag `GDAL_METADATA`, and the `.aux.xml` sidecar.

use roxmltree::{Document, Node};

use super::{Grid, Metadata, Scaling, wkt};

/// Parses items such as `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
pub(crate) fn parse_tiff_metadata(xml: &str) -> Metadata {
    if xml.trim().is_empty() {
        return Metadata::default();
    }
    parse_document(xml, "its GDAL_METADATA tag", |root| {
        let find_text = |role: &str| {
            let is_match = |item: &Node| {
                item.attribute("role") == Some(role) && item.attribute("sample").is_none_or(|band| band == "0")
            };
            root.descendants().find(is_match)?.text()
        };
        parse_band(find_text("scale"), find_text("offset"), find_text("unittype"))
    })
}

pub(crate) fn parse_aux_xml(xml: &str, name: &str) -> Metadata {
    parse_document(xml, name, |root| {
        let band =
            root.children().find(|node| node.has_tag_name("PAMRasterBand") && node.attribute("band") == Some("1"));
        let find_in_band = |tag: &str| find_child_text(band?, tag);
        let grid = find_child_text(root, "GeoTransform").map(parse_geotransform).transpose()?;
        // GDAL's default transform means that the image has no position.
        let grid = grid.filter(|grid| (grid.origin, grid.step) != ([0.0; 2], [1.0; 2]));
        Ok(Metadata {
            grid,
            is_grid_from_sidecar: grid.is_some(),
            crs: find_child_text(root, "SRS").and_then(wkt::parse_crs).unwrap_or_default(),
            no_data: find_in_band("NoDataValue").map(parse_number).transpose()?,
            ..parse_band(find_in_band("Scale"), find_in_band("Offset"), find_in_band("UnitType"))?
        })
    })
}

/// A document that is invalid declares nothing, and gives a warning.
fn parse_document(xml: &str, name: &str, parse_root: impl FnOnce(Node) -> Result<Metadata, String>) -> Metadata {
    let document = Document::parse(xml.trim()).map_err(|error| error.to_string());
    document.and_then(|document| parse_root(document.root_element())).unwrap_or_else(|error| {
        Metadata::from_warning(format!("{name} is invalid ({error}), and is ignored. Correct or remove it"))
    })
}

fn find_child_text<'a>(parent: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    parent.children().find(|node| node.has_tag_name(tag))?.text()
}

fn parse_band(scale: Option<&str>, offset: Option<&str>, unit: Option<&str>) -> Result<Metadata, String> {
    // A NaN scale or offset means that there is none.
    let parse_factor = |text: Option<&str>| {
        text.map(parse_number).transpose().map(|factor| factor.filter(|factor| factor.is_finite()))
    };
    Ok(Metadata {
        scaling: Scaling::from_parts(parse_factor(scale)?, parse_factor(offset)?),
        unit_name: unit.map(|unit| unit.trim().into()),
        ..Metadata::default()
    })
}

fn parse_geotransform(text: &str) -> Result<Grid, String> {
    let numbers: Vec<f64> = text.split(',').map(parse_number).collect::<Result<_, _>>()?;
    numbers.try_into().map(Grid::from_geotransform).map_err(|_| "GeoTransform does not have 6 numbers".into())
}

fn parse_number(text: &str) -> Result<f64, String> {
    text.trim().parse().map_err(|_| format!("\"{}\" is not a number", text.trim()))
}
