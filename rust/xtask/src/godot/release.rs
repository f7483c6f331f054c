//! Downloading the official Godot release.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};
use zip::ZipArchive;

use crate::process;

pub const SITE: &str = "https://github.com/godotengine/godot/releases/download";
/// The version that Debian packages, which the tests have been run on.
const DEFAULT_VERSION: &str = "4.6.3";
const CHECKSUMS: &str = "SHA512-SUMS.txt";

pub struct Release {
    /// Such as `4.6.3-stable`.
    tag: String,
    archive: String,
    /// Relative to the unpacked archive.
    executable: String,
}

impl Release {
    pub fn for_host(version: Option<&str>) -> Result<Self> {
        Self::for_platform(version.unwrap_or(DEFAULT_VERSION), OS, ARCH)
    }

    fn for_platform(version: &str, os: &str, arch: &str) -> Result<Self> {
        let platform = match (os, arch) {
            ("linux", "x86_64") => "linux.x86_64",
            ("linux", "aarch64") => "linux.arm64",
            ("windows", "x86_64") => "win64.exe",
            ("windows", "aarch64") => "windows_arm64.exe",
            ("macos", _) => "macos.universal",
            _ => bail!("there is no official Godot for {os} on {arch}"),
        };
        let tag = format!("{version}-stable");
        let name = format!("Godot_v{tag}_{platform}");
        let executable = match os {
            "macos" => "Godot.app/Contents/MacOS/Godot".to_owned(),
            // Only the console wrapper prints to a terminal.
            _ => name.replace(".exe", "_console.exe"),
        };
        Ok(Self { tag, archive: format!("{name}.zip"), executable })
    }

    /// Returns the executable in `cache`, downloading it on first use. A failure leaves nothing there.
    pub fn fetch(&self, site: &str, cache: &Path) -> Result<PathBuf> {
        let home = cache.join(format!("godot-{}", self.tag));
        let executable = home.join(&self.executable);
        if executable.is_file() {
            return Ok(executable);
        }
        eprintln!("Downloading {}", self.archive);
        let staging = tempfile::tempdir_in(cache)?;
        let site = &format!("{site}/{}", self.tag);
        let checksums = fs::read_to_string(download(site, CHECKSUMS, staging.path())?)?;
        let archive = download(site, &self.archive, staging.path())?;
        self.verify(&fs::read(&archive)?, &checksums)?;

        let unpacked = staging.path().join("unpacked");
        ZipArchive::new(File::open(archive)?)?.extract(&unpacked)?;
        ensure!(unpacked.join(&self.executable).is_file(), "{} holds no {}", self.archive, self.executable);
        fs::rename(unpacked, &home).with_context(|| format!("cannot create {}", home.display()))?;
        Ok(executable)
    }

    fn verify(&self, archive: &[u8], checksums: &str) -> Result<()> {
        let mut entries = checksums.lines().filter_map(|line| line.split_once(' '));
        let (expected, _) = entries
            .find(|(_, name)| name.trim() == self.archive)
            .with_context(|| format!("{CHECKSUMS} does not list {}", self.archive))?;
        ensure!(sha512(archive) == expected, "{} does not match its checksum", self.archive);
        Ok(())
    }
}

fn sha512(bytes: &[u8]) -> String {
    hex::encode(Sha512::digest(bytes))
}

fn download(site: &str, name: &str, folder: &Path) -> Result<PathBuf> {
    let (url, file) = (format!("{site}/{name}"), folder.join(name));
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--location", "--silent", "--show-error", "--connect-timeout", "30", "--speed-time", "60"]);
    if cfg!(test) {
        curl.args(["--noproxy", "*"]);
    }
    process::run(curl.arg("--output").arg(&file).arg(&url)).with_context(|| format!("cannot download {url}"))?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Cursor, Write};
    use std::net::TcpListener;
    use std::thread;

    use zip::write::{SimpleFileOptions, ZipWriter};

    use super::*;

    fn linux() -> Release {
        Release::for_platform("4.8", "linux", "x86_64").unwrap()
    }

    fn archive() -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(linux().executable, SimpleFileOptions::default().unix_permissions(0o755)).unwrap();
        zip.write_all(b"engine").unwrap();
        zip.finish().unwrap().into_inner()
    }

    /// Serves one download, less the last `cut` bytes of the archive, and then closes. Returns the site.
    fn serve(archive: Vec<u8>, checksum: &str, cut: usize) -> String {
        let checksums = format!("{}  other.zip\n{checksum}  {}\n", sha512(b"other"), linux().archive);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for mut stream in listener.incoming().take(2).map(Result::unwrap) {
                let head = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let request = head.collect::<String>();
                let (status, body, cut) = match request.split(' ').nth(1).unwrap() {
                    path if path == format!("/4.8-stable/{CHECKSUMS}") => ("200 OK", checksums.as_bytes(), 0),
                    path if path == format!("/4.8-stable/{}", linux().archive) => ("200 OK", &archive[..], cut),
                    _ => ("404 Not Found", &[][..], 0),
                };
                write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
                stream.write_all(&body[..body.len() - cut]).unwrap();
            }
        });
        site
    }

    fn refusal(site: &str) -> String {
        let cache = tempfile::tempdir().unwrap();
        let error = linux().fetch(site, cache.path()).unwrap_err();
        assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0, "a failed download left files");
        error.to_string()
    }

    #[test]
    fn a_download_is_unpacked_and_then_reused() {
        let (cache, archive) = (tempfile::tempdir().unwrap(), archive());
        let site = serve(archive.clone(), &sha512(&archive), 0);
        let executable = linux().fetch(&site, cache.path()).unwrap();
        assert_eq!(fs::read(&executable).unwrap(), b"engine");
        assert!(cfg!(windows) || which::which(&executable).is_ok(), "it cannot be run");
        assert_eq!(linux().fetch(&site, cache.path()).unwrap(), executable);
    }

    #[test]
    fn a_download_with_a_bad_checksum_is_refused() {
        assert!(refusal(&serve(archive(), &sha512(b"tampered"), 0)).contains("does not match its checksum"));
    }

    #[test]
    fn a_download_that_is_cut_off_is_refused() {
        let archive = archive();
        assert!(refusal(&serve(archive.clone(), &sha512(&archive), 40)).contains("cannot download"));
    }

    #[test]
    fn a_download_that_is_missing_is_refused() {
        assert!(refusal(&format!("{}/moved", serve(archive(), "", 0))).contains("cannot download"));
    }
}
