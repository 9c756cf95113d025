//! What a calibration leaves in a device beside the fitted values: how wrong its predictions were
//! on measurements that were left out, and which measurements it has seen.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// The name of the record's table in a device file.
pub(super) const TABLE: &str = "calibration";

/// The most fingerprints in a record, which keeps a device file within its size limit.
pub(crate) const MAX_FINGERPRINTS: usize = 50_000;

const FINGERPRINTS_PER_LINE: usize = 11;

/// What a prediction is made from, which decides how far it can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
}

impl Evidence {
    pub(crate) const ALL: [Self; 4] = [
        Self::Description,
        Self::Profile,
        Self::PartialProfile,
        Self::Simulation,
    ];

    /// The name in device files and JSON, such as `partial_profile`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Description => "description",
            Self::Profile => "profile",
            Self::PartialProfile => "partial_profile",
            Self::Simulation => "simulation",
        }
    }
}

/// The width of the intervals for one kind of [`Evidence`].
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spread {
    /// 80% of the held-out measurements were within this factor of their predictions.
    #[serde(deserialize_with = "factor")]
    pub factor: f64,
    /// How many groups of measurements that rests on.
    pub groups: usize,
    /// The device that they come from.
    pub device: String,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Record {
    pub interval: BTreeMap<Evidence, Spread>,
    #[serde(deserialize_with = "fingerprints")]
    pub seen: BTreeSet<u32>,
}

impl Record {
    /// This record, with what it does not give taken from the device that it extends.
    pub(super) fn over(mut self, inherited: &Self) -> Self {
        for (&evidence, spread) in &inherited.interval {
            self.interval
                .entry(evidence)
                .or_insert_with(|| spread.clone());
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
        if own.seen == inherited.seen {
            own.seen.clear();
        }
        own
    }

    /// The record as the last table of a device file; nothing if it is empty.
    pub(super) fn to_toml(&self) -> String {
        if *self == Self::default() {
            return String::new();
        }
        let mut text = format!("\n[{TABLE}]\n");
        for (evidence, spread) in &self.interval {
            let (name, device) = (evidence.name(), toml::Value::from(spread.device.as_str()));
            let Spread { factor, groups, .. } = spread;
            _ = writeln!(
                text,
                "interval.{name} = {{ factor = {factor}, groups = {groups}, device = {device} }}"
            );
        }
        if self.seen.is_empty() {
            return text;
        }
        text += "# A fingerprint of each measurement that the fit has seen.\nseen = \"\"\"\n";
        let words: Vec<_> = self
            .seen
            .iter()
            .map(|print| format!("{print:08x}"))
            .collect();
        for line in words.chunks(FINGERPRINTS_PER_LINE) {
            _ = writeln!(text, "{}", line.join(" "));
        }
        text + "\"\"\"\n"
    }
}

fn factor<'de, D: serde::Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let factor = Some(f64::deserialize(from)?).filter(|factor| (1.0..=1e6).contains(factor));
    factor.ok_or_else(|| serde::de::Error::custom("`factor` must be from 1 to 1000000"))
}

fn fingerprints<'de, D: serde::Deserializer<'de>>(from: D) -> Result<BTreeSet<u32>, D::Error> {
    let parse = |word: &str| {
        u32::from_str_radix(word, 16)
            .map_err(|_| serde::de::Error::custom(format!("`{word}` is not a fingerprint")))
    };
    String::deserialize(from)?
        .split_whitespace()
        .map(parse)
        .collect()
}
