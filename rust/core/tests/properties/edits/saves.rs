use std::path::{Path, PathBuf};
use std::process;
use std::time::Duration;

use celestial_core::edit::format::Flaw;

use super::*;

const FIXTURE: &[u8] = include_bytes!("../../../../../tests/fixtures/version_1.edits");

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::remove_dir_all(&folder).ok();
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// With the checksum mended.
fn with_word(bytes: &[u8], at: usize, word: u32) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
    let sum = crc32fast::hash(&[&bytes[..20], &bytes[24..]].concat());
    bytes[20..24].copy_from_slice(&sum.to_le_bytes());
    bytes
}

#[test]
fn a_save_brings_back_the_same_log() {
    let mut rng = Rng::with_seed(73);
    for count in [0, 1, 50, 5000] {
        let log = random_log(&mut rng, count, 6e6);
        let loaded = Log::from_bytes(&log.to_bytes()).unwrap();
        assert!(loaded == log && loaded.records(0..count).eq(log.records(0..count)));
    }
}

#[test]
fn the_first_version_loads_with_the_same_hash_on_every_machine() {
    let log = Log::from_bytes(FIXTURE).unwrap();
    assert_eq!((log.len(), format!("{:032x}", log.revision().hash).as_str()), (8, "f5c8b2d659af5fc7b10025f1071aa055"));
}

#[test]
fn a_save_that_is_cut_flipped_newer_or_boastful_is_refused() {
    let bytes = random_log(&mut Rng::with_seed(74), 20, 100.0).to_bytes();
    for length in 0..bytes.len() {
        assert!(matches!(Log::from_bytes(&bytes[..length]), Err(Flaw::Cut { .. })));
    }
    for bit in 0..8 * bytes.len() {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(Log::from_bytes(&flipped).is_err());
    }
    assert_eq!(Log::from_bytes(&with_word(&bytes, 8, 2)), Err(Flaw::Version(2)));
    assert_eq!(Log::from_bytes(&with_word(&bytes, 12, u32::MAX)), Err(Flaw::TooLarge { max_count: 4_000_000 }));
    assert_eq!(Log::from_bytes(&with_word(&bytes, 16, u32::MAX)), Err(Flaw::TooLarge { max_count: 4_000_000 }));
    for wrong in [with_word(&bytes, 12, 19), with_word(&bytes, 12, 3_000_000), [&bytes[..], &[0]].concat()] {
        assert!(matches!(Log::from_bytes(&wrong), Err(Flaw::Malformed(_))));
    }
    // With a sound checksum, anything may be inside. What loads must be fit to use.
    let mut rng = Rng::with_seed(75);
    for _ in 0..3000 {
        if let Ok(log) = Log::from_bytes(&with_word(&bytes, rng.usize(24..bytes.len() - 4), rng.u32(..))) {
            assert!(log.records(0..log.len()).all(|record| record.command.check().is_ok()));
        }
    }
}

fn two_saves() -> [Log; 2] {
    [76, 77].map(|seed| random_log(&mut Rng::with_seed(seed), 3000, 100.0))
}

/// Both tests below run this same test again in a process of its own, which then saves until it fails or is killed.
fn saver(test: &str, path: &Path, prelude: &str) -> process::Child {
    if let Some(path) = std::env::var_os("CELESTIAL_SAVE_FOREVER") {
        let _failed = two_saves().iter().cycle().try_for_each(|log| log.save(path.as_ref()));
        process::exit(3);
    }
    let mut shell = process::Command::new("sh");
    shell.args(["-c", &format!("{prelude} exec \"$0\" \"$1\"")]).arg(std::env::current_exe().unwrap()).arg(test);
    shell.env("CELESTIAL_SAVE_FOREVER", path).stdout(process::Stdio::null()).spawn().unwrap()
}

fn old_save(name: &str) -> PathBuf {
    if std::env::var_os("CELESTIAL_SAVE_FOREVER").is_some() {
        return PathBuf::new();
    }
    let path = scratch(name).join("ground.edits");
    two_saves()[1].save(&path).unwrap();
    path
}

#[test]
#[cfg(unix)]
fn a_process_killed_while_saving_leaves_the_old_save_or_the_new() {
    let path = old_save("killed");
    for round in 0..12 {
        let written = || path.metadata().and_then(|file| file.modified()).ok();
        let (before, mut child) = (written(), saver("a_process_killed_while_saving", &path, ""));
        while written() == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(Duration::from_micros(700 * round));
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().code(), None, "it was still saving");
        assert!(two_saves().contains(&Log::from_bytes(&std::fs::read(&path).unwrap()).unwrap()));
    }
}

#[test]
#[cfg(unix)]
fn a_save_that_does_not_fit_or_has_no_folder_fails_and_harms_nothing() {
    let path = old_save("full");
    // A limit on the size of files fails a write part way, as a full disk does.
    let status = saver("a_save_that_does_not_fit", &path, "trap '' XFSZ; ulimit -f 8;").wait().unwrap();
    assert_eq!(status.code(), Some(3));
    assert_eq!(Log::from_bytes(&std::fs::read(&path).unwrap()).unwrap(), two_saves()[1]);
    let folder = path.parent().unwrap();
    assert!(Log::default().save(&folder.join("missing/ground.edits")).is_err() && Log::default().save(folder).is_err());
    assert_eq!(folder.read_dir().unwrap().count(), 1);
}
