//! Units of length by name. A band's unit is free text, which each tool spells differently.

use super::epsg::{FOOT, US_SURVEY_FOOT};

/// Text after a unit that only names the datum of a height.
const DATUM_PREFIXES: [&str; 6] = ["above", "asl", "amsl", "msl", "navd", "egm"];

/// Returns meters per unit.
pub(super) fn parse_unit(name: &str) -> Option<f64> {
    let name = normalize(name);
    (1..=name.len()).find_map(|length| {
        let (unit, suffix) = name.split_at_checked(length)?;
        let is_complete = suffix.is_empty() || DATUM_PREFIXES.iter().any(|prefix| suffix.starts_with(prefix));
        is_complete.then(|| find_unit(unit))?
    })
}

/// Whether the name says that there is no unit.
pub(super) fn is_placeholder(name: &str) -> bool {
    matches!(normalize(name).as_str(), "" | "unknown" | "unspecified" | "undefined" | "none")
}

/// Lowercase, American, singular "foot", and no spaces or separators.
fn normalize(name: &str) -> String {
    let name = name.to_lowercase().replace(|c: char| c.is_whitespace() || "-_.,()[]".contains(c), "");
    name.replace("metre", "meter").replace("mètre", "meter").replace("feet", "foot")
}

fn find_unit(name: &str) -> Option<f64> {
    Some(match name {
        "m" | "meter" | "meters" => 1.0,
        "km" | "kilometer" | "kilometers" => 1000.0,
        "dm" | "decimeter" | "decimeters" => 0.1,
        "cm" | "centimeter" | "centimeters" => 0.01,
        "mm" | "millimeter" | "millimeters" => 0.001,
        "ft" | "foot" | "internationalfoot" | "footinternational" | "intlfoot" | "footintl" => FOOT,
        "ftus" | "usft" | "footus" | "usfoot" | "ussurveyfoot" | "ussurveyft" | "footussurvey" | "surveyfoot" => {
            US_SURVEY_FOOT
        }
        "in" | "inch" | "inches" => 0.0254,
        "yd" | "yard" | "yards" => 3.0 * FOOT,
        "fath" | "fathom" | "fathoms" => 6.0 * FOOT,
        _ => return None,
    })
}
