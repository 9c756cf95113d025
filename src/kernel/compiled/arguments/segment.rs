//! The bytes of a kernel's arguments, and the buffers that they point at.

use super::Slot;
use super::hidden::hidden_value;
use super::member::Member;
use super::placement::Placement;
use super::value::Type;
use crate::error::excerpt;
use crate::kernel::compiled::allocation::Snapshot;
use crate::kernel::compiled::contents::Array;
use crate::kernel::compiled::file::Kernel;
use crate::kernel::compiled::layout::Region;
use crate::kernel::compiled::wave::Unknown;
use crate::work::Launch;
use std::sync::Arc;

/// A buffer whose contents are given.
#[derive(Debug, Clone)]
pub struct Filled {
    pub(super) region: Region,
    pub array: Array,
    /// The argument that points at it, for messages.
    pub argument: String,
}

#[derive(Debug, Clone)]
pub struct Arguments {
    pub(super) kernel: String,
    slots: Vec<Slot>,
    /// `None` for what was not given.
    pub(super) bytes: Vec<Option<u8>>,
    /// The region of the next buffer.
    pub(super) next_buffer: Region,
    pub(super) filled: Vec<Filled>,
    /// Where they point into a program's own memory.
    pub placement: Option<Arc<Placement>>,
}

impl Arguments {
    /// Before the user has given any.
    pub(super) fn new(kernel: &Kernel, launch: &Launch) -> Self {
        let (metadata, signature, slots) = (&kernel.metadata, &kernel.signature, kernel.slots());
        let layouts = || metadata.arguments.iter();
        let size = layouts().map(|layout| layout.bytes().end).max();
        let mut arguments = Self {
            bytes: vec![Some(0); size.unwrap_or(0)],
            next_buffer: Region::of_argument(slots.len()),
            kernel: excerpt(signature.name()),
            slots: slots.to_vec(),
            filled: Vec::new(),
            placement: None,
        };
        for layout in layouts().filter(|layout| layout.is_hidden()) {
            arguments.write(layout.bytes(), hidden_value(&layout.kind, launch, metadata));
        }
        for slot in slots {
            let (bytes, buffer) = (slot.layout.bytes(), Region::of_argument(slot.position));
            match slot.layout.kind.as_str() {
                "global_buffer" => arguments.write(bytes, buffer.base()),
                "dynamic_shared_pointer" => arguments.write(bytes, metadata.lds_bytes.into()),
                // What lies between a struct's fields is padding.
                _ if slot.lists_all_fields() => {
                    for member in Member::all(slot) {
                        arguments.bytes[member.bytes].fill(None);
                    }
                }
                _ => arguments.bytes[bytes].fill(None),
            }
        }
        arguments
    }

    pub(super) fn write(&mut self, bytes: std::ops::Range<usize>, value: u64) {
        for (byte, value) in self.bytes[bytes].iter_mut().zip(value.to_le_bytes()) {
            *byte = Some(value);
        }
    }

    pub(super) fn new_buffer(&mut self) -> Region {
        let buffer = self.next_buffer;
        self.next_buffer = Region(buffer.0 + 1);
        buffer
    }

    /// Gives a buffer to each allocation that they point at.
    pub(super) fn place(&mut self, snapshot: Arc<Snapshot>) {
        let end = self.slots.iter().map(|slot| slot.layout.bytes().end).max();
        let given = &self.segment()[..end.unwrap_or(0)];
        let region = |offset| {
            let mut pointers = self.slots.iter().filter(|slot| slot.is_pointer());
            match pointers.find(|slot| slot.layout.bytes().start == offset) {
                Some(slot) => Region::of_argument(slot.position),
                None => self.new_buffer(),
            }
        };
        let placement = Placement::new(snapshot, given, region);
        self.placement = Some(Arc::new(placement));
    }

    /// The buffer in a region, if its contents are given.
    pub fn filled(&self, region: Region) -> Option<&Filled> {
        self.filled.iter().find(|buffer| buffer.region == region)
    }

    pub fn name_of(&self, region: Region) -> Option<String> {
        let pointer = (self.placement.as_ref()).and_then(|own| own.pointer_to(region));
        match pointer {
            Some((_, allocation)) => Some(format!("allocation {}", allocation.id)),
            None => self.slots.get(region.argument()?)?.name.clone(),
        }
    }

    pub fn has_contents(&self) -> bool {
        !self.filled.is_empty() || (self.placement.as_ref()).is_some_and(|own| own.has_contents())
    }

    /// Up to 4 bytes. Past the last argument, all are zero.
    pub fn read(&self, offset: u64, count: u32) -> (u64, Unknown) {
        if let Some(placement) = &self.placement {
            placement.note_needed(offset, count);
        }
        let rest = self.bytes.get(offset as usize..).unwrap_or_default();
        let append = |value: u64, byte: &Option<u8>| Some(value << 8 | u64::from((*byte)?));
        match rest.iter().take(count as usize).try_rfold(0, append) {
            Some(value) => (value, Unknown::NONE),
            None => (0, Unknown::missing(offset)),
        }
    }

    /// What is wrong with an access to a buffer whose contents are given, if anything is.
    pub fn fault(&self, address: u64, width: u32) -> Option<String> {
        let region = Region::of(address);
        let buffer = self.filled(region)?;
        let cause = (buffer.array).fault(address.wrapping_sub(region.base()) as i64, width)?;
        Some(format!("argument {}: {cause}", buffer.argument))
    }

    /// The message for an emulated access that no allocation holds.
    pub fn outside(&self, address: u64) -> String {
        let slot = Region::of(address)
            .argument()
            .and_then(|at| self.slots.get(at));
        self.fault(address, 16).unwrap_or_else(|| match slot {
            Some(slot) => format!("argument {slot} has no contents: give it an array"),
            None => format!("the address {address:#x} is in no array"),
        })
    }

    /// All their bytes, with 0 for what was not given.
    pub fn segment(&self) -> Vec<u8> {
        self.bytes.iter().map(|byte| byte.unwrap_or(0)).collect()
    }

    /// The arrays that are known, each with its address. Fails with the message for an argument that is missing.
    pub fn arrays(&self) -> Result<Vec<(u64, Vec<u8>)>, String> {
        for slot in &self.slots {
            let bytes = &self.bytes[slot.layout.bytes()];
            // A struct whose fields the file does not list may have gaps for alignment.
            let may_pad = !slot.lists_all_fields() && bytes.first().is_some_and(Option::is_some);
            let is_missing = |gap: &[Option<u8>]| gap[0].is_none() && (gap.len() >= 8 || !may_pad);
            if bytes
                .chunk_by(|a, b| a.is_some() == b.is_some())
                .any(is_missing)
            {
                return Err(format!(
                    "argument {slot} is missing, or a part of it: give it with --arg"
                ));
            }
        }
        let arrays =
            (self.filled.iter()).filter_map(|own| Some((own.region.base(), own.array.bytes()?)));
        Ok(arrays.collect())
    }

    /// How to give the arrays that have these bits.
    pub fn ask_for_arrays(&self, arrays: u16) -> Option<String> {
        let is_wanted = |slot: &&Slot| arrays & Region::of_argument(slot.position).array_bit() != 0;
        let slots = self
            .slots
            .iter()
            .filter(is_wanted)
            .filter(|slot| slot.is_pointer());
        let asked = Vec::from_iter(
            slots.map(|slot| format!("argument {slot} with --arg {}=FILE.npy", slot.position)),
        );
        (!asked.is_empty()).then(|| format!("give {}", asked.join(", and ")))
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
        let field = Member::all(slot)
            .into_iter()
            .find(|own| own.is_plain && own.bytes.contains(&offset));
        let (part, value) = match (field, slot.layout.size) {
            (Some(Member { name, .. }), _) => {
                (format!("the field `{name}` of "), format!(".{name}=VALUE"))
            }
            (_, 0..=8) => (String::new(), "=VALUE".to_owned()),
            _ => (
                format!("byte {} of ", offset - slot.layout.bytes().start),
                "=FIELD,FIELD,...".to_owned(),
            ),
        };
        let is_other =
            |other: &&Slot| other.position != slot.position && other.kind() != Type::Real;
        let others = self.slots.iter().filter(unset).filter(is_other);
        let mut others = Vec::from_iter(others.map(Slot::to_string)).join(", ");
        if !others.is_empty() {
            others.insert_str(0, "; also not given: ");
        }
        format!(
            "an address or branch of `{}` depends on {part}argument {slot}, which is missing: \
             give it with --arg {}{value}{others}",
            self.kernel, slot.position
        )
    }
}
