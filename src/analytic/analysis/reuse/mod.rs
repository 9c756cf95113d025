//! The reuse distances of a launch.
//!
//! Some interleave blocks of each buffer are sampled, with all their touches in order of time. Those
//! come from the buffer's affine summary if it has one, and otherwise from a trace. Addresses that are
//! drawn by a stated law of chance need no sample. All fill one histogram.

mod affine;
mod histogram;
mod history;
mod line;
mod shards;
mod window;

pub(super) use history::{Origin, Touch};
pub(super) use line::LineShape;

use super::dispatch::Dispatch;
use super::sample::ENOUGH;
use super::summary;
use super::totals::Totals;
use super::walk::Reader;
use crate::Result;
use crate::work::{Lines, Reuse, ReuseMethod, ReuseSource};
use histogram::{Histogram, Scale};
use history::{Historian, Reuses};
use window::Tracer;

/// The compulsory misses and the reuses, as one level of cache meets them.
pub(super) type Profile = (Lines, Vec<Reuse>);

pub(super) struct Findings {
    /// For the XCDs' L2s, and on several XCDs for one cache that serves them all.
    pub own: Profile,
    pub pooled: Option<Profile>,
    pub method: ReuseMethod,
}

/// Also completes the sites and extents in `totals`. The requests fall on the L2s of so many `xcds`.
pub(super) fn find(
    reader: &Reader<'_>,
    dispatch: &Dispatch<'_>,
    totals: &mut Totals,
    xcds: f64,
) -> Result<Findings> {
    let (program, device) = (reader.program, reader.device);
    let (shape, mut reuses) = (LineShape::of(device), Reuses::default());
    let historian = |extrapolates, source| Historian {
        shape,
        xcds: dispatch.xcds,
        lifetime: dispatch.resident as f64,
        extrapolates,
        source,
    };
    let is_small = totals.cost <= ENOUGH;
    let mut summaries = match is_small || program.info().has_contents {
        true => Default::default(),
        false => summary::of(program, dispatch, totals, shape)?,
    };
    let mut irregular = Vec::new();
    for &buffer in totals.addressed.keys() {
        summaries.entry(buffer).or_insert(None);
    }
    for (&buffer, summary) in &summaries {
        let solver = historian(false, ReuseSource::Other);
        let found = summary.as_ref().and_then(|summary| {
            Some((
                summary,
                affine::reuses(&summary.lattices, &solver, dispatch)?,
            ))
        });
        let Some((summary, (own, weight))) = found else {
            irregular.push(buffer);
            continue;
        };
        reuses.merge(&own, weight / summary.coverage);
        (summary.lattices.iter()).for_each(|lattice| totals.extents.add(lattice.extent()));
    }
    let scale = Scale {
        shape,
        ways: device.l2.ways.into(),
        workgroups: dispatch.count as f64,
        resident: dispatch.resident as f64,
    };
    for &(law, lines) in totals.scattered.values() {
        reuses.own.add_scattered(law, lines, xcds, &scale);
        reuses.pooled.add_scattered(law, lines, 1.0, &scale);
    }
    let mut method = ReuseMethod::Affine;
    if !irregular.is_empty() {
        let tracer = Tracer {
            reader,
            dispatch,
            historian: historian(true, ReuseSource::Random),
            others: shape.size() * reuses.own.compulsory().touched / xcds,
            is_whole: is_small || reader.is_whole,
        };
        reuses.merge(&tracer.reuses(irregular, totals)?, 1.0);
        method = if is_small {
            ReuseMethod::Replay
        } else {
            ReuseMethod::Shards
        };
    }
    for (number, site) in &reuses.sites {
        totals.sites.entry(*number).or_default().past_l2 = site.past_l2;
    }
    let profile = |histogram: &Histogram| (histogram.compulsory(), histogram.reuses(&scale));
    Ok(Findings {
        own: profile(&reuses.own),
        pooled: (dispatch.xcds > 1).then(|| profile(&reuses.pooled)),
        method,
    })
}
