//! Address and cache analysis: from sampled wave streams to a [`Demand`].
//!
//! The workgroups are sorted into strata, and a few of each stand for the rest, so the time taken
//! does not grow with the grid.
//!
//! | What | How | Where |
//! |---|---|---|
//! | Instructions, waits and the L1 | A compute unit's workgroups are played through its tags | `sample`, `walk`, `compute_unit` |
//! | Reuse distances beyond it | All touches of some lines, from an affine summary or a trace | `summary`, `reuse` |
//! | Channels, sets and banks | The accesses that resident waves have in flight | `glimpse`, `spread`, `pitch`, `hot_line` |

mod cluster;
mod compute_unit;
mod critical;
mod dispatch;
mod glimpse;
mod hot_line;
mod l1;
mod lengths;
mod pitch;
mod placement;
mod reuse;
mod round_robin;
mod sample;
mod spread;
mod stratum;
mod summary;
mod totals;
mod trips;
mod walk;

use crate::device::Structure;
use crate::hardware::Occupancy;
use crate::hardware::channel::channels_per_xcd;
use crate::units::Bytes;
use crate::work::{Caveat, Demand, Locality, Origin, Program, Strata};
use crate::{Error, Result};
use dispatch::Dispatch;
use glimpse::Glimpses;
use pitch::Conflicts;
use reuse::{Findings, LineShape};
use spread::Spread;
use totals::Totals;
use walk::Reader;

/// Sums up what a program asks of a device.
///
/// # Errors
/// If the kernel cannot launch, or one of its streams fails.
pub(crate) fn analyse(program: &dyn Program, device: &Structure) -> Result<Demand> {
    let (info, launch) = (program.info(), *program.launch());
    if let Some(obstacle) =
        Occupancy::obstacle_within(device, launch.workgroup_size(), launch.resources)
    {
        return Err(Error::CannotLaunch(obstacle));
    }
    let lengths = lengths::strata(program)?;
    let is_whole = lengths.is_some();
    let strata = lengths.map_or_else(|| Strata::of(program), Ok)?;
    let reader = Reader::new(program, device, strata.all.len(), is_whole);
    let mut dispatch = Dispatch::of(&strata, &launch, device);
    let (mut totals, tallies) = sample::read(&reader, &strata, &dispatch)?;
    let waves = dispatch.count as f64 * f64::from(launch.waves_per_workgroup());
    dispatch.trips = ((totals.waits.loads + totals.waits.stores) / waves).max(1.0);
    let xcds = round_robin::effective_xcds(&strata, &tallies, device);
    let found = reuse::find(&reader, &dispatch, &mut totals, xcds)?;
    let locality = Locality {
        idle_xcds: f64::from(device.chip.dies) - xcds,
        follows_data: info.has_contents,
        ..spread_of(
            &Glimpses::new(&reader, &dispatch, &strata, &totals),
            &totals,
        )?
    };
    let locality = with_reuse(locality, found, &totals, LineShape::of(device).size());

    let mut caveats = Vec::from_iter(program.assumptions().into_iter().map(Caveat::Assumed));
    caveats.extend(program.may_wait().then_some(Caveat::Waits));
    caveats.extend(strata.caveat());
    caveats.extend((info.has_contents && !is_whole).then_some(Caveat::ContentsSampled));
    caveats.extend(reader.is_truncated.get().then_some(Caveat::Truncated));
    Ok(Demand {
        launch,
        instructions: Some(totals.instructions.with_lanes(totals.lanes, &launch).into()),
        l1: Some(totals.l1),
        strata: stratum::demands(
            &strata,
            &tallies,
            (&launch, &locality),
            dispatch.per_cu,
            device,
        ),
        origin: Origin::Streams {
            waits: totals.waits,
            locality: Box::new(locality),
        },
        caveats,
        tried: None,
        library: None,
        others: Vec::new(),
    })
}

/// The part of a locality that says how the requests in flight fall on channels, sets and pages.
fn spread_of(glimpses: &Glimpses<'_>, totals: &Totals) -> Result<Locality> {
    let Glimpses {
        reader, dispatch, ..
    } = glimpses;
    let (device, info) = (reader.device, reader.program.info());
    let in_flight = Spread::in_flight(glimpses)?;
    let conflicts = Conflicts::of(glimpses, &in_flight)?;
    let shares = match in_flight.l2.imbalance() > 1.0 && dispatch.resident < dispatch.count {
        true => Spread::of(glimpses, 0..dispatch.count, 0)?.l2.shares(),
        false => in_flight.l2.shares(),
    };
    // Spills spread evenly, and reach all of the resident waves' scratch.
    let spilled = totals.instructions.spilled();
    let uneven = |imbalance: f64| imbalance + (1.0 - imbalance) * spilled;
    let lanes = info.launch.waves_per_workgroup() * info.launch.wave_size;
    let scratch = dispatch.resident as f64 * f64::from(lanes) * f64::from(info.scratch_bytes);
    let channels = in_flight.channels;
    Ok(Locality {
        spilled,
        hot_line: match totals.requests.atomics {
            0.0 => 0.0,
            _ => hot_line::turns_per_request(glimpses)?,
        },
        pages: in_flight.pages.max(Bytes(scratch)),
        bank_shares: conflicts.bank_shares,
        l1_set_imbalance: uneven(conflicts.l1_set_imbalance),
        l2_imbalance: uneven(channels.l2),
        read_imbalance: uneven(channels.reads),
        write_imbalance: uneven(channels.writes),
        dram_imbalance: uneven(channels.dram),
        unhashed_imbalance: uneven(channels.unhashed),
        set_imbalance: uneven(conflicts.l2_set_imbalance),
        channel_shares: shares.repeat((device.l2.channels / channels_per_xcd(device)) as usize),
        ..Locality::default()
    })
}

fn with_reuse(spread: Locality, found: Findings, totals: &Totals, line: Bytes) -> Locality {
    let laws = totals.scattered.values();
    let scattered: Bytes = laws.map(|(law, _)| law.spacing * law.slots as f64).sum();
    let common = Locality {
        requests: totals.requests,
        requested: totals.requested,
        method: found.method,
        useful: totals.useful,
        pages: spread.pages + scattered,
        pages_per_access: totals.translations / totals.instructions.memory().max(1.0),
        streams: totals.streams,
        l1_crowding: totals.conflict_misses / totals.l1.read_requests.max(1.0),
        turns: totals.turns,
        non_temporal_loads: totals.non_temporal_loads,
        has_stores: totals.requests.writes + totals.requests.atomics > 0.0,
        ..spread
    };
    let distinct = found.pooled.as_ref().unwrap_or(&found.own).0.touched;
    let with = |(compulsory, reuses): reuse::Profile| Locality {
        footprint: line * compulsory.touched,
        // A window of a trace shows only a part of its buffer's range.
        extent: (totals.extents.total(line) + scattered).max(line * distinct),
        compulsory,
        reuses,
        ..common.clone()
    };
    Locality {
        pooled: found.pooled.map(|pooled| Box::new(with(pooled))),
        ..with(found.own)
    }
}
