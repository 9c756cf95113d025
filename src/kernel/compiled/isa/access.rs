//! Decodes scalar memory, vector memory and LDS instructions.

use super::class::among;
use super::operand::{Fault, Kind};
use super::statement::Statement;
use super::step::*;
use crate::work::{AccessKind, Class};

const ATOMICS: &str = "swap cmpswap add sub smin umin smax umax and or xor inc dec";
const LDS_ATOMICS: &str =
    "add sub rsub inc dec min max and or xor mskor cmpst wrxchg wrap condxchg32 pk_add";

pub fn decode(statement: &Statement<'_>) -> Result<Option<Decoded>, Fault> {
    let Some((unit, name)) = statement.mnemonic.split_once('_') else {
        return Ok(None);
    };
    let memory = match unit {
        "s" => return scalar(name, statement),
        "ds" => lds(name, statement)?,
        "global" | "flat" | "scratch" | "buffer" | "tbuffer" => vector(unit, name, statement)?,
        _ => None,
    };
    Ok(memory.map(|memory| (Issue::Memory, vec![Step::Memory(memory)])))
}

fn scalar(name: &str, statement: &Statement<'_>) -> Result<Option<Decoded>, Fault> {
    let plain = name
        .strip_prefix("buffer_")
        .or(name.strip_prefix("scratch_"))
        .unwrap_or(name);
    let (verb, size) = plain.split_once('_').unwrap_or((plain, ""));
    let sized = among("dword dwordx2 dwordx4 dwordx8 dwordx16", size);
    let result = || statement.registers_of(0, false, 16);
    let steps = match verb {
        "load" if sized && plain == name => {
            let source = |word| statement.source(word, Kind::Wide);
            let offset = Source::constant(statement.number("offset")? as u64);
            let address = [
                source(statement.operand(1)?)?,
                source(statement.operand(2)?)?,
                offset,
            ];
            vec![Step::ScalarLoad {
                result: result()?,
                address,
            }]
        }
        "load" if sized => vec![Step::Clobber(result()?)],
        "memtime" | "memrealtime" if size.is_empty() => vec![Step::Clobber(result()?)],
        "atomic" if atomic_width(size).is_some() && statement.has("glc") => {
            vec![Step::Clobber(result()?)]
        }
        "atomic" if atomic_width(size).is_some() => Vec::new(),
        "store" if sized => Vec::new(),
        "dcache" if among("inv wb inv_vol wb_vol discard discard_x2", size) => Vec::new(),
        _ => return Ok(None),
    };
    Ok(Some((Issue::Class(Class::ScalarLoad), steps)))
}

fn atomic_width(name: &str) -> Option<u32> {
    match name.strip_suffix("_x2") {
        Some(name) => among(ATOMICS, name).then_some(8),
        None if among("add_f64 min_f64 max_f64", name) => Some(8),
        None => {
            (among(ATOMICS, name) || among("add_f32 pk_add_f16 pk_add_bf16", name)).then_some(4)
        }
    }
}

/// The bytes per lane that a size such as `ushort_d16` names, and how a load extends them.
fn size(name: &str) -> Option<(u32, Option<bool>)> {
    if let Some(components) = name.strip_prefix("format_") {
        let (prefix, components) = components.rsplit_once('_').unwrap_or(("", components));
        let count = among("x xy xyz xyzw", components).then_some(components.len() as u32)?;
        return Some((count * if prefix.is_empty() { 4 } else { 2 }, None));
    }
    let half = name.strip_suffix("_d16_hi").or(name.strip_suffix("_d16"));
    let name = half.unwrap_or(name);
    let width = match name {
        "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => 1,
        "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" | "f16" | "bf16" => 2,
        "dword" | "b32" | "u32" | "i32" | "f32" => 4,
        "dwordx2" | "b64" | "u64" | "i64" | "f64" => 8,
        "dwordx3" | "b96" => 12,
        "dwordx4" | "b128" => 16,
        _ => return None,
    };
    Some((width, half.is_none().then(|| name.starts_with(['s', 'i']))))
}

fn vector(unit: &str, name: &str, statement: &Statement<'_>) -> Result<Option<Memory>, Fault> {
    let (verb, suffix) = name.split_once('_').unwrap_or((name, ""));
    let (kind, size) = match verb {
        "load" => (
            AccessKind::Load,
            size(suffix.strip_prefix("lds_").unwrap_or(suffix)),
        ),
        "store" => (AccessKind::Store, size(suffix)),
        "atomic" => (
            AccessKind::Atomic,
            atomic_width(suffix).map(|width| (width, None)),
        ),
        _ => return Ok(None),
    };
    let Some((width, signed)) = size else {
        return Ok(None);
    };
    let buffer = unit.ends_with("buffer");
    let to_lds = suffix.starts_with("lds_") || statement.has("lds");
    let returns = match kind {
        AccessKind::Load => !to_lds,
        AccessKind::Store => false,
        AccessKind::Atomic => statement.has("glc") || statement.has("sc0"),
    };
    let source = |index| match statement.operand(index)? {
        "off" => Ok(Source::ZERO),
        word => statement.source(word, Kind::Wide),
    };
    // Buffer forms start with the data; the others have it after the address.
    let data_at = usize::from(!buffer);
    let mut memory = Memory {
        addressing: match unit {
            "scratch" => Addressing::Scratch,
            "flat" => Addressing::Flat,
            _ => Addressing::Global,
        },
        kind,
        width,
        vector: Source::ZERO,
        scalar: Source::ZERO,
        offset: statement.number("offset")?,
        result: returns
            .then(|| statement.registers_of(0, true, 4))
            .transpose()?,
        data: (kind == AccessKind::Store)
            .then(|| statement.registers_of(data_at, true, 4))
            .transpose()?,
        signed,
        non_temporal: statement.has("slc") || statement.has("nt"),
        coherent: kind == AccessKind::Load
            && ["glc", "scc", "sc1"].iter().any(|bit| statement.has(bit)),
        compares: suffix.starts_with("cmpswap"),
    };
    if buffer {
        let at = usize::from(!to_lds || statement.operands.len() > 3);
        let address = source(at)?.span();
        let index = address
            .filter(|_| statement.has("idxen"))
            .map(|span| span.first);
        let offset = address
            .filter(|_| statement.has("offen"))
            .map(|span| span.first + span.count - 1);
        let one = |register: Option<Reg>| {
            register.map_or(Source::ZERO, |first| Span::new(first, 1).into())
        };
        let descriptor = statement.registers_of(at + 1, false, 4)?;
        if descriptor.count != 4 {
            return Err("a buffer descriptor is four scalar registers".to_owned());
        }
        memory.addressing = Addressing::Buffer {
            descriptor,
            index: one(index),
        };
        (memory.vector, memory.scalar) = (one(offset), source(at + 2)?);
    } else {
        let at = usize::from(returns);
        memory.vector = source(at)?;
        if unit != "flat" {
            memory.scalar = source(at + 1 + usize::from(kind != AccessKind::Load))?;
        }
    }
    Ok(Some(memory))
}

fn lds(name: &str, statement: &Statement<'_>) -> Result<Option<Memory>, Fault> {
    let returning = name.replace("_rtn", "");
    let split = if returning.starts_with("pk_") {
        returning.rsplit_once('_')
    } else {
        returning.split_once('_')
    };
    let (verb, suffix) = split.unwrap_or((name, "b32"));
    let pairs = [("2st64", 64), ("2", 1)];
    let pair = pairs
        .iter()
        .find_map(|&(ending, scale)| Some((verb.strip_suffix(ending)?, scale)));
    let pair = pair.filter(|(verb, _)| among("read write wrxchg", verb));
    let verb = pair.map_or(verb, |(verb, _)| verb);
    let by_lane = suffix.strip_prefix("addtid_");
    let Some((width, _)) = size(by_lane.unwrap_or(suffix)) else {
        return Ok(None);
    };
    let shuffle = among("swizzle permute bpermute append consume", verb);
    let (kind, returns) = match verb {
        "write" => (AccessKind::Store, false),
        _ if verb == "read" || shuffle => (AccessKind::Load, true),
        _ if among(LDS_ATOMICS, verb) => (AccessKind::Atomic, returning != name),
        _ => return Ok(None),
    };
    let width = if verb == "pk_add" { 4 } else { width };
    if pair.is_some() && width > 8 {
        return Ok(None);
    }
    let (addressing, vector, offset) = if shuffle || by_lane.is_some() {
        (Addressing::Shuffle, Source::ZERO, 0)
    } else {
        let offset = match pair {
            Some((_, scale)) => statement
                .number("offset0")?
                .wrapping_mul(scale * i64::from(width)),
            None => statement.number("offset")?,
        };
        let address = statement.registers_of(usize::from(returns), true, 1)?;
        (
            Addressing::Lds {
                paired: pair.is_some(),
            },
            address.into(),
            offset,
        )
    };
    Ok(Some(Memory {
        addressing,
        kind,
        width,
        vector,
        scalar: Source::ZERO,
        offset,
        result: returns
            .then(|| statement.registers_of(0, true, 4))
            .transpose()?,
        data: None,
        signed: None,
        non_temporal: false,
        coherent: false,
        compares: verb == "cmpst",
    }))
}
