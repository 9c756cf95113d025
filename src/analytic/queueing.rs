//! Joins the limits into one time.
//!
//! A compute unit is a closed queueing network whose customers are its resident waves. Alone, a
//! round of them would take their unloaded lifetime `L`; unit `k` needs `Bₖ` to serve them. A queue
//! with `m` servers at utilisation `ρ` stretches a visit by about `1 / (1 − ρᵐ)`, so with
//! `ρ = B / T` the round takes `T = L / (1 − ρᵐ)^(1/m)`, that is
//!
//! ```text
//! Tᵐ = Lᵐ + Bᵐ        Bⁿ = Σ Bₖⁿ
//! ```
//!
//! `T` is never below any one limit, and exceeds the largest only near a knee. The exponents say
//! how orderly the queues are: 1 is no overlap at all, and infinity the roofline's sharp corner.
//!
//! Waves that keep in step are one customer, and few customers overlap the units less well.

use crate::device::Device;
use crate::units::Cycles;
use derive_more::Add;

/// A part whose power is under this share of the longest one's adds nothing that matters.
const NEGLIGIBLE: f64 = 1e-7;
/// Up to this share, two terms of the root's series are as good.
const SLIGHT: f64 = 5e-3;

/// Whether a part that is this share of the longest can be left out.
fn is_negligible(share: f64, exponent: f64) -> bool {
    let (cube, eighth) = (share.powi(3), share.powi(8));
    let at_most = match exponent {
        11.0.. => eighth * cube,
        8.0.. => eighth,
        3.0.. => cube,
        _ => share,
    };
    at_most <= NEGLIGIBLE
}

/// Powers take much of a prediction's time, so none is taken in vain.
#[inline(always)]
fn power(share: f64, exponent: f64) -> f64 {
    match share {
        1.0 => 1.0,
        _ if is_negligible(share, exponent) => 0.0,
        _ => (share.ln() * exponent).exp(),
    }
}

/// The root of `1 + more`.
#[inline(always)]
fn root(more: f64, exponent: f64) -> f64 {
    let root = exponent.recip();
    match more < SLIGHT {
        true => 1.0 + root * more * (1.0 + (root - 1.0) * more / 2.0),
        false => ((1.0 + more).ln() * root).exp(),
    }
}

/// The time for several activities that overlap as well as `exponent` says.
#[inline]
pub(super) fn overlap<const N: usize>(exponent: f64, parts: [Cycles; N]) -> Cycles {
    let longest = parts.into_iter().fold(Cycles(0.0), Cycles::later);
    if longest.0 == 0.0 {
        return longest;
    }
    let powers = parts.iter().map(|&part| power(part / longest, exponent));
    longest * root(powers.sum::<f64>() - 1.0, exponent)
}

/// A time, and the part of it that grows in step with one of its causes.
#[derive(Debug, Clone, Copy, Add)]
pub(super) struct Owed {
    pub time: Cycles,
    pub to_cause: Cycles,
}

impl Owed {
    /// With the part that is owed to the cause of its own `cause`.
    #[inline(always)]
    pub fn through(self, cause: Self) -> Self {
        let share = cause.to_cause / cause.time.later(Cycles(f64::MIN_POSITIVE));
        Self {
            to_cause: self.to_cause * share,
            ..self
        }
    }
}

/// As [`overlap`], for one activity that is the cause and another.
#[inline(always)]
pub(super) fn overlap_with(exponent: f64, cause: Cycles, other: Cycles) -> Owed {
    let (longer, shorter) = if cause > other {
        (cause, other)
    } else {
        (other, cause)
    };
    let more = if shorter.0 > 0.0 {
        power(shorter / longer, exponent)
    } else {
        0.0
    };
    let time = longer * root(more, exponent);
    Owed {
        time,
        to_cause: time * (if cause > other { 1.0 } else { more } / (1.0 + more)),
    }
}

/// How far so many waves on a compute unit queue to issue: not at all while each has a SIMD to
/// itself, and in full once each shares one.
pub(super) fn contention(waves: f64, device: &Device) -> f64 {
    (waves / f64::from(device.cu.simds) - 1.0).clamp(0.0, 1.0)
}

/// The exponent with which the units overlap, if this share of the work is done `in_step` by so many
/// customers. It gives two equal units the `(N + 1) / N` of the balanced job bound (Zahorjan et al., 1982).
pub(super) fn unit_exponent(in_step: f64, customers: f64, device: &Device) -> f64 {
    let usual = device.queueing.units;
    match in_step {
        0.0 => usual,
        _ => {
            let few = (1.0 + customers.recip()).log2().max(usual.recip());
            (in_step * few + (1.0 - in_step) / usual).recip()
        }
    }
}

/// How the busiest compute unit gets through its workgroups.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rounds {
    /// Workgroups that it runs in all, and at once.
    pub workgroups: f64,
    pub resident: f64,
    /// The share of the whole launch's workgroups that run in its last round.
    pub last_share: f64,
}

impl Rounds {
    /// The other resident workgroups that are out of step with one. The first round starts together.
    pub fn staggered(self) -> f64 {
        (self.resident - 1.0) * (1.0 - self.resident / self.workgroups)
    }

    /// The full rounds, and then the last. That may be partly empty, and still takes a whole lifetime.
    #[inline]
    pub fn parts(self) -> [Part; 2] {
        let full = (self.workgroups / self.resident).ceil() - 1.0;
        let own = full * self.resident / self.workgroups;
        let part = |lifetimes, own, shared| Part {
            lifetimes,
            own,
            shared,
        };
        [
            part(full, own, 1.0 - self.last_share),
            part(1.0, 1.0 - own, self.last_share),
        ]
    }
}

/// Some rounds, with their shares of the busiest compute unit's work and of the whole device's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Part {
    pub lifetimes: f64,
    pub own: f64,
    pub shared: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponent_runs_from_a_sum_to_a_maximum() {
        let parts = [Cycles(3.0), Cycles(4.0), Cycles(0.0)];
        for (exponent, expected) in [(1.0, 7.0), (2.0, 5.0), (64.0, 4.0)] {
            assert!((overlap(exponent, parts).0 - expected).abs() < 1e-6);
        }
        assert_eq!(overlap(2.0, [Cycles(0.0); 2]), Cycles(0.0));
    }

    #[test]
    fn the_part_that_is_owed_to_a_cause_is_the_slope() {
        for (exponent, cause) in [(1.0, 3.0), (3.6, 3.0), (3.6, 4.0), (12.0, 4.5)] {
            let owed = overlap_with(exponent, Cycles(cause), Cycles(4.0));
            let longer = overlap(exponent, [Cycles(cause * 1.00001), Cycles(4.0)]);
            assert!(((longer - owed.time) / owed.to_cause / 1e-5 - 1.0).abs() < 1e-3);
        }
    }

    #[test]
    fn one_workgroup_too_many_costs_a_whole_lifetime() {
        let lifetimes = |workgroups| {
            let rounds = Rounds {
                workgroups,
                resident: 8.0,
                last_share: 0.5,
            };
            rounds.parts().map(|part| part.lifetimes)
        };
        assert_eq!([8.0, 9.0].map(lifetimes), [[0.0, 1.0], [1.0, 1.0]]);
    }

    #[test]
    fn few_customers_meet_the_balanced_job_bound() {
        let device = Device::shipped("mi210").unwrap();
        for customers in [1.0, 2.0, 4.0] {
            let both = overlap(
                unit_exponent(1.0, customers, &device),
                [Cycles(customers); 2],
            );
            assert!((both.0 - (customers + 1.0)).abs() < 1e-9);
        }
    }
}
