//! Reads the assembly that `hipcc --save-temps` and `clang -S` write.

use super::debug::{Assembler, SECTIONS};
use super::image::{Image, Line};
use super::metadata::{Descriptor, Document};
use super::module::{Found, Module, architecture, supported};
use super::variables::Variables;
use crate::kernel::compiled::isa::integer;
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

const CUT_SHORT: &str = "the file ends before its `.amdgpu_metadata`: it is truncated";

/// In the order of `Descriptor::user_sgprs`.
const USER_SGPRS: &str = "private_segment_buffer dispatch_ptr queue_ptr kernarg_segment_ptr \
dispatch_id flat_scratch_init private_segment_size";

type Parsed<T> = std::result::Result<T, String>;

/// Reads assembly, which may hold the output for several architectures one after another.
pub fn parse(file: &Path, text: &str) -> Result<Vec<Module>> {
    let mut found = Vec::new();
    let mut reader = Reader::default();
    let mut lines = (1..).zip(text.lines());
    let mut last = 0;
    while let Some((number, line)) = lines.next() {
        last = number;
        let line = without_comment(line);
        if line != ".amdgpu_metadata" {
            if let Err(cause) = reader.line(number, line) {
                let cause = lines.next().map_or(CUT_SHORT, |_| &cause);
                return Err(Error::at_line(file, number, cause));
            }
            continue;
        }
        // Blank lines in front keep the line numbers in the YAML reader's messages right.
        let mut yaml = "\n".repeat(number as usize);
        let closed = lines.by_ref().any(|(number, line)| {
            last = number;
            let end = without_comment(line) == ".end_amdgpu_metadata";
            yaml.extend([if end { "" } else { line }, "\n"]);
            end
        });
        if !closed {
            let cause = "the file ends inside its metadata: it is truncated";
            return Err(Error::at_line(file, last, cause));
        }
        let module = std::mem::take(&mut reader).finish(&yaml);
        found.push(module.map_err(|cause| Error::at_line(file, number, cause))?);
    }
    match reader.target.as_deref().map(architecture) {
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

fn without_comment(line: &str) -> &str {
    let mut quoted = false;
    let mut escaped = false;
    let comment = line.char_indices().find(|&(at, letter)| {
        quoted ^= letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        !quoted && (letter == ';' || line[at..].starts_with("//"))
    });
    let line = comment.map_or(line, |(at, _)| &line[..at]).trim();
    if line.starts_with('#') { "" } else { line }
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
    descriptors: Vec<(String, Descriptor)>,
    source_files: FxHashMap<i64, Arc<str>>,
    source: Option<(Arc<str>, u32)>,
    /// The place of a function itself, whose first instruction may be inlined from a header.
    opening: Option<(Arc<str>, u32)>,
    is_opening: bool,
    padded: bool,
    variables: Variables,
    debug: Assembler,
}

impl Reader {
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
        if !word.is_empty() && !rest.starts_with('=') {
            self.instruction(number, line);
        }
        Ok(())
    }

    fn next_address(&self) -> u64 {
        4 * self.image.lines.len() as u64
    }

    fn instruction(&mut self, number: u64, text: &str) {
        self.image.lines.push(Line {
            text: text.into(),
            number,
            named: number,
            address: self.next_address(),
            program_counter: 0,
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
                self.descriptors.push((first.to_owned(), descriptor));
            }
            ".macro" | ".rept" | ".irp" | ".if" | ".ifdef" | ".ifndef" | ".include" => {
                return Err(format!(
                    "`{word}` is not expanded: assemble the file and give the code object"
                ));
            }
            ".fill" | ".p2align" if self.section == Section::Code => self.padded = true,
            // Raw words among the code are instructions too, which decoding reports.
            ".long" | ".inst" | ".byte" if self.section == Section::Code => {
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
        let Some((_, descriptor)) = self.descriptors.last_mut() else {
            return Ok(());
        };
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

    fn finish(mut self, yaml: &str) -> Parsed<Found> {
        if let Some(Err(other)) = self.target.as_deref().map(architecture) {
            return Ok(Err(other));
        }
        let options = serde_saphyr::options! { budget: None, with_snippet: false };
        let document: Document = serde_saphyr::from_str_with_options(yaml, options)
            .map_err(|cause| format!("cannot read the metadata: {cause}"))?;
        document.check()?;
        let target = self
            .target
            .or(document.target)
            .ok_or("the file names no `.amdgcn_target`")?;
        let arch = match architecture(&target) {
            Ok(arch) => arch,
            Err(other) => return Ok(Err(other)),
        };
        let descriptors: FxHashMap<String, Descriptor> = self.descriptors.into_iter().collect();
        let mut kernels = Vec::new();
        for kernel in document.kernels {
            let descriptor = descriptors
                .get(&kernel.name)
                .filter(|_| self.image.symbols.contains_key(&kernel.name));
            let descriptor = descriptor.ok_or_else(|| {
                format!("the metadata names `{}`, whose code or `.amdhsa_kernel` is missing: the file is truncated", kernel.name)
            })?;
            self.functions.push(kernel.name.clone());
            kernels.push((kernel, *descriptor));
        }
        let mut image = self.image;
        let starts = self
            .functions
            .iter()
            .filter_map(|name| image.line_at(*image.symbols.get(name)?));
        image.functions = starts.collect();
        image.functions.sort_unstable();
        image.data = self.variables.initialised();
        Ok(Ok(Module {
            arch,
            kernels,
            dwarf: self.debug.finish(),
            object: Vec::new(),
            image: Ok(Arc::new(image)).into(),
        }))
    }
}
