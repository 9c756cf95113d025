//! Instruction classes: as fine as issue costs and the profiler's counters need, and no finer.

use super::Arch;
use strum::VariantArray;

/// An instruction that needs no lane addresses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub(crate) enum Class {
    AddF16,
    MulF16,
    FmaF16,
    /// Reciprocal, root, exponential, logarithm or sine; likewise in the other precisions.
    TransF16,
    AddF32,
    MulF32,
    FmaF32,
    TransF32,
    /// Two single-precision adds per lane; likewise the next two. Absent before gfx90a.
    PackedAddF32,
    PackedMulF32,
    PackedFmaF32,
    /// Two half-precision adds per lane; likewise the next two.
    PackedAddF16,
    PackedMulF16,
    PackedFmaF16,
    AddF64,
    MulF64,
    FmaF64,
    TransF64,
    /// Any other double-precision instruction but a conversion, which takes as long as an add.
    OtherF64,
    /// Integer add, shift or compare.
    Int32,
    /// Full 32-bit integer multiply.
    MulInt32,
    /// 64-bit shift or multiply-add.
    Int64,
    Convert,
    /// Any other vector instruction: move, select, bit logic, floating-point compare.
    Move,
    Scalar,
    ScalarLoad,
    Branch,
    /// Takes the wave's turn to issue and no execution unit.
    Nop,
    /// The parts of a device-wide fence: one writes the XCD's L2 back, and the other empties the L1.
    Release,
    Acquire,
}

impl Class {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// How many classes the vector ALU executes. They come first.
    pub const VECTOR: usize = Self::Scalar as usize;

    /// Whether a stream may give a run of these as one step.
    pub fn merges(self) -> bool {
        !matches!(self, Self::Branch | Self::ScalarLoad)
    }

    pub fn is_vector(self) -> bool {
        (self as usize) < Self::VECTOR
    }

    /// Whether it is so simple that a SIMD may run it beside another wave's.
    pub fn is_pairable(self) -> bool {
        use Class::*;
        matches!(
            self,
            AddF16 | MulF16 | AddF32 | MulF32 | FmaF32 | Int32 | MulInt32 | Move
        )
    }

    /// Floating-point operations per active lane.
    pub fn flops(self) -> f64 {
        use Class::*;
        match self {
            AddF16 | MulF16 | TransF16 | AddF32 | MulF32 | TransF32 | AddF64 | MulF64
            | TransF64 => 1.0,
            FmaF16 | FmaF32 | FmaF64 | PackedAddF32 | PackedMulF32 | PackedAddF16
            | PackedMulF16 => 2.0,
            PackedFmaF32 | PackedFmaF16 => 4.0,
            OtherF64 | Int32 | MulInt32 | Int64 | Convert | Move | Scalar | ScalarLoad | Branch
            | Nop | Release | Acquire => 0.0,
        }
    }
}

/// The input type of a matrix instruction, which sets its rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub(crate) enum MatrixInput {
    F64,
    F32,
    Xf32,
    F16,
    Bf16,
    /// The half-rate bf16 forms of gfx908, which gfx90a keeps.
    OlderBf16,
    I8,
    F8,
    /// Floats of 6 or 4 bits, in both factors.
    F6F4,
    /// The shapes that gfx950 adds, which are at least twice as deep as the older ones.
    DeepF16,
    DeepBf16,
    DeepI8,
    DeepF8,
    /// The forms that multiply several small blocks at once, which have rates of their own.
    BlocksF64,
    BlocksF16,
    BlocksBf16,
    BlocksI8,
}

impl MatrixInput {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// The form of this type for so many blocks, of which a factor has so many elements.
    pub fn in_shape(self, elements: u32, blocks: u32, arch: Arch) -> Self {
        // A factor of the older shapes fills two registers.
        let older = match self {
            Self::I8 | Self::F8 => 512,
            _ => 256,
        };
        match (self, blocks) {
            (Self::F64, 2..) => Self::BlocksF64,
            (Self::F16, 2..) => Self::BlocksF16,
            (Self::Bf16, 2..) => Self::BlocksBf16,
            (Self::I8, 2..) => Self::BlocksI8,
            _ if elements > older => self.fastest(arch),
            _ => self,
        }
    }

    /// The form of this type that has a target's full rate.
    pub fn fastest(self, arch: Arch) -> Self {
        match self {
            _ if !arch.traits().has_deep_shapes => self,
            Self::F16 => Self::DeepF16,
            Self::Bf16 => Self::DeepBf16,
            Self::I8 => Self::DeepI8,
            Self::F8 => Self::DeepF8,
            _ => self,
        }
    }

    /// The type of its elements, by which the counters go.
    pub fn element(self) -> Self {
        match self {
            Self::BlocksF64 => Self::F64,
            Self::BlocksF16 | Self::DeepF16 => Self::F16,
            Self::BlocksBf16 | Self::OlderBf16 | Self::DeepBf16 => Self::Bf16,
            Self::BlocksI8 | Self::DeepI8 => Self::I8,
            Self::DeepF8 => Self::F8,
            plain => plain,
        }
    }
}
