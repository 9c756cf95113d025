//! What a cross-validation leaves out together: a whole program, or a whole family of kernels.
//!
//! The dispatches of one trace are of one program, and so are two traces that share a kernel or a
//! variant of it. Described kernels go by their family, and launch files by their names. Library
//! operators go by their model, or else by the range of their sides. A wrong join only makes the test harder.

use crate::input::{Job, Kernel};
use crate::names::stem;
use indexmap::IndexSet;
use std::path::Path;

/// What two launches may have in common.
#[derive(PartialEq, Eq, Hash)]
enum Tie {
    Trace(usize),
    /// A family, or the stem of a kernel's name.
    Kernel(String),
}

/// A program or a family.
pub(super) struct Members {
    /// The inputs that recorded the program.
    traces: Vec<String>,
    family: String,
}

impl Members {
    /// Its name beside the inputs' own.
    pub fn name(&self) -> String {
        self.named(|trace| trace)
    }

    /// Its name wherever the inputs lie.
    pub fn short_name(&self) -> String {
        self.named(|trace| {
            let name = Path::new(trace).file_name().and_then(|name| name.to_str());
            name.unwrap_or(trace).trim_end_matches(".toml")
        })
    }

    fn named(&self, shorten: fn(&str) -> &str) -> String {
        match (self.traces.iter().min(), self.traces.len()) {
            (None, _) => self.family.clone(),
            (Some(only), 1) => shorten(only).to_owned(),
            (Some(first), count) => format!("{} and {} more", shorten(first), count - 1),
        }
    }
}

/// The fold of each job, which comes with its place in `inputs`, and the members of each fold.
pub(super) fn assign<'a>(
    jobs: impl Iterator<Item = (usize, &'a Job)>,
    inputs: &[String],
) -> (Vec<usize>, Vec<Members>) {
    let (mut ties, mut parents, mut firsts) = (IndexSet::new(), Vec::new(), Vec::new());
    for (input, job) in jobs {
        let own: Vec<_> = ties_of(input, job)
            .into_iter()
            .map(|tie| ties.insert_full(tie).0)
            .collect();
        parents.extend(parents.len()..ties.len());
        for &tie in &own[1..] {
            let (a, b) = (root(&parents, own[0]), root(&parents, tie));
            parents[a.max(b)] = a.min(b);
        }
        firsts.push(own[0]);
    }
    let (mut roots, mut folds) = (IndexSet::new(), Vec::new());
    for (at, tie) in ties.iter().enumerate() {
        let (fold, is_new) = roots.insert_full(root(&parents, at));
        folds.extend(is_new.then(|| Members {
            traces: Vec::new(),
            family: String::new(),
        }));
        match tie {
            Tie::Trace(input) => folds[fold].traces.push(inputs[*input].clone()),
            Tie::Kernel(name) if is_new => folds[fold].family.clone_from(name),
            Tie::Kernel(_) => {}
        }
    }
    let fold_of = |tie| roots.insert_full(root(&parents, tie)).0;
    (firsts.into_iter().map(fold_of).collect(), folds)
}

/// At least one.
fn ties_of(input: usize, job: &Job) -> Vec<Tie> {
    if let Some(Ok(operator)) = job.kernel.as_ref().and_then(Kernel::operator) {
        let least = 1_u64 << operator.side().ilog2();
        return vec![match job.is_in_a_run() {
            true => Tie::Trace(input),
            false => Tie::Kernel(format!("sides of {least} to {}", 2 * least - 1)),
        }];
    }
    let program = job.program.as_ref().map(|file| &*file.name);
    let family = program.or(job.kernel.as_ref().and_then(Kernel::family));
    let is_traced = job.recorded.is_some() || job.kernel.is_none();
    let name = job.name().filter(|_| is_traced || family.is_none());
    let kernels = family.map(str::to_owned).into_iter().chain(name.map(stem));
    (is_traced.then_some(Tie::Trace(input)).into_iter())
        .chain(kernels.map(Tie::Kernel))
        .collect()
}

fn root(parents: &[usize], mut tie: usize) -> usize {
    while parents[tie] != tie {
        tie = parents[tie];
    }
    tie
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Device;
    use crate::kernel::Description;
    use crate::trace::Dispatch;

    fn described(name: &str) -> Job {
        let device = Device::shipped("mi210").unwrap();
        Job::new(Description::shipped(name).unwrap(), device)
    }

    fn traced(name: &str) -> Job {
        let dispatch = Dispatch {
            kernel: Some(name.into()),
            ..Dispatch::default()
        };
        Job {
            kernel: None,
            recorded: Some(dispatch),
            ..described("copy")
        }
    }

    #[test]
    fn traces_that_share_a_kernel_are_one_program_and_tables_go_by_family() {
        let jobs = [
            (0, traced("void ck::gemm<64, 4>(float*) [clone .kd]")),
            (1, traced("scale(float*)")),
            (2, traced("reduce")),
            (3, traced("gemm_128x32")),
            (3, traced("_Z6reducePf")),
            (4, described("stream-read")),
            (4, described("pointer-chase")),
            (4, described("stream-triad")),
        ];
        let inputs = ["x/a", "x/b", "x/c", "x/d", "x/e"].map(str::to_owned);
        let (of_jobs, folds) = assign(jobs.iter().map(|(input, job)| (*input, job)), &inputs);
        assert_eq!(of_jobs, [0, 1, 0, 0, 0, 2, 3, 2]);
        let names: Vec<_> = folds.iter().map(Members::short_name).collect();
        assert_eq!(names, ["a and 2 more", "b", "stream", "pointer-chase"]);
    }
}
