//! The cures of global atomics: the hardware's floating-point addition, and adding up in the LDS.
//!
//! Blind spot: the streams do not show whether an atomic's result is used, or what its scope is.

use super::survey::{Site, Survey};
use super::transformed::{Gathering, Transform, Transformed};
use super::trial::{Remedy, Trial};
use crate::Arch;
use crate::device::Device;
use crate::work::{Launch, Program};
use std::sync::Arc;

/// The most bytes of counters that a workgroup is advised to keep in the LDS.
const MAX_COUNTER_BYTES: u64 = 32 << 10;

/// Whether a compare-and-swap loop adds floats that the target can add with one instruction: in the LDS
/// as it is, and in memory with the compiler's flag.
fn has_instruction(site: &Site, arch: Arch) -> bool {
    let widest = match arch {
        Arch::Sm13 => 0,
        Arch::Gfx908 => 4,
        Arch::Gfx90a | Arch::Gfx942 | Arch::Gfx950 => 8,
    };
    site.context.adds_floats && site.width <= widest
}

/// All such loops at once, since one flag changes them all.
pub(super) fn native<'a>(
    program: &Arc<dyn Program>,
    survey: &Survey,
    device: &'a Device,
) -> Option<Trial<'a>> {
    let loops = (survey.sites.iter()).filter(|(_, site)| has_instruction(site, device.arch()));
    let (&busiest, _) =
        (loops.clone().rev()).max_by(|a, b| a.1.tally.lanes.total_cmp(&b.1.tally.lanes))?;
    let condition = match device.arch() {
        Arch::Gfx908 => " if its result is not used",
        _ => "",
    };
    let native = Transformed {
        program: program.clone(),
        info: *program.info(),
        sites: (loops.flat_map(|(&number, site)| site.with_first_read(number))).collect(),
        transform: Some(Transform::Native),
    };
    Some(Trial {
        kind: Remedy::FloatAtomics,
        source: program.source_of(busiest),
        text: format!(
            "This floating-point addition is a compare-and-swap loop, which repeats when others update its word. Compile with -munsafe-fp-atomics, which makes atomicAdd one instruction{condition}. The memory must not be fine-grained."
        ),
        demand: native.demand(device),
    })
}

/// Each workgroup adds up in the LDS, and then makes one atomic for each of its words.
pub(super) fn gathered(
    launch: &mut Launch,
    survey: &Survey,
    (number, site): (u32, Site),
    arch: Arch,
) -> Option<(Transform, String)> {
    let (buffer, width) = (survey.buffers.get(&site.buffer)?, u64::from(site.width));
    let [read, lanes] = buffer.atomic_lanes;
    let in_reach = (buffer.reach.end - buffer.reach.start) / width;
    let updated = (buffer.words.len() as f64 * lanes / read) as u64;
    // A table that is no larger than the updates is cheaper to add whole, in order.
    let is_small = in_reach as f64 <= lanes && in_reach > updated;
    let words = if is_small {
        in_reach
    } else {
        in_reach.min(updated).max(1)
    };
    if !is_small && lanes < 2.0 * words as f64 || words * width > MAX_COUNTER_BYTES {
        return None;
    }
    launch.resources.lds_bytes += (words * width) as u32;
    let text = format!(
        "A workgroup makes {lanes:.0} atomic updates of {words} word{}. Combine them in the LDS, and update memory once.{}",
        if words == 1 { "" } else { "s" },
        match site.is_retried {
            true => " That update is still a compare-and-swap loop.",
            false => "",
        }
    );
    let gathering = Gathering {
        reach: buffer.reach.clone(),
        words,
        site: number,
        width: site.width,
        retries_in_lds: site.is_retried && !has_instruction(&site, arch),
        retries_in_memory: site.is_retried,
        becomes_float_sum: has_instruction(&site, arch) && site.width <= 4,
    };
    Some((Transform::Gathered(gathering), text))
}
