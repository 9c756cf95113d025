//! Assembles hand-written assembly, whose macros, symbols and raw words only an assembler can read.

use super::llvm::Tool;
use super::module::{Module, architecture, supported};
use super::object;
use crate::{Arch, Error, Result};
use std::path::Path;

/// The modules of a text: one for its target, or else one for each target that accepts it.
pub fn assemble(file: &Path, text: &str) -> Result<Vec<Module>> {
    let stated = text.lines().find_map(|line| {
        let quoted = line.trim_start().strip_prefix(".amdgcn_target")?;
        quoted.split('"').nth(1)?.split_once("--")
    });
    let targets = match stated {
        Some((_, target)) => vec![target],
        None => Arch::amd().map(Arch::name).collect(),
    };
    let (mut objects, mut complaint) = (Vec::new(), String::new());
    for target in targets {
        let assembler = match Tool::find("llvm-mc", architecture(target).ok()) {
            Ok(assembler) => assembler,
            // The older targets have been tried, and the file does not ask for this one.
            Err(_) if !(objects.is_empty() && complaint.is_empty()) => continue,
            Err(llvm) => {
                let cause = format!(
                    "its macros, symbols or raw words need llvm-mc: install {llvm} or ROCm, or \
                     assemble the file and give the code object"
                );
                return Err(Error::in_file(file, cause));
            }
        };
        match assembler.run(&flags(file, target), text.as_bytes()) {
            Ok(object) => objects.push(object::module(file, object)?),
            Err(cause) => complaint = cause,
        }
    }
    match objects.is_empty() {
        true => Err(refusal(file, &complaint)),
        false => supported(file, objects),
    }
}

/// For a target such as `gfx90a:xnack-`. `-g` ties each instruction to its line.
fn flags(file: &Path, target: &str) -> Vec<String> {
    let mut parts = target.split(':');
    let processor = parts.next().unwrap_or_default();
    let features = parts.filter_map(|feature| {
        let (name, sign) = feature.split_at_checked(feature.len().checked_sub(1)?)?;
        Some(format!("-mattr={sign}{name}"))
    });
    let folder = Path::new(".").join(file).with_file_name("");
    let own = [
        format!("-mcpu={processor}"),
        format!("-I={}", folder.display()),
    ];
    let fixed = ["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-g"].map(String::from);
    fixed.into_iter().chain(own).chain(features).collect()
}

/// From a complaint such as `<stdin>:12:3: error: invalid operand`.
fn refusal(file: &Path, complaint: &str) -> Error {
    let located = || {
        let (line, rest) = complaint.strip_prefix("<stdin>:")?.split_once(':')?;
        Some((line.parse().ok()?, rest.split_once("error: ")?.1))
    };
    match located() {
        Some((line, cause)) => Error::at_line(file, line, format!("cannot assemble it: {cause}")),
        None => Error::in_file(file, format!("cannot assemble it: {complaint}")),
    }
}
