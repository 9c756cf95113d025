//! Scalar and vector operations.

use super::{Registers, each_lane};
use crate::kernel::compiled::isa::operation::{Wide, vectorised};
use crate::kernel::compiled::isa::{Alu, Flag, Lanes, Origin, Part, Source, is_vector};
use crate::work::LANES;

const ZERO: Lanes = [0; LANES];

/// Room for three sources and a result.
#[repr(align(64))]
pub struct Workspace([Wide; 4]);

impl Default for Workspace {
    fn default() -> Self {
        Self([[ZERO; 2]; 4])
    }
}

impl Workspace {
    pub(super) fn first(&mut self) -> &mut Wide {
        &mut self.0[0]
    }
}

impl Registers {
    /// The value of a scalar operation, and its condition.
    #[inline]
    pub fn scalar_alu(&self, alu: &Alu) -> (u64, bool) {
        let [a, b, c] = &alu.sources;
        let value = (alu.operation.apply)([self.at(a, 0), self.at(b, 0), self.at(c, 0)]);
        let condition = match alu.operation.flag {
            Flag::NonZero => value != 0,
            Flag::Carry => value >> 32 & 1 == 1,
            Flag::Test(_) | Flag::None => value & 1 == 1,
        };
        (value, condition)
    }

    /// The lanes that a vector operation works on.
    #[inline]
    pub fn active(&self, alu: &Alu) -> u64 {
        self.exec() & alu.only.map_or(u64::MAX, |mask| self.scalar(mask))
    }

    /// Writes the result of a vector operation, and gives its mask if it has one.
    #[inline]
    pub fn vector_alu(&mut self, alu: &Alu, Workspace([a, b, c, values]): &mut Workspace) -> u64 {
        let (lanes, sources) = (self.active(alu), &alu.sources);
        if lanes == 0 {
            return 0;
        }
        let operands = [
            self.lanes(&sources[0], a),
            self.lanes(&sources[1], b),
            self.lanes(&sources[2], c),
        ];
        match alu.operation.on_all_lanes {
            Some(evaluate) => evaluate(values, &operands),
            None => each_lane(lanes).for_each(|lane| {
                let words =
                    operands.map(|[low, high]| u64::from(low[lane]) | u64::from(high[lane]) << 32);
                let value = (alu.operation.apply)(words);
                (values[0][lane], values[1][lane]) = (value as u32, (value >> 32) as u32);
            }),
        }
        if let Some(result) = alu.result {
            self.set_vector(result.first, lanes, &values[0]);
            if result.count > 1 {
                self.set_vector(result.first + 1, lanes, &values[1]);
            }
        }
        match alu.flag {
            Some(_) => lanes & mask_of(&values[usize::from(alu.operation.flag == Flag::Carry)]),
            None => 0,
        }
    }

    /// The low and the high dwords of a source in every lane: in place, or else written to `room`.
    #[inline]
    pub(super) fn lanes<'a>(&'a self, source: &Source, room: &'a mut Wide) -> [&'a Lanes; 2] {
        let [low, high] = room;
        match source.origin {
            Origin::Registers(span) if is_vector(span.first) => {
                let upper = if span.count > 1 {
                    self.vector(span.first + 1)
                } else {
                    &ZERO
                };
                let own = [self.vector(span.first), upper];
                return source.part.map_or(own, |part| modified(own, part, low));
            }
            Origin::Mask(span) => match self.scalar(span) {
                0 => return [&ZERO; 2],
                mask => bits_of(mask, low),
            },
            Origin::LaneNumber => *low = std::array::from_fn(|lane| lane as u32),
            _ => {
                let value = self.at(source, 0);
                return [
                    filled(low, value as u32),
                    filled(high, (value >> 32) as u32),
                ];
            }
        }
        [low, &ZERO]
    }
}

#[inline]
fn filled(room: &mut Lanes, dword: u32) -> &Lanes {
    if dword == 0 {
        return &ZERO;
    }
    vectorised(
        #[inline(always)]
        || room.fill(dword),
    );
    room
}

/// A field is one of the low dword, and a sign may be in either.
fn modified<'a>(mut own: [&'a Lanes; 2], part: Part, room: &'a mut Lanes) -> [&'a Lanes; 2] {
    let half = usize::from(part.sign / 32);
    let (dwords, sign) = (*own[half], part.sign % 32);
    let bits = u32::from(part.bits.min(32));
    let (up, down) = (32 - u32::from(part.shift) - bits, 32 - bits);
    let kept = (u32::MAX >> (down * u32::from(!part.signed))) & !(u32::from(part.absolute) << sign);
    vectorised(
        #[inline(always)]
        || {
            for (own, dword) in room.iter_mut().zip(dwords) {
                *own =
                    ((dword << up) as i32 >> down) as u32 & kept ^ u32::from(part.negated) << sign;
            }
        },
    );
    own[half] = room;
    own
}

fn bits_of(mask: u64, room: &mut Lanes) {
    vectorised(
        #[inline(always)]
        || {
            for (half, mask) in room
                .chunks_exact_mut(32)
                .zip([mask as u32, (mask >> 32) as u32])
            {
                half.iter_mut()
                    .enumerate()
                    .for_each(|(bit, own)| *own = mask >> bit & 1);
            }
        },
    );
}

fn mask_of(bits: &Lanes) -> u64 {
    vectorised(
        #[inline(always)]
        || {
            let half = |bits: &[u32]| (0..32).fold(0, |mask, lane| mask | (bits[lane] & 1) << lane);
            u64::from(half(&bits[..32])) | u64::from(half(&bits[32..])) << 32
        },
    )
}
