//! Decodes what moves values between lanes: DPP, swizzles, permutes, and single lanes.

use super::insert::insert;
use crate::kernel::compiled::isa::operand::{Fault, call, integer};
use crate::kernel::compiled::isa::operation::op;
use crate::kernel::compiled::isa::statement::Statement;
use crate::kernel::compiled::isa::table::LaneMove;
use crate::kernel::compiled::isa::{
    Addressing, Alu, Decoded, Issue, Memory, OTHER_SCALAR_TEMPORARY, Origin, Pattern, Permute,
    SCALAR_TEMPORARY, Source, Span, Step, Type, temporary,
};
use crate::work::{AccessKind, Class, LANES};

pub(super) fn decode(
    row: LaneMove,
    class: Class,
    statement: &Statement<'_>,
) -> Result<Decoded, Fault> {
    let one = |index, vector| statement.exactly(index, vector, 1);
    let source = |index| statement.source(statement.operand(index)?, Type::B32);
    let through_lds = |from, pattern| {
        let permute = Permute {
            result: one(0, true)?.first,
            from: one(from, true)?.first,
            pattern,
            found: None,
            reads_inactive: false,
        };
        let passage = Memory::new(Addressing::Shuffle, AccessKind::Load, 4);
        Ok((
            Issue::Memory,
            vec![Step::Memory(passage), Step::Permute(permute)],
        ))
    };
    let offset = || statement.number("offset").map(|offset| offset as u32);
    let steps = match row {
        LaneMove::Swizzle => {
            return through_lds(1, swizzle(statement.modifier("offset").unwrap_or("0"))?);
        }
        LaneMove::Pull => return through_lds(2, Pattern::Pull(one(1, true)?.first, offset()?)),
        LaneMove::Push => return through_lds(2, Pattern::Push(one(1, true)?.first, offset()?)),
        LaneMove::Read | LaneMove::ReadFirst => vec![Step::ReadLane {
            result: one(0, false)?.first,
            from: one(1, true)?.first,
            lane: matches!(row, LaneMove::Read)
                .then(|| source(2))
                .transpose()?,
        }],
        LaneMove::Write => vec![Step::WriteLane {
            result: one(0, true)?.first,
            value: source(1)?,
            lane: source(2)?,
        }],
        LaneMove::Swap => {
            let (a, b, kept) = (one(0, true)?, one(1, true)?, temporary(0, 1));
            vec![Step::copy(kept, a), Step::copy(a, b), Step::copy(b, kept)]
        }
        LaneMove::SwapRuns(lanes) => {
            swap_runs([one(0, true)?, one(1, true)?], lanes.into(), statement)?
        }
        LaneMove::MovePair => {
            let (result, kept) = (statement.exactly(0, true, 2)?, temporary(0, 1));
            let picked = |index: usize| -> Result<Source, Fault> {
                let (whole, is_high) = (
                    source(1 + index)?,
                    statement.bit("op_sel", index) == Some(true),
                );
                Ok(whole
                    .span()
                    .map_or(whole, |span| span.at(is_high.into()).into()))
            };
            let (low, high) = (picked(0)?, picked(1)?);
            vec![
                Step::copy(kept, high),
                Step::copy(result.at(0), low),
                Step::copy(result.at(1), kept),
            ]
        }
    };
    Ok((Issue::Class(class), steps))
}

/// As in DPP, a lane whose partner is inactive keeps its value, unless `fi` lets it read that one or
/// `bound_ctrl` gives it 0.
fn swap_runs([a, b]: [Span; 2], run: i64, statement: &Statement<'_>) -> Result<Vec<Step>, Fault> {
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for (result, from, place, moved, found) in [
        (a, b, run, temporary(0, 1), SCALAR_TEMPORARY),
        (b, a, 0, temporary(1, 1), OTHER_SCALAR_TEMPORARY),
    ] {
        let takes = |lane: &i64| lane & run == place;
        reads.push(Step::Permute(Permute {
            result: moved.first,
            from: from.first,
            pattern: fixed(|lane| takes(&lane).then_some(lane ^ run)),
            found: Some(found),
            reads_inactive: statement.number("fi")? != 0,
        }));
        if statement.has("bound_ctrl") {
            let all = (0..LANES as i64).filter(takes).map(|lane| 1 << lane).sum();
            reads.push(Step::copy(found, Source::constant(all)));
        }
        writes.push(Step::Alu(Alu {
            only: Some(found),
            ..Alu::copy(result, moved)
        }));
    }
    Ok([reads, writes].concat())
}

/// Each 16 lanes hold a matrix of 16 columns in a pair of registers, row after row. Gives each a column.
pub(super) fn transpose(pair: Span, bits: u8) -> Vec<Step> {
    let (rows, per_register) = (64 / bits, 32 / bits);
    let (loaded, moved, element) = (temporary(0, 2), temporary(1, 2), temporary(2, 1));
    let pick = op!(|held: u64, lane: u32, bits: u32| (held >> (lane * bits % 64)) as u32);
    let sources = [
        moved.into(),
        Source::new(Origin::LaneNumber),
        Source::constant(bits.into()),
    ];
    let mut steps = vec![Step::copy(loaded, pair)];
    for row in 0..rows {
        let holder = |lane: i64| (16 * i64::from(row) + lane % 16) / i64::from(rows);
        steps.extend(
            (moved.registers().zip(loaded.registers())).map(|(result, from)| {
                Step::Permute(Permute {
                    result,
                    from,
                    pattern: fixed(|lane| Some(lane & !15 | holder(lane))),
                    found: None,
                    reads_inactive: false,
                })
            }),
        );
        let (result, shift) = (
            pair.at((row / per_register).into()),
            row % per_register * bits,
        );
        steps.push(Alu::new(pick, element, &sources).into());
        steps.push(insert(result, element.into(), result.into(), [shift, bits]));
    }
    steps
}

fn fixed(from: impl Fn(i64) -> Option<i64>) -> Pattern {
    Pattern::Fixed(std::array::from_fn(|lane| {
        let from = from(lane as i64).filter(|from| (0..LANES as i64).contains(from));
        from.map_or(Pattern::NO_LANE, |from| from as u8)
    }))
}

fn within_quads(order: [i64; 4]) -> Pattern {
    fixed(|lane| Some(lane & !3 | order[lane as usize % 4] & 3))
}

/// From the offset of `ds_swizzle_b32`, as a number or as `swizzle(MODE,…)`.
fn swizzle(text: &str) -> Result<Pattern, Fault> {
    let masked = |and: i64, or: i64, xor: i64| {
        fixed(|lane| Some(lane & 32 | ((lane & and | or) ^ xor) & 31))
    };
    let words = Vec::from_iter(
        call(text, "swizzle")
            .unwrap_or_default()
            .split(',')
            .map(str::trim),
    );
    let numbers = Vec::from_iter(words[1..].iter().filter_map(|word| integer(word)));
    Ok(match (integer(text), words[0], &numbers[..]) {
        (Some(bits @ 0..0x8000), ..) => masked(bits, bits >> 5, bits >> 10),
        (Some(bits @ 0x8000..0xc000), ..) => within_quads([0, 2, 4, 6].map(|shift| bits >> shift)),
        (_, "QUAD_PERM", &[a, b, c, d]) => within_quads([a, b, c, d]),
        (_, "SWAP", &[size]) => masked(31, 0, size),
        (_, "REVERSE", &[size]) => masked(31, 0, size.wrapping_sub(1)),
        (_, "BROADCAST", &[size, lane]) => masked(size.wrapping_neg(), lane, 0),
        (_, "BITMASK_PERM", _) if words.len() == 2 => {
            let letters = || words[1].trim_matches('"').chars();
            let bits = |among: &str| {
                letters().fold(0, |bits, own| bits << 1 | i64::from(among.contains(own)))
            };
            masked(bits("pi"), bits("1"), bits("i"))
        }
        _ => return Err(format!("cannot read the swizzle `{text}`")),
    })
}

/// The lanes that the first source of a DPP instruction comes from, and the mask of those that it writes.
pub(super) fn data_parallel(statement: &Statement<'_>) -> Result<Option<(Pattern, u64)>, Fault> {
    type Rule = fn(i64, i64) -> Option<i64>;
    const RULES: [(&str, Rule); 11] = [
        ("row_shl", |lane, by| {
            (lane % 16 + by < 16).then_some(lane + by)
        }),
        ("row_shr", |lane, by| (lane % 16 >= by).then_some(lane - by)),
        ("row_ror", |lane, by| Some(lane & !15 | (lane - by) & 15)),
        ("wave_shl", |lane, _| Some(lane + 1)),
        ("wave_shr", |lane, _| Some(lane - 1)),
        ("wave_rol", |lane, _| Some((lane + 1) & 63)),
        ("wave_ror", |lane, _| Some((lane - 1) & 63)),
        ("row_mirror", |lane, _| Some(lane ^ 15)),
        ("row_half_mirror", |lane, _| Some(lane ^ 7)),
        ("row_bcast", |lane, last| Some((lane & !last) - 1)),
        ("row_newbcast", |lane, from| Some(lane & !15 | from & 15)),
    ];
    let pattern = if let Some(list) = statement.modifier("quad_perm") {
        let order = Vec::from_iter(
            list.trim_matches(['[', ']'])
                .split(',')
                .filter_map(|own| integer(own.trim())),
        );
        within_quads(
            order
                .try_into()
                .map_err(|_| format!("`quad_perm:{list}` needs four lanes"))?,
        )
    } else if let Some((key, rule)) = RULES.into_iter().find(|rule| statement.has(rule.0)) {
        let by = statement.modifier(key).and_then(integer).unwrap_or(0) & 63;
        fixed(|lane| rule(lane, by))
    } else {
        return Ok(None);
    };
    let mask = |key| {
        if statement.has(key) {
            statement.number(key)
        } else {
            Ok(15)
        }
    };
    let (rows, banks) = (mask("row_mask")?, mask("bank_mask")?);
    let is_written = |lane: &usize| rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1 == 1;
    Ok(Some((
        pattern,
        (0..LANES)
            .filter(is_written)
            .fold(0, |all, lane| all | 1 << lane),
    )))
}
