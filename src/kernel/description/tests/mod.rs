mod language;
mod refusals;
mod shipped;

use super::Description;
use crate::work::{Access, Class, Op, Program};
use crate::{Arch, Result};
use std::collections::HashMap;
use std::sync::Arc;

/// `name=value` pairs, separated by spaces.
fn params(text: &str) -> Vec<(String, String)> {
    let pairs = text
        .split_whitespace()
        .map(|pair| pair.split_once('=').unwrap());
    pairs
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

fn shipped(name: &str, given: &str, arch: Arch) -> Result<Arc<dyn Program>> {
    Description::shipped(name)?.bind(&params(given), arch)
}

/// A kernel of 100 work-items whose body starts on line 7.
fn with_body(body: &str) -> Result<Arc<dyn Program>> {
    let text = format!(
        "format = 1\ngrid = 100\nworkgroup = 100\narrays.a.element = 8\n\
         arrays.t = {{ element = 4, length = 128, lds = true }}\nbody = '''\n{body}\n'''"
    );
    Description::parse("k.toml", &text)?.bind(&[], Arch::Gfx90a)
}

/// What one wave executes.
#[derive(Debug, Default)]
struct Run {
    /// A word for each step.
    steps: Vec<String>,
    classes: HashMap<Class, u64>,
    accesses: Vec<Access>,
    /// With the waits, the barriers and the end.
    instructions: u64,
}

impl Run {
    fn of(program: &dyn Program, workgroup: u64, wave: u32) -> Result<Self> {
        let mut run = Self::default();
        let mut stream = program.wave(workgroup, wave);
        while let Some(op) = stream.next()? {
            let show = |count: Option<u8>| count.map_or("-".into(), |count| count.to_string());
            let (word, instructions) = match op {
                Op::Execute {
                    class,
                    count,
                    lanes,
                } => {
                    *run.classes.entry(class).or_default() += u64::from(count);
                    (format!("{count}{class:?}@{lanes}"), count)
                }
                Op::Matrix {
                    operations, count, ..
                } => (format!("{count}Matrix{operations}"), count),
                Op::Access(access) => {
                    run.accesses.push(access.clone());
                    (format!("{:?}", access.kind), 1)
                }
                Op::Wait(wait) => (
                    format!("wait({},{})", show(wait.vector), show(wait.scalar_and_lds)),
                    1,
                ),
                Op::Barrier => ("barrier".into(), 1),
                Op::LoopStart => ("[".into(), 0),
                Op::Iteration { remaining } => (format!("#{remaining}"), 0),
                Op::LoopEnd => ("]".into(), 0),
            };
            run.steps.push(word);
            run.instructions += u64::from(instructions);
        }
        run.instructions += 1;
        Ok(run)
    }

    fn count(&self, class: Class) -> u64 {
        self.classes.get(&class).copied().unwrap_or(0)
    }

    fn vector(&self) -> u64 {
        let classes = Class::ALL.into_iter().filter(|class| class.is_vector());
        classes.map(|class| self.count(class)).sum()
    }
}

/// Every access of every wave.
fn all_accesses(program: &dyn Program) -> Vec<Access> {
    let launch = program.launch();
    let of_workgroup = |workgroup| {
        let waves = 0..launch.waves_per_workgroup();
        waves.flat_map(move |wave| Run::of(program, workgroup, wave).unwrap().accesses)
    };
    (0..launch.workgroup_count())
        .flat_map(of_workgroup)
        .collect()
}
