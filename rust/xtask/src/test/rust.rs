//! Running `cargo test`, and counting each of its tests.

use std::fs;

use anyhow::Result;

use super::report::{Report, Verdict};
use crate::{cargo, process, repo};

const STEP: &str = "cargo_test";

pub fn run_tests(filter: &str, report: &mut Report) -> Result<()> {
    let mut command = cargo::command("test");
    command.args(["--workspace", "--no-fail-fast", "--"]);
    // A test that needs this data is marked `#[ignore]`, so that it reports a skip without it.
    command.args(repo::find_shared_data().map(|_| "--include-ignored"));
    if !STEP.contains(filter) {
        if !any_source_may_match(filter)? {
            return Ok(());
        }
        command.arg(filter);
    }
    let mut any_failed = false;
    let outcome = process::read_lines(&mut command, |line| {
        println!("{line}");
        if let Some((name, verdict)) = parse_result(line) {
            any_failed |= matches!(verdict, Verdict::Failed(_));
            report.count(name, &verdict);
        }
    });
    // A compile error or an abort names no test.
    if outcome.is_err() && !any_failed {
        report.step(STEP, || outcome);
    }
    Ok(())
}

// Listing the tests would mean compiling them, which is the wait that a filter is meant to save.
fn any_source_may_match(filter: &str) -> Result<bool> {
    for file in repo::sources_under("rust", "rs")? {
        if may_match(filter, &repo::res_path(&file), &fs::read_to_string(&file)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn may_match(filter: &str, path: &str, source: &str) -> bool {
    let modules: Vec<_> = source.lines().filter_map(|line| line.trim().strip_prefix("mod ")).collect();
    let mut tests = source.split("#[test]").skip(1).filter_map(|rest| rest.split_once("fn ")?.1.split_once('('));
    tests.any(|(test, _)| {
        let names = [&[path, test], &modules[..]].concat();
        filter.split("::").all(|part| names.iter().any(|name| name.contains(part)))
    })
}

fn parse_result(line: &str) -> Option<(&str, Verdict)> {
    let (name, result) = line.strip_prefix("test ")?.split_once(" ... ")?;
    let verdict = match result.split_once(", ").unwrap_or((result, "ignored")) {
        ("ok", _) => Verdict::Passed,
        ("FAILED", _) => Verdict::Failed(Vec::new()),
        ("ignored", reason) => Verdict::Skipped(reason.to_owned()),
        _ => return None,
    };
    Some((name, verdict))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_finds_tests_by_module_or_name_but_not_by_body() {
        let source = "mod tests {\n #[test]\n #[ignore]\n fn edges_meet() { dive(); }\n}";
        let finds = |filter| may_match(filter, "core/src/chunk.rs", source);
        assert!(finds("edges") && finds("chunk") && finds("chunk::tests::edges_meet"));
        assert!(!finds("dive") && !finds("noise::tests"));
    }

    #[test]
    fn each_result_line_is_counted_and_the_summary_is_not() {
        assert_eq!(parse_result("test a::b ... ok"), Some(("a::b", Verdict::Passed)));
        assert_eq!(parse_result("test a ... FAILED"), Some(("a", Verdict::Failed(Vec::new()))));
        assert_eq!(parse_result("test a ... ignored, slow"), Some(("a", Verdict::Skipped("slow".into()))));
        assert_eq!(parse_result("test result: ok. 3 passed; 0 failed"), None);
    }
}
