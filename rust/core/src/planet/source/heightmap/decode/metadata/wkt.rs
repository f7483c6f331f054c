//! Extracts a [`Crs`] from well-known text: OGC WKT 1 and 2, and Esri's dialect.

use regex_lite::Regex;

use super::{Crs, Projection};

/// Meters. The range of a vertical unit that is accepted.
const UNIT_RANGE: std::ops::RangeInclusive<f64> = 1e-6..=1e4;

/// `None` if the text has no CRS.
pub(crate) fn parse_crs(text: &str) -> Option<Crs> {
    let projected_name = find_capture(text, r#"\b(?:PROJCS|PROJCRS|PROJECTEDCRS|LOCAL_CS|ENGCRS)\s*\[\s*"([^"]*)""#);
    let is_geographic = find_capture(text, r"\b(GEOGCS|GEOGCRS|GEODCRS|GEOGRAPHICCRS)\s*\[").is_some();
    let projection = match projected_name {
        Some(name) => Some(Projection::Projected(Some(name.into()))),
        None if find_capture(text, r#"UNIT\s*\[\s*"(grad|gon|radian|arc-)"#).is_some() => {
            Some(Projection::OtherAngularUnit)
        }
        None => is_geographic.then_some(Projection::Degrees),
    };
    // In a compound CRS, the vertical one follows the horizontal one.
    let vertical = find_capture(text, r"\b(?:VERT_?CS|VERT(?:ICAL)?CRS)\s*\[(.*)");
    let depth_pattern = r#"(AXIS\s*\[\s*"[^"]*"\s*,\s*down|"Direction"\s*,\s*-1)"#;
    (projection.is_some() || vertical.is_some()).then(|| Crs {
        projection,
        body_radius: find_first_parameter(text, "SPHEROID|ELLIPSOID"),
        vertical_unit: vertical
            .and_then(|text| find_first_parameter(text, "UNIT"))
            .filter(|unit| UNIT_RANGE.contains(unit)),
        is_depth: vertical.map(|text| find_capture(text, depth_pattern).is_some()),
        ..Crs::default()
    })
}

/// The number in the first node of the form `KEYWORD["name",number`.
fn find_first_parameter(text: &str, keywords: &str) -> Option<f64> {
    find_capture(text, &format!(r#"(?:{keywords})\s*\[\s*"[^"]*"\s*,\s*([-+.0-9e]+)"#))?.parse().ok()
}

/// The first group of the first match, ignoring case.
fn find_capture<'a>(text: &'a str, pattern: &str) -> Option<&'a str> {
    let regex = Regex::new(&format!("(?is){pattern}")).expect("the patterns in this file are valid");
    Some(regex.captures(text)?.get(1)?.as_str())
}
