//! A compiled kernel with its launch and arguments bound.

use super::allocation::Allocation;
use super::arguments::{Arguments, Placement, Use, dispatch_packet};
use super::assume::{Assumptions, Notes, Scenario};
use super::code::Code;
use super::file::Kernel;
use super::isa::{Addressing, Issue, Lanes, Step};
use super::layout::Region;
use super::place::Place;
use super::read::{Image, Line};
use super::wave::{Findings, Rehearsals, Unknown};
use crate::work::{Guesses, KernelInfo, Launch, Program};
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The dynamic LDS that is tried for a kernel that was given none: half of a compute unit's.
const MUCH_LDS: u32 = 32 << 10;

pub struct Bound {
    pub(super) kernel: Arc<Kernel>,
    pub(super) code: Arc<Code>,
    pub(super) info: KernelInfo,
    pub(super) arguments: Arguments,
    pub(super) dispatch_packet: Vec<u8>,
    /// For each wave of a workgroup: its work-item ids, at 10 bits an axis.
    pub(super) local_ids: Vec<Lanes>,
    pub(super) assumptions: Assumptions,
    /// The dwords that the user has given to loads.
    pub(super) given: FxHashMap<usize, Vec<u32>>,
    pub(super) notes: Notes,
    pub(super) has_polled: AtomicBool,
    pub(super) findings: Findings,
    pub(super) rehearsals: Rehearsals,
}

impl Bound {
    pub(super) fn new(
        kernel: Arc<Kernel>,
        code: Arc<Code>,
        launch: Launch,
        arguments: Arguments,
        assumptions: Assumptions,
    ) -> Result<Self> {
        let passed_axes = kernel.descriptor.last_work_item_axis as usize + 1;
        let packed = |wave, lane| {
            let ids = launch.local_id(wave, lane as u32);
            let passed = ids.into_iter().take(passed_axes);
            passed.rev().fold(0, |packed, id| packed << 10 | id)
        };
        let mut given = FxHashMap::default();
        for (line, dwords) in &assumptions.loads {
            given.extend(deal_out(&code, line, dwords)?);
        }
        for line in assumptions.by_line.keys() {
            check_access_on_line(&code, line)?;
        }
        Ok(Self {
            info: KernelInfo {
                launch,
                barriers_need_every_wave: false,
                retries: code.loops.iter().any(|one| one.retries),
                has_contents: arguments.has_contents(),
                scratch_bytes: kernel.metadata.scratch_bytes,
            },
            arguments,
            dispatch_packet: dispatch_packet(&launch, &kernel.metadata),
            local_ids: (0..launch.waves_per_workgroup())
                .map(|wave| std::array::from_fn(|lane| packed(wave, lane)))
                .collect(),
            given,
            assumptions,
            notes: Notes::new(&code),
            has_polled: AtomicBool::new(false),
            findings: Findings::default(),
            rehearsals: Rehearsals::default(),
            code,
            kernel,
        })
    }

    /// Whether an address or a branch can depend on what a wave loads from the LDS.
    pub(crate) fn follows_lds(&self) -> bool {
        self.code.follows_lds()
    }

    pub fn name(&self) -> &str {
        &self.kernel.signature.demangled
    }

    /// How many places a stream can be at.
    pub fn places(&self) -> usize {
        self.code.instructions.len()
    }

    /// The instructions with their places, in the order of the file.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &Line)> {
        let places = (0..self.places()).filter(|&at| self.code.instructions[at].issue.is_ok());
        places.map(|at| (at, self.code.line(at)))
    }

    /// Whether it addresses the LDS and has none, as when the dynamic size was left out.
    pub(super) fn lacks_lds(&self) -> bool {
        let mut steps = self.code.instructions.iter().flat_map(|one| &one.steps);
        self.info.launch.resources.lds_bytes == 0
            && steps.any(
                |step| matches!(step, Step::Memory(memory) if memory.addressing == Addressing::Lds),
            )
    }

    /// Whether the runtime gives it a buffer for `printf` and `assert`.
    pub(super) fn calls_host(&self) -> bool {
        let mut kinds = self
            .kernel
            .metadata
            .arguments
            .iter()
            .map(|own| own.kind.as_str());
        kinds.any(|kind| matches!(kind, "hidden_hostcall_buffer" | "hidden_printf_buffer"))
    }

    /// The same launch on the lightest and the heaviest data that is plausible, if the streams that have
    /// been read rest on a guess that the user has not settled.
    pub(super) fn guessed(&self) -> Option<Guesses> {
        let is_open = self.notes.has_guess(&self.code, &self.assumptions);
        let scenario = |scenario| {
            let (mut launch, mut assumptions) = (self.info.launch, self.assumptions.clone());
            assumptions.scenario = if is_open { scenario } else { Scenario::Usual };
            if scenario == Scenario::Heavy && self.lacks_lds() {
                launch.resources.lds_bytes = MUCH_LDS;
            }
            let program = Self::new(
                self.kernel.clone(),
                self.code.clone(),
                launch,
                self.arguments.clone(),
                assumptions,
            );
            program.map(|own| Arc::new(own) as Arc<dyn Program>)
        };
        let remedy = || match is_open {
            true => (self.arguments.ask_for_arrays(self.notes.arrays()))
                .unwrap_or("say what it is like with --assume".to_owned()),
            false => "give the dynamic LDS with --lds BYTES".to_owned(),
        };
        (is_open || self.lacks_lds()).then(|| Guesses {
            programs: [Scenario::Light, Scenario::Heavy].map(scenario),
            remedy: remedy(),
        })
    }

    /// The source line of an instruction. Code that was inlined from a header counts for the nearest
    /// line before it of the kernel's own file.
    pub(super) fn source_line(&self, at: usize) -> Option<&(Arc<str>, u32)> {
        let source = |at: usize| self.code.line(at).source.as_ref();
        // A disassembly may give even the first instruction to a header, but not the kernel's closing brace.
        let is_disassembled = self.code.line(self.code.entry).encoding.is_some();
        let own = || self.code.entry..self.places();
        let end =
            own().find(|&at| is_disassembled && self.code.instructions[at].issue == Ok(Issue::End));
        let (own, _) = end.and_then(source).or_else(|| own().find_map(source))?;
        (0..=at)
            .rev()
            .filter_map(source)
            .find(|(file, _)| file == own)
    }

    /// The same, or else its line in the assembly.
    pub(super) fn provenance(&self, at: usize) -> (String, u64) {
        match self.source_line(at) {
            Some((file, line)) => (file.to_string(), (*line).into()),
            None => (
                self.code.file.display().to_string(),
                self.code.line(at).number,
            ),
        }
    }

    /// Where its arguments point into a program's own memory.
    pub fn placement(&self) -> Option<&Placement> {
        self.arguments.placement.as_deref()
    }

    /// The offset of the pointer that leads to one of the streams' buffers there.
    pub fn pointer_to(&self, buffer: u64) -> Option<usize> {
        Some(self.placement()?.pointer_to(Region::of_buffer(buffer))?.0)
    }

    /// The allocation of that memory that holds an address, with its place.
    #[inline]
    pub(super) fn allocation_at(&self, address: u64) -> Option<(&Placement, usize, &Allocation)> {
        let placement = self.placement()?;
        let (place, allocation) = placement.find(address)?;
        Some((placement, place, allocation))
    }

    /// Whether the streams that have been read rest on anything that data or other workgroups decide.
    pub fn has_guessed(&self) -> bool {
        self.notes.rests_on_data(&self.code)
    }

    /// Whether they do, and may not.
    #[cold]
    pub(super) fn is_in_vain(&self) -> bool {
        crate::interrupt::check();
        self.placement().is_some_and(|own| !own.snapshot.may_guess) && self.has_guessed()
    }

    /// Whether it prints into a buffer for the runtime to read, and not by calling the host.
    pub fn buffers_printing(&self) -> bool {
        let mut arguments = self.kernel.metadata.arguments.iter();
        arguments.any(|own| own.kind == "hidden_printf_buffer")
    }

    /// Up to 4 bytes of memory, if they are known before the launch.
    pub(super) fn read(&self, address: u64, count: u32) -> Option<(u64, Unknown)> {
        if let Some((placement, place, allocation)) = self.allocation_at(address) {
            placement.note(place, Use::Follows);
            return Some((allocation.read(address, count)?, Unknown::NONE));
        }
        let region = Region::of(address);
        let base = if region == Region::IMAGE {
            self.code.image.base
        } else {
            region.base()
        };
        let offset = address.checked_sub(base)?;
        let bytes = match region {
            Region::ARGUMENTS => return Some(self.arguments.read(offset, count)),
            Region::DISPATCH => self.dispatch_packet.get(offset as usize..)?,
            Region::IMAGE => match Image::table_entry(offset & !7) {
                Some(entry) => &(base + entry).to_le_bytes()[offset as usize % 8..],
                None => self.code.image.data(offset)?,
            },
            _ => {
                let value = self.arguments.filled(region)?.array.read(offset, count)?;
                return Some((value, Unknown::NONE));
            }
        };
        let mut value = [0; 8];
        value[..count as usize].copy_from_slice(bytes.get(..count as usize)?);
        Some((u64::from_le_bytes(value), Unknown::NONE))
    }
}

fn check_access_on_line(code: &Code, line: &Place) -> Result<()> {
    let mut on_line = (0..code.instructions.len()).filter(|&at| line.covers(&code.line(at).named));
    match on_line.any(|at| code.instructions[at].accesses_memory()) {
        true => Ok(()),
        false => Err(Error::invalid(format!(
            "--assume …@{line}: that line of the kernel has no memory or LDS instruction"
        ))),
    }
}

/// The loads on a line, each with its share of the dwords of `--assume LINE=`, in the order of the code.
fn deal_out(code: &Code, line: &Place, dwords: &[u32]) -> Result<Vec<(usize, Vec<u32>)>> {
    let (loads, mut rest) = (code.loads_on(line), dwords.iter().copied());
    let shares = loads
        .iter()
        .map(|load| (load.at, Vec::from_iter(rest.by_ref().take(load.dwords))));
    let (shares, room) = (
        shares.collect(),
        loads.iter().map(|load| load.dwords).sum::<usize>(),
    );
    let cause = match loads.len() {
        _ if dwords.len() <= room => return Ok(shares),
        0 => "that line of the kernel has no load that an address or branch depends on".to_owned(),
        1 => format!("that load takes at most {room} dwords"),
        count => format!("the {count} loads on that line take at most {room} dwords"),
    };
    Err(Error::invalid(format!("--assume {line}: {cause}")))
}
