//! What a calibration leaves in a device beside the fitted values: how wrong its predictions were
//! on measurements that were left out, and which measurements it has seen.

use super::{Mix, MixRange};
use crate::work::{Activity, Family};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use strum::{IntoStaticStr, VariantArray};

/// The name of the record's table in a device file.
pub(super) const TABLE: &str = "calibration";

/// What a prediction is made from, which decides how far it can be trusted.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Evidence {
    /// A kernel description or a compiled kernel.
    Description,
    /// Counters of instructions, L1 traffic and memory traffic.
    Profile,
    /// Counters of only some of those.
    PartialProfile,
    /// A kernel description or a compiled kernel, run in the simulator.
    Simulation,
    /// The shape of a library's matrix product.
    Product,
    /// That of a batch of them.
    BatchedProduct,
    /// That of an elementwise operator.
    Elementwise,
    /// That of a softmax.
    Softmax,
    /// That of a layer norm.
    LayerNorm,
    /// That of any other operator.
    OtherOperator,
}

impl From<Family> for Evidence {
    fn from(family: Family) -> Self {
        match family {
            Family::Product => Self::Product,
            Family::BatchedProduct => Self::BatchedProduct,
            Family::Elementwise => Self::Elementwise,
            Family::Softmax => Self::Softmax,
            Family::LayerNorm => Self::LayerNorm,
            Family::Other | Family::Unknown => Self::OtherOperator,
        }
    }
}

impl Evidence {
    pub(crate) const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// The name in device files and JSON, such as `partial_profile`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The width of the intervals for one kind of [`Evidence`].
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spread {
    /// 80% of the held-out measurements were within this factor of their predictions.
    #[serde(deserialize_with = "factor")]
    pub factor: f64,
    /// The same for kernels that were left out while others of their family stayed in.
    #[serde(default, deserialize_with = "some_factor")]
    pub near: Option<f64>,
    /// How many groups of measurements that rests on.
    pub groups: usize,
    /// The device that they come from.
    pub device: String,
    /// For operators, the types of their elements.
    #[serde(default)]
    pub types: Vec<String>,
    /// For operators, their mean error.
    pub mean_pct: Option<f64>,
}

/// The errors on one program or family of kernels, with values that were fitted to the others.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LeftOut {
    pub name: String,
    pub groups: usize,
    pub mean_pct: f64,
    /// The share of its groups in the interval that the others give, where they give one.
    pub covered_pct: Option<f64>,
    /// The device that they come from.
    pub device: String,
    /// What kind of kernels a described family holds.
    pub mix: Option<MixRange>,
}

/// The factor for a kernel at a distance from 0 to 1 from the recorded families.
pub(crate) fn factor_at(distance: f64, near: Option<f64>, far: f64) -> f64 {
    match near {
        Some(near) if near < far && distance < 1.0 => near * (far / near).powf(distance),
        _ => far,
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Record {
    pub interval: BTreeMap<Evidence, Spread>,
    pub held_out: Vec<LeftOut>,
    pub seen: BTreeSet<u32>,
}

impl Record {
    /// From 0 for a kernel like a recorded one, to 1 for one that is unlike them all.
    pub fn novelty(&self, kernel: &Activity) -> f64 {
        let families = self.held_out.iter().flat_map(|fold| &fold.mix);
        Mix::of(kernel).map_or(1.0, |mix| mix.distance(families))
    }

    /// This record, with what it does not give taken from the device that it extends.
    pub(super) fn over(mut self, inherited: &Self) -> Self {
        for (&evidence, spread) in &inherited.interval {
            self.interval
                .entry(evidence)
                .or_insert_with(|| spread.clone());
        }
        if self.held_out.is_empty() {
            self.held_out.clone_from(&inherited.held_out);
        }
        if self.seen.is_empty() {
            self.seen.clone_from(&inherited.seen);
        }
        self
    }

    /// What a file must give, beyond what it inherits, to have this record.
    pub(super) fn beyond(&self, inherited: &Self) -> Self {
        let mut own = self.clone();
        (own.interval).retain(|evidence, spread| inherited.interval.get(evidence) != Some(spread));
        if own.held_out == inherited.held_out {
            own.held_out.clear();
        }
        if own.seen == inherited.seen {
            own.seen.clear();
        }
        own
    }
}

fn factor<'de, D: serde::Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let factor = Some(f64::deserialize(from)?).filter(|factor| (1.0..=1e6).contains(factor));
    factor.ok_or_else(|| serde::de::Error::custom("`factor` must be from 1 to 1000000"))
}

fn some_factor<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    factor(from).map(Some)
}
