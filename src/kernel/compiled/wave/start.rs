//! The registers that the hardware fills as it starts a wave.

use super::registers::Registers;
use super::{Unknown, Wave};
use crate::kernel::compiled::isa::{FIRST_VGPR, Span};
use crate::kernel::compiled::layout::Region;
use crate::kernel::compiled::program::Bound;
use crate::kernel::compiled::read::Descriptor;

impl<'a> Wave<'a> {
    pub(super) fn new(program: &'a Bound, workgroup: u64, wave: u32) -> Self {
        let (launch, mut registers) = (&program.info.launch, Registers::new());
        registers.commit_exec(launch.lanes(wave));
        set_scalars(&mut registers, program, launch.workgroup_id(workgroup));
        let packed = &program.local_ids[wave as usize];
        if !program.kernel.module.arch.traits().packs_local_ids {
            for axis in 0..3 {
                let ids = packed.map(|ids| ids >> (10 * axis) & 1023);
                registers.vector_mut(FIRST_VGPR + axis).lanes = ids;
            }
        } else {
            registers.vector_mut(FIRST_VGPR).lanes = *packed;
        }
        Self {
            program,
            number: workgroup * u64::from(launch.waves_per_workgroup()) + u64::from(wave),
            registers,
            at: program.code.entry,
            ended: false,
            loops: Vec::new(),
        }
    }
}

fn set_scalars(registers: &mut Registers, program: &Bound, workgroup: [u64; 3]) {
    let descriptor = &program.kernel.descriptor;
    // In the order of `Descriptor::user_sgprs`: what the first two registers of each hold.
    let values = [
        Region::SCRATCH.base(),
        Region::DISPATCH.base(),
        Region::ELSEWHERE.base(),
        Region::ARGUMENTS.base(),
        0,
        0,
        program.kernel.metadata.scratch_bytes.into(),
    ];
    let (user, mut next) = (Descriptor::USER_SGPRS.into_iter().zip(values), 0);
    for ((count, value), enabled) in user.zip(descriptor.user_sgprs) {
        if enabled {
            registers.set_scalar(Span::new(next, count), value, [Unknown::NONE; 2]);
            next += count;
        }
    }
    for dword in 0..descriptor.preloaded {
        let offset = 4 * u64::from(descriptor.first_preloaded + dword);
        let (value, unknown) = program.arguments.read(offset, 4);
        registers.set_word(next, value, unknown);
        next += 1;
    }
    let enabled = (0..3).filter(|&axis| descriptor.workgroup_ids[axis]);
    for (register, axis) in (descriptor.user_sgpr_count.unwrap_or(next)..).zip(enabled) {
        registers.set_word(register, workgroup[axis], Unknown::NONE);
    }
}
