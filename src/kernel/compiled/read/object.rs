//! Reads code objects, alone or bundled in a host program or a shared or static library: their targets, metadata and
//! descriptors. The instructions are read later, by `disassembly`.

use super::bundle::{ARCHIVE_MAGICS, ELF_MAGIC, for_each_entry};
use super::debug::{Dwarf, SECTIONS};
use super::metadata::{Allocation, Descriptor, Document};
use super::module::{Found, Module, architecture, supported};
use super::sections::{
    Elf, Parsed, code_address, code_sections, contents, is_linked, sections, symbols,
};
use crate::{Arch, Error, Result};
use elf::abi::{EM_AMDGPU, SHT_NOTE};
use elf::note::Note;
use elf::symbol::Symbol;
use object::read::archive::ArchiveFile;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::OnceLock;

const MAX_OBJECT_BYTES: u64 = 2 << 30;
const METADATA_NOTE: u64 = 32;
const DESCRIPTOR_BYTES: usize = 64;

pub fn damaged(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::in_file(
        file,
        format!("the code object is truncated or damaged: {cause}"),
    )
}

pub fn is_code_object(bytes: &[u8]) -> bool {
    bytes.starts_with(ELF_MAGIC) && bytes.get(18..20) == Some(&EM_AMDGPU.to_le_bytes())
}

pub fn read(file: &Path) -> Result<Vec<Module>> {
    if file
        .metadata()
        .is_ok_and(|about| about.len() > MAX_OBJECT_BYTES)
    {
        return Err(Error::in_file(file, "larger than the limit of 2 GiB"));
    }
    let bytes = std::fs::read(file).map_err(|cause| Error::in_file(file, cause))?;
    if is_code_object(&bytes) {
        return supported(file, vec![module(file, bytes)?]);
    }
    let mut found = Vec::new();
    let mut take = |entry: &[u8]| {
        found.extend(is_code_object(entry).then(|| module(file, entry.to_vec())));
    };
    for member in members(&bytes).map_err(|cause| Error::in_file(file, cause))? {
        match is_code_object(member) {
            true => take(member),
            false => {
                for_each_entry(member, &mut take).map_err(|cause| Error::in_file(file, cause))?
            }
        }
    }
    if found.is_empty() {
        let cause = "holds no AMDGPU code object. With -fgpu-rdc or -emit-llvm it holds bitcode in its \
                     place: give the linked program, or the assembly from `hipcc --cuda-device-only -S`";
        return Err(Error::in_file(file, cause));
    }
    supported(file, found.into_iter().collect::<Result<_>>()?)
}

/// The object files of a static library, or else the file itself.
fn members(bytes: &[u8]) -> std::result::Result<Vec<&[u8]>, String> {
    if !ARCHIVE_MAGICS.iter().any(|magic| bytes.starts_with(magic)) {
        return Ok(vec![bytes]);
    }
    let damaged = |cause| format!("the static library is truncated or damaged: {cause}");
    let archive = ArchiveFile::parse(bytes).map_err(damaged)?;
    if archive.is_thin() {
        return Err(
            "is a thin archive, which only names its object files: give one of those".to_owned(),
        );
    }
    (archive.members().map(|member| member?.data(bytes)))
        .collect::<object::Result<_>>()
        .map_err(damaged)
}

pub fn module(file: &Path, object: Vec<u8>) -> Result<Found> {
    let found = outline(&object).map_err(|cause| damaged(file, cause))?;
    Ok(found.map(|module| Module { object, ..module }))
}

/// The module without its bytes.
fn outline(object: &[u8]) -> Parsed<Found> {
    let elf = Elf::minimal_parse(object)?;
    let documents = documents(&elf);
    // The loader goes by the header, whatever the metadata says.
    let Some(arch) = Arch::of_machine(elf.ehdr.e_flags as u8) else {
        let named = (documents.into_iter().flatten()).find_map(|document| document.target);
        let named = named.and_then(|target| architecture(&target).err());
        let numbered = || format!("the target {:#x}", elf.ehdr.e_flags as u8);
        return Ok(Err(named.unwrap_or_else(numbered)));
    };
    let documents = documents?;
    if documents.is_empty() {
        return Err("it has no metadata, or is of version 2, which ROCm no longer loads".into());
    }
    let symbols: FxHashMap<&str, Symbol> = symbols(&elf)?.into_iter().collect();
    let (code, mut kernels) = (code_sections(&elf), Vec::new());
    for mut kernel in documents.into_iter().flat_map(|document| document.kernels) {
        let lacks = |part| format!("`{}` has no {part}", kernel.name);
        let symbol = symbols.get(format!("{}.kd", kernel.label()).as_str());
        let symbol = symbol.ok_or_else(|| lacks("descriptor"))?;
        let bytes = contents(&elf, symbol, DESCRIPTOR_BYTES as u64).and_then(<[u8]>::first_chunk);
        let mut descriptor = descriptor(bytes.ok_or_else(|| lacks("descriptor"))?, arch);
        descriptor.entry = match is_linked(&elf) {
            true => symbol.st_value.wrapping_add(descriptor.entry),
            false => (symbols.get(kernel.label()))
                .and_then(|label| code_address(label, &code))
                .ok_or_else(|| lacks("code"))?,
        };
        kernel.settle(&descriptor.allocation, arch)?;
        kernels.push((kernel, descriptor));
    }
    Ok(Ok(Module {
        arch,
        kernels,
        dwarf: dwarf(&elf).unwrap_or_default(),
        load_offset: 0,
        object: Vec::new(),
        image: OnceLock::new(),
    }))
}

/// An object that is linked from several has the metadata of each.
fn documents(elf: &Elf<'_>) -> Parsed<Vec<Document>> {
    let mut documents = Vec::new();
    for section in sections(elf, SHT_NOTE) {
        for note in elf.section_data_as_notes(&section)? {
            if let Note::Unknown(note) = note
                && note.n_type == METADATA_NOTE
            {
                documents.push(rmp_serde::from_slice(note.desc)?);
            }
        }
    }
    Ok(documents)
}

/// Before linking, it refers to its strings through relocations, which are not followed.
fn dwarf(elf: &Elf<'_>) -> Option<Dwarf> {
    let section = |name| {
        let (bytes, compression) =
            (elf.section_data(&elf.section_header_by_name(name).ok()??)).ok()?;
        compression.is_none().then(|| bytes.to_vec())
    };
    is_linked(elf).then(|| Dwarf(SECTIONS.map(|name| section(name).unwrap_or_default())))
}

/// Its `entry` counts from the descriptor itself.
fn descriptor(bytes: &[u8; DESCRIPTOR_BYTES], arch: Arch) -> Descriptor {
    let dword = |at: usize| u32::from_le_bytes(bytes.as_chunks().0[at / 4]);
    let (setup, properties, preload) = (dword(52) as u16, dword(56), (dword(56) >> 16) as u16);
    let pools = arch.traits().pools_registers;
    Descriptor {
        entry: u64::from(dword(16)) | u64::from(dword(20)) << 32,
        allocation: Allocation {
            vector_registers: Some(((dword(48) & 63) + 1) * Allocation::granule(arch)),
            first_agpr: pools.then(|| ((dword(44) & 63) + 1) * 4),
            // The field counts whole eights beyond the first.
            least_sgprs: (dword(48) >> 6 & 15) * 8,
            lds_bytes: dword(0),
            scratch_bytes: dword(4),
        },
        user_sgprs: std::array::from_fn(|bit| properties >> bit & 1 == 1),
        user_sgpr_count: Some(setup >> 1 & 31),
        workgroup_ids: std::array::from_fn(|axis| setup >> (7 + axis) & 1 == 1),
        last_work_item_axis: (setup >> 11 & 3).into(),
        preloaded: preload & 31,
        first_preloaded: preload >> 7,
    }
}
