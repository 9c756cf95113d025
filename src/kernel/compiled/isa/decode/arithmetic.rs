//! Decodes scalar and vector operations. Each modifier becomes a step of its own around the plain one:
//! DPP before it, and then the output modifiers and the choice of the bits that are written.

use super::insert::insert;
use super::lanes;
use crate::kernel::compiled::isa::operand::{Fault, call, selection};
use crate::kernel::compiled::isa::operation::op;
use crate::kernel::compiled::isa::statement::Statement;
use crate::kernel::compiled::isa::table::{self, Arithmetic, Feed, Layout};
use crate::kernel::compiled::isa::{
    Alu, EXEC, Flag, Operation, Origin, Part, Permute, SCALAR_TEMPORARY, SCC, Source, Span, Step,
    Type, VCC, is_vector, temporary,
};

/// The pairs of temporaries: one for each source, and two for results.
const RESULT: u16 = 3;
const OTHER_RESULT: u16 = 4;

struct Decoder<'a> {
    row: &'a Arithmetic,
    statement: &'a Statement<'a>,
    /// The place of the first written source.
    first: usize,
    result: Span,
    steps: Vec<Step>,
}

pub(super) fn steps(
    row: &Arithmetic,
    is_vector: bool,
    statement: &Statement<'_>,
) -> Result<Vec<Step>, Fault> {
    let mut row = *row;
    if row.layout == Layout::Tabulated {
        let truth = u8::try_from(statement.number("bitop3")?);
        let truth = truth.map_err(|_| "`bitop3` needs a number from 0 to 255")?;
        row.operation = table::tabulated(row.operation, truth);
    }
    let (row, registers) = (&row, row.operation.result.registers());
    let (first, result) = match row.layout {
        Layout::Test { .. } if !is_vector => (0, SCC),
        Layout::Test { .. } => (1, statement.exactly(0, false, 2)?),
        Layout::Flagged => (2, statement.exactly(0, true, registers)?),
        Layout::Packed => (
            1,
            statement.exactly(0, true, (row.operation.result.bits() / 16).into())?,
        ),
        _ => (1, statement.exactly(0, is_vector, registers)?),
    };
    let feeds = &row.feeds[..row.operation.sources.len()];
    let written = feeds
        .iter()
        .filter(|feed| matches!(feed, Feed::Written(_) | Feed::Short(..) | Feed::Byte));
    if statement.operands.len() > first + written.count() {
        return Err(format!("`{}` has too many operands", statement.mnemonic));
    }
    let mut decoder = Decoder {
        row,
        statement,
        first,
        result,
        steps: Vec::new(),
    };
    let mut sources = [Source::ZERO; 3];
    for ((source, &feed), &kind) in sources.iter_mut().zip(feeds).zip(row.operation.sources) {
        *source = decoder.source(feed, kind, is_vector)?;
    }
    match is_vector {
        true => decoder.vector(sources)?,
        false => decoder.scalar(sources),
    }
    Ok(decoder.steps)
}

impl Decoder<'_> {
    fn source(&self, feed: Feed, kind: Type, is_vector: bool) -> Result<Source, Fault> {
        let statement = self.statement;
        let index = match feed {
            Feed::Result => return Ok(self.result.into()),
            Feed::Scc => return Ok(SCC.into()),
            Feed::Exec => return Ok(EXEC.into()),
            Feed::LaneNumber => return Ok(Source::new(Origin::LaneNumber)),
            Feed::Constant(value) => return Ok(Source::constant(value)),
            Feed::IsOcp => {
                let is_ocp = statement.context.arch.traits().has_ocp_floats;
                return Ok(Source::constant(is_ocp.into()));
            }
            Feed::Byte => 0,
            Feed::Written(index) | Feed::Short(index, _) => index,
        };
        let word = statement.operand(self.first + index)?;
        let extended = call(word, "sext");
        let source = statement.source(extended.unwrap_or(word), kind)?;
        let selector = ["src0_sel", "src1_sel"]
            .get(index)
            .and_then(|key| statement.modifier(key));
        let is_plain = !matches!(
            self.row.layout,
            Layout::Packed | Layout::Pairs | Layout::Mixed(_)
        );
        Ok(match (feed, source.origin, selection(selector)?) {
            (Feed::Short(_, signed), ..) => source.field(0, 16, signed),
            (Feed::Byte, ..) => source.field(8 * self.byte(0), 8, false),
            (_, Origin::Registers(mask), _) if kind == Type::Bit && is_vector => {
                Source::new(Origin::Mask(mask))
            }
            (_, _, Some([shift, bits])) => source.field(shift, bits, extended.is_some()),
            _ if kind.bits() == 16 && is_plain => {
                source.field(16 * u8::from(self.bit("op_sel", index)), 16, false)
            }
            _ => source,
        })
    }

    fn bit(&self, key: &str, index: usize) -> bool {
        self.statement.bit(key, index) == Some(true)
    }

    /// The byte that two bits of `op_sel` choose.
    fn byte(&self, first: usize) -> u8 {
        u8::from(self.bit("op_sel", first)) + 2 * u8::from(self.bit("op_sel", first + 1))
    }

    fn scalar(&mut self, sources: [Source; 3]) {
        let operation = self.row.operation;
        let alu = |result| Alu {
            flag: (operation.flag != Flag::None).then_some(SCC),
            result,
            ..Alu::new(operation, SCC, &sources)
        };
        match self.row.layout {
            Layout::Test { .. } => self.steps.push(alu(None).into()),
            Layout::Masking { saves } => self.steps.extend([
                Step::copy(SCALAR_TEMPORARY, EXEC),
                alu(Some(EXEC)).into(),
                Step::copy(self.result, if saves { SCALAR_TEMPORARY } else { EXEC }),
            ]),
            _ => self.steps.push(alu(Some(self.result)).into()),
        }
    }

    fn vector(&mut self, mut sources: [Source; 3]) -> Result<(), Fault> {
        let Arithmetic {
            operation,
            layout,
            other,
            ..
        } = *self.row;
        let (only, result) = (self.permute(&mut sources)?, self.result);
        let test = |operation: Operation, mask| Alu {
            vector: true,
            result: None,
            flag: Some(mask),
            ..Alu::new(operation, mask, &sources)
        };
        match (layout, other) {
            (Layout::Test { narrows }, _) => {
                self.steps.push(test(operation, result).into());
                self.steps.extend(narrows.then(|| Step::copy(EXEC, result)));
                return Ok(());
            }
            (Layout::Packed, _) => return self.packed(sources),
            (Layout::Flagged, Some(condition)) => {
                self.steps.push(test(condition, SCALAR_TEMPORARY).into())
            }
            (Layout::Unscaling, Some(unscale)) => {
                let alu = Alu::new(unscale, temporary(OTHER_RESULT, result.count), &sources);
                self.steps.push(Step::copy(
                    temporary(OTHER_RESULT, result.count),
                    Source::ZERO,
                ));
                self.steps.push(
                    Alu {
                        only: Some(VCC),
                        ..alu
                    }
                    .into(),
                );
            }
            (Layout::Pairs, _) => {
                (0..2).for_each(|index| sources[index] = self.pair(sources[index], index))
            }
            (Layout::Mixed(_), _) => {
                (0..3).try_for_each(|index| self.mixed(index).map(|own| sources[index] = own))?
            }
            _ => {}
        }
        let field = self.written_field()?;
        let flag = (layout == Layout::Flagged)
            .then(|| self.statement.exactly(1, false, 2))
            .transpose()?;
        let computed = if field.is_some() || only.is_some() {
            temporary(RESULT, result.count)
        } else {
            result
        };
        self.compute(computed, sources, flag.filter(|_| other.is_none()))?;
        match (field, only) {
            (Some((value, rest, place)), _) => {
                self.steps
                    .push(insert(result, value.moved(computed), rest, place))
            }
            (None, Some(_)) => self.steps.push(
                Alu {
                    only,
                    ..Alu::copy(result, computed)
                }
                .into(),
            ),
            (None, None) => {}
        }
        if layout == Layout::Unscaling {
            let unscaled = Alu::copy(result, temporary(OTHER_RESULT, result.count));
            self.steps.push(
                Alu {
                    only: Some(VCC),
                    ..unscaled
                }
                .into(),
            );
        }
        self.steps.extend(
            flag.zip(other)
                .map(|(flag, _)| Step::copy(flag, SCALAR_TEMPORARY)),
        );
        Ok(())
    }

    /// The operation with its output modifiers.
    fn compute(
        &mut self,
        result: Span,
        sources: [Source; 3],
        flag: Option<Span>,
    ) -> Result<(), Fault> {
        let (statement, operation) = (self.statement, self.row.operation);
        let (kind, clamps) = (operation.result, statement.has("clamp"));
        let saturating = self.row.saturating.filter(|_| clamps);
        let saturated = temporary(OTHER_RESULT, 1);
        self.steps
            .extend(saturating.map(|own| Step::from(Alu::new(own, saturated, &sources))));
        self.steps.push(
            Alu {
                flag,
                ..Alu::new(operation, result, &sources)
            }
            .into(),
        );
        self.steps
            .extend(saturating.map(|_| Step::copy(result, saturated)));
        let factor =
            statement.number("mul")?.max(1) as f64 / statement.number("div")?.max(1) as f64;
        let factor =
            (factor != 1.0).then(|| (table::multiply(kind), Source::constant(kind.word(factor))));
        let clamp = (clamps && saturating.is_none()).then(|| (table::clamp(kind), Source::ZERO));
        for (operation, second) in factor.into_iter().chain(clamp) {
            let operation = operation.ok_or_else(|| {
                format!("`{}` cannot take an output modifier", statement.mnemonic)
            })?;
            self.steps
                .push(Alu::new(operation, result, &[result.into(), second]).into());
        }
        Ok(())
    }

    /// If only a field of the result is written: what is read of the value, what fills the other bits,
    /// and the field's place and width.
    fn written_field(&self) -> Result<Option<(Source, Source, [u8; 2])>, Fault> {
        let (kept, written) = (
            Source::from(self.result),
            self.statement.operands.len() - self.first,
        );
        let is_high = self.row.operation.result.bits() == 16 && self.bit("op_sel", written);
        Ok(
            match (
                self.row.layout,
                selection(self.statement.modifier("dst_sel"))?,
            ) {
                (_, Some([shift, bits])) => Some(match self.statement.modifier("dst_unused") {
                    Some("UNUSED_PAD") => (kept, Source::ZERO, [shift, bits]),
                    Some("UNUSED_SEXT") => {
                        (kept.field(0, bits, true), Source::ZERO, [shift, 32 - shift])
                    }
                    _ => (kept, kept, [shift, bits]),
                }),
                (Layout::Mixed(half), _) => {
                    half.map(|is_high| (kept, kept, [16 * u8::from(is_high), 16]))
                }
                (Layout::Inserting(8), _) => Some((kept, kept, [8 * self.byte(2), 8])),
                (Layout::Inserting(bits), _) => {
                    Some((kept, kept, [bits * u8::from(is_high), bits]))
                }
                _ => is_high.then_some((kept, kept, [16, 16])),
            },
        )
    }

    /// Brings the first written source of a DPP instruction from other lanes, and gives the mask of the
    /// lanes that are then written.
    fn permute(&mut self, sources: &mut [Source; 3]) -> Result<Option<Span>, Fault> {
        let Some((pattern, written)) = lanes::data_parallel(self.statement)? else {
            return Ok(None);
        };
        let first = self
            .row
            .feeds
            .iter()
            .position(|&feed| feed == Feed::Written(0));
        let source = &mut sources[first.unwrap_or(0)];
        let from = source
            .span()
            .filter(|span| is_vector(span.first) && self.row.other.is_none());
        let from = from.ok_or_else(|| {
            format!(
                "`{}` cannot take its operands from other lanes",
                self.statement.mnemonic
            )
        })?;
        let (moved, found) = (temporary(0, from.count), Some(SCALAR_TEMPORARY));
        let permute = |(result, from)| {
            Step::Permute(Permute {
                result,
                from,
                pattern,
                found,
                reads_inactive: false,
            })
        };
        self.steps
            .extend(moved.registers().zip(from.registers()).map(permute));
        *source = source.moved(moved);
        let valid = if self.statement.has("bound_ctrl") {
            Source::constant(u64::MAX)
        } else {
            SCALAR_TEMPORARY.into()
        };
        let both = Alu::new(
            op!(|a: u64, b: u64| a & b),
            SCALAR_TEMPORARY,
            &[valid, Source::constant(written)],
        );
        self.steps.push(both.into());
        Ok(found)
    }

    /// The half of a source that the low or the high half of a packed result is made from.
    fn half(&self, source: Source, (feed, bits): (Feed, u8), is_high: bool) -> Source {
        let (from_high, negated) = match (feed, is_high) {
            (Feed::Written(index), false) => (self.bit("op_sel", index), self.bit("neg_lo", index)),
            (Feed::Written(index), true) => (
                self.statement.bit("op_sel_hi", index).unwrap_or(true),
                self.bit("neg_hi", index),
            ),
            _ => (is_high, false),
        };
        let part = Part {
            sign: bits - 1,
            negated,
            ..Part::WHOLE
        };
        let source = Source {
            part: negated.then_some(part),
            ..source
        };
        match source.span() {
            _ if bits == 16 => source.field(16 * u8::from(from_high), 16, false),
            Some(span) => source.moved(span.at(from_high.into())),
            None => source,
        }
    }

    fn packed(&mut self, sources: [Source; 3]) -> Result<(), Fault> {
        let (result, bits) = (self.result, self.row.operation.result.bits());
        let [low, high] = [false, true].map(|is_high| {
            [0, 1, 2].map(|at| self.half(sources[at], (self.row.feeds[at], bits), is_high))
        });
        let [first, second] = [0, 1].map(|half| temporary(RESULT, 2).at(half));
        if bits == 16 {
            self.compute(first, low, None)?;
            self.compute(second, high, None)?;
            self.steps
                .push(insert(result, second.into(), first.into(), [16, 16]));
        } else if high
            .iter()
            .all(|source| source.span() != Some(result.at(0)))
        {
            self.compute(result.at(0), low, None)?;
            self.compute(result.at(1), high, None)?;
        } else {
            self.compute(first, low, None)?;
            self.compute(result.at(1), high, None)?;
            self.steps.push(Step::copy(result.at(0), first));
        }
        Ok(())
    }

    /// A source of a dot product, with its halves chosen and negated.
    fn pair(&mut self, source: Source, index: usize) -> Source {
        if !["op_sel", "op_sel_hi", "neg_lo", "neg_hi"]
            .iter()
            .any(|key| self.statement.has(key))
        {
            return source;
        }
        let [low, high] =
            [false, true].map(|is_high| self.half(source, (Feed::Written(index), 16), is_high));
        let both = temporary(index as u16, 1);
        self.steps.push(insert(both, high, low, [16, 16]));
        both.into()
    }

    /// A source of a multiply-add of mixed precisions, as a float.
    fn mixed(&mut self, index: usize) -> Result<Source, Fault> {
        let word = self.statement.operand(self.first + index)?;
        if !self.bit("op_sel_hi", index) {
            return self.statement.source(word, Type::F32);
        }
        let half = self.statement.source(word, Type::F16)?;
        let (half, widened) = (
            half.field(16 * u8::from(self.bit("op_sel", index)), 16, false),
            temporary(index as u16, 1),
        );
        self.steps
            .push(Alu::new(table::widen(), widened, &[half]).into());
        Ok(widened.into())
    }
}
