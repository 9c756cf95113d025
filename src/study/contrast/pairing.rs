//! Finding the kernels of two inputs that do the same job.

use super::side::{Identity, Kernels};
use super::tally::Tally;
use crate::names;
use indexmap::IndexMap;

/// A kernel, or several instances of a template that are taken together.
pub(super) struct Named {
    pub label: String,
    pub tally: Tally,
    /// Its place among its input's kernels.
    place: usize,
}

/// What kernels must share to be paired, from the most to the least.
const LIKENESSES: [fn(&Identity) -> String; 4] = [
    |kernel| format!("{kernel:?}"),
    |kernel| format!("{}{}", kernel.name, kernel.params),
    Identity::label,
    |kernel| template(kernel) + &kernel.params,
];

fn template(kernel: &Identity) -> String {
    let name = names::readable(&kernel.name);
    name.split('<').next().unwrap_or_default().to_owned()
}

type Placed = (usize, (Identity, Tally));

/// The pairs in the order of the first input, and the kernels that only one of them has.
pub(super) fn pair_up(kernels: [Kernels; 2]) -> (Vec<[Named; 2]>, [Vec<Named>; 2]) {
    let mut free: [Vec<Placed>; 2] = kernels.map(|own| own.into_iter().enumerate().collect());
    let mut pairs = Vec::new();
    let mut pair = |own: [Vec<Placed>; 2]| {
        if let [Some(before), Some(after)] = own.map(together) {
            pairs.push([before, after]);
        }
    };
    if free.each_ref().map(Vec::len) == [1, 1] {
        pair(std::mem::take(&mut free));
    }
    for (rank, likeness) in LIKENESSES.into_iter().enumerate() {
        let mut alike = IndexMap::<String, [Vec<Placed>; 2]>::new();
        for (side, own) in std::mem::take(&mut free).into_iter().enumerate() {
            for kernel in own {
                alike.entry(likeness(&kernel.1.0)).or_default()[side].push(kernel);
            }
        }
        for own in alike.into_values() {
            // Nothing says which instance of a template became which, so those left go together.
            let adds_up = rank + 1 == LIKENESSES.len()
                && (own.iter().flatten()).all(|(_, (_, tally))| !tally.longest.job.is_experiment());
            match own.each_ref().map(Vec::len) {
                [1, 1] => pair(own),
                [(1..), (1..)] if adds_up => pair(own),
                _ => (free.iter_mut().zip(own)).for_each(|(free, own)| free.extend(own)),
            }
        }
    }
    pairs.sort_by_key(|[before, _]| before.place);
    let lone = free.map(|mut own| {
        own.sort_by_key(|&(place, _)| place);
        own.into_iter().map(Named::of).collect()
    });
    (pairs, lone)
}

impl Named {
    fn of((place, (identity, tally)): Placed) -> Self {
        Self {
            label: identity.label(),
            tally,
            place,
        }
    }
}

fn together(kernels: Vec<Placed>) -> Option<Named> {
    let label = format!("{}<…>", template(&kernels.first()?.1.0));
    kernels.into_iter().map(Named::of).reduce(|mut all, more| {
        all.tally += more.tally;
        all.label.clone_from(&label);
        all.place = all.place.min(more.place);
        all
    })
}
