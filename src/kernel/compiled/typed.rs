//! Sizes and arguments as Rust values. Each prints as the text that a call takes.

use std::fmt::{self, Display};

/// Work-items along x, y and z, from one, two or three numbers. It prints as `X,Y,Z`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dim3(pub [u64; 3]);

/// The value of a kernel's argument. It prints as [`Call::arg`](super::Call::arg) takes it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Argument {
    /// An integer and its size in bytes, which matters only in a struct.
    Integer(i128, usize),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// A `bool`.
    Bool(bool),
    /// A pointer, so many bytes into a buffer of its own.
    Pointer(i64),
    /// A null pointer.
    Null,
    /// A struct's fields, aligned as in C. Those of an inner struct count as the outer one's.
    Struct(Vec<Argument>),
}

macro_rules! from {
    ($target:ty: $($source:ty),* => |$value:ident| $made:expr) => {$(
        impl From<$source> for $target {
            fn from($value: $source) -> Self {
                $made
            }
        }
    )*};
}

from!(Dim3: u64 => |x| Self([x, 1, 1]));
from!(Dim3: [u64; 2] => |sizes| Self([sizes[0], sizes[1], 1]));
from!(Dim3: [u64; 3] => |sizes| Self(sizes));
from!(Argument: i8, i16, i32, i64, isize => |n| Self::Integer(n as i128, size_of_val(&n)));
from!(Argument: u8, u16, u32, u64, usize => |n| Self::Integer(n as i128, size_of_val(&n)));
from!(Argument: f32 => |value| Self::Float(value));
from!(Argument: f64 => |value| Self::Double(value));
from!(Argument: bool => |value| Self::Bool(value));

impl Display for Dim3 {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(out, "{x},{y},{z}")
    }
}

impl Display for Argument {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value, _) => write!(out, "{value}"),
            Self::Float(value) => write!(out, "{}f", real((*value).into())),
            Self::Double(value) => out.write_str(&real(*value)),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Pointer(offset) => write!(out, "{offset:+}"),
            Self::Null => out.write_str("null"),
            // The comma tells a lone field from a plain value.
            Self::Struct(fields) if fields.len() < 2 => write!(out, "{},", self.as_field()),
            Self::Struct(_) => out.write_str(&self.as_field()),
        }
    }
}

impl Argument {
    /// In a struct no declared type gives the size, so the spelling does.
    fn as_field(&self) -> String {
        match self {
            Self::Integer(_, 1) | Self::Bool(_) => format!("char({self})"),
            Self::Integer(_, 2) => format!("short({self})"),
            Self::Integer(_, 8) => format!("long({self})"),
            Self::Pointer(_) => format!("ptr{self}"),
            Self::Null => "long(0)".to_owned(),
            // An empty struct takes a byte in C++.
            Self::Struct(fields) if fields.is_empty() => "char(0)".to_owned(),
            Self::Struct(fields) => Vec::from_iter(fields.iter().map(Self::as_field)).join(","),
            _ => self.to_string(),
        }
    }
}

/// A finite value has a point, so that it is not taken for an integer.
fn real(value: f64) -> String {
    match format!("{value:?}") {
        text if !value.is_finite() => text.to_uppercase().replace("INF", "INFINITY"),
        text if !text.contains('.') => text.replace('e', ".0e"),
        text => text,
    }
}
