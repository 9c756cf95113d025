//! Why an emulated launch has stopped, in words for whoever has asked for it.

use crate::Error;
use crate::kernel::compiled::allocation::Allocation;
use crate::kernel::compiled::program::Bound;
use crate::work::AccessKind;

/// A stray address within so many bytes of an allocation is told in relation to it.
const NEARBY: u64 = 1 << 30;

#[derive(Debug)]
pub struct Fault {
    pub(super) at: usize,
    pub(super) workgroup: u64,
    pub(super) cause: Cause,
}

#[derive(Debug)]
pub(super) enum Cause {
    Stray {
        address: u64,
        bytes: u32,
        kind: AccessKind,
    },
    /// Anything else that would stop the kernel on a card too.
    OfKernel(&'static str),
    /// What a card could do.
    Unsupported(String),
    OverBudget,
}

impl Fault {
    /// Whether a card would not have run the launch to its end either.
    pub fn is_of_kernel(&self) -> bool {
        matches!(self.cause, Cause::Stray { .. } | Cause::OfKernel(_))
    }

    /// For a launch whose arrays the user has given.
    pub(super) fn of_call(self, program: &Bound) -> Error {
        let cause = match self.cause {
            Cause::OverBudget => {
                return (program.code).over_budget(self.at, program.assumptions.budget);
            }
            Cause::Stray { address, .. } => program.arguments.outside(address),
            Cause::OfKernel(cause) => cause.to_owned(),
            Cause::Unsupported(cause) => cause,
        };
        let (file, line) = program.provenance(self.at);
        Error::at_line(file, line, cause)
    }

    /// For a launch of a running program, which has these allocations.
    pub fn of_program(&self, program: &Bound, memory: &[Allocation]) -> String {
        let cause = match &self.cause {
            &Cause::Stray {
                address,
                bytes,
                kind,
            } => {
                let verb = match kind {
                    AccessKind::Load => "reads",
                    AccessKind::Store => "writes",
                    AccessKind::Atomic => "updates",
                };
                let place = beside(memory, address).unwrap_or("in no allocation".to_owned());
                format!(
                    "memory access fault: it {verb} {bytes} bytes at {address:#x}, which is {place}"
                )
            }
            Cause::OfKernel(cause) => (*cause).to_owned(),
            Cause::Unsupported(cause) => cause.clone(),
            Cause::OverBudget => "it does not end".to_owned(),
        };
        let [x, y, z] = program.info.launch.workgroup_id(self.workgroup);
        let kernel = format!("kernel `{}`, workgroup ({x}, {y}, {z})", program.name());
        let line = program.code.line(self.at);
        // A function that is not inlined has only its own line.
        let is_in_kernel = program.code.is_in_kernel(self.at);
        let own = program.source_line(self.at).filter(|_| is_in_kernel);
        match own.or(line.source.as_ref()) {
            Some(own @ (file, number)) => {
                let inlined = line.source.iter().filter(|inner| *inner != own);
                let inlined = inlined.map(|(file, number)| format!(" (in {file}:{number})"));
                format!(
                    "{file}:{number}{}: {kernel}: {cause}",
                    String::from_iter(inlined)
                )
            }
            None => format!(
                "{kernel}: {cause}\nThe instruction is `{}`, at {:#x} in the code object. Compile with -g to see its source line.",
                line.text, line.address
            ),
        }
    }
}

/// Where an address is in relation to the nearest allocation, if any is near.
fn beside(memory: &[Allocation], address: u64) -> Option<String> {
    let distance = |own: &Allocation| match address.checked_sub(own.address) {
        Some(offset) => offset.saturating_sub(own.bytes),
        None => own.address - address,
    };
    let nearest = memory.iter().min_by_key(|own| distance(own))?;
    let (bytes, start, gap) = (nearest.bytes, nearest.address, distance(nearest));
    let side = match address {
        _ if nearest.holds(address) => "across the end of".to_owned(),
        _ if address < start => format!("{gap} bytes before"),
        _ => format!("{gap} bytes past the end of"),
    };
    (gap < NEARBY).then(|| format!("{side} the allocation of {bytes} bytes at {start:#x}"))
}
