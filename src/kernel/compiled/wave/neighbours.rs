//! What a wave reads from the LDS, which its neighbours may have written.
//!
//! A stream runs alone and skips iterations, so it hands such loads over to a rehearsal: all waves of its
//! workgroup run from barrier to barrier, until none can come to one any more, and what those loads
//! returned is kept. The rehearsal follows what is unknown through the LDS, word by word. Loads that
//! bring the first workgroup nothing but data are data everywhere, and need none.

use super::shadow::Word;
use super::{Run, Stage, Unknown, Wave};
use crate::kernel::compiled::code::Slice;
use crate::kernel::compiled::isa::{Issue, Memory, Span, Target, each_lane};
use crate::kernel::compiled::program::Bound;
use crate::work::AccessKind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The instructions that a rehearsal may take, and those after which it gives up if all was data.
const STEPS: u64 = 1_000_000;
const STEPS_OF_DATA: u64 = STEPS / 16;
/// The loads whose values are kept for all workgroups together.
const KEPT_LOADS: usize = 100_000;

/// A load by its wave, its place and the iterations of the loops around it.
type Load = (u64, usize, u64);

#[derive(Default)]
pub(super) struct Rehearsal {
    /// By dword. One that nothing has written is unknown.
    lds: FxHashMap<u32, (u32, Unknown)>,
    loads: FxHashMap<Load, Vec<Word>>,
    /// The places of the loads that have returned something known or shared, and of all that were made.
    telling: FxHashSet<usize>,
    made: FxHashSet<usize>,
    /// The arrays that the others' data has come from.
    arrays: u16,
    effort: u64,
}

#[derive(Default)]
pub struct Rehearsals {
    first: OnceLock<Arc<Rehearsal>>,
    /// By workgroup, with the number of their loads.
    others: Mutex<(FxHashMap<u64, Arc<Rehearsal>>, usize)>,
}

impl Bound {
    fn rehearse(&self, workgroup: u64) -> Arc<Rehearsal> {
        let Ok(code) = self.kernel.code(&self.code.file, Slice::ThroughLds) else {
            return Arc::default();
        };
        let start = |wave| Wave::new(self, &code, (workgroup, wave), Stage::Rehearsal);
        let mut waves = Vec::from_iter((0..self.info.launch.waves_per_workgroup()).map(start));
        let mut run = Run::default();
        'all: while waves
            .iter()
            .any(|wave| !wave.ended && self.code.instructions[wave.at].is_before_lds_load)
        {
            for wave in &mut waves {
                while !wave.ended {
                    let limit = if run.lds.telling.is_empty() && !run.lds.made.is_empty() {
                        STEPS_OF_DATA
                    } else {
                        STEPS
                    };
                    // A fault is left for the stream to meet.
                    match wave.advance(&mut run, |found| !found.meets_others) {
                        Ok(Some(Issue::Barrier)) => break,
                        Ok(_) if run.executed < limit => {}
                        _ => break 'all,
                    }
                }
            }
        }
        let effort = run.effort() / waves.len() as u64;
        Arc::new(Rehearsal {
            lds: FxHashMap::default(),
            effort,
            ..run.lds
        })
    }

    fn rehearsal(&self, workgroup: u64) -> Arc<Rehearsal> {
        let others = || {
            self.rehearsals
                .others
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(known) = others().0.get(&workgroup) {
            return known.clone();
        }
        let (rehearsal, mut others) = (self.rehearse(workgroup), others());
        if others.1 > KEPT_LOADS {
            *others = Default::default();
        }
        others.1 += rehearsal.loads.len() + 1;
        others.0.insert(workgroup, rehearsal.clone());
        rehearsal
    }
}

impl Rehearsal {
    /// Up to a dword at any address.
    fn read(&self, address: u32, bytes: u32) -> (u32, Unknown) {
        let word = |dword| {
            self.lds
                .get(&dword)
                .copied()
                .unwrap_or((0, Unknown::VARYING))
        };
        let (low, high) = (word(address / 4), word(address.wrapping_add(bytes - 1) / 4));
        let both = u64::from(high.0) << 32 | u64::from(low.0);
        ((both >> (address % 4 * 8)) as u32, low.1 | high.1)
    }

    fn write(&mut self, address: u32, bytes: u32, (value, unknown): (u32, Unknown)) {
        if bytes == 4 && address.is_multiple_of(4) {
            self.lds.insert(address / 4, (value, unknown));
            return;
        }
        for (address, byte) in (0..bytes)
            .map(|at| address.wrapping_add(at))
            .zip(value.to_le_bytes())
        {
            let (own, shift) = (self.lds.entry(address / 4).or_default(), address % 4 * 8);
            *own = (
                own.0 & !(0xff << shift) | u32::from(byte) << shift,
                own.1.mixed() | unknown.mixed(),
            );
        }
    }
}

impl Wave<'_> {
    /// Does what an instruction does in the LDS, as far as that matters.
    pub(super) fn in_lds(
        &mut self,
        memory: &Memory,
        target: &Target,
        address: Unknown,
        run: &mut Run,
    ) {
        let (load, lanes) = ((self.number, self.at, self.visit()), target.lanes);
        let (mut arrays, program) = (0, self.program);
        let words = match (self.stage, memory.result) {
            (Stage::Rehearsal, _) => {
                let words = self.rehearse(memory, target, address, &mut run.lds);
                if program.code.instructions[self.at].loads_from_lds() {
                    let tells = |word: &Word| {
                        word.doubt.lanes & lanes != lanes
                            || !word.doubt.of(lanes).has(Unknown::VARYING)
                    };
                    run.lds.arrays |= words
                        .iter()
                        .fold(0, |all, word| all | word.doubt.of(lanes).arrays);
                    run.lds.made.insert(self.at);
                    run.lds
                        .telling
                        .extend(words.iter().any(tells).then_some(self.at));
                    run.lds.loads.insert(load, words.clone());
                }
                Some(words)
            }
            (Stage::Stream, Some(_)) => {
                let first = program.rehearsals.first.get_or_init(|| program.rehearse(0));
                arrays = first.arrays;
                let is_data = first.made.contains(&self.at) && !first.telling.contains(&self.at);
                let workgroup = self.number / u64::from(program.info.launch.waves_per_workgroup());
                let own = (!is_data).then(|| {
                    &**run
                        .rehearsal
                        .get_or_insert_with(|| program.rehearsal(workgroup))
                });
                own.and_then(|own| own.loads.get(&load).cloned())
            }
            _ => None,
        };
        match (memory.result, words) {
            (Some(result), Some(words)) => {
                (result.registers().zip(&words))
                    .for_each(|(register, word)| self.registers.set_word(register, lanes, word));
            }
            (Some(result), None) => {
                let unknown = self.unread(memory, target, address, 0).of(arrays);
                self.registers.forget(result, lanes, unknown);
            }
            (None, _) => {}
        }
    }

    /// Returns a word for each register of the instruction's whole result.
    fn rehearse(
        &self,
        memory: &Memory,
        target: &Target,
        address: Unknown,
        lds: &mut Rehearsal,
    ) -> Vec<Word> {
        let (registers, bytes, dwords) = (
            &self.registers,
            memory.width.min(4),
            memory.width.div_ceil(4),
        );
        let (mut words, is_lost) = (Vec::new(), address.has(Unknown::DATA));
        if is_lost && memory.kind != AccessKind::Load {
            // It may have written any word of its array, but is taken to stay out of those before.
            let first = (target.first() / 4) as u32;
            lds.lds.retain(|&dword, _| {
                dword < first || u64::from(dword - first) >> address.bits.min(8) > 0
            });
        }
        for transfer in memory.transfers() {
            let known = words.len();
            words.resize(known + dwords as usize, Word::ZERO);
            for lane in each_lane(target.lanes) {
                let at = |dword: u32| {
                    (target.addresses[lane].wrapping_add(transfer.distance) as u32)
                        .wrapping_add(4 * dword)
                };
                let doubt = |span: Span| {
                    span.registers()
                        .fold(address, |all, own| all | registers.doubt(own).of(1 << lane))
                };
                let (mut old, mut unknown) = (
                    0,
                    transfer
                        .data
                        .into_iter()
                        .flatten()
                        .map(doubt)
                        .fold(address, |all, own| all | own),
                );
                for dword in (0..dwords).filter(|_| memory.kind != AccessKind::Store) {
                    let (value, own) = if is_lost {
                        (0, Unknown::VARYING.of(address.arrays))
                    } else {
                        lds.read(at(dword), bytes)
                    };
                    let own = if bytes < 4 { own.mixed() } else { own };
                    words[known + dword as usize]
                        .set(lane, (memory.extended(value), own | address));
                    (old, unknown) = (old | u64::from(value) << (32 * (dword % 2)), unknown | own);
                }
                let new = memory
                    .update
                    .map(|update| registers.values.updated(update, &transfer, lane, old));
                for (dword, data) in (0..dwords)
                    .zip(transfer.data[0].into_iter().flat_map(Span::registers))
                    .filter(|_| !is_lost)
                {
                    let stored = (
                        registers.values.vector(data)[lane],
                        doubt(Span::new(data, 1)),
                    );
                    lds.write(
                        at(dword),
                        bytes,
                        new.map_or(stored, |new| {
                            ((new >> (32 * dword)) as u32, unknown.mixed())
                        }),
                    );
                }
            }
        }
        words
    }
}

impl Run {
    /// The steps that it has taken, with its share of its workgroup's rehearsal.
    pub(super) fn effort(&self) -> u64 {
        // A step through all lanes takes as long as three plain ones.
        self.executed + 3 * self.lane_steps + self.rehearsal.as_ref().map_or(0, |own| own.effort)
    }
}
