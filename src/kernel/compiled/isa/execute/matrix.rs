//! Matrix multiply-adds, with the layouts of AMD's CDNA instruction set guides.
//!
//! A factor's lanes go through its rows, then its blocks, and then runs of its depth. The sums lie in
//! groups of four rows, one row to a register. They use all lanes, whatever EXEC says.
//!
//! Blind spot: single-precision sums are rounded after each product, and narrower inputs' only once.
//! The hardware's order is not published.

use super::Registers;
use crate::kernel::compiled::isa::numbers::{
    BF8, E2M1, E2M3, E3M2, E4M3, E5M2, FP8, Half, from_bf16, power_of_two,
};
use crate::kernel::compiled::isa::{Element, Lanes, Product, Shape, Span, Type};
use crate::work::LANES;

impl Element {
    pub fn bits(self) -> usize {
        match self {
            Self::F64 => 64,
            Self::F32 | Self::Xf32 => 32,
            Self::F16 | Self::Bf16 => 16,
            Self::I8 | Self::Fp8 | Self::Bf8 | Self::E4M3 | Self::E5M2 => 8,
            Self::E2M3 | Self::E3M2 => 6,
            Self::E2M1 => 4,
        }
    }

    fn value(self, word: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(word),
            Self::F32 => f32::from_bits(word as u32).into(),
            Self::Xf32 => f32::from_bits(word as u32 & !0x1fff).into(),
            Self::F16 => Half::from_bits(word as u16).0,
            Self::Bf16 => from_bf16(word as u16).into(),
            Self::I8 => (word as i8).into(),
            Self::Fp8 => FP8.decode(word as u8).into(),
            Self::Bf8 => BF8.decode(word as u8).into(),
            Self::E4M3 => E4M3.decode(word as u8).into(),
            Self::E5M2 => E5M2.decode(word as u8).into(),
            Self::E2M3 => E2M3.decode(word as u8).into(),
            Self::E3M2 => E3M2.decode(word as u8).into(),
            Self::E2M1 => E2M1.decode(word as u8).into(),
        }
    }
}

impl Shape {
    pub fn output(self) -> Type {
        match self.elements[0] {
            Element::F64 => Type::F64,
            Element::I8 => Type::B32,
            _ => Type::F32,
        }
    }

    fn sizes(self) -> [usize; 3] {
        [self.size, self.depth, self.blocks].map(usize::from)
    }

    /// The elements that a lane holds of a dense factor.
    fn run(self) -> usize {
        self.sizes().iter().product::<usize>() / LANES
    }

    /// Those of the two factors, and of the sums.
    pub fn registers(self) -> [u16; 3] {
        let [size, _, blocks] = self.sizes();
        let [a, b] = (self.elements).map(|own| (self.run() * own.bits() / 32) as u16);
        let sums = (size * size * blocks / LANES) as u16 * self.output().registers();
        [a >> u16::from(self.is_sparse), b, sums]
    }

    /// The lane and the item that hold a block's sum at a row and a column.
    fn place_of_sum(self, block: usize, row: usize, column: usize) -> [usize; 2] {
        let size = usize::from(self.size);
        let height = if self.output() == Type::F64 { 1 } else { 4 };
        if size == 4 && height == 1 {
            return [16 * row + 4 * block + column, 0];
        }
        let group = (block * size + row) / height;
        let across = LANES / size;
        [
            group % across * size + column,
            group / across * height + row % height,
        ]
    }
}

impl Registers {
    /// The `item`th field of so many bits that a lane has in some registers.
    fn item(&self, span: Span, lane: usize, item: usize, bits: usize) -> u64 {
        let (first, shift) = (span.first + (item * bits / 32) as u16, item * bits % 32);
        self.pair(Span::new(first, (shift + bits).div_ceil(32) as u16), lane) >> shift
    }

    /// Each lane's run of one factor, with zeros where a sparse one has no element.
    fn factor(&self, product: &Product, side: usize) -> Vec<f64> {
        let (shape, span) = (product.shape, product.factors[side]);
        let (element, run) = (shape.elements[side], shape.run());
        let sign = if product.negated[side] { -1.0 } else { 1.0 };
        let mut values = vec![0.0; LANES * run];
        for (lane, own) in values.chunks_exact_mut(run).enumerate() {
            let scale = (product.scales).map_or(sign, |scales| {
                sign * power_of_two(self.at(&scales[side], lane) as u8)
            });
            let value = |item| scale * element.value(self.item(span, lane, item, element.bits()));
            match product.indexes.filter(|_| side == 0) {
                None => own
                    .iter_mut()
                    .enumerate()
                    .for_each(|(item, own)| *own = value(item)),
                Some(indexes) => {
                    let [size, chosen, _] = product.broadcast.map(usize::from);
                    let set = if size == 0 { chosen % (32 / run) } else { 0 };
                    let places = self.item(indexes, lane, set, run) as usize;
                    (0..run / 2).for_each(|item| {
                        own[item / 2 * 4 + (places >> (2 * item) & 3)] += value(item)
                    });
                }
            }
        }
        values
    }

    pub fn product(&mut self, product: &Product) {
        let (shape, output) = (product.shape, product.shape.output());
        let ([size, depth, blocks], run) = (shape.sizes(), shape.run());
        let [a, b] = [0, 1].map(|side| self.factor(product, side));
        let [spread, chosen, swizzle] = product.broadcast.map(usize::from);
        let sharing = if shape.is_sparse {
            1
        } else {
            (1 << spread).min(blocks)
        };
        let swizzled = |lane: usize| match swizzle {
            1 | 2 => lane % 32 + 32 * (swizzle - 1),
            3 => (lane + 16) % LANES,
            4..8 => lane % 16 + 16 * (swizzle - 4),
            _ => lane,
        };
        let mut sums: Vec<Lanes> = vec![[0; LANES]; product.result.count.into()];
        for (block, row, column) in
            (0..blocks * size * size).map(|at| (at / size / size, at / size % size, at % size))
        {
            let [lane, item] = shape.place_of_sum(block, row, column);
            let addend = product
                .addend
                .map(|span| self.item(span, lane, item, output.bits().into()));
            let (Ok(addend) | Err(addend)) = addend;
            let sign = if product.negated[2] { -1.0 } else { 1.0 };
            let mut sum = output.real(addend).map_or(0.0, |real| sign * real);
            let from = block - block % sharing + chosen % sharing;
            for group in 0..depth / run {
                let lanes = [
                    row + size * (from + blocks * group),
                    swizzled(column + size * (block + blocks * group)),
                ];
                for (a, b) in a[lanes[0] * run..][..run].iter().zip(&b[lanes[1] * run..]) {
                    sum = match shape.elements[0] {
                        Element::F64 => a.mul_add(*b, sum),
                        Element::F32 => (*a as f32).mul_add(*b as f32, sum as f32).into(),
                        _ => a * b + sum,
                    };
                }
            }
            let word = match output {
                Type::B32 => (addend as i32).wrapping_add(sum as i32) as u64,
                real => real.word(sum),
            };
            let dwords = usize::from(output.registers());
            (0..dwords).for_each(|dword| {
                sums[item * dwords + dword][lane] = (word >> (32 * dword)) as u32
            });
        }
        for (register, values) in product.result.registers().zip(sums) {
            *self.vector_mut(register) = values;
        }
    }
}
