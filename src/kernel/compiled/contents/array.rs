//! What a buffer holds, and the type of its elements.

use crate::{Error, Result};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub(super) const MAX_FILE_BYTES: u64 = 2 << 30;
/// What that leaves beside a header.
pub const MAX_ARRAY_BYTES: u64 = MAX_FILE_BYTES - 4096;

pub(super) fn check_size(path: &Path, bytes: u64) -> Result<()> {
    match bytes > MAX_FILE_BYTES {
        true => Err(Error::in_file(path, "larger than the limit of 2 GiB")),
        false => Ok(()),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Real,
    /// Pairs of reals.
    Complex,
    Text,
    /// Records and raw bytes, which a pointer of any type may point at.
    Other,
}

/// The type of an array's elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    pub bytes: u64,
}

impl Element {
    /// What a pointer of this C type points at, if that is a number, a vector of numbers or a pointer.
    /// A pointer to `char` may point at anything.
    pub fn behind(pointer: &str) -> Option<Self> {
        let (pointee, _) = pointer.rsplit_once('*')?;
        let element = pointee
            .trim_start_matches("const ")
            .strip_prefix("HIP_vector_type<");
        let qualifiers = ["", "const", "volatile", "signed", "unsigned"];
        let mut words = (element.unwrap_or(pointee).split([' ', ',', '[']))
            .filter(|word| !qualifiers.contains(word));
        let (kind, bytes) = match words.next().unwrap_or("int") {
            _ if pointee.trim_end_matches(" const").ends_with('*') => (Kind::Integer, 8),
            "bool" => (Kind::Integer, 1),
            "char" if pointee.contains("signed") => (Kind::Integer, 1),
            "short" => (Kind::Integer, 2),
            "int" => (Kind::Integer, 4),
            "long" if !pointee.contains("double") => (Kind::Integer, 8),
            "_Float16" | "__half" | "__half2" | "half" => (Kind::Real, 2),
            "float" => (Kind::Real, 4),
            "double" => (Kind::Real, 8),
            _ => return None,
        };
        Some(Self { kind, bytes })
    }

    /// Whether an array of these may lie behind a pointer to `wanted`.
    pub fn serves_as(self, wanted: Self) -> bool {
        match self.kind {
            Kind::Other => true,
            Kind::Complex => wanted.kind == Kind::Real && self.bytes == 2 * wanted.bytes,
            Kind::Text => wanted.bytes == 1,
            _ => self == wanted,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Integer => write!(out, "int{}", 8 * self.bytes),
            Kind::Real => write!(out, "float{}", 8 * self.bytes),
            Kind::Complex => write!(out, "complex{}", 8 * self.bytes),
            Kind::Text => write!(out, "strings of {} bytes", self.bytes),
            Kind::Other => write!(out, "records of {} bytes", self.bytes),
        }
    }
}

#[derive(Clone)]
pub(super) enum Values {
    Bytes(Arc<Vec<u8>>),
    /// Whole numbers, as wide in memory as the elements are.
    Indexes(Arc<Vec<u32>>),
    Unknown,
}

/// What a buffer holds. Cheap to clone.
#[derive(Clone)]
pub struct Array {
    /// Where it comes from, for messages.
    pub name: String,
    pub element: Element,
    pub length: u64,
    pub(super) values: Values,
}

impl Array {
    pub fn size(&self) -> u64 {
        self.length * self.element.bytes
    }

    /// An element of an array of integers, if it is from 0 and fits 31 bits.
    pub(super) fn index(&self, at: u64) -> Option<u32> {
        let bytes = self.element.bytes;
        let high = if bytes == 8 {
            self.read(8 * at + 4, 4)?
        } else {
            0
        };
        let low = self.read(at * bytes, bytes.min(4) as u32)?;
        (high == 0 && low >> 31 == 0).then_some(low as u32)
    }

    /// All that it holds, if that is known.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let width = self.element.bytes as usize;
        match &self.values {
            Values::Bytes(bytes) => Some(bytes.to_vec()),
            Values::Indexes(all) => Some(
                (all.iter())
                    .flat_map(|&own| u64::from(own).to_le_bytes().into_iter().take(width))
                    .collect(),
            ),
            Values::Unknown => None,
        }
    }

    /// Up to 4 bytes at an offset, if they are known.
    pub fn read(&self, offset: u64, count: u32) -> Option<u64> {
        match &self.values {
            Values::Bytes(bytes) => {
                let own = bytes.get(offset as usize..)?.get(..count as usize)?;
                Some((own.iter().rev()).fold(0, |value, &byte| value << 8 | u64::from(byte)))
            }
            Values::Indexes(indexes) => {
                let (index, within) = (offset / self.element.bytes, offset % self.element.bytes);
                let whole = u64::from(*indexes.get(index as usize)?);
                Some(whole >> (8 * within) & ((1 << (8 * count)) - 1))
            }
            Values::Unknown => None,
        }
    }

    /// What is wrong with an access of so many bytes at an offset, if anything is.
    pub fn fault(&self, offset: i64, width: u32) -> Option<String> {
        let (name, bytes, length) = (&self.name, self.element.bytes as i64, self.length);
        let end = offset + i64::from(width);
        if offset < 0 || end as u64 > self.size() {
            let index = match offset {
                ..0 => offset.div_euclid(bytes),
                _ => (offset / bytes).max(length as i64),
            };
            return Some(format!(
                "index {index} leaves {name}, which has {length} elements"
            ));
        }
        let is_cut = self.element.kind == Kind::Integer && width >= 4 && offset % bytes != 0;
        is_cut.then(|| {
            let element = self.element;
            format!(
                "{name} holds {element}, and the kernel takes {width} bytes from the middle of one"
            )
        })
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {} of {}", self.name, self.length, self.element)
    }
}
