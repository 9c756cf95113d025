//! Builds the stand-in HIP runtime, which the library then carries within it.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SOURCES: &str = "src/runtime/stand_in";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCES}");
    println!("cargo::rustc-check-cfg=cfg(runs_programs)");
    // These are the machines that ROCm builds programs for.
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" || env::var("CARGO_CFG_TARGET_ARCH")? != "x86_64"
    {
        return Ok(());
    }
    println!("cargo::rustc-cfg=runs_programs");
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    build_functions(&folder)?;
    build_versions(&folder)
}

fn run(command: &mut Command) -> Result<(), Box<dyn Error>> {
    match command.status()?.success() {
        true => Ok(()),
        false => Err(format!("{command:?} has failed").into()),
    }
}

/// The library that has HIP's functions.
fn build_functions(folder: &Path) -> Result<(), Box<dyn Error>> {
    let list = fs::read_to_string(Path::new(SOURCES).join("functions.txt"))?;
    let names = Vec::from_iter(list.lines().filter(|line| !line.starts_with('#')));
    fs::write(
        folder.join("functions.rs"),
        format!("pass_on! {{ {} }}", names.join(" ")),
    )?;
    // Under `cargo clippy` the wrapper is clippy, which then checks this crate too.
    let wrapper = env::var_os("RUSTC_WORKSPACE_WRAPPER").filter(|own| !own.is_empty());
    let mut words = wrapper.into_iter().chain(env::var_os("RUSTC"));
    let mut rustc = Command::new(words.next().ok_or("RUSTC is not set")?);
    rustc.args(words).args([
        "--edition=2024",
        "--crate-type=cdylib",
        "--crate-name=wavecast_hip",
    ]);
    rustc.args(["-Copt-level=1", "-Cpanic=abort", "-Cstrip=symbols"]);
    rustc.args([
        "-Ctarget-feature=-crt-static",
        "-Clink-arg=-Wl,-soname,libwavecast_hip.so",
    ]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc
        .arg("--target")
        .arg(env::var("TARGET")?)
        .arg("--out-dir")
        .arg(folder);
    run(rustc.arg(Path::new(SOURCES).join("library.rs")))
}

/// A program asks `libamdhip64` for versions of its symbols, and rustc cannot give a library any. So this
/// one has only the versions, and leads to the other.
fn build_versions(folder: &Path) -> Result<(), Box<dyn Error>> {
    let mut versions = String::new();
    for (major, minor) in (4..=7).flat_map(|major| (0..=15).map(move |minor| (major, minor))) {
        writeln!(versions, "hip_{major}.{minor} {{ }};")?;
    }
    fs::write(folder.join("versions"), versions)?;
    let mut linker = cc::Build::new().try_get_compiler()?.to_command();
    linker.current_dir(folder).args([
        "-shared",
        "-s",
        "-x",
        "c",
        "/dev/null",
        "-o",
        "libamdhip64.so",
    ]);
    run(linker.args([
        "-Wl,--version-script=versions,--no-as-needed",
        "-L.",
        "-lwavecast_hip",
    ]))
}
