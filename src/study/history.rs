//! What the launches before one in a launch file have left of its data in the caches.
//!
//! An array is as far back in an LRU stack as the other arrays that have been touched since its last
//! use (Mattson et al., 1970). Pointer arguments of one name, or to one allocation, are one array. A file whose first launch is
//! not cold has run before, so its last launches precede its first.
//!
//! Blind spot: an array that two kernels name differently counts as two.

use crate::input::{Job, Kernel, LOOK_BACK};
use crate::units::Bytes;
use crate::work::sampler::{BUDGET, Plan, Sampler, Step, stratified};
use crate::work::{BLOCK_BYTES, BUFFER_BITS, Extents, Op, Program, Space};
use crate::{Arch, Result};
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeMap;
use std::hash::Hash;

/// The workgroups that are read, beside the first and the last.
const SAMPLED: u64 = 2;
/// How far back an array is that has never been touched.
const UNTOUCHED: Bytes = Bytes(1e15);

impl Job {
    /// The shares of its data that other launches have pushed back, and by how much.
    pub(super) fn displaced(&self) -> Vec<(f64, Bytes)> {
        let Some((turn, kernel)) = self.turn.as_ref().zip(self.kernel.as_ref()) else {
            return Vec::new();
        };
        // A launch that fails does so in its own row, and moves nothing.
        let arrays = |kernel: &Kernel| arrays(kernel, self.device.arch()).unwrap_or_default();
        let count = turn.kernels.len();
        let earlier = if turn.has_run_before {
            count - 1
        } else {
            turn.at
        };
        let earlier = (1..=earlier.min(LOOK_BACK)).map(|back| {
            let other = turn.kernels[(turn.at + count - back) % count].clone();
            arrays(&other.with_all(kernel.params()))
        });
        displaced(&arrays(kernel), earlier, turn.has_run_before)
    }
}

/// The same for a launch that touches so much of each array, after those of the launches before it, from the latest.
pub(super) fn displaced<Name: Hash + Eq + Clone>(
    own: &[(Name, Bytes)],
    mut earlier: impl Iterator<Item = Vec<(Name, Bytes)>>,
    has_run_before: bool,
) -> Vec<(f64, Bytes)> {
    let own = IndexMap::<_, _>::from_iter(own.iter().cloned());
    let (all, mut waiting): (Bytes, _) = (own.values().copied().sum(), own.clone());
    let (mut others, mut displaced) = (IndexMap::<Name, Bytes>::new(), Vec::new());
    while !waiting.is_empty()
        && let Some(arrays) = earlier.next()
    {
        let mut found = Bytes(0.0);
        for (name, size) in arrays {
            // Its own arrays count as its own footprint, and so does as much of a larger use of one.
            let known = own.get(&name).copied().unwrap_or_default();
            found += waiting.swap_remove(&name).unwrap_or_default();
            let most = others.entry(name).or_default();
            *most = most.max(size - known);
        }
        displaced.push((found / all, others.values().copied().sum()));
    }
    let behind = match has_run_before {
        true => others.values().copied().sum(),
        false => UNTOUCHED,
    };
    displaced.push((waiting.into_values().sum::<Bytes>() / all, behind));
    displaced.retain(|&(share, by)| share > 0.0 && by.0 > 0.0);
    displaced
}

/// Each array of a kernel by its name, with its size.
fn arrays(kernel: &Kernel, arch: Arch) -> Result<Vec<(String, Bytes)>> {
    let program = kernel.program(arch)?;
    let name = |buffer| {
        program
            .array_name(buffer)
            .unwrap_or_else(|| buffer.to_string())
    };
    let arrays = arrays_of(&*program)?.into_iter();
    Ok(arrays.map(|(buffer, size)| (name(buffer), size)).collect())
}

/// The size of each buffer: the range that some waves reach, unless the launch cannot touch so much.
pub(super) fn arrays_of(program: &dyn Program) -> Result<Vec<(u64, Bytes)>> {
    let (launch, block) = (program.launch(), Bytes(BLOCK_BYTES as f64));
    let (count, last_wave) = (launch.workgroup_count(), launch.waves_per_workgroup() - 1);
    let middle = stratified(0..count, SAMPLED).map(|(workgroup, _)| (workgroup, 0));
    let waves: IndexSet<_> = middle.chain([(0, 0), (count - 1, last_wave)]).collect();
    let (mut reached, mut touched) = (Extents::default(), BTreeMap::<u64, Bytes>::new());
    for &(workgroup, wave) in &waves {
        let mut wave = Sampler::new(program.wave(workgroup, wave), Plan::Ends, BUDGET / 100);
        while let Some(step) = wave.next()? {
            if let Step::Op(Op::Access(access), weight) = step
                && access.space == Space::Global
                && let Some((low, high)) = access.active().min().zip(access.active().max())
            {
                reached.add([low, high]);
                let lanes = block * f64::from(access.lanes.count_ones());
                let bytes = lanes.min(Bytes((high - low + u64::from(access.width)) as f64));
                *touched.entry(low >> BUFFER_BITS).or_default() += bytes * weight;
            }
        }
    }
    let array = |(buffer, bytes): (u64, Bytes)| {
        let most = bytes * (launch.waves() / waves.len() as f64);
        (buffer, reached.of(buffer, block).min(most))
    };
    Ok(touched.into_iter().map(array).collect())
}
