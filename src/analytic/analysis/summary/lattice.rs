//! Accesses that are the same but for their offsets, over one region: a uniformly generated set
//! (Wolf and Lam, 1991).
//!
//! ```text
//! address = a span of the region's first workgroup and iteration + Σ place × bytes
//! ```

use super::fold::Wrap;
use crate::analytic::analysis::reuse::{LineShape, Origin};
use crate::statistics::gcd;
use crate::work::{Access, AccessKind, BUFFER_BITS, buffer_base};

const PRIMES: [f64; 8] = [2.0, 3.0, 7.0, 11.0, 13.0, 17.0, 19.0, 23.0];

/// What a step along one axis of a region does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Digit {
    pub count: u64,
    pub bytes: i64,
    /// The workgroups that it moves on in the order of dispatch, or else the round trips in a wave.
    pub workgroups: u64,
    pub trips: f32,
}

/// Consecutive bytes that one instruction accesses, counted from the start of their buffer.
#[derive(Debug, Clone, Copy)]
pub(super) struct Span {
    pub start: i64,
    pub end: i64,
    pub trips: f32,
    pub origin: Origin,
}

/// What the digits from one on can add to an address: the least, the most, and a divisor of every
/// sum and of the distances between spans.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Reach {
    pub least: i64,
    pub most: i64,
    pub divisor: i64,
}

#[derive(Debug, Default)]
pub struct Lattice {
    pub(super) buffer: u64,
    /// Its first workgroup, that one's length over the mean, and the round trips of its longest wave.
    pub(super) workgroup: u64,
    pub(super) length: f64,
    pub(super) trips: f64,
    /// Those that move the addresses, the longest step first; and those that come back to the same.
    pub(super) digits: Vec<Digit>,
    pub(super) repeats: Vec<Digit>,
    pub(super) wrap: Option<Wrap>,
    /// By their starts.
    pub(super) spans: Vec<Span>,
    pub(super) longest: i64,
    /// For each digit, and for none.
    pub(super) reaches: Vec<Reach>,
    /// The spans' measures, summed up to each.
    sums: Vec<f64>,
}

impl Span {
    /// How likely it is to be drawn. A short one counts as a whole interleave block, which it may have
    /// to itself.
    pub fn measure(&self, shape: LineShape) -> f64 {
        (self.end - self.start).max(1 << shape.interleave_bits) as f64
    }

    /// The interleave blocks that it reaches from this address.
    pub fn blocks(&self, start: u64, shape: LineShape) -> u64 {
        let offset = start & ((1 << shape.interleave_bits) - 1);
        (offset + (self.end - self.start) as u64).div_ceil(1 << shape.interleave_bits)
    }
}

impl Lattice {
    /// With no spans yet, from its first workgroup and that one's length.
    pub(super) fn new(
        buffer: u64,
        (workgroup, length): (u64, f64),
        digits: Vec<Digit>,
        wrap: Option<Wrap>,
    ) -> Self {
        let (repeats, digits) = digits.into_iter().partition(|digit| digit.bytes == 0);
        Self {
            buffer,
            workgroup,
            length,
            digits,
            repeats,
            wrap,
            ..Self::default()
        }
    }

    pub(super) fn base(&self) -> u64 {
        buffer_base(self.buffer as u32)
    }

    /// Adds an access at the region's origin.
    pub(super) fn add(&mut self, access: &Access, trips: f64, origin: Origin) {
        let (base, width, known) = (self.base(), i64::from(access.width), self.spans.len());
        for start in access
            .active()
            .map(|address| address.wrapping_sub(base) as i64)
        {
            match self.spans[known..].last_mut() {
                Some(last) if (last.start..=last.end).contains(&start) => {
                    last.end = last.end.max(start + width);
                }
                _ => self.spans.push(Span {
                    start,
                    end: start + width,
                    trips: trips as f32,
                    origin,
                }),
            }
        }
        // Lanes in any order may adjoin.
        if self.spans.len() > known + 1 {
            let mut own = self.spans.split_off(known);
            own.sort_unstable_by_key(|span| span.start);
            own.dedup_by(|later, earlier| {
                let adjoins = later.start <= earlier.end;
                earlier.end = earlier.end.max(if adjoins { later.end } else { i64::MIN });
                adjoins
            });
            self.spans.append(&mut own);
        }
    }

    /// Makes it ready to be drawn from and solved. `None` if its addresses are too far apart for that.
    pub(super) fn finish(mut self, shape: LineShape) -> Option<Self> {
        let is_load = |span: &Span| span.origin.kind == AccessKind::Load;
        let key = |span: &Span| {
            (
                span.start,
                span.end,
                span.trips.to_bits(),
                span.origin.kind as u8,
            )
        };
        self.spans
            .sort_unstable_by_key(|span| (key(span), span.origin.order));
        self.spans.dedup_by(|later, earlier| {
            let is_same =
                key(later) == key(earlier) && is_load(later) && earlier.origin.waves < u16::MAX;
            earlier.origin.waves += u16::from(is_same);
            is_same
        });
        self.longest = self.spans.iter().map(|span| span.end - span.start).max()?;
        self.digits
            .sort_by_key(|digit| std::cmp::Reverse(digit.bytes.abs()));
        self.repeats
            .sort_by_key(|digit| std::cmp::Reverse(digit.workgroups));
        let first = self.spans[0].start;
        let apart = self
            .spans
            .iter()
            .map(|span| span.start.abs_diff(first).into());
        let mut reach = Reach {
            divisor: apart.fold(0, gcd) as i64,
            ..Reach::default()
        };
        self.reaches = vec![reach];
        for digit in self.digits.iter().rev() {
            let most = digit.bytes.checked_mul(digit.count as i64 - 1)?;
            reach.least = reach.least.checked_add(most.min(0))?;
            reach.most = reach.most.checked_add(most.max(0))?;
            reach.divisor = gcd(reach.divisor as u128, digit.bytes.unsigned_abs().into()) as i64;
            self.reaches.push(reach);
        }
        self.reaches.reverse();
        let limit = 1
            << if self.wrap.is_some() {
                60
            } else {
                BUFFER_BITS - 1
            };
        let mut sum = 0.0;
        self.sums = Vec::from_iter(self.spans.iter().map(|span| {
            sum += span.measure(shape);
            sum
        }));
        (reach.least > -limit && reach.most < limit).then_some(self)
    }

    /// The sum of all spans' measures, at every place of the digits.
    pub fn measure(&self) -> f64 {
        self.sums.last().map_or(0.0, |sum| sum * self.places())
    }

    /// The same for their lengths.
    pub fn bytes(&self) -> f64 {
        let lengths = self.spans.iter().map(|span| (span.end - span.start) as f64);
        lengths.sum::<f64>() * self.places()
    }

    fn places(&self) -> f64 {
        self.digits.iter().map(|digit| digit.count as f64).product()
    }

    /// The offsets from its first byte up to its last, before they wrap.
    pub(super) fn unwrapped(&self) -> [i64; 2] {
        let last = self.spans[self.spans.len() - 1].start + self.longest;
        [
            self.spans[0].start + self.reaches[0].least,
            last + self.reaches[0].most,
        ]
    }

    /// Its lowest and highest address.
    pub fn extent(&self) -> [u64; 2] {
        let [start, end] = self
            .unwrapped()
            .map(|offset| self.base().wrapping_add_signed(offset));
        self.wrap.map_or([start, end - 1], |wrap| {
            [wrap.lowest, wrap.lowest + wrap.length - 1]
        })
    }

    /// An address in one of the interleave blocks that the span at this `share` of the measure reaches,
    /// each as likely as another. The `seed`, which counts the draws, picks the span's place.
    pub fn draw(&self, share: f64, seed: u64, shape: LineShape) -> u64 {
        let wanted = share * self.sums[self.sums.len() - 1];
        let at = (self.sums.partition_point(|&sum| sum <= wanted)).min(self.spans.len() - 1);
        let (span, moves) = (self.spans[at], PRIMES.iter().cycle().zip(&self.digits));
        // A Kronecker sequence: the square roots of the primes have no period in common.
        let moves = moves.map(|(prime, digit)| {
            let place = (seed as f64 * prime.sqrt()).fract() * digit.count as f64;
            digit.bytes * place as i64
        });
        let start = self
            .base()
            .wrapping_add_signed(span.start + moves.sum::<i64>());
        let (blocks, bits) = (span.blocks(start, shape), shape.interleave_bits);
        let nth = ((self.sums[at] - wanted) / span.measure(shape) * blocks as f64) as u64;
        let address = start.max((start >> bits).wrapping_add(nth.min(blocks - 1)) << bits);
        self.wrap.map_or(address, |Wrap { lowest, length }| {
            lowest + (address.wrapping_sub(lowest) as i64).rem_euclid(length as i64) as u64
        })
    }
}
