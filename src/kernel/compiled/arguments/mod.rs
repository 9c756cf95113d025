//! Lays out a kernel's arguments as the runtime would, the hidden ones included.

mod hidden;
mod value;

pub use hidden::dispatch_packet;
pub use value::is_non_finite;

use super::file::Kernel;
use super::layout::Region;
use super::read::Argument;
use super::signature::split;
use super::wave::Unknown;
use crate::kernel::expr::excerpt;
use crate::work::Launch;
use crate::{Error, Result};
use hidden::hidden_value;
use std::fmt;
use value::{integer, is_real, offset_from, real};

/// An argument that the user can set.
#[derive(Debug)]
struct Slot {
    position: usize,
    layout: Argument,
    type_name: Option<String>,
}

impl Slot {
    fn is_pointer(&self) -> bool {
        self.layout.kind == "global_buffer"
    }

    fn is_real(&self) -> bool {
        matches!(self.type_name.as_deref(), Some("float" | "double"))
    }

    fn is_integer(&self) -> bool {
        let words = ["bool", "char", "short", "int", "long", "signed", "unsigned"];
        self.type_name
            .as_ref()
            .is_some_and(|name| name.split(' ').all(|word| words.contains(&word)))
    }

    /// The address that a pointer's text stands for.
    fn address(&self, slots: &[Self], text: &str, names: &[(String, i64)]) -> Result<u64> {
        let (buffer, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let shared = || slots.get(buffer.strip_prefix('@')?.parse::<usize>().ok()?);
        let owner = match shared() {
            _ if text == "null" => return Ok(0),
            Some(other) if other.is_pointer() => other,
            _ if buffer.is_empty() && !offset.is_empty() => self,
            _ => {
                return Err(Error::invalid(
                    "a pointer has a buffer of its own: write +BYTES to offset it, @POSITION to share another pointer's, or null",
                ));
            }
        };
        offset_from(Region::of_argument(owner.position), offset, names)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.type_name {
            Some(type_name) => write!(out, "{} ({}", self.position, excerpt(type_name))?,
            None => write!(out, "{} ({} bytes", self.position, self.layout.size)?,
        }
        match &self.layout.name {
            Some(name) => write!(out, " {name})"),
            None => write!(out, ")"),
        }
    }
}

#[derive(Debug)]
pub struct Arguments {
    kernel: String,
    slots: Vec<Slot>,
    /// `None` for what was not given.
    bytes: Vec<Option<u8>>,
    /// The region of the next buffer.
    next_buffer: Region,
}

impl Arguments {
    pub fn new(
        kernel: &Kernel,
        launch: &Launch,
        given: &[(usize, String)],
        names: &[(String, i64)],
    ) -> Result<Self> {
        let (metadata, signature) = (&kernel.metadata, &kernel.signature);
        let layouts = || metadata.arguments.iter();
        let (hidden, visible): (Vec<_>, Vec<_>) =
            layouts().partition(|layout| layout.kind.starts_with("hidden"));
        let types = Some(signature.parameters()).filter(|types| types.len() == visible.len());
        let declared = |position: usize| Some(types.as_ref()?[position].to_owned());
        let slot = |(position, layout): (usize, &Argument)| Slot {
            position,
            layout: layout.clone(),
            type_name: layout.type_name.clone().or_else(|| declared(position)),
        };
        let slots: Vec<Slot> = visible.into_iter().enumerate().map(slot).collect();
        let size = layouts().map(|layout| layout.bytes().end).max();
        let mut arguments = Self {
            bytes: vec![Some(0); size.unwrap_or(0)],
            next_buffer: Region::of_argument(slots.len()),
            kernel: excerpt(signature.name()),
            slots: Vec::new(),
        };
        for layout in hidden {
            arguments.write(layout.bytes(), hidden_value(&layout.kind, launch, metadata));
        }
        for slot in &slots {
            let (bytes, buffer) = (slot.layout.bytes(), Region::of_argument(slot.position));
            match slot.layout.kind.as_str() {
                "global_buffer" => arguments.write(bytes, buffer.base()),
                "dynamic_shared_pointer" => arguments.write(bytes, metadata.lds_bytes.into()),
                _ => arguments.bytes[bytes].fill(None),
            }
        }
        for (position, text) in given {
            let outcome = match slots.get(*position) {
                Some(slot) => arguments
                    .set(slot, &slots, text.trim(), names)
                    .map_err(|cause| format!("argument {slot}: {cause}")),
                None => Err(format!(
                    "`{}` has {} arguments, counted from 0",
                    arguments.kernel,
                    slots.len()
                )),
            };
            outcome.map_err(|cause| {
                Error::invalid(format!("--arg {position}={}: {cause}", excerpt(text)))
            })?;
        }
        Ok(Self { slots, ..arguments })
    }

    fn write(&mut self, bytes: std::ops::Range<usize>, value: u64) {
        for (byte, value) in self.bytes[bytes].iter_mut().zip(value.to_le_bytes()) {
            *byte = Some(value);
        }
    }

    fn set(
        &mut self,
        slot: &Slot,
        slots: &[Slot],
        text: &str,
        names: &[(String, i64)],
    ) -> Result<()> {
        let size = slot.layout.size as usize;
        let value = if slot.is_pointer() {
            slot.address(slots, text, names)?
        } else if slot.is_real() {
            real(text, size, names)?
        } else if text.starts_with('+') {
            return Err(Error::invalid(
                "+BYTES offsets a pointer, and this is none; positions count from 0",
            ));
        } else if slot.is_integer() {
            integer(text, size, names)?
        } else if size > 8 || split(text).nth(1).is_some() || text.starts_with("ptr") {
            return self.set_fields(slot, text, names);
        } else if is_real(text) {
            real(text, size, names)?
        } else {
            integer(text, size, names)?
        };
        self.write(slot.layout.bytes(), value);
        Ok(())
    }

    /// Fills a struct from its start, aligning each field as C does.
    fn set_fields(&mut self, slot: &Slot, text: &str, names: &[(String, i64)]) -> Result<()> {
        let (start, mut end) = (slot.layout.bytes().start, 0_usize);
        for field in split(text.strip_suffix(',').unwrap_or(text)) {
            let (size, value) = self.field(field, names)?;
            end = end.next_multiple_of(size) + size;
            if end > slot.layout.bytes().len() {
                return Err(Error::invalid(format!(
                    "the fields take more than its {} bytes",
                    slot.layout.size
                )));
            }
            self.write(start + end - size..start + end, value);
        }
        // What the fields leave out of their dwords is padding.
        let padded = end.next_multiple_of(4);
        for byte in self.bytes[slot.layout.bytes()].iter_mut().take(padded) {
            byte.get_or_insert(0);
        }
        Ok(())
    }

    fn field(&mut self, text: &str, names: &[(String, i64)]) -> Result<(usize, u64)> {
        if let Some(offset) = text
            .strip_prefix("ptr")
            .filter(|rest| rest.is_empty() || rest.starts_with(['+', '-']))
        {
            let buffer = self.next_buffer;
            self.next_buffer = Region(buffer.0 + 1);
            return Ok((8, offset_from(buffer, offset, names)?));
        }
        let sized = [("char(", 1), ("short(", 2), ("long(", 8)]
            .into_iter()
            .find_map(|(cast, size)| Some((text.strip_prefix(cast)?.strip_suffix(')')?, size)));
        if is_real(text) {
            let size = if text.ends_with('f') { 4 } else { 8 };
            return Ok((size, real(text, size, names)?));
        }
        let (text, size) = sized.unwrap_or((text, 4));
        Ok((size, integer(text, size, names)?))
    }

    /// Up to 4 bytes. Past the last argument, all are zero.
    pub fn read(&self, offset: u64, count: u32) -> (u64, Unknown) {
        let rest = self.bytes.get(offset as usize..).unwrap_or_default();
        let append = |value: u64, byte: &Option<u8>| Some(value << 8 | u64::from((*byte)?));
        match rest.iter().take(count as usize).try_rfold(0, append) {
            Some(value) => (value, Unknown::NONE),
            None => (0, Unknown::missing(offset)),
        }
    }

    /// Whether a region holds anything that the kernel was given.
    pub fn points_at(&self, region: Region) -> bool {
        (Region::ARGUMENTS.0..self.next_buffer.0).contains(&region.0)
    }

    /// The message for a dword that matters and was not given.
    pub fn ask_for(&self, dword_offset: u32) -> String {
        let unset = |slot: &&Slot| self.bytes[slot.layout.bytes()].contains(&None);
        let offset = (dword_offset as usize..self.bytes.len())
            .find(|&offset| self.bytes[offset].is_none())
            .unwrap_or(0);
        let holds = |slot: &&Slot| slot.layout.bytes().contains(&offset);
        let Some(slot) = self.slots.iter().find(holds) else {
            return "an address or branch depends on an argument that is missing".to_owned();
        };
        let (part, value) = match slot.layout.size {
            0..=8 => (String::new(), "VALUE"),
            _ => (
                format!("byte {} of ", offset - slot.layout.bytes().start),
                "FIELD,FIELD,...",
            ),
        };
        let is_other = |other: &&Slot| other.position != slot.position && !other.is_real();
        let others = self.slots.iter().filter(unset).filter(is_other);
        let mut others = Vec::from_iter(others.map(Slot::to_string)).join(", ");
        if !others.is_empty() {
            others.insert_str(0, "; also not given: ");
        }
        format!(
            "an address or branch of `{}` depends on {part}argument {slot}, which is missing: \
             give it with --arg {}={value}{others}",
            self.kernel, slot.position
        )
    }
}
