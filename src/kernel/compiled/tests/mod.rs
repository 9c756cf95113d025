mod assumptions;
mod cdna4;
mod emulation;
mod examples;
mod refusals;
mod toolchains;

use super::{Argument, Bound, Call, Compiled};
use crate::work::{Access, BUFFER_BITS, Class, Op, Program, Space, buffer_base};
use crate::{Arch, Result};
use std::collections::HashMap;
use std::fmt::Display;

fn example_text(name: &str) -> String {
    std::fs::read_to_string(format!("examples/hip/{name}.s")).unwrap()
}

fn example(name: &str, kernel: &str, call: Call) -> Result<Bound> {
    bind(
        &Compiled::load(format!("examples/hip/{name}.s"))?,
        kernel,
        call,
    )
}

fn bind(file: &Compiled, kernel: &str, call: Call) -> Result<Bound> {
    let arch = file.architectures()[0];
    file.invoke(Some(kernel), arch, &call)?.bind(&[], arch)
}

fn launch(grid: impl Display, workgroup: impl Display) -> Call {
    Call::default().grid(grid).workgroup(workgroup)
}

/// A kernel `k(double*, double*, int)` of 256 work-items, whose code starts on line 4. The
/// arguments are at `s[0:1]` and the workgroup's id in `s2`.
fn handwritten(code: &str, assumed: &[(&str, &str)]) -> Result<Bound> {
    let assume = |call: Call, (key, value): &(&str, &str)| call.assume(key, value);
    handwritten_call(code, assumed.iter().fold(launch(256, 256), assume))
}

fn handwritten_call(code: &str, call: Call) -> Result<Bound> {
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"\n.text\n_Z1kPdS_i:\n{}\n\
         .amdhsa_kernel _Z1kPdS_i\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel\n\
         .amdgpu_metadata\namdhsa.kernels:\n- {{ .name: _Z1kPdS_i, .sgpr_count: 16, .vgpr_count: 8, \
         .group_segment_fixed_size: 1024, .args: [{{ .offset: 0, .size: 8, .value_kind: global_buffer }}, \
         {{ .offset: 8, .size: 8, .value_kind: global_buffer }}, {{ .offset: 16, .size: 4, .value_kind: by_value }}] }}\n\
         .end_amdgpu_metadata\n",
        code.trim()
    );
    bind(&Compiled::parse("k.s", &text)?, "k", call)
}

/// A file of one array, whose type names its elements' size last.
fn npy(dtype: &str, bytes: &[u8]) -> Vec<u8> {
    let count = bytes.len() / dtype[2..].parse::<usize>().unwrap();
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({count},), }}");
    [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{header:117}\n").as_bytes(),
        bytes,
    ]
    .concat()
}

/// What one wave executes.
#[derive(Debug, Default)]
struct Run {
    classes: HashMap<Class, u64>,
    /// Each with the iterations that remained of the loops around it.
    accesses: Vec<(Vec<u64>, Access)>,
    waits: u64,
    barriers: u64,
    /// The iterations of each loop entered.
    trips: Vec<u64>,
}

impl Run {
    fn of(program: &dyn Program, workgroup: u64, wave: u32) -> Result<Self> {
        Self::skipping(program, workgroup, wave, |_| 0)
    }

    /// Skips as many iterations as `skip` makes of those remaining, and checks every count.
    fn skipping(
        program: &dyn Program,
        workgroup: u64,
        wave: u32,
        skip: fn(u64) -> u64,
    ) -> Result<Self> {
        let mut run = Self::default();
        let mut stream = program.wave(workgroup, wave);
        let mut open: Vec<u64> = Vec::new();
        while let Some(op) = stream.next()? {
            match op {
                Op::Execute { class, count, .. } => {
                    *run.classes.entry(class).or_default() += u64::from(count)
                }
                Op::Matrix { .. } => {}
                Op::Access(access) => run.accesses.push((open.clone(), access.clone())),
                Op::Wait(_) => run.waits += 1,
                Op::Barrier => run.barriers += 1,
                Op::LoopStart => open.push(0),
                Op::Iteration { remaining } => {
                    match open.pop().unwrap() {
                        0 => run.trips.push(remaining),
                        before => assert_eq!(remaining, before - 1),
                    }
                    stream.skip(skip(remaining))?;
                    open.push(remaining - skip(remaining));
                }
                Op::LoopEnd => assert_eq!(open.pop(), Some(1)),
            }
        }
        assert!(open.is_empty());
        Ok(run)
    }

    fn count(&self, class: Class) -> u64 {
        self.classes.get(&class).copied().unwrap_or(0)
    }

    fn vector(&self) -> u64 {
        Class::ALL
            .into_iter()
            .filter(|class| class.is_vector())
            .map(|class| self.count(class))
            .sum()
    }

    fn in_space(&self, space: Space) -> Vec<&Access> {
        self.accesses
            .iter()
            .map(|(_, access)| access)
            .filter(|access| access.space == space)
            .collect()
    }
}

/// The position of the pointer that an address is made from, and the offset from it.
fn located(address: u64) -> (i64, i64) {
    let buffer = (address >> BUFFER_BITS) as u32;
    let first = super::layout::Region::of_argument(0).buffer();
    (
        i64::from(buffer) - i64::from(first),
        address.wrapping_sub(buffer_base(buffer)) as i64,
    )
}
