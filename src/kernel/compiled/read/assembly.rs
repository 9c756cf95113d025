//! Reads assembly that needs no assembler: what compilers write, and what is as plain.

use super::comments::Comments;
use super::debug::{Assembler, SECTIONS};
use super::image::{Image, Line};
use super::metadata::{Descriptor, Document};
use super::module::{Found, Module, architecture, supported};
use super::variables::Variables;
use crate::kernel::compiled::isa::integer;
use crate::kernel::compiled::place::Place;
use crate::{Arch, Error, Result};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

const CUT_SHORT: &str = "the file ends before its `.amdgpu_metadata`: it is truncated";

/// In the order of `Descriptor::user_sgprs`.
const USER_SGPRS: &str = "private_segment_buffer dispatch_ptr queue_ptr kernarg_segment_ptr \
dispatch_id flat_scratch_init private_segment_size";

/// How the directives start that repeat, choose or bring in other lines.
const EXPANDED: [&str; 5] = [".macro", ".rep", ".irp", ".if", ".inc"];

const RAW_WORDS: &str = ".long .int .quad .short .word .hword .byte .2byte .4byte .8byte";

type Parsed<T> = std::result::Result<T, String>;

/// What can be read of a text as it stands.
pub struct Reading {
    pub modules: Result<Vec<Module>>,
    /// Whether it has macros, conditions, symbols of its own or raw words.
    pub is_unexpanded: bool,
    /// Whether its meaning may hang on the sizes of instructions, which only an assembler knows.
    pub counts_bytes: bool,
}

/// Reads assembly, which may hold the output for several architectures one after another.
pub fn parse(file: &Path, text: &str) -> Reading {
    let mut reader = Reader::default();
    Reading {
        modules: reader.modules(file, text),
        is_unexpanded: reader.is_unexpanded,
        counts_bytes: reader.counts_bytes,
    }
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Section {
    #[default]
    Code,
    Data,
    /// One of [`SECTIONS`].
    Debug(usize),
    Other,
}

#[derive(Default)]
struct Reader {
    image: Image,
    target: Option<String>,
    section: Section,
    functions: Vec<String>,
    descriptors: IndexMap<String, Descriptor>,
    source_files: FxHashMap<i64, Arc<str>>,
    source: Option<(Arc<str>, u32)>,
    /// The place of a function itself, whose first instruction may be inlined from a header.
    opening: Option<(Arc<str>, u32)>,
    is_opening: bool,
    padded: bool,
    variables: Variables,
    debug: Assembler,
    /// The metadata so far, and the line of the latest.
    documents: Vec<Document>,
    metadata_line: u64,
    /// These outlast a module.
    earlier_target: Option<String>,
    is_unexpanded: bool,
    counts_bytes: bool,
}

/// Whether an operator stands beside a space, where it would be taken to part two operands.
fn has_spaced_operator(operands: &str) -> bool {
    operands.split(',').any(|operand| {
        let words = || operand.split_whitespace();
        words().zip(words().skip(1)).any(|(left, right)| {
            left.ends_with(['+', '-', '*', '/', '<', '>', '&', '^'])
                || right.starts_with(['+', '-', '*', '/', '<', '>', '&', '^', '|', '%'])
        })
    })
}

impl Reader {
    fn modules(&mut self, file: &Path, text: &str) -> Result<Vec<Module>> {
        let (mut found, mut comments, mut last) = (Vec::new(), Comments::default(), 0);
        let mut lines = (1..).zip(text.lines());
        while let Some((number, line)) = lines.next() {
            last = number;
            let line = comments.strip(line);
            if line.starts_with(".amdgcn_target") && !self.documents.is_empty() {
                found.extend(self.finish(file)?);
            }
            if line != ".amdgpu_metadata" {
                if let Err(cause) = self.line(number, &line) {
                    let cause = lines.next().map_or(CUT_SHORT, |_| &cause);
                    return Err(Error::at_line(file, number, cause));
                }
                continue;
            }
            // Blank lines in front keep the line numbers in the YAML reader's messages right.
            let mut yaml = "\n".repeat(number as usize);
            let closed = lines.by_ref().any(|(number, line)| {
                last = number;
                let end = Comments::default().strip(line) == ".end_amdgpu_metadata";
                yaml.extend([if end { "" } else { line }, "\n"]);
                end
            });
            if !closed {
                let cause = "the file ends inside its metadata: it is truncated";
                return Err(Error::at_line(file, last, cause));
            }
            (self.metadata(number, &yaml)).map_err(|cause| Error::at_line(file, number, cause))?;
            // What follows a whole module may be the host's code.
            let mut kernels = self.documents.iter().flat_map(|document| &document.kernels);
            if kernels.all(|kernel| self.descriptor(kernel.label()).is_some()) {
                found.extend(self.finish(file)?);
            }
        }
        match self.target.as_deref().map(architecture) {
            _ if !self.documents.is_empty() => found.extend(self.finish(file)?),
            Some(Err(other)) => found.push(Err(other)),
            Some(Ok(_)) => return Err(Error::at_line(file, last, CUT_SHORT)),
            None if found.is_empty() => {
                let cause = "not AMDGPU assembly, as it has no `.amdgcn_target`: it is truncated, or for another \
                             architecture; of the files from --save-temps, use the one with `amdgcn` in its name";
                return Err(Error::in_file(file, cause));
            }
            None => {}
        }
        supported(file, found)
    }

    fn line(&mut self, number: u64, mut line: &str) -> Parsed<()> {
        while let Some((label, rest)) = line
            .split_once(':')
            .filter(|(label, _)| !label.contains([' ', '\t']))
        {
            self.label(label.trim_matches('"'));
            line = rest.trim_start();
        }
        let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let rest = rest.trim();
        if word.starts_with('.') {
            return self.directive(number, word, rest);
        }
        if rest.starts_with('=') {
            self.assign(word);
        } else if word != "s_waitcnt" && self.section == Section::Code && has_spaced_operator(rest)
        {
            self.is_unexpanded = true;
            return Err("an expression needs an assembler".to_owned());
        } else if !word.is_empty() {
            self.counts_bytes |=
                word == "s_getpc_b64" || word.contains("branch") && integer(rest).is_some();
            self.instruction(number, line);
        }
        Ok(())
    }

    /// The compiler's own symbols have a point in their names, and no instruction uses them.
    fn assign(&mut self, symbol: &str) {
        self.is_unexpanded |= !symbol.contains('.');
    }

    fn next_address(&self) -> u64 {
        4 * self.image.lines.len() as u64
    }

    fn instruction(&mut self, number: u64, text: &str) {
        self.image.lines.push(Line {
            text: text.into(),
            number,
            named: Place::of_line(number),
            address: self.next_address(),
            program_counter: 0,
            encoding: None,
            source: self.opening.take().or_else(|| self.source.clone()),
            padded: std::mem::take(&mut self.padded),
        });
    }

    fn label(&mut self, name: &str) {
        let address = match self.section {
            Section::Code => self.next_address(),
            Section::Other => return,
            Section::Debug(section) => return self.debug.label(section, name),
            Section::Data => self.variables.start(),
        };
        self.image.symbols.insert(name.to_owned(), address);
    }

    fn directive(&mut self, number: u64, word: &str, rest: &str) -> Parsed<()> {
        let first = rest.split([',', ' ', '\t']).next();
        let first = first.unwrap_or_default().trim_matches('"');
        match word {
            ".amdgcn_target" if rest.matches('"').count() < 2 => {
                return Err("the target's name needs quotes".to_owned());
            }
            ".amdgcn_target" => self.target = Some(first.to_owned()),
            ".text" => self.section = Section::Code,
            ".data" | ".bss" | ".rodata" => self.section = Section::Data,
            ".section" if first.starts_with(".text") => self.section = Section::Code,
            ".section" => {
                let data = [".rodata", ".data", ".bss"]
                    .iter()
                    .any(|name| first.starts_with(name));
                self.section = match SECTIONS.iter().position(|name| *name == first) {
                    Some(section) => Section::Debug(section),
                    None if data => Section::Data,
                    None => Section::Other,
                };
            }
            ".type" if rest.ends_with("@function") => {
                self.functions.push(first.to_owned());
                (self.source, self.is_opening) = (None, true);
            }
            ".file" => {
                let name = rest.split('"').skip(1).step_by(2).take(2).last();
                self.source_files
                    .extend(integer(first).zip(name.map(Arc::from)));
            }
            ".loc" => {
                let number = |index| integer(rest.split_whitespace().nth(index)?);
                let file = number(0).and_then(|file| self.source_files.get(&file));
                let line = number(1).and_then(|line| u32::try_from(line).ok());
                self.source = file.cloned().zip(line.filter(|&line| line > 0));
                if std::mem::take(&mut self.is_opening) {
                    self.opening = self.source.clone();
                }
            }
            ".amdhsa_kernel" => {
                let descriptor = Descriptor {
                    workgroup_ids: [true, false, false],
                    ..Descriptor::default()
                };
                self.descriptors.insert(first.to_owned(), descriptor);
            }
            ".set" | ".equ" | ".equiv" => self.assign(first),
            _ if EXPANDED.iter().any(|start| word.starts_with(start)) => {
                self.is_unexpanded = true;
                return Err(format!("`{word}` needs an assembler"));
            }
            ".fill" | ".p2align" if self.section == Section::Code => {
                self.counts_bytes |= word == ".fill";
                self.padded = true;
            }
            // Raw words among the code are instructions too, which decoding reports.
            _ if self.section == Section::Code && RAW_WORDS.split(' ').any(|own| own == word) => {
                self.is_unexpanded = true;
                self.instruction(number, &format!("{word} {rest}"));
            }
            _ if word.starts_with(".amdhsa_") => self.describe(&word[8..], rest)?,
            _ => match self.section {
                Section::Data => self.variables.add(word, rest),
                Section::Debug(section) => self.debug.add(section, word, rest),
                Section::Code | Section::Other => {}
            },
        }
        Ok(())
    }

    fn describe(&mut self, key: &str, text: &str) -> Parsed<()> {
        let Some((kernel, descriptor)) = self.descriptors.last_mut() else {
            return Ok(());
        };
        // The compiler leaves sums over the functions called to the assembler. Its metadata has them.
        let size = || match integer(text).and_then(|size| u32::try_from(size).ok()) {
            None if text.contains(&format!("{kernel}.")) => Ok(None),
            None => Err(format!("`.amdhsa_{key}` needs a number")),
            size => Ok(size),
        };
        let held = &mut descriptor.allocation;
        let value = || {
            let value = integer(text).filter(|value| (0..=32).contains(value));
            value
                .map(|value| value as u16)
                .ok_or_else(|| format!("`.amdhsa_{key}` needs a number from 0 to 32"))
        };
        let user = key.strip_prefix("user_sgpr_").unwrap_or_default();
        if let Some(index) = USER_SGPRS.split(' ').position(|name| name == user) {
            descriptor.user_sgprs[index] = value()? != 0;
        }
        match key {
            "next_free_vgpr" => held.vector_registers = size()?,
            "accum_offset" => held.first_agpr = size()?,
            "next_free_sgpr" => held.least_sgprs = size()?.unwrap_or(0),
            "group_segment_fixed_size" => held.lds_bytes = size()?.unwrap_or(0),
            "private_segment_fixed_size" => held.scratch_bytes = size()?.unwrap_or(0),
            "user_sgpr_count" => descriptor.user_sgpr_count = Some(value()?),
            "user_sgpr_kernarg_preload_length" => descriptor.preloaded = value()?,
            "user_sgpr_kernarg_preload_offset" => descriptor.first_preloaded = value()?,
            "system_sgpr_workgroup_id_x" => descriptor.workgroup_ids[0] = value()? != 0,
            "system_sgpr_workgroup_id_y" => descriptor.workgroup_ids[1] = value()? != 0,
            "system_sgpr_workgroup_id_z" => descriptor.workgroup_ids[2] = value()? != 0,
            "system_vgpr_workitem_id" => descriptor.last_work_item_axis = value()?.into(),
            _ => {}
        }
        Ok(())
    }

    fn metadata(&mut self, line: u64, yaml: &str) -> Parsed<()> {
        let is_foreign = (self.target.as_deref()).is_some_and(|own| architecture(own).is_err());
        let options = serde_saphyr::options! { budget: None, with_snippet: false };
        self.metadata_line = line;
        self.documents.push(match is_foreign {
            true => Document::default(),
            false => serde_saphyr::from_str_with_options(yaml, options)
                .map_err(|cause| format!("cannot read the metadata: {cause}"))?,
        });
        Ok(())
    }

    /// That of the kernel at a label, once both it and some of the code have been read.
    fn descriptor(&self, label: &str) -> Option<Descriptor> {
        let entry = *self.image.symbols.get(label)?;
        let descriptor = *self.descriptors.get(label)?;
        (entry < self.next_address()).then_some(Descriptor {
            entry,
            ..descriptor
        })
    }

    /// The module that has been read: one for its target, or for each if it names none.
    fn finish(&mut self, file: &Path) -> Result<Vec<Found>> {
        let mut read = std::mem::take(self);
        let named = read.documents.iter().find_map(|own| own.target.clone());
        self.earlier_target = (read.target.take().or(named)).or(read.earlier_target.take());
        self.is_unexpanded = read.is_unexpanded;
        self.counts_bytes =
            read.counts_bytes || read.descriptors.values().any(|own| own.preloaded > 0);
        let targets = match self.earlier_target.as_deref().map(architecture) {
            Some(Ok(arch)) => vec![arch],
            Some(Err(other)) => return Ok(vec![Err(other)]),
            None => Arch::amd().collect(),
        };
        let line = read.metadata_line;
        (read.into_modules(targets)).map_err(|cause| Error::at_line(file, line, cause))
    }

    fn into_modules(mut self, targets: Vec<Arch>) -> Parsed<Vec<Found>> {
        let mut kernels = Vec::new();
        for kernel in self.documents.iter().flat_map(|document| &document.kernels) {
            let descriptor = self.descriptor(kernel.label()).ok_or_else(|| {
                format!("the metadata names `{}`, whose code or `.amdhsa_kernel` is missing: the file is truncated", kernel.name)
            })?;
            self.functions.push(kernel.label().to_owned());
            kernels.push((kernel.clone(), descriptor));
        }
        let mut image = self.image;
        let starts = self
            .functions
            .iter()
            .filter_map(|name| image.line_at(*image.symbols.get(name)?));
        image.functions = starts.collect();
        image.functions.sort_unstable();
        image.functions.dedup();
        image.data = self.variables.initialised();
        let (image, mut dwarf) = (Arc::new(image), self.debug.finish());
        let module = |arch| {
            let mut kernels = kernels.clone();
            for (kernel, descriptor) in &mut kernels {
                kernel.settle(&descriptor.allocation, arch)?;
            }
            Ok(Ok(Module {
                arch,
                kernels,
                dwarf: std::mem::take(&mut dwarf),
                load_offset: 0,
                object: Vec::new(),
                image: Ok(image.clone()).into(),
            }))
        };
        targets.into_iter().map(module).collect()
    }
}
