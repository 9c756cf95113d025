//! The instructions and constant data of a code object. `llvm-objdump` turns the former into text.

use super::image::{Image, Line, UNDEFINED};
use super::llvm::Tool;
use super::loader::Segments;
use super::module::Module;
use super::object::damaged;
use super::sections::{Elf, Parsed, code_address, code_sections, is_linked, sections, symbols};
use crate::kernel::compiled::place::Place;
use crate::{Error, Result};
use elf::abi::{SHT_RELA, STT_FUNC};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// A library of more bytes than this is disassembled a kernel at a time, if its kernels call nothing.
const LARGE_BYTES: usize = 4 << 20;

impl Module {
    /// An image that has the kernel which starts at `entry`.
    pub fn image(&self, file: &Path, entry: u64) -> Result<Arc<Image>> {
        let whole = || self.disassemble(file, Vec::new());
        match self.own_range(entry) {
            Some(flags) => self.disassemble(file, flags),
            None => self.image.get_or_init(whole).clone(),
        }
    }

    fn entries(&self) -> BTreeSet<u64> {
        let descriptors = self.kernels.iter().map(|(_, descriptor)| descriptor);
        descriptors.map(|descriptor| descriptor.entry).collect()
    }

    /// The flags that pick out one kernel, where that is quicker and leaves out nothing.
    fn own_range(&self, entry: u64) -> Option<Vec<String>> {
        let elf = Elf::minimal_parse(&self.object).ok();
        let elf = elf.filter(|elf| self.object.len() > LARGE_BYTES && is_linked(elf))?;
        let entries = self.entries();
        let start = format!("--start-address={entry}");
        let later = entries.iter().find(|&&other| other > entry);
        let stop = later.map(|next| format!("--stop-address={next}"));
        (functions(&elf).ok()?.is_subset(&entries))
            .then(|| [start].into_iter().chain(stop).collect())
    }

    fn disassemble(&self, file: &Path, mut flags: Vec<String>) -> Result<Arc<Image>> {
        let objdump = Tool::find("llvm-objdump", Some(self.arch)).map_err(|llvm| {
            let cause = format!(
                "reading a code object needs llvm-objdump: install {llvm} or ROCm, \
                 or give the assembly from `hipcc --save-temps`"
            );
            Error::in_file(file, cause)
        })?;
        flags.extend(["--disassemble", "--line-numbers"].map(String::from));
        let text = (objdump.run(&flags, &self.object))
            .map_err(|cause| Error::in_file(file, format!("llvm-objdump failed: {cause}")))?;
        let image = self.image_of(&String::from_utf8_lossy(&text));
        image.map(Arc::new).map_err(|cause| damaged(file, cause))
    }

    fn image_of(&self, disassembly: &str) -> Parsed<Image> {
        let elf = Elf::minimal_parse(&self.object)?;
        let mut image = Image {
            base: self.base(),
            lines: lines(disassembly, &elf),
            ..Image::default()
        };
        let starts = &functions(&elf)? | &self.entries();
        image.functions = starts.iter().filter_map(|&at| image.line_at(at)).collect();
        if !is_linked(&elf) {
            return Ok(image);
        }
        let segments = Segments::of(&elf, image.base)?;
        image.data = segments.data;
        let is_unset = |range: &Range<u64>| {
            let bytes = image.data(range.start).unwrap_or_default().iter();
            bytes
                .take((range.end - range.start) as usize)
                .all(|&byte| byte == 0)
        };
        let variables = segments.variables.into_iter().map(|(_, range)| range);
        image.unset = variables.filter(is_unset).collect();
        Ok(image)
    }
}

fn functions(elf: &Elf<'_>) -> Parsed<BTreeSet<u64>> {
    let (code, symbols) = (code_sections(elf), symbols(elf)?.into_iter());
    let functions = symbols.filter(|(_, symbol)| symbol.st_symtype() == STT_FUNC);
    Ok(functions
        .filter_map(|(_, symbol)| code_address(&symbol, &code))
        .collect())
}

fn lines(disassembly: &str, elf: &Elf<'_>) -> Vec<Line> {
    let hex = |digits: &str| u64::from_str_radix(digits.trim(), 16).ok();
    let code = code_sections(elf);
    // Before linking, code that refers to a symbol does not hold its distance.
    let is_resolved = is_linked(elf)
        || sections(elf, SHT_RELA).all(|fixes| {
            code.iter()
                .all(|&(index, _)| index != fixes.sh_info as usize)
        });
    let (mut starts, mut start) = (code.iter().map(|&(_, start)| start), 0);
    let (mut lines, mut source, mut assembled_from) = (Vec::new(), None, None);
    for (number, line) in (1..).zip(disassembly.lines()) {
        if line.starts_with("Disassembly of section") {
            start = starts.next().unwrap_or(start);
        } else if let Some(place) = line.strip_prefix("; ") {
            let place = place.rsplit_once(':');
            source =
                place.and_then(|(file, line)| Some((Arc::<str>::from(file), line.parse().ok()?)));
            // The assembler is given the user's file as its standard input.
            if let Some((_, line)) = source.take_if(|(file, _)| file.ends_with("<stdin>")) {
                assembled_from = Some(u64::from(line));
            }
        } else if let Some((text, comment)) = line.split_once("//")
            && let Some((address, words)) = comment.split_once(':')
            && let Some(address) = hex(address).filter(|&address| address < UNDEFINED)
        {
            let (number, address) = (assembled_from.unwrap_or(number), start + address);
            lines.push(Line {
                text: text.trim().into(),
                number,
                named: Place::of_line(number),
                address,
                program_counter: if is_resolved { address + 4 } else { UNDEFINED },
                encoding: words
                    .split_whitespace()
                    .next()
                    .and_then(hex)
                    .map(|word| word as u32),
                source: source.clone(),
                padded: address % 256 == 0,
            });
        }
    }
    lines
}
