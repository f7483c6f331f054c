//! Vertical coordinate reference systems and units by code, from version 12.029 of the EPSG dataset (IOGP).

/// In meters.
pub(crate) const FOOT: f64 = 0.3048;
pub(crate) const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;
const BRITISH_FOOT_1936: f64 = 0.304_800_749_1;

#[derive(Clone, Copy)]
pub(crate) struct VerticalAxis {
    pub meters_per_unit: f64,
    pub is_depth: bool,
}

/// Returns meters per unit.
pub(crate) fn find_linear_unit(code: u16) -> Option<f64> {
    Some(match code {
        1025 => 0.001,
        1033 => 0.01,
        9001 => 1.0,
        9002 => FOOT,
        9003 => US_SURVEY_FOOT,
        9005 => 0.304_797_265_4,
        9014 => 6.0 * FOOT,
        9036 => 1000.0,
        9095 => BRITISH_FOOT_1936,
        9096 => 3.0 * FOOT,
        _ => return None,
    })
}

#[rustfmt::skip]
pub(crate) fn find_vertical_axis(code: u16) -> Option<VerticalAxis> {
    let (meters_per_unit, is_depth) = match code {
        6130..=6132 | 8050 | 8228 => (FOOT, false),
        5702 | 6360 | 8052 | 10919 => (US_SURVEY_FOOT, false),
        5754 => (BRITISH_FOOT_1936, false),
        5614 | 8051 | 8897 => (FOOT, true),
        6358 | 6359 | 8053 => (US_SURVEY_FOOT, true),
        5336 | 5612 | 5706 | 5715 | 5734 | 5739 | 5789 | 5831 | 5861..=5867 | 5873 | 6357 | 7976 | 8358 | 8378
        | 9287 | 9288 | 9672 | 10150 | 10151 | 10349 | 10364 | 10370..=10379 | 10547..=10552 | 10649 | 10650
        | 10678 => (1.0, true),
        3855 | 3886 | 3900 | 4440 | 4458 | 5193 | 5195 | 5214 | 5237 | 5317 | 5597 | 5600..=5611 | 5613 | 5615..=5621
        | 5701 | 5703..=5705 | 5709..=5714 | 5716..=5733 | 5735..=5738 | 5740..=5753 | 5755..=5788 | 5790..=5799
        | 5829 | 5843 | 5868..=5872 | 5874 | 5941 | 6178..=6187 | 6638..=6644 | 6647 | 6693..=6695 | 6916 | 7446
        | 7447 | 7651 | 7652 | 7699 | 7700 | 7707 | 7832 | 7837 | 7839 | 7841 | 7888..=7890 | 7962 | 7968 | 7979
        | 8089 | 8266 | 8267 | 8357 | 8434 | 8675 | 8690 | 8691 | 8841 | 8881 | 8904 | 8911 | 9130 | 9245 | 9255
        | 9274 | 9279 | 9303 | 9335 | 9351 | 9389 | 9390 | 9392..=9402 | 9451 | 9458 | 9471 | 9650 | 9651 | 9663
        | 9666 | 9669 | 9675 | 9681 | 9721 | 9722 | 9923 | 9927 | 10190 | 10352..=10354 | 10482..=10485 | 10565
        | 10588 | 10642 | 10740 | 10763 | 10900 | 10918 | 10999 | 11157 | 20000 | 20034..=20036 => (1.0, false),
        // Common geographic 3D systems, which GeoTIFF 1.1 allows here for ellipsoidal heights.
        4937 | 4955 | 4979 | 6319 | 7843 | 7900..=7912 | 9989 => (1.0, false),
        // GeoTIFF 1.0's own codes for ellipsoids and vertical datums.
        5001..=5033 | 5101..=5106 => (1.0, false),
        _ => return None,
    };
    Some(VerticalAxis { meters_per_unit, is_depth })
}
