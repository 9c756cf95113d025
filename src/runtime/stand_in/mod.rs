//! The stand-in for HIP's runtime, as files that a program's loader finds. Its source is `library.rs`.

#[cfg(test)]
mod half;
pub(super) mod protocol;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

const FUNCTIONS: &str = "libwavecast_hip.so";
const FUNCTIONS_BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libwavecast_hip.so"));
const VERSIONS_BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libamdhip64.so"));
/// Each is a file of its own, so that a program's maps show which it has asked for.
const NAMES: [&str; 4] = [
    "libamdhip64.so",
    "libamdhip64.so.5",
    "libamdhip64.so.6",
    "libamdhip64.so.7",
];

/// A private folder with the libraries and the socket, which is gone once this is.
pub(super) struct StandIn {
    pub listener: UnixListener,
    folder: File,
    _files: TempDir,
}

/// The path by which another process opens a file of this one. It is short, and has no space or colon.
pub(super) fn shared_path(file: &File) -> PathBuf {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into()
}

impl StandIn {
    pub fn new() -> io::Result<Self> {
        let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let files = tempfile::Builder::new()
            .prefix("wavecast-")
            .permissions(owner_only)
            .tempdir()?;
        let rights = nix::sys::statvfs::statvfs(files.path())?.flags();
        if rights.contains(nix::sys::statvfs::FsFlags::ST_NOEXEC) {
            return Err(io::Error::other(
                "no library can be loaded from there; set TMPDIR to another folder",
            ));
        }
        std::fs::write(files.path().join(FUNCTIONS), FUNCTIONS_BYTES)?;
        for name in NAMES {
            std::fs::write(files.path().join(name), VERSIONS_BYTES)?;
        }
        let folder = File::open(files.path())?;
        Ok(Self {
            listener: UnixListener::bind(shared_path(&folder).join("socket"))?,
            folder,
            _files: files,
        })
    }

    /// Makes a program and its children load it. It is preloaded as well, since a program's own search
    /// path may lead to a real runtime first.
    pub fn attach(&self, command: &mut Command) {
        let folder = shared_path(&self.folder);
        let joined = |name, parts: [OsString; 2]| {
            let parts = Vec::from_iter(parts.into_iter().filter(|own| !own.is_empty()));
            (name, parts.join(":".as_ref()))
        };
        let users = |name| std::env::var_os(name).unwrap_or_default();
        command.env(protocol::SOCKET, folder.join("socket")).envs([
            joined(
                "LD_LIBRARY_PATH",
                [folder.clone().into(), users("LD_LIBRARY_PATH")],
            ),
            joined(
                "LD_PRELOAD",
                [users("LD_PRELOAD"), folder.join(FUNCTIONS).into()],
            ),
        ]);
    }
}

#[cfg(test)]
mod tests {
    use super::half::{narrow, widen};
    use ::half::f16;

    #[test]
    fn every_half_converts_as_in_the_half_crate_and_so_do_the_floats_between() {
        for bits in (0..=u16::MAX).filter(|&bits| !f16::from_bits(bits).is_nan()) {
            let single = f16::from_bits(bits).to_f32();
            assert_eq!(widen(bits).to_bits(), single.to_bits());
            let next = f16::from_bits(bits.wrapping_add(1)).to_f32();
            let tie = single.midpoint(next).to_bits();
            let near = [
                single.to_bits(),
                tie.wrapping_sub(1),
                tie,
                tie.wrapping_add(1),
            ]
            .map(f32::from_bits);
            for value in near.into_iter().filter(|own| !own.is_nan()) {
                assert_eq!(narrow(value), f16::from_f32(value).to_bits(), "{value}");
            }
        }
        assert!(widen(narrow(f32::NAN)).is_nan() && widen(narrow(65520.0)).is_infinite());
    }
}
