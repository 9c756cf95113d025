//! The emulator as a source of wave streams: a launch is run once, and its waves' operations are kept.

use super::Variables;
use crate::kernel::compiled::program::Bound;
use crate::work::{Access, KernelInfo, Op, Program, SiteSource, Slack, WaveStream};
use crate::{Error, Result};
use std::sync::Arc;

/// The most bytes that a recording may take.
const MAX_BYTES: usize = 256 << 20;

enum Recorded {
    Op(Op<'static>),
    Access(Box<Access>),
}

pub struct Recording {
    program: Arc<Bound>,
    /// In order of dispatch.
    waves: Vec<Vec<Recorded>>,
}

impl Bound {
    /// Its streams. Where addresses or branches follow what atomics return, they depend on the other
    /// workgroups, so the emulator gives them if it can: if every array is given, and the launch is short.
    pub(crate) fn into_program(self) -> Arc<dyn Program> {
        let program = Arc::new(self);
        let is_wanted =
            program.code.follows_atomics() && program.info.has_contents && !program.info.retries;
        match is_wanted.then(|| program.clone().record()) {
            Some(Ok(recording)) => Arc::new(recording),
            _ => program,
        }
    }

    pub(in crate::kernel::compiled) fn record(self: Arc<Self>) -> Result<Recording> {
        let (mut waves, mut bytes) = (Vec::<Vec<Recorded>>::new(), 0);
        let mut watcher = |wave: u64, op: Op<'_>| {
            waves.resize_with(waves.len().max(wave as usize + 1), Vec::new);
            let own = &mut waves[wave as usize];
            let recorded = match op {
                Op::Execute {
                    class,
                    count,
                    lanes,
                } => Op::Execute {
                    class,
                    count,
                    lanes,
                },
                Op::Matrix {
                    input,
                    operations,
                    count,
                } => Op::Matrix {
                    input,
                    operations,
                    count,
                },
                Op::Wait(wait) => Op::Wait(wait),
                Op::Access(access) => {
                    bytes += size_of::<Access>();
                    own.push(Recorded::Access(Box::new(access.clone())));
                    return Ok(());
                }
                _ => Op::Barrier,
            };
            own.push(Recorded::Op(recorded));
            bytes += size_of::<Recorded>();
            (bytes <= MAX_BYTES)
                .then_some(())
                .ok_or_else(|| Error::invalid("the launch is too long to record"))
        };
        self.emulate_with(Variables::Absent, Some(&mut watcher))?;
        Ok(Recording {
            program: self,
            waves,
        })
    }
}

impl Program for Recording {
    fn info(&self) -> &KernelInfo {
        &self.program.info
    }

    fn stream(&self, (workgroup, wave): (u64, u32), _: bool) -> Box<dyn WaveStream + '_> {
        let number = workgroup * u64::from(self.launch().waves_per_workgroup()) + u64::from(wave);
        Box::new(Replay {
            ops: self.waves.get(number as usize).map_or(&[], Vec::as_slice),
            at: 0,
            slacks: None,
        })
    }

    fn source_of(&self, site: u32) -> Option<SiteSource> {
        self.program.source_of(site)
    }

    fn assumptions(&self) -> Vec<String> {
        Vec::new()
    }
}

/// It marks no loops.
struct Replay<'a> {
    ops: &'a [Recorded],
    at: usize,
    slacks: Option<Vec<Slack>>,
}

impl WaveStream for Replay<'_> {
    fn next(&mut self) -> Result<Option<Op<'_>>> {
        self.at += 1;
        Ok(self.ops.get(self.at - 1).map(|recorded| match recorded {
            Recorded::Op(op) => *op,
            Recorded::Access(access) => Op::Access(access),
        }))
    }

    fn skip(&mut self, _: u64) -> Result<()> {
        self.leave()
    }

    fn leave(&mut self) -> Result<()> {
        Err(Error::invalid("a wave stream was skipped outside its loop"))
    }

    fn steady(&mut self) -> u64 {
        1
    }

    fn slacks(&mut self) -> &mut Option<Vec<Slack>> {
        &mut self.slacks
    }

    fn effort(&self) -> u64 {
        self.at as u64
    }
}
