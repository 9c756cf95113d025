//! Lays out a kernel's arguments as the runtime would, the hidden ones included.

mod hidden;
mod slot;
mod value;

pub use hidden::dispatch_packet;
pub use slot::Slot;
pub use value::is_non_finite;

use super::Call;
use super::contents::{Array, Element, Files, Kind, MATRIX_ARRAYS, names_contents};
use super::file::Kernel;
use super::layout::Region;
use super::signature::split;
use super::wave::Unknown;
use crate::kernel::expr::excerpt;
use crate::work::Launch;
use crate::{Error, Result};
use hidden::hidden_value;
use std::path::Path;
use value::{integer, is_real, offset_from, real};

/// A buffer whose contents are given.
#[derive(Debug)]
pub struct Filled {
    region: Region,
    pub array: Array,
    /// The argument that points at it, for messages.
    pub argument: String,
}

#[derive(Debug)]
pub struct Arguments {
    kernel: String,
    slots: Vec<Slot>,
    /// `None` for what was not given.
    bytes: Vec<Option<u8>>,
    /// The region of the next buffer.
    next_buffer: Region,
    filled: Vec<Filled>,
}

impl Arguments {
    pub fn new(
        kernel: &Kernel,
        launch: &Launch,
        call: &Call,
        names: &[(String, i64)],
    ) -> Result<Self> {
        let (metadata, signature, slots) = (&kernel.metadata, &kernel.signature, kernel.slots());
        let layouts = || metadata.arguments.iter();
        let size = layouts().map(|layout| layout.bytes().end).max();
        let mut arguments = Self {
            bytes: vec![Some(0); size.unwrap_or(0)],
            next_buffer: Region::of_argument(slots.len()),
            kernel: excerpt(signature.name()),
            slots: slots.to_vec(),
            filled: Vec::new(),
        };
        for layout in layouts().filter(|layout| layout.is_hidden()) {
            arguments.write(layout.bytes(), hidden_value(&layout.kind, launch, metadata));
        }
        for slot in slots {
            let (bytes, buffer) = (slot.layout.bytes(), Region::of_argument(slot.position));
            match slot.layout.kind.as_str() {
                "global_buffer" => arguments.write(bytes, buffer.base()),
                "dynamic_shared_pointer" => arguments.write(bytes, metadata.lds_bytes.into()),
                _ => arguments.bytes[bytes].fill(None),
            }
        }
        for (key, text) in &call.arguments {
            let outcome = Slot::find(slots, key, &arguments.kernel).and_then(|slot| {
                let outcome = arguments.set(slot, text.trim(), call, names);
                outcome.map_err(|cause| Error::invalid(format!("argument {slot}: {cause}")))
            });
            outcome.map_err(|cause| {
                Error::invalid(format!("--arg {}={}: {cause}", excerpt(key), excerpt(text)))
            })?;
        }
        Ok(arguments)
    }

    fn write(&mut self, bytes: std::ops::Range<usize>, value: u64) {
        for (byte, value) in self.bytes[bytes].iter_mut().zip(value.to_le_bytes()) {
            *byte = Some(value);
        }
    }

    /// Gives a buffer the contents that a text names, and says whether it names any.
    fn fill(&mut self, region: Region, slot: &Slot, text: &str, call: &Call) -> Result<bool> {
        let declared = slot.type_name.as_deref().and_then(Element::behind);
        let array = match text {
            _ if Files::is_array(text) => call.files.array(Path::new(text))?,
            _ if MATRIX_ARRAYS.contains(&text) => call.read_matrix(text)?.array(text, declared),
            _ => return Ok(false),
        };
        let held = array.element;
        if let Some(wanted) = declared.filter(|&own| own != held && held.kind != Kind::Other) {
            let cause = format!("it points at {wanted}, and {} holds {held}", array.name);
            return Err(Error::invalid(cause));
        }
        self.filled.retain(|earlier| earlier.region != region);
        self.filled.push(Filled {
            region,
            array,
            argument: slot.to_string(),
        });
        Ok(true)
    }

    /// The buffer in a region, if its contents are given.
    pub fn filled(&self, region: Region) -> Option<&Filled> {
        self.filled.iter().find(|buffer| buffer.region == region)
    }

    pub fn has_contents(&self) -> bool {
        !self.filled.is_empty()
    }

    fn set(&mut self, slot: &Slot, text: &str, call: &Call, names: &[(String, i64)]) -> Result<()> {
        let (size, own) = (
            slot.layout.size as usize,
            Region::of_argument(slot.position),
        );
        let value = if slot.is_pointer() && self.fill(own, slot, text, call)? {
            own.base()
        } else if slot.is_pointer() {
            slot.address(&self.slots, text, names)?
        } else if names_contents(text) && !text.contains(',') {
            return Err(Error::invalid(
                "contents go with a pointer, and this is none; positions count from 0",
            ));
        } else if slot.is_real() {
            real(text, size, names)?
        } else if text.starts_with('+') {
            return Err(Error::invalid(
                "+BYTES offsets a pointer, and this is none; positions count from 0",
            ));
        } else if slot.is_integer() {
            integer(text, size, names)?
        } else if size > 8 || split(text).nth(1).is_some() || text.starts_with("ptr") {
            return self.set_fields(slot, text, call, names);
        } else if is_real(text) {
            real(text, size, names)?
        } else {
            integer(text, size, names)?
        };
        self.write(slot.layout.bytes(), value);
        Ok(())
    }

    /// Fills a struct from its start, aligning each field as C does.
    fn set_fields(
        &mut self,
        slot: &Slot,
        text: &str,
        call: &Call,
        names: &[(String, i64)],
    ) -> Result<()> {
        let (start, mut end) = (slot.layout.bytes().start, 0_usize);
        for field in split(text.strip_suffix(',').unwrap_or(text)) {
            let is_filled = self.fill(self.next_buffer, slot, field, call)?;
            let (size, value) = self.field(if is_filled { "ptr" } else { field }, names)?;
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
