//! The registers that the hardware fills as it starts a wave.

use super::isa::{EXEC, FIRST_VGPR, Reg, Registers, Span};
use super::layout::Region;
use super::program::Bound;
use super::read::Descriptor;

impl Bound {
    /// Fills registers that are all 0. Returns those that are to hold arguments, each with its offset among them.
    pub(super) fn start(
        &self,
        registers: &mut Registers,
        workgroup: u64,
        wave: u32,
    ) -> impl Iterator<Item = (Reg, u64)> + use<> {
        let (launch, descriptor) = (&self.info.launch, &self.kernel.descriptor);
        registers.set_scalar(EXEC, launch.lanes(wave));
        let packed = &self.local_ids[wave as usize];
        if self.kernel.module.arch.traits().packs_local_ids {
            *registers.vector_mut(FIRST_VGPR) = *packed;
        } else {
            for axis in 0..3 {
                *registers.vector_mut(FIRST_VGPR + axis) =
                    packed.map(|ids| ids >> (10 * axis) & 1023);
            }
        }
        // In the order of `Descriptor::user_sgprs`: what the first two registers of each hold.
        let values = [
            Region::SCRATCH.base(),
            Region::DISPATCH.base(),
            Region::ELSEWHERE.base(),
            Region::ARGUMENTS.base(),
            0,
            0,
            self.kernel.metadata.scratch_bytes.into(),
        ];
        let (user, mut next) = (Descriptor::USER_SGPRS.into_iter().zip(values), 0);
        for ((count, value), _) in user.zip(descriptor.user_sgprs).filter(|own| own.1) {
            registers.set_scalar(Span::new(next, count), value);
            next += count;
        }
        let first = u64::from(descriptor.first_preloaded);
        let preloaded = (next..next + descriptor.preloaded).zip((4 * first..).step_by(4));
        let ids = launch.workgroup_id(workgroup);
        let enabled = (0..3).filter(|&axis| descriptor.workgroup_ids[axis]);
        let first = (descriptor.user_sgpr_count).unwrap_or(next + descriptor.preloaded);
        for (register, axis) in (first..).zip(enabled) {
            registers.set_scalar(Span::new(register, 1), ids[axis]);
        }
        preloaded
    }
}
