//! Writing what the user gives into a kernel's arguments: numbers, pointers, contents and structs.

use super::member::Member;
use super::segment::Filled;
use super::value::{Type, offset_from, plain_size, stated_size};
use super::{Arguments, Slot};
use crate::error::{excerpt, suggest};
use crate::kernel::compiled::call::{Call, RAW};
use crate::kernel::compiled::contents::{Element, MATRIX_ARRAYS, names_contents};
use crate::kernel::compiled::file::Kernel;
use crate::kernel::compiled::layout::Region;
use crate::kernel::compiled::signature::split;
use crate::kernel::expr::Names;
use crate::work::Launch;
use crate::{Error, Result};
use std::ops::Range;

const POINTER_BYTES: usize = 8;

/// The arguments of a call.
pub fn lay_out(kernel: &Kernel, launch: &Launch, call: &Call, names: &Names) -> Result<Arguments> {
    let arguments = Arguments::new(kernel, launch);
    let mut setter = Setter {
        is_given: vec![false; arguments.bytes.len()],
        arguments,
        slots: kernel.slots(),
        call,
        names,
    };
    for (key, text) in &call.arguments {
        setter.set(key, text.trim()).map_err(|cause| {
            Error::invalid(format!("--arg {}={}: {cause}", excerpt(key), excerpt(text)))
        })?;
    }
    let mut arguments = setter.finish();
    if let Some(snapshot) = &call.memory {
        arguments.place(snapshot.clone());
    }
    Ok(arguments)
}

struct Setter<'a> {
    arguments: Arguments,
    slots: &'a [Slot],
    call: &'a Call,
    names: &'a Names,
    /// Which bytes the user has given.
    is_given: Vec<bool>,
}

fn refusal<T>(cause: impl std::fmt::Display) -> Result<T> {
    Err(Error::invalid(cause))
}

/// What follows `ptr`, which stands for a pointer in a struct.
fn after_ptr(text: &str) -> Option<&str> {
    (text.strip_prefix("ptr")).filter(|rest| rest.is_empty() || rest.starts_with(['+', '-']))
}

impl Setter<'_> {
    /// `key` is a position or a name, perhaps with a field after it, as in `grid.inner.b`.
    fn set(&mut self, key: &str, text: &str) -> Result<()> {
        let is_name = self
            .slots
            .iter()
            .any(|slot| slot.name.as_deref() == Some(key));
        let (key, path) = match key.split_once('.').filter(|_| !is_name) {
            Some((key, path)) => (key, Some(path)),
            None => (key, None),
        };
        let slot = Slot::find(self.slots, key, &self.arguments.kernel)?;
        let outcome = match path {
            Some(path) => self.set_named(slot, path, text),
            None => self.set_whole(slot, text),
        };
        outcome.map_err(|cause| Error::invalid(format!("argument {slot}: {cause}")))
    }

    /// Gives each pointer in a struct that was left out a buffer of its own, as a pointer argument has.
    fn finish(mut self) -> Arguments {
        for members in self.slots.iter().map(Member::all) {
            let is_alone = |own: &&Member| Member::next(&members, own.bytes.start).is_some();
            for pointer in members
                .iter()
                .filter(|own| own.kind() == Type::Pointer)
                .filter(is_alone)
            {
                if !self.is_given[pointer.bytes.clone()].contains(&true) {
                    let buffer = self.arguments.new_buffer();
                    self.arguments.write(pointer.bytes.clone(), buffer.base());
                }
            }
        }
        self.arguments
    }

    fn write(&mut self, bytes: Range<usize>, value: u64) -> Result<()> {
        if self.is_given[bytes.clone()].contains(&true) {
            return refusal("it is given twice");
        }
        self.is_given[bytes.clone()].fill(true);
        self.arguments.write(bytes, value);
        Ok(())
    }

    /// `digits` has two for each byte.
    fn write_raw(&mut self, bytes: Range<usize>, digits: &str) -> Result<()> {
        let byte = |at: usize| u8::from_str_radix(digits.get(2 * at..2 * at + 2)?, 16).ok();
        let values: Option<Vec<u8>> = (0..bytes.len()).map(byte).collect();
        let Some(values) =
            values.filter(|_| digits.len() == 2 * bytes.len() && !digits.contains('+'))
        else {
            return refusal(format!(
                "it takes {} bytes, each as two hexadecimal digits",
                bytes.len()
            ));
        };
        (bytes.zip(values)).try_for_each(|(at, value)| self.write(at..at + 1, value.into()))
    }

    fn set_whole(&mut self, slot: &Slot, text: &str) -> Result<()> {
        let (bytes, kind, members) = (slot.layout.bytes(), slot.kind(), Member::all(slot));
        if let Some(digits) = text.strip_prefix(RAW) {
            return self.write_raw(bytes, digits);
        }
        if kind == Type::Pointer {
            let (buffer, declared) = (
                Region::of_argument(slot.position),
                slot.type_name.as_deref(),
            );
            let address = self.pointer(slot, buffer, declared, text)?;
            return self.write(bytes, address);
        }
        let is_wrapper = matches!(&members[..], [only] if only.is_plain && only.bytes == bytes);
        let is_struct = bytes.len() > POINTER_BYTES
            || members.len() > 1
            || split(text).nth(1).is_some()
            || after_ptr(text).is_some();
        if kind != Type::Unknown || !(is_struct || is_wrapper) {
            return self.write(bytes.clone(), self.number(kind, text, bytes.len())?);
        }
        let end = self.set_fields(slot, &members, bytes.clone(), text)?;
        // What the fields leave out of their dwords is padding.
        let padded = (end - bytes.start).next_multiple_of(4);
        for byte in self.arguments.bytes[bytes].iter_mut().take(padded) {
            byte.get_or_insert(0);
        }
        Ok(())
    }

    fn set_named(&mut self, slot: &Slot, path: &str, text: &str) -> Result<()> {
        let mut members = Member::all(slot);
        if members.is_empty() {
            return refusal(
                "the file lists no fields of it; for those of a struct, give the source or compile with -g",
            );
        }
        let hint = || suggest(path, slot.fields.iter().map(|field| field.name.as_str()));
        members.retain(|member| member.is_within(path));
        let end = members.iter().map(|member| member.bytes.end).max();
        let (Some(first), Some(end)) = (members.first(), end) else {
            return refusal(format!("it has no field `{}`; {}", excerpt(path), hint()));
        };
        if slot
            .fields
            .iter()
            .any(|field| field.name == path && field.is_bits)
        {
            return refusal(format!(
                "`{path}` is a bit field; give the struct's words in order"
            ));
        }
        self.set_fields(slot, &members, first.bytes.start..end, text)
            .map(drop)
    }

    /// Fills some bytes from their start, and gives the end. A bare number takes the place and the type
    /// of the next member. Where that is not known, or the text states a size, it is aligned as C does.
    fn set_fields(
        &mut self,
        slot: &Slot,
        members: &[Member],
        room: Range<usize>,
        list: &str,
    ) -> Result<usize> {
        let (origin, mut end) = (slot.layout.bytes().start, room.start);
        for field in split(list.strip_suffix(',').unwrap_or(list)) {
            let next = Member::next(members, end);
            let is_pointer = names_contents(field)
                || after_ptr(field).is_some()
                || field == "null"
                || field.starts_with('@')
                || field.starts_with('+') && next.is_some_and(|next| next.kind() == Type::Pointer);
            let stated = is_pointer
                .then_some((POINTER_BYTES, field))
                .or(stated_size(field));
            let aligned = |size: usize| {
                let start = origin + (end - origin).next_multiple_of(size);
                start..start + size
            };
            let (bytes, text) = match (stated, next) {
                (Some((size, text)), _) => (aligned(size), text),
                (None, Some(next)) => (next.bytes.clone(), field),
                (None, None) => (aligned(plain_size(field, self.names)?), field),
            };
            // A byte before the next member may be an empty struct, which is listed nowhere.
            let member = next.filter(|next| bytes.len() > 1 || next.bytes.start < bytes.end);
            let in_field = |cause| match member {
                Some(Member {
                    name, type_name, ..
                }) => Error::invalid(format!("its field `{name}` ({type_name}): {cause}")),
                None => cause,
            };
            let kind = member.map_or(Type::Unknown, Member::kind);
            let value = if member.is_some_and(|own| own.bytes != bytes) {
                refusal(format!(
                    "`{}` takes {} bytes, and the field does not",
                    excerpt(field),
                    bytes.len()
                ))
            } else if bytes.end > room.end {
                refusal(format!(
                    "the fields take more than its {} bytes",
                    room.len()
                ))
            } else if is_pointer && matches!(kind, Type::Real | Type::Bool) {
                refusal("it is no pointer")
            } else if is_pointer {
                let (buffer, declared) = (
                    self.arguments.new_buffer(),
                    member.map(|own| own.type_name.as_str()),
                );
                let offset = after_ptr(text).map(|offset| offset_from(buffer, offset, self.names));
                offset.unwrap_or_else(|| self.pointer(slot, buffer, declared, text))
            } else {
                kind.bits(text, bytes.len(), self.names)
            };
            end = bytes.end;
            value
                .and_then(|value| self.write(bytes, value))
                .map_err(in_field)?;
        }
        Ok(end)
    }

    fn number(&self, kind: Type, text: &str, size: usize) -> Result<u64> {
        match text {
            _ if names_contents(text) => {
                refusal("contents go with a pointer, and this is none; positions count from 0")
            }
            _ if text.starts_with('+') && kind != Type::Real => {
                refusal("+BYTES offsets a pointer, and this is none; positions count from 0")
            }
            _ => kind.bits(text, size, self.names),
        }
    }

    /// The address that the text of a pointer with a buffer of its own stands for.
    fn pointer(
        &mut self,
        slot: &Slot,
        own: Region,
        declared: Option<&str>,
        text: &str,
    ) -> Result<u64> {
        if names_contents(text) {
            return self.fill(slot, own, declared, text).map(|()| own.base());
        }
        let (buffer, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let shared = || Slot::find(self.slots, buffer.strip_prefix('@')?, "").ok();
        match shared() {
            _ if text == "null" => Ok(0),
            _ if text.starts_with("0x") && self.call.memory.is_some() => {
                Type::Pointer.bits(text, POINTER_BYTES, self.names)
            }
            Some(other) if other.is_pointer() => {
                offset_from(Region::of_argument(other.position), offset, self.names)
            }
            _ if buffer.is_empty() && !offset.is_empty() => offset_from(own, offset, self.names),
            _ => refusal(
                "a pointer has a buffer of its own: write +BYTES to offset it, @POSITION to share \
                 another pointer's, FILE.npy to give it contents, or null",
            ),
        }
    }

    /// Gives a buffer the contents that a text names, which must be what its pointer points at.
    fn fill(
        &mut self,
        slot: &Slot,
        region: Region,
        declared: Option<&str>,
        text: &str,
    ) -> Result<()> {
        let declared = declared.and_then(Element::behind);
        let array = match MATRIX_ARRAYS.contains(&text) {
            true => self.call.read_matrix(text)?.array(text, declared),
            false => self.call.files.array(text)?,
        };
        if let Some(wanted) = declared.filter(|&wanted| !array.element.serves_as(wanted)) {
            let (name, held) = (&array.name, array.element);
            return refusal(format!("it points at {wanted}, and {name} holds {held}"));
        }
        self.arguments.filled.push(Filled {
            region,
            array,
            argument: slot.to_string(),
        });
        Ok(())
    }
}
