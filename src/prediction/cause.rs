//! The causes of uncertainty, each with its entry in `models/uncertainties.toml`.

use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const FORMAT: u32 = 1;

static FILE: LazyLock<File> = LazyLock::new(|| {
    let text = include_str!("../../models/uncertainties.toml");
    let file: File = toml::from_str(text).expect("the shipped list is valid");
    assert_eq!(file.format, FORMAT);
    file
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    noticeable: f64,
    cause: BTreeMap<Cause, Facts>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Facts {
    name: String,
    low: Option<f64>,
    high: Option<f64>,
    threshold: Option<f64>,
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for the file's readers"))]
    evidence: String,
}

/// The least factor on the time that is worth reporting.
pub(super) fn noticeable() -> f64 {
    FILE.noticeable
}

/// Something that an answer rests on and no calibration covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[cfg_attr(test, derive(strum::VariantArray))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    // Addresses
    DramStrides,
    Translation,
    ChannelHash,
    HiddenConflicts,
    BankMapping,
    NearCapacity,
    PartialWrites,
    NonTemporal,
    Atomics,
    HotLines,
    L1Sets,
    // Instructions
    Spills,
    CompareAndSwap,
    LdsFloatSums,
    Fences,
    TurnTaking,
    Waiting,
    Power,
    // What the analysis could see
    RealData,
    AssumedData,
    ReadInPart,
    UnrecordedOperator,
    UnknownOperator,
    // Values borrowed from another card
    BorrowedMechanisms,
    FixedCost,
    L2Rate,
    XcdLinks,
    CardSpread,
    // Found by timing the launch again, and so without factors
    Placement,
    EngineGap,
    Sampling,
    UnrecordedResources,
    UnseenMatrixWork,
    HalvedFetch,
    XcdSharing,
    KeptLines,
}

impl Cause {
    fn facts(self) -> &'static Facts {
        &FILE.cause[&self]
    }

    pub fn name(self) -> &'static str {
        &self.facts().name
    }

    /// The least and the most that its work may cost, over what the model says.
    pub fn factors(self) -> [f64; 2] {
        let Facts { low, high, .. } = *self.facts();
        [low, high].map(|factor| factor.expect("a cause that is weighed has factors"))
    }

    /// The ratio from which it applies.
    pub(super) fn threshold(self) -> f64 {
        (self.facts().threshold).expect("the shipped list gives this cause a threshold")
    }

    /// Whether it is due to another card's values. A calibration may remove such a cause, so it
    /// excuses none of that calibration's errors.
    pub fn is_borrowed(self) -> bool {
        use Cause::*;
        matches!(
            self,
            BorrowedMechanisms | FixedCost | L2Rate | XcdLinks | UnrecordedOperator
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;
    use strum::VariantArray;

    #[test]
    fn every_cause_has_its_own_name_its_evidence_and_factors_on_either_side_of_one() {
        let mut names = BTreeSet::new();
        for &cause in Cause::VARIANTS {
            let facts = cause.facts();
            assert!(names.insert(cause.name()), "{cause:?}");
            assert!(facts.evidence.ends_with('.'), "{cause:?}");
            let is_sound = match (facts.low, facts.high) {
                (Some(low), Some(high)) => 0.0 < low && low <= 1.0 && 1.0 <= high,
                (low, high) => low == high,
            };
            assert!(is_sound, "{cause:?}");
        }
    }
}
