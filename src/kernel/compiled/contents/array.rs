//! What a buffer holds, and the type of its elements.

use std::fmt;
use std::sync::Arc;

pub(super) const MAX_FILE_BYTES: u64 = 2 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Real,
    /// Records, complex numbers and the like, which a pointer of any type may point at.
    Other,
}

/// The type of an array's elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    pub bytes: u64,
}

impl Element {
    /// What a pointer of this C type points at, if that is a plain number. A pointer to `char` may
    /// point at anything.
    pub fn behind(pointer: &str) -> Option<Self> {
        let (pointee, _) = pointer.rsplit_once('*')?;
        let qualifiers = ["const", "volatile", "signed", "unsigned"];
        let mut words = (pointee.split_whitespace()).filter(|word| !qualifiers.contains(word));
        let (kind, bytes) = match words.next().unwrap_or("int") {
            _ if pointee.contains('*') => return None,
            "char" if pointee.contains("signed") => (Kind::Integer, 1),
            "short" => (Kind::Integer, 2),
            "int" => (Kind::Integer, 4),
            "long" => (Kind::Integer, 8),
            "float" => (Kind::Real, 4),
            "double" => (Kind::Real, 8),
            _ => return None,
        };
        Some(Self { kind, bytes })
    }
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Integer => write!(out, "int{}", 8 * self.bytes),
            Kind::Real => write!(out, "float{}", 8 * self.bytes),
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
