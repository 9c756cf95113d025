//! Reads assembly and code objects into one form: kernels, lines of code and constant data.

mod assembly;
mod metadata;
mod object;
mod variables;

pub use assembly::parse;
pub use metadata::{Argument, Metadata};

use super::isa::integer;
use crate::{Arch, Error, Result};
use rustc_hash::FxHashMap;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

const MAX_ASSEMBLY_BYTES: u64 = 256 << 20;
const SOURCE_EXTENSIONS: [&str; 3] = ["hip", "cpp", "cu"];

/// In the image of a file: where a symbol that it does not define is taken to be.
const UNDEFINED: u64 = 1 << 37;
/// In the image of a file: the table of addresses, with a symbol's entry at twice its address.
const ADDRESS_TABLE: u64 = 1 << 39;

/// What one compilation made for one architecture.
#[derive(Debug)]
pub struct Module {
    pub arch: Arch,
    pub kernels: Vec<(Metadata, Descriptor)>,
    /// A code object, which is disassembled when its code is first asked for.
    object: Vec<u8>,
    image: OnceLock<Result<Arc<Image>>>,
}

impl Module {
    pub fn image(&self, file: &Path) -> Result<Arc<Image>> {
        let disassemble = || object::disassemble(file, &self.object).map(Arc::new);
        self.image.get_or_init(disassemble).clone()
    }
}

/// What the hardware puts in a wave's registers as it starts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Descriptor {
    /// In order: the scratch descriptor, dispatch packet, queue, arguments, dispatch id, flat
    /// scratch and scratch size.
    pub user_sgprs: [bool; 7],
    /// Where the workgroup's ids start, if stated.
    pub user_sgpr_count: Option<u16>,
    pub workgroup_ids: [bool; 3],
    /// The last axis whose work-item id is passed.
    pub last_work_item_axis: u32,
    /// Dwords of the arguments that arrive in registers, and the first of them.
    pub preloaded: u16,
    pub first_preloaded: u16,
}

/// One instruction as written.
#[derive(Debug, Clone)]
pub struct Line {
    pub text: Box<str>,
    /// Its line in the assembly, or in the disassembly of a code object.
    pub number: u64,
    pub address: u64,
    /// What `s_getpc_b64` gives here. In assembly that is 0, and symbols are counted from 0.
    pub program_counter: u64,
    /// The source file and line that it was compiled from.
    pub source: Option<(Arc<str>, u32)>,
    /// Whether padding comes before it.
    pub padded: bool,
}

/// A module's code and data, by address.
#[derive(Debug, Default)]
pub struct Image {
    /// In order of address.
    pub lines: Vec<Line>,
    /// The index of each function's first line, in order.
    pub functions: Vec<usize>,
    pub symbols: FxHashMap<String, u64>,
    /// Initialised data with its addresses, in order.
    data: Vec<(u64, Vec<u8>)>,
    /// Variables that hold only zeros, so that the host must fill them.
    unset: Vec<Range<u64>>,
}

impl Image {
    pub fn line_at(&self, address: u64) -> Option<usize> {
        self.lines
            .binary_search_by_key(&address, |line| line.address)
            .ok()
    }

    /// The lines of the function that holds a line.
    pub fn function_around(&self, line: usize) -> Range<usize> {
        let next = self.functions.partition_point(|&start| start <= line);
        let start = next.checked_sub(1).map_or(0, |index| self.functions[index]);
        start
            ..self
                .functions
                .get(next)
                .copied()
                .unwrap_or(self.lines.len())
    }

    /// Constant data, if the file says what it is.
    pub fn data(&self, address: u64) -> Option<&[u8]> {
        if self
            .unset
            .iter()
            .any(|variable| variable.contains(&address))
        {
            return None;
        }
        let index = self.data.partition_point(|(start, _)| *start <= address);
        let (start, bytes) = &self.data[index.checked_sub(1)?];
        bytes.get(usize::try_from(address - start).ok()?..)
    }

    /// The address that an entry of the table of addresses holds.
    pub fn table_entry(address: u64) -> Option<u64> {
        (address >> 39 == ADDRESS_TABLE >> 39).then(|| (address - ADDRESS_TABLE) / 2)
    }

    /// The value of an operand that names a label or symbol.
    pub fn resolve(&self, operand: &str) -> Option<u64> {
        // A long branch: `(.LBB0_3-.Lpost_getpc0)&4294967295`, then the same `>>32`.
        if let Some((labels, half)) = operand
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
        {
            let target = self.symbols.get(labels.split_once('-')?.0)?;
            return Some(if half == ">>32" {
                target >> 32
            } else {
                target & 0xffff_ffff
            });
        }
        let Some((symbol, relocation)) = operand.split_once('@') else {
            return self.symbols.get(operand).copied();
        };
        let (kind, addend) =
            relocation.split_at(relocation.find(['+', '-']).unwrap_or(relocation.len()));
        let addend = integer(addend.trim_start_matches('+')).unwrap_or(0);
        let address = self
            .symbols
            .get(symbol.trim_matches('"'))
            .copied()
            .unwrap_or(UNDEFINED);
        // The addends of 4 and 12 make up for the distance from `s_getpc_b64` to the constant.
        match kind {
            "rel32@lo" => Some(address.wrapping_add_signed(addend.wrapping_sub(4)) & 0xffff_ffff),
            "rel32@hi" => Some(address.wrapping_add_signed(addend.wrapping_sub(12)) >> 32),
            "gotpcrel32@lo" => Some((ADDRESS_TABLE + 2 * address) & 0xffff_ffff),
            "gotpcrel32@hi" => Some((ADDRESS_TABLE + 2 * address) >> 32),
            _ => None,
        }
    }
}

/// The architecture of a target such as `amdgcn-amd-amdhsa--gfx90a:xnack-`, or else its name.
fn architecture(target: &str) -> std::result::Result<Arch, String> {
    let name = target.find("gfx").map_or(target, |start| &target[start..]);
    let name = name.split([':', '+']).next().unwrap_or_default();
    let mut known = Arch::ALL
        .into_iter()
        .filter(|arch| !arch.traits().is_nvidia);
    let found = known.find(|arch| arch.name() == name || arch.traits().variants.contains(&name));
    found.ok_or_else(|| name.to_owned())
}

/// Keeps the modules of known architectures, or says what the file holds instead.
fn supported(file: &Path, found: Vec<std::result::Result<Module, String>>) -> Result<Vec<Module>> {
    let mut others: Vec<String> = found
        .iter()
        .filter_map(|module| module.as_ref().err().cloned())
        .collect();
    let modules: Vec<Module> = found.into_iter().flatten().collect();
    if modules.iter().any(|module| !module.kernels.is_empty()) {
        return Ok(modules);
    }
    others.sort();
    others.dedup();
    let cause = match modules.is_empty() {
        true => format!(
            "compiled for {}; compile it with --offload-arch=gfx908, gfx90a or gfx942",
            others.join(" and ")
        ),
        false => "holds no kernels; a template needs to be instantiated".to_owned(),
    };
    Err(Error::in_file(file, cause))
}

fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    // A pipe cannot be read twice, and a file that cannot be read is reported by its reader.
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head));
    }
    head
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    known
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a file is meant as a compiled kernel, by its extension or its first bytes.
pub fn is_compiled(path: &Path) -> bool {
    let head = head(path);
    has_extension(path, &["s", "asm", "co", "hsaco"])
        || has_extension(path, &SOURCE_EXTENSIONS)
        || object::is_binary(&head)
        || memchr::memmem::find(&head, b".amdgcn_target").is_some()
}

pub fn read(path: &Path) -> Result<Vec<Module>> {
    if has_extension(path, &SOURCE_EXTENSIONS) {
        let cause = "is source code: compile it with `hipcc --offload-arch=gfx90a --cuda-device-only -O3 -S`, \
                     and give the assembly";
        return Err(Error::in_file(path, cause));
    }
    match object::is_binary(&head(path)) {
        true => object::read(path),
        false => parse(path, &crate::files::read_text(path, MAX_ASSEMBLY_BYTES)?),
    }
}
