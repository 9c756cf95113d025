//! The sections and symbols of a code object.

use elf::abi::{ET_REL, SHF_EXECINSTR};
use elf::endian::LittleEndian;
use elf::section::SectionHeader;
use elf::symbol::Symbol;

pub type Elf<'a> = elf::ElfBytes<'a, LittleEndian>;
pub type Parsed<T> = Result<T, Box<dyn std::error::Error>>;

pub fn is_linked(elf: &Elf<'_>) -> bool {
    elf.ehdr.e_type != ET_REL
}

pub fn sections(elf: &Elf<'_>, kind: u32) -> impl Iterator<Item = SectionHeader> {
    let all = elf.section_headers().into_iter().flatten();
    all.filter(move |section| section.sh_type == kind)
}

/// The index of each section of code, and what is added to its addresses: before linking, all start at 0.
pub fn code_sections(elf: &Elf<'_>) -> Vec<(usize, u64)> {
    let all = elf.section_headers().into_iter().flatten().enumerate();
    let code =
        all.filter(|(_, own)| own.sh_flags & u64::from(SHF_EXECINSTR) != 0 && own.sh_size > 0);
    let placed = code.scan(0, |next, (index, section)| {
        let start = *next;
        if !is_linked(elf) {
            *next += (section.sh_size as u32 as u64).next_multiple_of(256);
        }
        Some((index, start))
    });
    placed.collect()
}

pub fn symbols<'a>(elf: &Elf<'a>) -> Parsed<Vec<(&'a str, Symbol)>> {
    let (table, names) = elf
        .symbol_table()?
        .or(elf.dynamic_symbol_table()?)
        .ok_or("it has no symbols")?;
    table
        .iter()
        .map(|symbol| Ok((names.get(symbol.st_name as usize)?, symbol)))
        .collect()
}

/// The address of a symbol in one of the [`code_sections`].
pub fn code_address(symbol: &Symbol, code: &[(usize, u64)]) -> Option<u64> {
    let place = code.binary_search_by_key(&symbol.st_shndx.into(), |&(index, _)| index);
    code[place.ok()?].1.checked_add(symbol.st_value)
}

/// So many bytes from a symbol on.
pub fn contents<'a>(elf: &Elf<'a>, symbol: &Symbol, size: u64) -> Option<&'a [u8]> {
    let section = elf.section_headers()?.get(symbol.st_shndx.into()).ok()?;
    let start = usize::try_from(symbol.st_value.checked_sub(section.sh_addr)?).ok()?;
    let (bytes, _) = elf.section_data(&section).ok()?;
    bytes.get(start..)?.get(..size as usize)
}
