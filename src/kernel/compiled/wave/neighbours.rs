//! What a wave reads from the LDS, which its neighbours may have written.
//!
//! A stream runs alone and skips iterations, so it hands such loads over to a rehearsal: all waves of its
//! workgroup run from barrier to barrier, until none can come to one any more, and what those loads
//! returned is kept. The rehearsal follows what is unknown through the LDS, word by word. Loads that
//! bring two workgroups nothing but data are data everywhere, and need none.

use super::findings::Rehearsal;
use super::shadow::Word;
use super::{Run, Stage, Unknown, Wave};
use crate::kernel::compiled::code::Slice;
use crate::kernel::compiled::isa::{Issue, Memory, Span, Target, each_lane};
use crate::kernel::compiled::program::Bound;
use crate::work::AccessKind;
use std::sync::{Arc, PoisonError};

/// The instructions that a rehearsal may take, and those after which it gives up if all was data.
const STEPS: u64 = 250_000;
const STEPS_OF_DATA: u64 = STEPS / 4;
/// The steps through all lanes that take as long as one rehearsed access.
const ACCESS_STEPS: u64 = 16;
/// The loads whose values are kept for all workgroups together.
const KEPT_LOADS: usize = 100_000;

impl Bound {
    fn rehearse(&self, workgroup: u64) -> Arc<Rehearsal> {
        let Ok(code) = self.kernel.code(&self.code.file, Slice::ThroughLds) else {
            return Arc::default();
        };
        let start = |wave| Wave::new(self, &code, (workgroup, wave), Stage::Rehearsal);
        let mut waves = Vec::from_iter((0..self.info.launch.waves_per_workgroup()).map(start));
        let mut run = Run::default();
        run.lds.lds = vec![None; self.info.launch.resources.lds_bytes.div_ceil(4) as usize];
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
            lds: Vec::new(),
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
        let word = |dword: u32| {
            self.lds
                .get(dword as usize)
                .copied()
                .flatten()
                .unwrap_or((0, Unknown::VARYING))
        };
        let (low, high) = (word(address / 4), word(address.wrapping_add(bytes - 1) / 4));
        let both = u64::from(high.0) << 32 | u64::from(low.0);
        ((both >> (address % 4 * 8)) as u32, low.1 | high.1)
    }

    fn write(&mut self, address: u32, bytes: u32, (value, unknown): (u32, Unknown)) {
        let mut done = 0;
        while done < bytes {
            let at = address.wrapping_add(done);
            let (shift, count) = (at % 4 * 8, (4 - at % 4).min(bytes - done));
            if let Some(own) = self.lds.get_mut(at as usize / 4) {
                let field = u32::MAX >> (32 - 8 * count) << shift;
                // A narrow store is taken to be one of those that fill a new word.
                let own = own.get_or_insert_default();
                let value = own.0 & !field | value >> (8 * done) << shift & field;
                *own = (
                    value,
                    if count < 4 {
                        own.1.mixed() | unknown.mixed()
                    } else {
                        unknown
                    },
                );
            }
            done += count;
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
                run.lane_steps += ACCESS_STEPS;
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
                let count = program.info.launch.workgroup_count();
                let middle = ((count / 2) | 1).min(count - 1);
                let probes = (program.rehearsals.probes)
                    .get_or_init(|| [0, middle].map(|own| program.rehearsal(own)));
                arrays = probes[0].arrays | probes[1].arrays;
                let is_data = probes.iter().any(|own| own.made.contains(&self.at))
                    && probes.iter().all(|own| !own.telling.contains(&self.at));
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
            let words = lds.lds.iter_mut().skip(target.first() as usize / 4);
            let lost = Some((0, Unknown::VARYING.of(address.arrays)));
            (words.take(address.reach(memory.width))).for_each(|word| *word = lost);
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
