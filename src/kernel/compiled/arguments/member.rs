//! The numbers and pointers within a struct, as far as the file's debug information tells them.

use super::Slot;
use super::value::Type;
use std::ops::Range;

/// A field, or one element of a field that is an array.
#[derive(Debug, Clone)]
pub struct Member {
    /// As in `inner.b[1]`.
    pub name: String,
    pub type_name: String,
    /// Among the bytes of all arguments.
    pub bytes: Range<usize>,
    /// Whether it is one number or pointer with those bytes to itself: no bit field, and no struct.
    pub is_plain: bool,
}

impl Member {
    /// Those of an argument, in the order of their offsets.
    pub fn all(slot: &Slot) -> Vec<Self> {
        let (whole, mut all) = (slot.layout.bytes(), Vec::new());
        let fits =
            |offset: u64, size: u64| size > 0 && offset.saturating_add(size) <= whole.len() as u64;
        for field in slot.fields.iter().filter(|own| fits(own.offset, own.size)) {
            let size = field.size / field.elements.unwrap_or(1).clamp(1, field.size);
            let type_name = field
                .type_name
                .trim_end_matches(|c: char| "[]0123456789".contains(c) && field.elements.is_some());
            all.extend((0..field.size / size).map(|index| {
                let start = whole.start + (field.offset + index * size) as usize;
                Self {
                    name: match field.elements {
                        Some(_) => format!("{}[{index}]", field.name),
                        None => field.name.clone(),
                    },
                    type_name: type_name.to_owned(),
                    bytes: start..start + size as usize,
                    is_plain: field.is_scalar,
                }
            }));
        }
        all.sort_by_key(|member| member.bytes.start);
        all
    }

    pub fn kind(&self) -> Type {
        Type::named(Some(&self.type_name))
    }

    /// Whether it is the field of this name, or lies within that.
    pub fn is_within(&self, path: &str) -> bool {
        (self.name.strip_prefix(path))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    /// The first that ends after an offset, if it is plain, lies wholly after it, and is in no union.
    pub fn next(all: &[Self], offset: usize) -> Option<&Self> {
        let mut later = all.iter().filter(|member| member.bytes.end > offset);
        let first = later.next()?;
        let is_alone = later
            .next()
            .is_none_or(|second| second.bytes.start >= first.bytes.end);
        (first.is_plain && first.bytes.start >= offset && is_alone).then_some(first)
    }
}
