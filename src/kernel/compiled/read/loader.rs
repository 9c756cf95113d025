//! What a loader makes of a linked code object: its sections in memory, with their pointers filled in.

use super::bundle::{for_each_entry, is_binary};
use super::module::Module;
use super::object::{damaged, is_code_object, module};
use super::sections::{Elf, Parsed, is_linked, sections, symbols};
use crate::{Arch, Error, Result};
use elf::abi::{SHF_ALLOC, SHF_WRITE, SHT_NOBITS, SHT_PROGBITS, SHT_RELA, STB_LOCAL, STT_OBJECT};
use indexmap::IndexSet;
use std::ops::Range;
use std::path::Path;

/// The relocations that a linker leaves: `R_AMDGPU_ABS64` and `R_AMDGPU_RELATIVE64`.
const ABSOLUTE: u32 = 3;
const RELATIVE: u32 = 13;

/// A code object in memory. Addresses count from where it is loaded.
pub struct Segments {
    pub bytes: u64,
    /// All that is not zero, in order of address.
    pub data: Vec<(u64, Vec<u8>)>,
    /// What the host or a kernel may write, in order of address.
    pub variables: Vec<(String, Range<u64>)>,
}

impl Segments {
    /// For a code object that is loaded at `base`.
    pub(super) fn of(elf: &Elf<'_>, base: u64) -> Parsed<Self> {
        let (mut data, mut bytes) = (Vec::new(), 0);
        let all = sections(elf, SHT_PROGBITS).chain(sections(elf, SHT_NOBITS));
        for section in all.filter(|own| own.sh_flags & u64::from(SHF_ALLOC) != 0) {
            bytes = bytes.max(section.sh_addr.saturating_add(section.sh_size));
            if section.sh_type == SHT_PROGBITS {
                data.push((section.sh_addr, elf.section_data(&section)?.0.to_vec()));
            }
        }
        data.sort_unstable_by_key(|(address, _)| *address);
        relocate(elf, base, &mut data)?;
        let variables = variables(elf)?;
        if variables.iter().any(|(_, range)| range.end > bytes) {
            return Err("a variable lies outside its sections".into());
        }
        Ok(Self {
            bytes,
            data,
            variables,
        })
    }
}

fn relocate(elf: &Elf<'_>, base: u64, data: &mut [(u64, Vec<u8>)]) -> Parsed<()> {
    let table = elf.dynamic_symbol_table()?;
    for section in sections(elf, SHT_RELA).filter(|own| own.sh_flags & u64::from(SHF_ALLOC) != 0) {
        for fix in elf.section_data_as_relas(&section)? {
            let symbol = match (fix.r_type, &table) {
                (RELATIVE, _) => 0,
                (ABSOLUTE, Some((table, _))) => table.get(fix.r_sym as usize)?.st_value,
                _ => continue,
            };
            let word = data.iter_mut().find_map(|(start, bytes)| {
                let offset = usize::try_from(fix.r_offset.checked_sub(*start)?).ok()?;
                bytes.get_mut(offset..)?.first_chunk_mut()
            });
            let value = base.wrapping_add(symbol).wrapping_add_signed(fix.r_addend);
            *word.ok_or("a relocation lies outside its sections")? = value.to_le_bytes();
        }
    }
    Ok(())
}

/// The host can name any global one, even in a section that kernels only read.
fn variables(elf: &Elf<'_>) -> Parsed<Vec<(String, Range<u64>)>> {
    let mut variables = Vec::new();
    for (name, symbol) in symbols(elf)? {
        let section = (elf.section_headers()).and_then(|all| all.get(symbol.st_shndx.into()).ok());
        let is_writable = section.is_some_and(|own| own.sh_flags & u64::from(SHF_WRITE) != 0);
        if symbol.st_symtype() == STT_OBJECT
            && symbol.st_size > 0
            && section.is_some()
            && !name.ends_with(".kd")
            && (is_writable || symbol.st_bind() != STB_LOCAL)
        {
            let end = symbol.st_value.saturating_add(symbol.st_size);
            variables.push((name.to_owned(), symbol.st_value..end));
        }
    }
    variables.sort_by_key(|(_, range)| range.start);
    Ok(variables)
}

impl Module {
    /// The one for a target in a code object or a bundle of them. `file` is for messages.
    pub fn for_target(file: &Path, image: &[u8], arch: Arch) -> Result<Self> {
        if !is_binary(image) {
            return Err(Error::in_file(
                file,
                "is no code object and no bundle of them",
            ));
        }
        let mut found = Vec::new();
        let mut take = |entry: &[u8]| {
            found.extend(is_code_object(entry).then(|| module(file, entry.to_vec())));
        };
        match is_code_object(image) {
            true => take(image),
            false => for_each_entry(image, take).map_err(|cause| Error::in_file(file, cause))?,
        }
        let mut held = IndexSet::new();
        for module in found {
            match module? {
                Ok(module) if module.arch == arch => return Ok(module),
                Ok(module) => held.insert(module.arch.name().to_owned()),
                Err(name) => held.insert(name),
            };
        }
        let held = match held.is_empty() {
            true => "holds no machine code for any GPU".to_owned(),
            false => format!("is compiled for {}", Vec::from_iter(held).join(" and ")),
        };
        let remedy = format!("choose another device, or compile with --offload-arch={arch}");
        Err(Error::in_file(
            file,
            format!("{held}, but the device is {arch}: {remedy}"),
        ))
    }

    pub fn object(&self) -> &[u8] {
        &self.object
    }

    /// `file` is for messages.
    pub fn segments(&self, file: &Path) -> Result<Segments> {
        let elf = Elf::minimal_parse(&self.object).map_err(|cause| damaged(file, cause))?;
        if !is_linked(&elf) {
            return Err(Error::in_file(file, "the code object is not linked"));
        }
        Segments::of(&elf, self.base()).map_err(|cause| damaged(file, cause))
    }
}
