//! What `-g` adds about a kernel's parameters: their names, their types and the fields of structs.

use super::variables::unescape;
use crate::kernel::compiled::isa::integer;
use gimli::{AttributeValue, DwAt, EndianSlice, LittleEndian, UnitOffset};
use rustc_hash::FxHashMap;
use serde::Serialize;

pub const SECTIONS: [&str; 4] = [
    ".debug_info",
    ".debug_abbrev",
    ".debug_str",
    ".debug_str_offsets",
];
/// How deep types are followed, and the most fields that are kept of one parameter.
const MAX_DEPTH: u32 = 16;
pub const MAX_FIELDS: usize = 256;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// The DWARF of a module, in the order of [`SECTIONS`].
#[derive(Debug, Default)]
pub struct Dwarf(pub [Vec<u8>; 4]);

/// A parameter as it is declared.
#[derive(Debug, Clone)]
pub struct Declared {
    pub name: Option<String>,
    pub type_name: String,
    /// Of a struct, with those of inner structs in their place.
    pub fields: Vec<Field>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    /// From the start of the parameter.
    pub offset: u64,
    /// In bytes, or 0 if that is not known.
    #[serde(skip)]
    pub size: u64,
    /// How many it has in all, if it is an array.
    #[serde(skip)]
    pub elements: Option<u64>,
    /// Whether it, or each of its elements, is a number or a pointer with bytes of its own.
    #[serde(skip)]
    pub is_scalar: bool,
    #[serde(skip)]
    pub is_bits: bool,
}

/// Turns the directives of those sections into bytes.
#[derive(Default)]
pub struct Assembler {
    sections: Dwarf,
    labels: FxHashMap<String, i64>,
    /// Each value that names labels, with its section and its bytes there.
    pending: Vec<(usize, std::ops::Range<usize>, String)>,
}

impl Assembler {
    pub fn label(&mut self, section: usize, name: &str) {
        (self.labels).insert(name.to_owned(), self.sections.0[section].len() as i64);
    }

    pub fn add(&mut self, section: usize, word: &str, rest: &str) {
        let bytes = &mut self.sections.0[section];
        let width = match word {
            ".byte" => 1,
            ".short" => 2,
            ".long" => 4,
            ".quad" => 8,
            ".ascii" => return bytes.extend(unescape(rest)),
            ".asciz" => return bytes.extend(unescape(rest).into_iter().chain([0])),
            _ => return,
        };
        let (value, start) = (integer(rest), bytes.len());
        bytes.extend(&value.unwrap_or(0).to_le_bytes()[..width]);
        if value.is_none() {
            (self.pending).push((section, start..start + width, rest.to_owned()));
        }
    }

    /// Labels in other sections stand for 0: only code addresses and tables that are not read use them.
    pub fn finish(mut self) -> Dwarf {
        let place = |label: &str| self.labels.get(label.trim()).copied().unwrap_or(0);
        for (section, bytes, text) in &self.pending {
            let (end, start) = text.split_once('-').unwrap_or((text, ""));
            let value = (place(end) - place(start)).to_le_bytes();
            self.sections.0[*section][bytes.clone()].copy_from_slice(&value[..bytes.len()]);
        }
        self.sections
    }
}

impl Dwarf {
    /// The parameters of the function with this symbol. `None` if nothing readable is said of it.
    pub fn parameters(&self, symbol: &str) -> Option<Vec<Declared>> {
        let [info, abbreviations, ..] = &self.0;
        let abbreviations = gimli::DebugAbbrev::new(abbreviations, LittleEndian);
        let mut headers = gimli::DebugInfo::new(info, LittleEndian).units();
        while let Some(header) = headers.next().ok()? {
            let unit = Unit {
                dwarf: self,
                abbreviations: header.abbreviations(&abbreviations).ok()?,
                header,
            };
            if let Some(function) = unit.function(symbol) {
                let parameters = unit.children(&function, &[gimli::DW_TAG_formal_parameter]);
                return parameters.iter().map(|one| unit.declared(one)).collect();
            }
        }
        None
    }
}

struct Unit<'a> {
    dwarf: &'a Dwarf,
    header: gimli::UnitHeader<Bytes<'a>>,
    abbreviations: gimli::Abbreviations,
}

impl<'a> Unit<'a> {
    fn entry(&self, offset: UnitOffset) -> Option<Entry<'a>> {
        self.header.entry(&self.abbreviations, offset).ok()
    }

    fn text(&self, entry: &Entry<'a>, attribute: DwAt) -> Option<String> {
        let [.., strings, offsets] = &self.dwarf.0;
        let mut value = entry.attr_value(attribute)?;
        if let AttributeValue::DebugStrOffsetsIndex(index) = value {
            let root = self.entry(self.header.root_offset())?;
            let AttributeValue::DebugStrOffsetsBase(base) =
                root.attr_value(gimli::DW_AT_str_offsets_base)?
            else {
                return None;
            };
            let offsets = gimli::DebugStrOffsets::from(Bytes::new(offsets, LittleEndian));
            let offset = offsets.get_str_offset(self.header.format(), base, index);
            value = AttributeValue::DebugStrRef(offset.ok()?);
        }
        let text = value.string_value(&gimli::DebugStr::new(strings, LittleEndian))?;
        Some(text.to_string_lossy().into_owned())
    }

    fn function(&self, symbol: &str) -> Option<Entry<'a>> {
        let mut entries = self.header.entries(&self.abbreviations);
        while let Some(entry) = entries.next_dfs().ok()? {
            let name = || {
                let mangled = self.text(entry, gimli::DW_AT_linkage_name);
                mangled.or_else(|| self.text(entry, gimli::DW_AT_name))
            };
            if entry.tag() == gimli::DW_TAG_subprogram && name().as_deref() == Some(symbol) {
                return Some(entry.clone());
            }
        }
        None
    }

    fn children(&self, parent: &Entry<'a>, tags: &[gimli::DwTag]) -> Vec<Entry<'a>> {
        let read = || -> gimli::Result<_> {
            let mut tree =
                (self.header).entries_tree(&self.abbreviations, Some(parent.offset()))?;
            let (mut children, mut found) = (tree.root()?.children(), Vec::new());
            while let Some(child) = children.next()? {
                found.extend(Some(child.entry().clone()).filter(|one| tags.contains(&one.tag())));
            }
            Ok(found)
        };
        read().unwrap_or_default()
    }

    /// The type of something, past typedefs and qualifiers. `None` for `void`.
    fn type_of(&self, entry: &Entry<'a>) -> Option<Entry<'a>> {
        let next = |entry: &Entry<'a>| match entry.attr_value(gimli::DW_AT_type)? {
            AttributeValue::UnitRef(offset) => self.entry(offset),
            _ => None,
        };
        let aliases = [
            gimli::DW_TAG_typedef,
            gimli::DW_TAG_const_type,
            gimli::DW_TAG_volatile_type,
            gimli::DW_TAG_restrict_type,
        ];
        let mut chain = std::iter::successors(next(entry), next).take(MAX_DEPTH as usize);
        chain.find(|one| !aliases.contains(&one.tag()))
    }

    fn type_name(&self, entry: &Entry<'a>, depth: u32) -> String {
        let Some(own) = self.type_of(entry).filter(|_| depth < MAX_DEPTH) else {
            return "void".to_owned();
        };
        match own.tag() {
            gimli::DW_TAG_pointer_type => self.type_name(&own, depth + 1) + "*",
            gimli::DW_TAG_array_type => {
                let append = |name: String, count| format!("{name}[{count}]");
                (self.sides(&own).into_iter()).fold(self.type_name(&own, depth + 1), append)
            }
            _ => (self.text(&own, gimli::DW_AT_name)).unwrap_or_else(|| "struct".to_owned()),
        }
    }

    fn sides(&self, array: &Entry<'a>) -> Vec<u64> {
        let axes = self.children(array, &[gimli::DW_TAG_subrange_type]);
        (axes.iter())
            .filter_map(|axis| number(axis, gimli::DW_AT_count))
            .collect()
    }

    fn field(&self, member: &Entry<'a>, name: String, offset: u64) -> Field {
        let (mut own, mut elements) = (self.type_of(member), None);
        for _ in 0..MAX_DEPTH {
            let Some(array) = own.take_if(|own| own.tag() == gimli::DW_TAG_array_type) else {
                break;
            };
            elements = Some(
                (self.sides(&array).into_iter()).fold(elements.unwrap_or(1), u64::saturating_mul),
            );
            own = self.type_of(&array);
        }
        let tag = own.as_ref().map(Entry::tag);
        let is_pointer = matches!(
            tag,
            Some(gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type)
        );
        let is_number = matches!(
            tag,
            Some(gimli::DW_TAG_base_type | gimli::DW_TAG_enumeration_type)
        );
        let size = own.and_then(|own| number(&own, gimli::DW_AT_byte_size));
        let size = size
            .or(is_pointer.then_some(self.header.address_size().into()))
            .unwrap_or(0);
        let is_bits = member.attr(gimli::DW_AT_bit_size).is_some();
        Field {
            name,
            type_name: self.type_name(member, 0),
            offset,
            size: size.saturating_mul(elements.unwrap_or(1)),
            elements,
            is_scalar: (is_pointer || is_number) && size <= 8 && !is_bits,
            is_bits,
        }
    }

    fn declared(&self, parameter: &Entry<'a>) -> Option<Declared> {
        self.type_of(parameter)?;
        let mut fields = Vec::new();
        self.add_fields(parameter, ("", 0), 0, &mut fields);
        Some(Declared {
            name: self.text(parameter, gimli::DW_AT_name),
            type_name: self.type_name(parameter, 0),
            fields,
        })
    }

    /// Adds the fields of something with this path and offset, and says whether it is a struct.
    fn add_fields(
        &self,
        entry: &Entry<'a>,
        (path, start): (&str, u64),
        depth: u32,
        fields: &mut Vec<Field>,
    ) -> bool {
        let records = [
            gimli::DW_TAG_structure_type,
            gimli::DW_TAG_class_type,
            gimli::DW_TAG_union_type,
        ];
        let Some(record) = self
            .type_of(entry)
            .filter(|own| records.contains(&own.tag()))
        else {
            return false;
        };
        for member in self.children(&record, &[gimli::DW_TAG_member, gimli::DW_TAG_inheritance]) {
            // A static member has no place, and a bit field has its own in bits.
            let offset = number(&member, gimli::DW_AT_data_member_location)
                .or_else(|| Some(number(&member, gimli::DW_AT_data_bit_offset)? / 8));
            let Some(offset) = offset.filter(|_| fields.len() < MAX_FIELDS) else {
                continue;
            };
            let own = self.text(&member, gimli::DW_AT_name).unwrap_or_default();
            let name = format!("{path}.{own}").trim_matches('.').to_owned();
            let offset = start.saturating_add(offset);
            if depth == MAX_DEPTH || !self.add_fields(&member, (&name, offset), depth + 1, fields) {
                fields.push(self.field(&member, name, offset));
            }
        }
        true
    }
}

fn number(entry: &Entry<'_>, attribute: DwAt) -> Option<u64> {
    entry.attr(attribute)?.udata_value()
}
