//! The causes that lie in the shape of a launch: too few waves, loads or workgroups at once, or
//! workgroups that lie apart.

use super::survey::{Site, Survey};
use super::transformed::{Transform, Transformed};
use super::trial::{NOISE, Remedy, Trial};
use crate::analytic;
use crate::hardware::Occupancy;
use crate::input::Job;
use crate::units::{Bytes, Nanoseconds};
use crate::work::{AccessKind, Demand, KernelInfo, Launch, Origin, Program, Space};
use std::sync::Arc;

/// The loads that a wave is advised to issue before it waits.
const UNROLLING: f64 = 4.0;
/// A wave's work can be split if it loops at least this often.
const DIVISIBLE: u64 = 8;
/// The most times the resident workgroups that leaner resources are expected to give.
const LEANER: u32 = 4;

pub(super) fn trials<'a>(
    program: &'a Arc<dyn Program>,
    survey: &Survey,
    demand: &'a Demand,
    job: &'a Job,
) -> impl Iterator<Item = Trial<'a>> {
    let trials = [
        occupancy(program, demand, job),
        loads_in_flight(&**program, survey, demand),
        tail(&**program, survey, demand, job),
        xcds(program, demand, job),
    ];
    trials.into_iter().flatten()
}

/// The smallest saving of registers or LDS that gains about as much as any.
fn occupancy<'a>(
    program: &'a Arc<dyn Program>,
    demand: &Demand,
    job: &'a Job,
) -> Option<Trial<'a>> {
    let (device, launch) = (&*job.device, demand.launch);
    let now = Occupancy::of_launch(&device.structure(), &launch);
    let time = |demand: &Demand| analytic::time(demand, device, job.launch).ok();
    let steps = (now.workgroups_per_cu + 1..=LEANER * now.workgroups_per_cu).map(|wanted| {
        let (resources, changes) =
            Occupancy::leaner(device, launch.workgroup_size(), launch.resources, wanted);
        (
            Launch {
                resources,
                ..launch
            },
            changes,
        )
    });
    let timed = steps.filter_map(|(lean, changes)| {
        let then = time(&demand.changed(&|own| own.launch.resources = lean.resources))?;
        Some((then, lean, changes))
    });
    let timed: Vec<_> = timed.collect();
    let best = timed.iter().map(|step| step.0).reduce(Nanoseconds::min)?;
    let (_, launch, changes) = timed
        .into_iter()
        .find(|step| step.0 / best < NOISE.sqrt())?;
    if time(demand)? / best < NOISE {
        return None;
    }
    let (had, then) = (
        now.waves_per_cu,
        Occupancy::of_launch(&device.structure(), &launch).waves_per_cu,
    );
    // More resident waves also share the caches, which only a new analysis shows.
    let lean = Transformed {
        program: program.clone(),
        info: KernelInfo {
            launch,
            ..*program.info()
        },
        sites: Default::default(),
        transform: None,
    };
    Some(Trial {
        kind: Remedy::Occupancy,
        source: None,
        text: format!(
            "{had} waves on a compute unit are too few to hide their waits. At most {changes} would give {then}."
        ),
        demand: lean.demand(device),
    })
}

fn loads(survey: &Survey) -> impl DoubleEndedIterator<Item = (&u32, &Site)> {
    (survey.sites.iter())
        .filter(|(_, site)| (site.space, site.kind) == (Space::Global, AccessKind::Load))
}

/// Whether a load may need an earlier iteration: for its address, or for what that has stored.
fn is_chained(program: &dyn Program, survey: &Survey) -> bool {
    loads(survey).any(|(&number, site)| {
        site.context.is_chained
            || (program.source_of(number)).is_none_or(|own| own.may_be_dependent)
    })
}

fn loads_in_flight<'a>(
    program: &dyn Program,
    survey: &Survey,
    demand: &'a Demand,
) -> Option<Trial<'a>> {
    let (Origin::Streams { waits, .. }, Some(issued)) = (&demand.origin, &demand.instructions)
    else {
        return None;
    };
    let (trips, together) = (
        waits.loads / demand.launch.waves(),
        issued.loads / waits.loads,
    );
    // Loads cannot pass the barriers of a loop, and each try of a compare-and-swap needs the one before.
    if is_chained(program, survey)
        || issued.retried * UNROLLING > waits.loads
        || loads(survey).any(|(_, site)| site.is_spill)
        || trips < UNROLLING
        || together >= UNROLLING
        || issued.barriers * UNROLLING > waits.loads
    {
        return None;
    }
    let most_runs = |a: &(_, &Site), b: &(_, &Site)| a.1.tally.runs.total_cmp(&b.1.tally.runs);
    let (&busiest, site) = loads(survey).rev().max_by(most_runs)?;
    let obstacle = match site.context.behind_store {
        Some(store) => format!(
            " They must then pass the store on line {}, which may alias them: if it never changes what they read, declare the pointers __restrict__ or load into variables first.",
            program.source_of(store)?.line
        ),
        None => String::new(),
    };
    let unroll = |demand: &mut Demand| {
        if let Origin::Streams { waits, .. } = &mut demand.origin {
            waits.loads /= UNROLLING;
            waits.beyond_l1 = waits.beyond_l1.min(waits.loads);
            waits.behind_stores = waits.behind_stores.min(waits.loads);
            waits.opening = waits.opening.min(waits.loads);
        }
    };
    Some(Trial {
        kind: Remedy::LoadsInFlight,
        source: program.source_of(busiest),
        text: format!(
            "A wave waits {trips:.0} times, with only {together:.0} of its loads in flight. Issue those of {UNROLLING} iterations before the first is used.{obstacle}"
        ),
        demand: Box::new(move || Ok(demand.changed(&unroll))),
    })
}

/// The same workgroups, with neighbours on one XCD.
fn xcds<'a>(program: &Arc<dyn Program>, demand: &Demand, job: &'a Job) -> Option<Trial<'a>> {
    let (device, count) = (&*job.device, demand.launch.workgroup_count());
    let xcds = device.chip.dies;
    if xcds == 1 {
        return None;
    }
    let traffic = analytic::expected_traffic(demand, device, job.launch);
    let more = traffic.fabric.read / (traffic.fabric.read - traffic.replicated).max(Bytes(1.0));
    let swizzled = Transformed {
        program: program.clone(),
        info: *program.info(),
        sites: Default::default(),
        transform: Some(Transform::Swizzled(xcds.into())),
    };
    let each = count / u64::from(xcds);
    let rest = match count % u64::from(xcds) {
        0 => String::new(),
        rest => format!(", and leave the last {rest} as they are"),
    };
    (more >= NOISE && each > 1).then(|| Trial {
        kind: Remedy::Dies,
        source: None,
        text: format!(
            "Workgroups that share lines go to different dies, whose L2s fetch {more:.1} times what one would. Let workgroup g do the work of g % {xcds} * {each} + g / {xcds}{rest}."
        ),
        demand: swizzled.demand(device),
    })
}

/// The same work in as many workgroups as make whole rounds.
fn tail<'a>(
    program: &dyn Program,
    survey: &Survey,
    demand: &'a Demand,
    job: &Job,
) -> Option<Trial<'a>> {
    let (device, count) = (&*job.device, demand.launch.workgroup_count());
    let per_cu = Occupancy::of_launch(&device.structure(), &demand.launch).workgroups_per_cu;
    let slots = u64::from(per_cu) * u64::from(device.chip.cus);
    // A loop that follows what it loads, or ends on it, may be one chain, which cannot be split.
    if survey.iterations < DIVISIBLE
        || demand.assumes_data()
        || survey.sites.values().any(|site| site.is_drawn)
        || count.is_multiple_of(slots)
        || is_chained(program, survey)
    {
        return None;
    }
    let wanted = count
        .next_multiple_of(slots)
        .min(count * survey.iterations / 2);
    let even = Demand {
        strata: Vec::new(),
        ..demand.clone()
    };
    let mut spread = even.clone();
    spread.launch.workgroups = [wanted, 1, 1];
    // What uneven workgroups lose is not for want of their number, so even ones must gain too.
    let [few, many] = [&even, &spread].map(|own| analytic::time(own, device, job.launch).ok());
    if few? / many? < NOISE {
        return None;
    }
    let cause = match count / slots {
        0 => format!("The launch fills {count} of the device's {slots} places for workgroups"),
        _ => format!(
            "The last round fills {} of {slots} places for workgroups",
            count % slots
        ),
    };
    // The spread demand has the present atomics, and those that each wave ends with would multiply.
    let mut sites = survey.sites.values();
    let condition =
        match sites.any(|site| (site.space, site.kind) == (Space::Global, AccessKind::Atomic)) {
            true => " They must make no more atomics than now, so combine their results first.",
            false => "",
        };
    Some(Trial {
        kind: Remedy::Tail,
        source: None,
        text: format!(
            "{cause}. If its loop can be split, spread the same work evenly over {wanted} workgroups.{condition}"
        ),
        demand: Box::new(move || Ok(spread.clone())),
    })
}
