//! The type of a tensor's elements.

use crate::device::Device;
use crate::work::{Class, MatrixInput};
use strum::{IntoStaticStr, VariantArray};

#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Element {
    F32,
    F16,
    Bf16,
    F64,
    F8,
    I64,
    I32,
    I8,
}

impl Element {
    pub fn bytes(self) -> u64 {
        match self {
            Self::F64 | Self::I64 => 8,
            Self::F32 | Self::I32 => 4,
            Self::F16 | Self::Bf16 => 2,
            Self::F8 | Self::I8 => 1,
        }
    }

    /// Narrower floats are widened to single precision for their arithmetic.
    pub fn arithmetic(self) -> Class {
        match self {
            Self::F64 => Class::FmaF64,
            Self::I64 => Class::Int64,
            Self::I32 | Self::I8 => Class::Int32,
            _ => Class::FmaF32,
        }
    }

    /// Its matrix instruction, or `None` where a library multiplies on the vector ALUs.
    pub fn matrix_input(self, device: &Device) -> Option<MatrixInput> {
        let input = match self {
            Self::F64 if device.matrix.f64 > 0.0 => MatrixInput::F64,
            Self::F64 | Self::I64 | Self::I32 => return None,
            Self::F32 => MatrixInput::F32,
            Self::F16 => MatrixInput::F16,
            Self::Bf16 => MatrixInput::Bf16,
            Self::F8 => MatrixInput::F8,
            Self::I8 => MatrixInput::I8,
        };
        Some(input.fastest(device.arch()))
    }

    /// The operations of a product that one SIMD does in a clock.
    pub fn product_rate(self, device: &Device) -> f64 {
        let rate = self.matrix_input(device).map(|own| device.matrix_rate(own));
        let lanes = f64::from(device.arch().wave_size());
        let vector = 2.0 * lanes / device.issue_cycles(self.arithmetic()).0;
        rate.and_then(Result::ok).unwrap_or(vector)
    }
}
