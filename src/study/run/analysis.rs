//! The work of one launch of a running program, from as little of its memory as settles it.
//!
//! A launch is first read with no contents, exactly as `predict` reads it. If that needs a guess, it is read
//! with the small allocations, and then with all. If it still does, or follows what it has itself written, it
//! is emulated on a copy of its memory. Only a launch that is too long for that is left to guesses.
//!
//! The analysis is a function of what it has read. So it holds for any launch whose arguments and allocations
//! agree in that, wherever they lie.

use crate::device::Device;
use crate::input::{Job, Kernel};
use crate::kernel::compiled::{
    Allocation, Bound, Contents, PARAMETER_BYTES, Placement, Snapshot, Use, pointers,
};
use crate::runtime::Launched;
use crate::study::history::arrays_of;
use crate::units::Bytes;
use crate::work::{Caveat, Demand, Program};
use crate::{Error, Result};
use std::sync::Arc;

/// The instructions that a wave may take to count its loops, once nothing else is left to try.
pub(super) const LAST_BUDGET: u64 = 50_000_000;
/// What marks a pointer among the arguments that are compared.
const POINTER: u64 = 0xfff << 52;
const STALE: &str = "addresses or branches follow data that the launch itself writes, and it is too long to \
    follow in full: assumed that loads see what was there before it";

/// What is known of a program's memory, from the least to the most.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Knowledge {
    Nothing,
    Parameters,
    Contents,
    /// And what the launch's own waves make of them.
    Emulated,
}

/// How a launch finds an allocation.
#[derive(Clone, Copy)]
pub(super) enum Reference {
    /// By the offset of a pointer among its arguments.
    Pointer(usize),
    Address(u64),
    /// Not at all: a buffer of the streams that is no one allocation, such as scratch.
    Buffer(u64),
}

pub(super) struct Usage {
    pub reference: Reference,
    pub is_written: bool,
    /// That of its contents, if the analysis has read them.
    pub stamp: Option<u64>,
}

pub(super) struct Analysis {
    pub knowledge: Knowledge,
    /// Whether it rests on no guess.
    pub is_settled: bool,
    /// Each dword of the arguments that it has read, with its place.
    arguments: Vec<(usize, u32)>,
    pub usages: Vec<Usage>,
    /// How much it touches of each array.
    pub arrays: Vec<(Reference, Bytes)>,
    pub demand: Demand,
}

/// An analysis with the streams that it is of, which hold only until the launch runs.
pub(super) type Analysed = (Analysis, Arc<dyn Program>);

/// One launch on one device.
pub(super) struct Subject<'a> {
    pub launch: &'a Launched<'a>,
    /// With the sizes of the launch and no arguments.
    pub job: Job,
}

/// The arguments in dwords, with each pointer as an offset beside the first pointer to its allocation.
pub(super) fn comparable(launch: &Launched<'_>) -> Vec<u32> {
    let (all, mut bytes) = (launch.memory.allocations(), launch.arguments.to_vec());
    let found = Vec::from_iter(pointers(launch.arguments, all));
    for &(offset, place) in &found {
        let first = found.iter().position(|own| own.1 == place).unwrap_or(0) as u64;
        let word = &mut bytes[offset..].as_chunks_mut().0[0];
        *word = (POINTER ^ first << 42 ^ (u64::from_le_bytes(*word) - all[place].address))
            .to_le_bytes();
    }
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes)
        .collect()
}

impl Reference {
    pub fn resolve<'a>(self, launch: &Launched<'a>) -> Option<&'a Allocation> {
        let all = launch.memory.allocations();
        let place = match self {
            Self::Pointer(offset) => {
                pointers(launch.arguments.get(offset..offset + 8)?, all)
                    .next()?
                    .1
            }
            Self::Address(address) => Allocation::find(all, address)?,
            Self::Buffer(_) => return None,
        };
        Some(&all[place])
    }
}

impl Analysis {
    pub fn has_arguments(&self, comparable: &[u32]) -> bool {
        self.arguments
            .iter()
            .all(|&(at, dword)| comparable[at] == dword)
    }

    /// Whether all that it has read of memory is still there.
    pub fn has_contents(&self, launch: &Launched<'_>) -> bool {
        let mut read = self
            .usages
            .iter()
            .filter_map(|own| Some((own.reference, own.stamp?)));
        read.all(|(reference, stamp)| {
            reference
                .resolve(launch)
                .is_some_and(|own| launch.memory.stamp(own) == stamp)
        })
    }
}

impl<'a> Subject<'a> {
    pub fn new(launch: &'a Launched<'a>, device: Arc<Device>) -> Self {
        let job = Job::new(Kernel::from(launch.function.sized(launch.geometry)), device);
        Self { launch, job }
    }

    /// An analysis that rests on no guess, with at least so much knowledge. The emulator is used if it `may_emulate`.
    /// Without one, it gives the knowledge with which to guess.
    pub fn settle(
        &self,
        mut knowledge: Knowledge,
        mut may_emulate: bool,
    ) -> std::result::Result<Analysed, Knowledge> {
        let mut for_guess = Knowledge::Contents;
        while knowledge != Knowledge::Emulated || may_emulate {
            let program = self.bind(knowledge, false).map_err(|_| for_guess)?;
            let analysed = self.analyse(&program, knowledge, false);
            let followed = || {
                allocations(&program, |placement, place| {
                    placement.has(place, Use::Follows)
                })
            };
            let follows_data = followed().any(|own| own.bytes > PARAMETER_BYTES);
            knowledge = match (analysed, knowledge) {
                (Ok(Some(analysed)), _) => return Ok(analysed),
                // No guess can say what a workgroup finds that waits for others.
                _ if program.may_wait() && knowledge != Knowledge::Emulated => {
                    for_guess = Knowledge::Emulated;
                    Knowledge::Emulated
                }
                (_, Knowledge::Emulated) => break,
                // Its loops are too long for the usual budget, whatever the data.
                (Err(_), Knowledge::Nothing) if !program.has_guessed() => {
                    return Err(Knowledge::Nothing);
                }
                (_, Knowledge::Nothing | Knowledge::Parameters) if follows_data => {
                    if may_emulate && is_quicker_to_emulate(&program) {
                        match self.settle(Knowledge::Emulated, true) {
                            Ok(analysed) => return Ok(analysed),
                            Err(_) => may_emulate = false,
                        }
                    }
                    Knowledge::Contents
                }
                (_, Knowledge::Nothing) if followed().next().is_some() => Knowledge::Parameters,
                _ => Knowledge::Emulated,
            };
        }
        Err(for_guess)
    }

    /// The best that can be said of a launch that cannot be settled, if possible with this knowledge.
    pub fn guess(&self, best: Knowledge) -> Result<Analysed> {
        let with = |knowledge| {
            let program = self.bind(knowledge, true)?;
            let analysed = self.analyse(&program, knowledge, true)?;
            let (mut analysis, streams) =
                analysed.ok_or_else(|| Error::invalid("it reads what no kernel has computed"))?;
            let is_stale = knowledge != Knowledge::Emulated && is_stale(&program);
            (analysis.demand.caveats).extend(is_stale.then(|| Caveat::Assumed(STALE.to_owned())));
            Ok((analysis, streams))
        };
        let others = [Knowledge::Contents, Knowledge::Emulated, Knowledge::Nothing].into_iter();
        (others.filter(|&own| own != best))
            .fold(with(best), |tried, next| tried.or_else(|_| with(next)))
    }

    /// Once it `may_guess`, nothing else is left to try. So its loops then get a larger budget.
    fn bind(&self, knowledge: Knowledge, may_guess: bool) -> Result<Arc<Bound>> {
        let Launched {
            function,
            geometry,
            arguments,
            memory,
            ..
        } = *self.launch;
        let shown = |own: &Allocation| {
            let is_shown = match knowledge {
                Knowledge::Nothing => false,
                Knowledge::Parameters => own.bytes <= PARAMETER_BYTES,
                Knowledge::Contents | Knowledge::Emulated => true,
            };
            match is_shown && !memory.is_void(own) {
                true => own.clone(),
                false => Allocation {
                    contents: Contents::Unknown,
                    ..*own
                },
            }
        };
        let snapshot = Snapshot {
            allocations: memory.allocations().iter().map(shown).collect(),
            is_emulated: knowledge == Knowledge::Emulated,
            may_guess,
        };
        let budget = may_guess.then_some(LAST_BUDGET);
        let invocation = function.invoke((geometry, arguments), snapshot, budget);
        invocation.bind(&[], self.job.device.arch()).map(Arc::new)
    }

    /// `None` if it would rest on a guess, unless it `may_guess`.
    fn analyse(
        &self,
        program: &Arc<Bound>,
        knowledge: Knowledge,
        may_guess: bool,
    ) -> Result<Option<Analysed>> {
        let is_emulated = knowledge == Knowledge::Emulated;
        let streams: Arc<dyn Program> = match is_emulated {
            true => match program.clone().record()? {
                recording if recording.is_whole() || may_guess => Arc::new(recording),
                _ => return Ok(None),
            },
            false => program.clone(),
        };
        let is_open = || match is_emulated {
            true => allocations(program, |placement, place| placement.has(place, Use::Loads))
                .any(|own| !own.is_known()),
            false => !may_guess && (program.has_guessed() || is_stale(program)),
        };
        if is_open() {
            return Ok(None);
        }
        // The few waves that this reads mostly show a guess, before the rest is read in vain.
        let arrays = arrays_of(&*streams).unwrap_or_default();
        if is_open() {
            return Ok(None);
        }
        let demand = self.job.demand_with(streams.clone(), || !is_open())?;
        Ok((!is_open()).then(|| (self.analysis(program, knowledge, &arrays, demand), streams)))
    }

    fn analysis(
        &self,
        program: &Bound,
        knowledge: Knowledge,
        arrays: &[(u64, Bytes)],
        demand: Demand,
    ) -> Analysis {
        let (is_emulated, comparable) = (knowledge == Knowledge::Emulated, comparable(self.launch));
        let placement = program
            .placement()
            .expect("the launch is on a program's memory");
        let usage = |place: usize| {
            let (allocation, has) = (&placement.snapshot.allocations[place], |usage| {
                placement.has(place, usage)
            });
            let is_read = match knowledge {
                Knowledge::Nothing => false,
                Knowledge::Parameters => has(Use::Follows) && allocation.bytes <= PARAMETER_BYTES,
                Knowledge::Contents => has(Use::Follows),
                Knowledge::Emulated => has(Use::Loads),
            };
            Usage {
                reference: (placement.pointer_of(place))
                    .map_or(Reference::Address(allocation.address), Reference::Pointer),
                is_written: has(Use::Stores) || has(Use::Retries),
                stamp: is_read.then(|| {
                    self.launch
                        .memory
                        .stamp(&self.launch.memory.allocations()[place])
                }),
            }
        };
        let needed = comparable.into_iter().enumerate().zip(placement.needed());
        let reference = |buffer| {
            program
                .pointer_to(buffer)
                .map_or(Reference::Buffer(buffer), Reference::Pointer)
        };
        Analysis {
            knowledge,
            is_settled: !placement.snapshot.may_guess,
            arguments: (needed.filter(|&(_, is_needed)| is_needed || is_emulated))
                .map(|(own, _)| own)
                .collect(),
            usages: placement.used().map(usage).collect(),
            arrays: arrays
                .iter()
                .map(|&(buffer, bytes)| (reference(buffer), bytes))
                .collect(),
            demand,
        }
    }
}

/// Those that the streams so far have used in some way.
fn allocations(
    program: &Bound,
    is_wanted: fn(&Placement, usize) -> bool,
) -> impl Iterator<Item = &Allocation> {
    program.placement().into_iter().flat_map(move |placement| {
        let places = placement
            .used()
            .filter(move |&place| is_wanted(placement, place));
        places.map(|place| &placement.snapshot.allocations[place])
    })
}

/// A wave that follows data through the LDS needs its whole workgroup rehearsed whenever it is read. A recording
/// is made once, and holds for as many launches if there is no large array that is loaded and not followed.
fn is_quicker_to_emulate(program: &Bound) -> bool {
    let is_only_loaded = |placement: &Placement, place| {
        placement.has(place, Use::Loads) && !placement.has(place, Use::Follows)
    };
    program.follows_lds()
        && allocations(program, is_only_loaded).all(|own| own.bytes <= PARAMETER_BYTES)
}

/// Whether they have followed contents that the launch also writes.
fn is_stale(program: &Bound) -> bool {
    let is_both = |placement: &Placement, place| {
        placement.has(place, Use::Follows) && placement.has(place, Use::Stores)
    };
    allocations(program, is_both).any(Allocation::is_known)
}
