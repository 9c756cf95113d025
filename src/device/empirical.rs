//! The parameters that correct the model, and are no property of the hardware.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// The name of their table in a device file.
pub(super) const TABLE: &str = "empirical";

static CORRECTIONS: LazyLock<IndexMap<String, Correction>> = LazyLock::new(|| {
    let text = include_str!("../../models/empirical.toml");
    toml::from_str(text).expect("the shipped list is valid")
});

/// Why the model needs a parameter that is no property of the hardware.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Correction {
    /// The mechanism or knowledge that the model lacks.
    pub stands_in_for: String,
    /// The recordings that are predicted worse without it.
    pub needed_by: String,
    /// For a constant of the equations, its value wherever a device file gives none.
    #[serde(skip_serializing)]
    pub(crate) default: Option<f64>,
}

impl Correction {
    pub(crate) fn of(key: &str) -> Option<&'static Self> {
        CORRECTIONS.get(key)
    }

    /// Whether a key is a constant of the equations, which studies leave alone unless it is named.
    pub(crate) fn is_constant(key: &str) -> bool {
        Self::of(key).is_some_and(|correction| correction.default.is_some())
    }
}

/// A key's own name, whether or not it was written under [`TABLE`].
pub(super) fn without_table(name: &str) -> &str {
    let within = name
        .strip_prefix(TABLE)
        .and_then(|rest| rest.strip_prefix('.'));
    within.unwrap_or(name)
}
