//! The arguments that a user can set, with whatever the file tells of them.

use super::value::Type;
use crate::error::{excerpt, suggest};
use crate::kernel::compiled::call::RAW;
use crate::kernel::compiled::read::{Argument, Field, MAX_FIELDS, Metadata, Module};
use crate::kernel::compiled::signature::Signature;
use crate::kernel::compiled::typed;
use crate::{Error, Result};
use serde::Serialize;
use std::fmt;

#[derive(Debug, Clone, Serialize)]
pub struct Slot {
    pub position: usize,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    #[serde(flatten)]
    pub layout: Argument,
    /// Those of a struct, in a file with debug information.
    pub fields: Vec<Field>,
}

impl Slot {
    /// Names and types come from the metadata, the mangled name or the debug information.
    pub(in crate::kernel::compiled) fn all(
        metadata: &Metadata,
        signature: &Signature,
        module: &Module,
    ) -> Vec<Self> {
        let layouts = metadata.arguments.iter();
        let visible: Vec<_> = layouts.filter(|layout| !layout.is_hidden()).collect();
        let types = Some(signature.parameters()).filter(|all| all.len() == visible.len());
        let declared = module.dwarf.parameters(&metadata.name);
        let declared = declared.filter(|all| all.len() == visible.len());
        let slot = |(position, layout): (usize, &Argument)| {
            let declared = declared.as_ref().map(|all| &all[position]);
            let mangled = || Some(types.as_ref()?[position].to_owned());
            Self {
                position,
                name: layout.name.clone().or_else(|| declared?.name.clone()),
                type_name: (layout.type_name.clone())
                    .or_else(mangled)
                    .or_else(|| Some(declared?.type_name.clone())),
                layout: layout.clone(),
                fields: declared.map_or(Vec::new(), |own| own.fields.clone()),
            }
        };
        visible.iter().copied().enumerate().map(slot).collect()
    }

    /// The one at a position, or of a name.
    pub(super) fn find<'a>(slots: &'a [Self], key: &str, kernel: &str) -> Result<&'a Self> {
        let names = || slots.iter().filter_map(|slot| slot.name.as_deref());
        let found = match key.parse::<usize>() {
            Ok(position) => slots.get(position),
            Err(_) => slots.iter().find(|slot| slot.name.as_deref() == Some(key)),
        };
        found.ok_or_else(|| {
            Error::invalid(match key.parse::<usize>() {
                Ok(_) => format!("`{kernel}` has {} arguments, counted from 0", slots.len()),
                Err(_) if names().count() == 0 => format!(
                    "the file does not name the arguments of `{kernel}`: write POSITION=VALUE, with \
                     the position counted from 0, or compile with -fhip-kernel-arg-name or -g"
                ),
                Err(_) => format!("`{kernel}` has no such argument; {}", suggest(key, names())),
            })
        })
    }

    /// Whether a position or a name means an argument that is neither a number nor a pointer.
    pub(in crate::kernel::compiled) fn has_unknown_type(slots: &[Self], key: &str) -> bool {
        Self::find(slots, key, "").is_ok_and(|slot| slot.kind() == Type::Unknown)
    }

    /// The text that gives it these bytes: an address, a number, or else the bytes themselves.
    pub(in crate::kernel::compiled) fn spell(&self, bytes: &[u8]) -> String {
        let word = (bytes.iter()).rfold(0, |all: u64, &byte| all << 8 | u64::from(byte));
        let (single, double) = (f32::from_bits(word as u32), f64::from_bits(word));
        match (self.kind(), bytes.len()) {
            (Type::Pointer, 8) => format!("{word:#x}"),
            (Type::Unsigned, 1..=8) => word.to_string(),
            (Type::Bool, 1) if word <= 1 => word.to_string(),
            (Type::Signed, size @ 1..=8) => {
                ((word << (64 - 8 * size)) as i64 >> (64 - 8 * size)).to_string()
            }
            (Type::Real, 4) if single.is_normal() || word == 0 => {
                typed::Argument::Float(single).to_string()
            }
            (Type::Real, 8) if double.is_normal() || word == 0 => {
                typed::Argument::Double(double).to_string()
            }
            _ => (bytes.iter()).fold(RAW.to_owned(), |text, byte| text + &format!("{byte:02x}")),
        }
    }

    pub fn is_pointer(&self) -> bool {
        self.layout.kind == "global_buffer"
    }

    pub(super) fn kind(&self) -> Type {
        match Type::named(self.type_name.as_deref()) {
            _ if self.is_pointer() => Type::Pointer,
            // One into the LDS, which is a number.
            Type::Pointer => Type::Unknown,
            kind => kind,
        }
    }

    pub(super) fn lists_all_fields(&self) -> bool {
        (1..MAX_FIELDS).contains(&self.fields.len())
            && self.fields.iter().all(|field| field.size > 0)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.type_name {
            Some(type_name) => write!(out, "{} ({}", self.position, excerpt(type_name))?,
            None => write!(out, "{} ({} bytes", self.position, self.layout.size)?,
        }
        match &self.name {
            Some(name) => write!(out, " {name})"),
            None => write!(out, ")"),
        }
    }
}
