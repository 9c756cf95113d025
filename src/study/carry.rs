//! Carrying a profile's work over to another architecture.
//!
//! Instructions keep their classes, so their costs follow the target. Bytes moved stay as recorded,
//! but for the lines that several dies must each fetch, and requests are counted anew in the
//! target's lines. Registers move to the target's files.
//!
//! Blind spots: the target's compiler may choose other instructions and registers, and its caches
//! may hit more or less often.

use super::blind::layout_changes;
use crate::device::Device;
use crate::hardware::dispatch::xcds_in_use;
use crate::units::Bytes;
use crate::work::{
    ADDRESSABLE_VGPRS, Arch, Class, Demand, MatrixInput, Origin, Replicated, Resources,
};

pub(super) fn carry(demand: &mut Demand, from: &Device, to: &Device) {
    demand.launch.resources = registers(
        demand.launch.resources,
        uses_matrix(demand),
        from.arch(),
        to.arch(),
    );
    let recorded_requests = demand.l1.map(|l1| l1.read_requests);
    if let Some(l1) = &mut demand.l1 {
        l1.read_requests *= f64::from(from.l1.line) / f64::from(to.l1.line);
    }
    if let Origin::Profile { l2: Some(l2), .. } = &mut demand.origin {
        let more_lines = f64::from(from.l2.line) / f64::from(to.l2.line);
        // Shorter lines split only those reads that the recorded L2 had merged.
        let unmerged = recorded_requests
            .map(|requests| requests * f64::from(from.l1.line) / f64::from(to.l2.line));
        let most = unmerged.map_or(f64::INFINITY, |unmerged| unmerged.max(l2.reads));
        l2.reads = (l2.reads * more_lines).min(most);
        l2.misses = (l2.misses * more_lines).min(l2.requests());
    }
    if from.chip.dies == 1 {
        deal_to_dies(demand, to);
    }
}

/// A line that several workgroups read is fetched once for each die that they run on. Counters give
/// how often the L2 serves a line, but not to whom, so each time is taken to be another workgroup.
fn deal_to_dies(demand: &mut Demand, to: &Device) {
    let dies = xcds_in_use(&demand.launch, to) as f64;
    let (
        Some(l1),
        Origin::Profile {
            l2,
            dram: Some(dram),
            replicated,
            ..
        },
    ) = (demand.l1, &mut demand.origin)
    else {
        return;
    };
    let served = Bytes(l1.read_requests * f64::from(to.l1.line));
    let readers = (served / dram.read.max(Bytes(1.0))).max(1.0);
    let reached = dies * (1.0 - (1.0 - dies.recip()).powf(readers));
    *replicated = Replicated {
        likely: dram.read * (reached - 1.0).max(0.0),
        most: dram.read * (readers.min(dies) - 1.0),
    };
    dram.read += replicated.likely;
    if let Some(l2) = l2 {
        l2.misses = (l2.misses + replicated.likely.0 / f64::from(to.l2.line)).min(l2.requests());
    }
}

pub(super) fn uses_matrix(demand: &Demand) -> bool {
    (demand.instructions.as_ref()).is_some_and(|issued| issued.matrix > 0.0)
}

/// gfx908 has a file for each kind of register, and later chips pool them.
fn registers(recorded: Resources, uses_matrix: bool, from: Arch, to: Arch) -> Resources {
    let total = recorded.vgprs.saturating_add(recorded.agprs);
    let (vgprs, agprs) = match (!from.traits().pools_registers, !to.traits().pools_registers) {
        // The profiler gives the larger of the two files, so take both as that full.
        (true, false) if uses_matrix => (recorded.vgprs, recorded.vgprs),
        // Without matrix instructions, recorded AGPRs are padding or spilled VGPRs.
        (false, true) if !uses_matrix => (
            total.min(ADDRESSABLE_VGPRS),
            total.saturating_sub(ADDRESSABLE_VGPRS),
        ),
        (false, true) if recorded.agprs > ADDRESSABLE_VGPRS => {
            (total - ADDRESSABLE_VGPRS, ADDRESSABLE_VGPRS)
        }
        _ => return recorded,
    };
    Resources {
        vgprs,
        agprs,
        ..recorded
    }
}

/// What carrying this work over has to assume, a sentence each.
pub(super) fn assumptions(demand: &Demand, from: &Device, to: &Device) -> Vec<String> {
    let source = from.name();
    let target = if to.name() == source {
        "the changed device"
    } else {
        to.name()
    };
    let mut sentences = Vec::new();
    let layout: Vec<_> = layout_changes(from, to).map(|key| key.name).collect();
    if !layout.is_empty() {
        let but = match from.chip.dies == 1 && to.chip.dies > 1 && demand.l1.is_some() {
            true => ", except that each die fetches the shared lines that it reads",
            false => "",
        };
        sentences.push(format!(
            "{target} differs from {source} in {}; counters cannot tell what that does, so the \
             bytes moved at each level are taken to stay as recorded{but}",
            layout.join(", ")
        ));
    }
    let Some(issued) = &demand.instructions else {
        return sentences;
    };
    let single: f64 = [Class::AddF32, Class::MulF32, Class::FmaF32]
        .map(|class| issued.of(class))
        .iter()
        .sum();
    let is_mostly = |count: f64| count > 0.1 * issued.vector();
    if from.issue.packed_f32.0 > 0.0 && to.issue.packed_f32.0 == 0.0 && is_mostly(single) {
        sentences.push(format!(
            "{target} lacks packed single-precision instructions, and counters do not tell them \
             from plain ones; any that the kernel used take twice as long there"
        ));
    }
    let multiply = |device: &Device| device.issue.mul_int32 / device.issue.simple;
    if from.arch() != to.arch()
        && multiply(to) > multiply(from)
        && is_mostly(issued.of(Class::Int32))
    {
        sentences.push(format!(
            "integer multiplies are slower on {target}, and counters do not tell them from adds; \
             all are taken as adds"
        ));
    }
    let has_faster_shape = |&input: &MatrixInput| {
        issued.matrix_operations[input as usize] > 0.0 && input.fastest(to.arch()) != input
    };
    if from.arch() != to.arch() && MatrixInput::ALL.iter().any(has_faster_shape) {
        sentences.push(format!(
            "matrix instructions are taken to keep their shapes; the deeper ones of {target}, which \
             a library or a rewritten kernel may use, take half the clocks"
        ));
    }
    if !from.arch().traits().counts_mix && to.arch().traits().counts_mix {
        sentences.push(format!(
            "counters of {source} hold no instruction mix, so the kind of its slow vector instructions is \
             a guess, and any gain from packed or faster matrix instructions is left out"
        ));
    }
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_move_between_pooled_and_separate_files() {
        let moved = |vgprs, agprs, uses_matrix, from, to| {
            let recorded = Resources {
                vgprs,
                agprs,
                ..Resources::default()
            };
            let moved = registers(recorded, uses_matrix, from, to);
            (moved.vgprs, moved.agprs)
        };
        let (separate, pooled) = (Arch::Gfx908, Arch::Gfx90a);
        assert_eq!(moved(40, 128, false, pooled, separate), (168, 0));
        assert_eq!(moved(64, 128, true, pooled, separate), (64, 128));
        assert_eq!(moved(100, 380, true, pooled, separate), (224, 256));
        assert_eq!(moved(64, 0, true, separate, pooled), (64, 64));
        assert_eq!(moved(64, 0, false, separate, pooled), (64, 0));
        assert_eq!(moved(40, 128, false, pooled, Arch::Gfx942), (40, 128));
    }
}
