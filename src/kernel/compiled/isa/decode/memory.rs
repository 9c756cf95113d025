//! Decodes scalar loads, vector memory instructions and those of the LDS.

use super::insert::insert;
use super::lanes::transpose;
use crate::kernel::compiled::isa::operand::Fault;
use crate::kernel::compiled::isa::operation::op;
use crate::kernel::compiled::isa::statement::Statement;
use crate::kernel::compiled::isa::table::{Moving, Variant};
use crate::kernel::compiled::isa::{
    Addressing, Alu, M0, Memory, Origin, Purpose, Source, Span, Step, Type, temporary,
};
use crate::work::AccessKind::{Atomic, Load, Store};

pub(super) fn scalar_load(
    dwords: u16,
    is_buffer: bool,
    statement: &Statement<'_>,
) -> Result<Step, Fault> {
    let source = |index| statement.source(statement.operand(index)?, Type::B64);
    let base = match is_buffer {
        true => Source::from(statement.exactly(1, false, 4)?.halves()[0]).field(0, 48, false),
        false => source(1)?,
    };
    Ok(Step::ScalarLoad {
        result: Some(statement.exactly(0, false, dwords)?),
        dwords,
        wanted: u16::MAX,
        address: [
            base,
            source(2)?,
            Source::constant(statement.number("offset")? as u64),
        ],
    })
}

pub(super) fn steps(row: &Moving, statement: &Statement<'_>) -> Result<Vec<Step>, Fault> {
    let mut memory = Memory {
        signed: row.signed,
        update: row.update,
        ..Memory::new(
            row.addressing.unwrap_or(Addressing::Global),
            row.kind,
            row.width,
        )
    };
    let into_lds = row.variant == Variant::IntoLds || statement.has("lds");
    let (mut before, mut after) = (Vec::new(), Vec::new());
    match memory.addressing {
        Addressing::Lds => in_lds(row, &mut memory, statement)?,
        _ => in_memory(row, into_lds, &mut memory, statement)?,
    }
    let (value, address) = (temporary(0, 1), temporary(1, 1));
    let arch = statement.context.arch;
    // A lane has a dword of the LDS, or four if it needs more.
    let place = match row.width {
        ..=4 => op!(|lane: u32, first: u32, mask: u32| 4 * lane + (first & mask)),
        _ => op!(|lane: u32, first: u32, mask: u32| 16 * lane + (first & mask)),
    };
    let mask = Source::constant(arch.traits().lds_base_mask.into());
    let by_lane = Alu::new(
        place,
        address,
        &[Source::new(Origin::LaneNumber), M0.into(), mask],
    );
    match (row.variant, row.half, memory.result, memory.data[0]) {
        (Variant::Uncomputed, ..) => after.push(Step::Uncomputed(memory.result.take())),
        (Variant::ByLane, ..) => {
            before.push(by_lane.into());
            memory.vector = address.into();
        }
        (Variant::Transposing(bits @ 8..), _, Some(result), _) => after = transpose(result, bits),
        // Which lanes hold the rows of narrower elements is not known.
        (Variant::Transposing(_), ..) => after.push(Step::Uncomputed(memory.result)),
        _ if into_lds => {
            if row.width == 8 || row.width > arch.traits().widest_lds_load {
                return Err(format!(
                    "{arch} cannot load {} bytes a lane into the LDS",
                    row.width
                ));
            }
            let value = temporary(2, registers(row));
            memory.result = Some(value);
            let store = Memory {
                vector: address.into(),
                offset: memory.offset,
                data: [Some(value), None],
                ..Memory::new(Addressing::Lds, Store, row.width.max(4))
            };
            after.extend([by_lane.into(), Step::Memory(store)]);
        }
        (_, Some(is_high), Some(result), _) => {
            memory.result = Some(value);
            after.push(insert(
                result,
                value.into(),
                result.into(),
                [16 * u8::from(is_high), 16],
            ));
        }
        (_, Some(_), _, Some(data)) => {
            memory.data[0] = Some(value);
            before.push(Step::copy(value, Source::from(data).field(16, 16, false)));
        }
        _ => {}
    }
    Ok([before, vec![Step::Memory(memory)], after].concat())
}

/// The registers that one address's value takes.
fn registers(row: &Moving) -> u16 {
    row.width.div_ceil(4) as u16
}

fn in_memory(
    row: &Moving,
    into_lds: bool,
    memory: &mut Memory,
    statement: &Statement<'_>,
) -> Result<(), Fault> {
    let is_buffer = row.addressing.is_none();
    let returns = match row.kind {
        Load => !into_lds,
        Store => false,
        Atomic => statement.has("glc") || statement.has("sc0"),
    };
    let source = |index| match statement.operand(index)? {
        "off" => Ok(Source::ZERO),
        word => statement.source(word, Type::B64),
    };
    memory.offset = statement.number("offset")?;
    memory.non_temporal = statement.has("slc") || statement.has("nt");
    memory.coherent =
        row.kind == Load && ["glc", "scc", "sc1"].iter().any(|bit| statement.has(bit));
    let (count, swaps) = (registers(row), memory.is_for(Purpose::CompareAndSwap));
    let values = |index, count| match row.variant {
        Variant::Uncomputed => statement.registers_of(index, true, 4),
        _ => statement.exactly(index, true, count),
    };
    // Buffer forms start with the data, which is also the result. The others have it after the address.
    let address = usize::from(if is_buffer {
        !into_lds || statement.operands.len() > 3
    } else {
        returns
    });
    if row.kind != Load {
        let data = values(
            if is_buffer { 0 } else { address + 1 },
            count << u16::from(swaps),
        )?;
        memory.data = if swaps {
            data.halves().map(Some)
        } else {
            [Some(data), None]
        };
    }
    memory.result = match (returns, is_buffer, memory.data[0]) {
        (false, ..) => None,
        (true, true, Some(data)) => Some(data),
        _ => Some(values(0, count)?),
    };
    if !is_buffer {
        memory.vector = source(address)?;
        if memory.addressing != Addressing::Flat {
            memory.scalar = source(address + 1 + usize::from(row.kind != Load))?;
        }
        return Ok(());
    }
    let (vector, descriptor) = (
        source(address)?.span(),
        statement.registers_of(address + 1, false, 4)?,
    );
    if descriptor.count != 4 {
        return Err("a buffer descriptor is four scalar registers".to_owned());
    }
    let part = |key, index| {
        vector
            .filter(|_| statement.has(key))
            .map(|span: Span| span.at(index))
    };
    memory.addressing = Addressing::Buffer {
        descriptor,
        index: part("idxen", 0),
    };
    memory.vector = part("offen", 1).map_or(Source::ZERO, Source::from);
    memory.scalar = source(address + 2)?;
    Ok(())
}

fn in_lds(row: &Moving, memory: &mut Memory, statement: &Statement<'_>) -> Result<(), Fault> {
    let (count, is_paired) = (registers(row), matches!(row.variant, Variant::Paired(_)));
    let returns = row.kind == Load || row.kind == Atomic && row.variant != Variant::Plain;
    let result = returns.then(|| statement.exactly(0, true, count << u16::from(is_paired)));
    memory.result = result.transpose()?;
    memory.offset = statement.number("offset")?;
    let mut next = usize::from(returns);
    match row.variant {
        Variant::Uncomputed => memory.addressing = Addressing::Shuffle,
        Variant::ByLane => {}
        _ => (memory.vector, next) = (statement.exactly(next, true, 1)?.into(), next + 1),
    }
    if let Variant::Paired(elements) = row.variant {
        let offset =
            |key| Ok::<_, Fault>((statement.number(key)? & 0xff) * elements * i64::from(row.width));
        memory.offset = offset("offset0")?;
        memory.second = Some(offset("offset1")? - memory.offset);
    }
    let has_two = is_paired
        || row
            .update
            .is_some_and(|update| update.operation.sources.len() == 3);
    for datum in (0..=usize::from(has_two)).filter(|_| row.kind != Load) {
        memory.data[datum] = Some(statement.exactly(next + datum, true, count)?);
    }
    if memory.is_for(Purpose::CompareAndSwap) {
        memory.data.reverse();
    }
    Ok(())
}
