//! Reads code objects, alone or bundled in a host program or library.
//!
//! The metadata, descriptors and data come from the ELF file itself. `llvm-objdump` turns the
//! instructions into text.

use super::debug::{Dwarf, SECTIONS};
use super::image::{Image, Line, UNDEFINED};
use super::metadata::{Descriptor, Document};
use super::module::{Found, Module, architecture, supported};
use crate::{Error, Result};
use elf::abi::{EM_AMDGPU, ET_REL, SHF_ALLOC, SHT_NOTE, SHT_PROGBITS, STT_FUNC, STT_OBJECT};
use elf::endian::LittleEndian;
use elf::note::Note;
use elf::section::SectionHeader;
use elf::symbol::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

const MAX_OBJECT_BYTES: u64 = 2 << 30;
const ELF_MAGIC: &[u8] = b"\x7fELF";
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_BUNDLE_MAGIC: &[u8] = b"CCOB";
const METADATA_NOTE: u64 = 32;

type Elf<'a> = elf::ElfBytes<'a, LittleEndian>;
type Parsed<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub fn is_binary(head: &[u8]) -> bool {
    [ELF_MAGIC, BUNDLE_MAGIC, COMPRESSED_BUNDLE_MAGIC]
        .iter()
        .any(|magic| head.starts_with(magic))
}

fn damaged(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::in_file(
        file,
        format!("the code object is truncated or damaged: {cause}"),
    )
}

pub fn read(file: &Path) -> Result<Vec<Module>> {
    if file
        .metadata()
        .is_ok_and(|about| about.len() > MAX_OBJECT_BYTES)
    {
        return Err(Error::in_file(file, "larger than the limit of 2 GiB"));
    }
    let bytes = std::fs::read(file).map_err(|cause| Error::in_file(file, cause))?;
    let objects =
        match bytes.starts_with(ELF_MAGIC) && bytes.get(18..20) == Some(&EM_AMDGPU.to_le_bytes()) {
            true => vec![&bytes[..]],
            false => bundled(&bytes)
                .ok_or_else(|| damaged(file, "a bundle runs past the end of the file"))?,
        };
    if objects.is_empty() {
        let cause = "holds no AMDGPU code object; compile without --offload-compress and -fgpu-rdc, \
                     or give the assembly from --save-temps";
        return Err(Error::in_file(file, cause));
    }
    let modules: Parsed<_> = objects.into_iter().map(module).collect();
    supported(file, modules.map_err(|cause| damaged(file, cause))?)
}

/// The code objects of all offload bundles in a file.
fn bundled(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut objects = Vec::new();
    for start in memchr::memmem::find_iter(bytes, BUNDLE_MAGIC) {
        let bundle = &bytes[start..];
        let number =
            |at: usize| usize::try_from(u64::from_le_bytes(*bundle.get(at..)?.first_chunk()?)).ok();
        // The same letters also occur as plain text, where no small count follows them.
        let count = number(BUNDLE_MAGIC.len())
            .filter(|&count| count < 256)
            .unwrap_or(0);
        let mut at = BUNDLE_MAGIC.len() + 8;
        for _ in 0..count {
            let object = bundle.get(number(at)?..)?.get(..number(at + 8)?)?;
            at = (at + 24)
                .checked_add(number(at + 16)?)
                .filter(|&next| next <= bundle.len())?;
            objects.extend(object.starts_with(ELF_MAGIC).then_some(object));
        }
    }
    Some(objects)
}

fn sections(elf: &Elf<'_>, kind: u32) -> impl Iterator<Item = SectionHeader> {
    let all = elf.section_headers().into_iter().flatten();
    all.filter(move |section| section.sh_type == kind)
}

fn symbols<'a>(elf: &Elf<'a>) -> Parsed<Vec<(&'a str, Symbol)>> {
    let (table, names) = elf
        .symbol_table()?
        .or(elf.dynamic_symbol_table()?)
        .ok_or("it has no symbols")?;
    table
        .iter()
        .map(|symbol| Ok((names.get(symbol.st_name as usize)?, symbol)))
        .collect()
}

fn contents<'a>(elf: &Elf<'a>, symbol: &Symbol) -> Option<&'a [u8]> {
    let section = elf.section_headers()?.get(symbol.st_shndx.into()).ok()?;
    let start = usize::try_from(symbol.st_value.checked_sub(section.sh_addr)?).ok()?;
    let (bytes, _) = elf.section_data(&section).ok()?;
    bytes.get(start..)?.get(..symbol.st_size as usize)
}

fn module(object: &[u8]) -> Parsed<Found> {
    let elf = Elf::minimal_parse(object)?;
    let mut document: Option<Document> = None;
    for section in sections(&elf, SHT_NOTE) {
        for note in elf.section_data_as_notes(&section)? {
            if let Note::Unknown(note) = note
                && note.n_type == METADATA_NOTE
            {
                document = Some(rmp_serde::from_slice(note.desc)?);
            }
        }
    }
    let document = document.ok_or("it has no metadata")?;
    document.check()?;
    let arch = match architecture(&document.target.ok_or("it is older than version 4")?) {
        Ok(arch) => arch,
        Err(other) => return Ok(Err(other)),
    };
    let symbols: FxHashMap<&str, Symbol> = symbols(&elf)?.into_iter().collect();
    let mut kernels = Vec::new();
    for kernel in document.kernels {
        let symbol = symbols.get(format!("{}.kd", kernel.name).as_str());
        let bytes = symbol.and_then(|symbol| contents(&elf, symbol)?.first_chunk());
        let bytes = bytes.ok_or_else(|| format!("`{}` has no descriptor", kernel.name))?;
        kernels.push((kernel, descriptor(bytes)));
    }
    Ok(Ok(Module {
        arch,
        kernels,
        dwarf: dwarf(&elf).unwrap_or_default(),
        object: object.to_vec(),
        image: OnceLock::new(),
    }))
}

/// Before linking, it refers to its strings through relocations, which are not followed.
fn dwarf(elf: &Elf<'_>) -> Option<Dwarf> {
    let section = |name| {
        let (bytes, compression) =
            (elf.section_data(&elf.section_header_by_name(name).ok()??)).ok()?;
        compression.is_none().then(|| bytes.to_vec())
    };
    (elf.ehdr.e_type != ET_REL)
        .then(|| Dwarf(SECTIONS.map(|name| section(name).unwrap_or_default())))
}

fn descriptor(bytes: &[u8; 64]) -> Descriptor {
    let word = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    let (setup, properties, preload) = (word(52), word(56), word(58));
    Descriptor {
        user_sgprs: std::array::from_fn(|bit| properties >> bit & 1 == 1),
        user_sgpr_count: Some(setup >> 1 & 31),
        workgroup_ids: std::array::from_fn(|axis| setup >> (7 + axis) & 1 == 1),
        last_work_item_axis: (setup >> 11 & 3).into(),
        preloaded: preload & 31,
        first_preloaded: preload >> 7,
    }
}

/// ROCm's `llvm-objdump`, or else the newest on the path, as an old one lacks the newer targets.
fn find_objdump() -> Option<PathBuf> {
    let rocm = std::env::var_os("ROCM_PATH").map_or_else(|| "/opt/rocm".into(), PathBuf::from);
    let folders: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let names = (14..40)
        .rev()
        .map(|version| format!("llvm-objdump-{version}"));
    let names = names.chain([format!("llvm-objdump{}", std::env::consts::EXE_SUFFIX)]);
    let on_path = names.flat_map(|name| folders.iter().map(move |folder| folder.join(&name)));
    [rocm.join("llvm/bin/llvm-objdump")]
        .into_iter()
        .chain(on_path)
        .find(|program| program.is_file())
}

pub fn disassemble(file: &Path, object: &[u8]) -> Result<Image> {
    let program = find_objdump().ok_or_else(|| {
        let cause = "reading a code object needs llvm-objdump: install LLVM (the `llvm` package) or ROCm, \
                     or give the assembly from `hipcc --save-temps`";
        Error::in_file(file, cause)
    })?;
    let run = || -> std::io::Result<_> {
        let mut copy = tempfile::NamedTempFile::new()?;
        copy.write_all(object)?;
        Command::new(&program)
            .args(["--disassemble", "--line-numbers"])
            .arg(copy.path())
            .output()
    };
    let failed = |cause: &str| {
        Error::in_file(
            file,
            format!("{} failed: {}", program.display(), cause.trim()),
        )
    };
    let output = run().map_err(|cause| failed(&cause.to_string()))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(failed(stderr.lines().next().unwrap_or_default()));
    }
    image(object, &String::from_utf8_lossy(&output.stdout)).map_err(|cause| damaged(file, cause))
}

fn image(object: &[u8], disassembly: &str) -> Parsed<Image> {
    let elf = Elf::minimal_parse(object)?;
    let symbols = symbols(&elf)?;
    let of_type = |wanted| {
        symbols
            .iter()
            .filter(move |(_, symbol)| symbol.st_symtype() == wanted)
    };
    let functions = of_type(STT_FUNC).map(|(name, _)| *name).collect();
    let linked = elf.ehdr.e_type != ET_REL;
    let mut image = code(disassembly, &functions, linked);
    if linked {
        for section in sections(&elf, SHT_PROGBITS) {
            if section.sh_flags & u64::from(SHF_ALLOC) != 0 {
                let (bytes, _) = elf.section_data(&section)?;
                image.data.push((section.sh_addr, bytes.to_vec()));
            }
        }
        image.data.sort_unstable_by_key(|(address, _)| *address);
        for (_, symbol) in of_type(STT_OBJECT) {
            if contents(&elf, symbol).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0)) {
                let end = symbol.st_value.saturating_add(symbol.st_size);
                image.unset.push(symbol.st_value..end);
            }
        }
    }
    Ok(image)
}

fn code(disassembly: &str, functions: &FxHashSet<&str>, linked: bool) -> Image {
    let mut image = Image::default();
    let mut source = None;
    // Before linking, every section starts at 0 and no symbol has an address.
    let mut section_start = 0;
    let hex = |digits: &str| {
        u64::from_str_radix(digits.trim(), 16)
            .ok()
            .filter(|&address| address < UNDEFINED)
    };
    for (number, line) in (1..).zip(disassembly.lines()) {
        if line.starts_with("Disassembly of section") && !linked {
            section_start = image.lines.last().map_or(0, |line| line.address + 256);
        } else if let Some(place) = line.strip_prefix("; ") {
            let place = place.rsplit_once(':');
            source = place.and_then(|(file, line)| Some((Arc::from(file), line.parse().ok()?)));
        } else if let Some((address, name)) = line
            .strip_suffix(">:")
            .and_then(|line| line.split_once(" <"))
        {
            image
                .symbols
                .extend(hex(address).map(|address| (name.to_owned(), section_start + address)));
            image
                .functions
                .extend(functions.contains(name).then_some(image.lines.len()));
        } else if let Some((text, comment)) = line.split_once("//")
            && let Some(address) = comment.split(':').next().and_then(hex)
        {
            image.lines.push(Line {
                text: text.trim().into(),
                number,
                named: number,
                address: section_start + address,
                program_counter: if linked { address + 4 } else { UNDEFINED },
                source: source.clone(),
                padded: (address % 256 == 0),
            });
        }
    }
    image
}
