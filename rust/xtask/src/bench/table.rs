//! Benchmark rows: comparisons `{job, peer, ratio, target, ours_ns, peer_ns}` and figures `{job, value, unit}`.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub fn parse_row(line: &str) -> Result<Value> {
    let row: Value = serde_json::from_str(line).with_context(|| format!("a benchmark printed bad JSON: {line}"))?;
    let is_comparison = row["peer"].is_string() && row["ratio"].is_number();
    let is_figure = row["value"].is_number() && row["unit"].is_string();
    ensure!(
        row["job"].is_string() && (is_comparison || is_figure),
        "a benchmark row needs job, peer and ratio, or job, value and unit: {line}"
    );
    Ok(row)
}

/// A table of the comparisons, then one of the figures.
pub fn render(rows: &[Value]) -> String {
    let (comparisons, figures): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row["ratio"].is_number());
    let header = ["job", "peer", "ours", "theirs", "ratio", "target", ""];
    align(header, comparisons.into_iter().map(comparison_cells))
        + &align(["job", "value"], figures.into_iter().map(figure_cells))
}

fn comparison_cells(row: &Value) -> [String; 7] {
    let cell = |key: &str, show: fn(f64) -> String| row[key].as_f64().map(show).unwrap_or_default();
    let times = |factor| format!("{factor:.2}x");
    let verdict = if row["ratio"].as_f64() < row["target"].as_f64() { "MISSED" } else { "" };
    [
        text(row, "job"),
        text(row, "peer"),
        cell("ours_ns", duration),
        cell("peer_ns", duration),
        cell("ratio", times),
        cell("target", times),
        verdict.to_owned(),
    ]
}

fn figure_cells(row: &Value) -> [String; 2] {
    [text(row, "job"), format!("{} {}", rounded(row["value"].as_f64().unwrap_or(f64::NAN)), text(row, "unit"))]
}

fn text(row: &Value, key: &str) -> String {
    row[key].as_str().unwrap_or_default().to_owned()
}

fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "us")];
    let (scale, unit) = units.into_iter().find(|(scale, _)| nanoseconds >= *scale).unwrap_or((1.0, "ns"));
    format!("{} {unit}", rounded(nanoseconds / scale))
}

/// To three significant digits, or to a whole number if that has more.
fn rounded(value: f64) -> String {
    let decimals = if value.fract() == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    format!("{value:.0$}", decimals as usize)
}

fn align<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let lines: Vec<_> = [header.map(str::to_owned)].into_iter().chain(rows).collect();
    if lines.len() == 1 {
        return String::new();
    }
    let width = |column: usize| lines.iter().map(|cells| cells[column].chars().count()).max().unwrap_or(0);
    let pad = |cells: &[String; N]| (0..N).map(|i| format!("{:1$}  ", cells[i], width(i))).collect::<String>();
    lines.iter().fold("\n".to_owned(), |table, cells| table + pad(cells).trim_end() + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_ratio_under_its_target_is_marked() {
        let rows = [
            r#"{"job":"slow","peer":"p","ratio":1.2,"target":1.5,"ours_ns":1250,"peer_ns":1500}"#,
            r#"{"job":"vram","value":41.237,"unit":"MiB"}"#,
            r#"{"job":"fast","peer":"p","ratio":10,"target":10,"ours_ns":2.5,"peer_ns":25}"#,
        ];
        let expected = "
job   peer  ours     theirs   ratio   target
slow  p     1.25 us  1.50 us  1.20x   1.50x   MISSED
fast  p     2.50 ns  25 ns    10.00x  10.00x

job   value
vram  41.2 MiB
";
        assert_eq!(render(&rows.map(|row| parse_row(row).unwrap())), expected);
    }

    #[test]
    fn a_row_of_neither_shape_is_refused() {
        for line in ["{", "[]", r#"{"job":"a","peer":"p","ratio":null}"#, r#"{"value":1,"unit":"s"}"#] {
            assert!(parse_row(line).is_err(), "{line}");
        }
    }
}
