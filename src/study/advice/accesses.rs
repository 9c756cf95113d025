//! The causes that lie in what memory instructions do.

use super::atomics::gathered;
use super::survey::{Site, Survey, Tally};
use super::transformed::{Transform, Transformed};
use super::trial::{Remedy, Trial};
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::work::{AccessKind, Launch, Program, Space};
use indexmap::IndexMap;
use std::sync::Arc;

/// The most groups of instructions that are tried, the costliest first. Each takes an analysis.
const MAX_TRIALS: usize = 6;
/// An instruction is a suspect if it costs this many times what it could.
const WASTEFUL: f64 = 1.5;

/// The instructions that have one fault in one array.
#[derive(Default)]
struct Suspects {
    sites: Vec<(u32, Site)>,
    tally: Tally,
}

fn fault(site: &Site) -> Option<Remedy> {
    let own = site.tally;
    let is_conflicted = own.cost >= WASTEFUL * (own.cost - own.conflicts);
    let is_in_rows = own.in_rows >= own.lanes / 2.0;
    match (site.space, site.kind) {
        _ if site.is_spill => Some(Remedy::Spills),
        (Space::Global, AccessKind::Atomic) => Some(Remedy::Atomics),
        (Space::Lds, AccessKind::Atomic) => None,
        (Space::Lds, _) if own.unaligned > 0.0 => Some(Remedy::Misaligned),
        (Space::Lds, _) => is_conflicted.then_some(Remedy::BankConflicts),
        _ if site.is_drawn => None,
        _ if is_in_rows => (own.off_boundary >= own.runs / 2.0).then_some(Remedy::Misaligned),
        _ => (own.blocks >= WASTEFUL * own.fewest_blocks || is_conflicted)
            .then_some(Remedy::Uncoalesced),
    }
}

pub(super) fn trials<'a>(
    program: &'a Arc<dyn Program>,
    survey: &Survey,
    device: &'a Device,
) -> Vec<Trial<'a>> {
    let mut groups = IndexMap::<_, Suspects>::new();
    for (&number, site) in &survey.sites {
        if let Some(kind) = fault(site) {
            // One pitch serves all arrays, and they gain most when they are aligned together.
            let buffer = (kind != Remedy::Misaligned).then_some(site.buffer);
            let group = groups.entry((kind, site.space, buffer)).or_default();
            group.sites.push((number, *site));
            group.tally += site.tally;
        }
    }
    // A stencil's neighbours cannot be aligned as well as its centre.
    let has_aligned = |site: &Site| {
        let mut alike = survey.sites.values().filter(|other| {
            (other.space, other.buffer, other.kind) == (site.space, site.buffer, site.kind)
        });
        site.space == Space::Global
            && alike.any(|other| {
                other.tally.off_boundary < other.tally.runs / 2.0
                    && other.tally.runs >= site.tally.runs / 2.0
            })
    };
    for (_, group) in groups
        .iter_mut()
        .filter(|((kind, ..), _)| *kind == Remedy::Misaligned)
    {
        group.sites.retain(|(_, site)| !has_aligned(site));
    }
    groups.sort_by(|_, a, _, b| b.tally.cost.total_cmp(&a.tally.cost));
    let trial = |((kind, ..), group): ((Remedy, _, _), Suspects)| {
        let &(worst, site) =
            (group.sites.iter().rev()).max_by(|a, b| a.1.tally.cost.total_cmp(&b.1.tally.cost))?;
        let mut info = *program.info();
        let (transform, text) = match kind {
            Remedy::Spills => unspilled(
                &mut info.launch,
                std::mem::take(&mut info.scratch_bytes),
                device,
            ),
            Remedy::Atomics => gathered(&mut info.launch, survey, (worst, site), device.arch())?,
            _ => rearranged(kind, survey, site, &group.tally, device)?,
        };
        let sites = (group.sites.iter())
            .flat_map(|(number, site)| site.with_first_read(*number))
            .collect();
        let transformed = Transformed {
            program: program.clone(),
            info,
            sites,
            transform: Some(transform),
        };
        Some(Trial {
            kind,
            source: program.source_of(worst),
            text,
            demand: transformed.demand(device),
        })
    };
    groups
        .into_iter()
        .filter_map(trial)
        .take(MAX_TRIALS)
        .collect()
}

fn rearranged(
    kind: Remedy,
    survey: &Survey,
    site: Site,
    all: &Tally,
    device: &Device,
) -> Option<(Transform, String)> {
    let (line, width) = (device.l2.line, site.width);
    let verb = if site.kind == AccessKind::Load {
        "load"
    } else {
        "store"
    };
    Some(match (kind, site.space) {
        (Remedy::Misaligned, Space::Lds) => (
            Transform::Contiguous(0..u64::MAX),
            format!(
                "This {width}-byte LDS {verb} is not aligned, so it goes a lane at a time. Align it, or {verb} single words."
            ),
        ),
        (Remedy::Misaligned, Space::Global) => (
            Transform::Aligned(line.into()),
            format!(
                "Rows start off a cache line. Pad the pitch and the offset to a multiple of {line} bytes."
            ),
        ),
        (_, Space::Lds) => (
            Transform::Contiguous(0..u64::MAX),
            format!(
                "Lanes meet in the LDS's banks, so this {verb} takes {:.1} times as long. Pad or swizzle the rows.",
                all.cost / (all.cost - all.conflicts)
            ),
        ),
        (_, Space::Global) => (
            Transform::Contiguous(survey.buffers.get(&site.buffer)?.reach.clone()),
            format!(
                "This {verb} touches {:.0} blocks of 64 bytes where {:.0} would do. Give neighbouring lanes neighbouring addresses.",
                all.blocks / all.runs,
                all.fewest_blocks / all.runs
            ),
        ),
    })
}

/// The spilled values take registers, as far as a workgroup can have them.
fn unspilled(launch: &mut Launch, scratch_bytes: u32, device: &Device) -> (Transform, String) {
    let (had, size) = (launch.resources, launch.workgroup_size());
    // A spilled value is counted again in the register that reloads it, for up to half of those.
    let (registers, spilled) = (had.vgprs + had.agprs, scratch_bytes.div_ceil(4));
    let wanted = registers + spilled - (spilled / 3).min(registers / 2);
    let with = |total: u32| crate::Resources {
        vgprs: total.min(256),
        agprs: total.saturating_sub(256),
        ..had
    };
    let fits = |total: &u32| Occupancy::of(device, size, with(*total)).workgroups_per_cu > 0;
    let most = (1..=wanted.min(512)).rev().find(fits).unwrap_or(had.vgprs);
    launch.resources = with(most);
    let cure = match most == wanted {
        true => format!(
            "Allow more registers with __launch_bounds__({size}), and index private arrays by constants"
        ),
        false => "Keep fewer values live, by a smaller tile or less unrolling".to_owned(),
    };
    (
        Transform::Dropped,
        format!("Each work-item keeps {scratch_bytes} bytes in scratch memory. {cure}."),
    )
}
