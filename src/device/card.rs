//! The card that a recording comes from.

use serde::Serialize;
use std::fmt;

/// What a recording says about the card that it comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Card {
    /// The product name, such as `MI100` or `GeForce GTX 260`.
    pub product: Option<String>,
    /// The compiler target, such as `gfx90a`, whether wavecast models it or not.
    pub target: Option<String>,
    /// The number of compute units.
    pub cus: Option<u32>,
}

impl Card {
    /// An empty text, or no compute units, stands for what is not known.
    pub(crate) fn new(product: &str, target: &str, cus: Option<u32>) -> Self {
        // A target may carry its features, as in `gfx90a:sramecc+:xnack-`.
        let target = target.split(':').next().unwrap_or_default();
        let known = |text: String| Some(text).filter(|text| !text.is_empty());
        Self {
            product: known(product.to_owned()),
            target: known(target.to_lowercase()),
            cus: cus.filter(|&cus| cus > 0),
        }
    }

    /// The product's name in lower case, without spaces.
    pub(super) fn product_key(&self) -> String {
        let product = self.product.as_deref().unwrap_or_default();
        product.to_lowercase().replace(' ', "")
    }

    /// Whether the recording says nothing of its card.
    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }
}

/// As in `MI100 (gfx908, 120 CUs)`, less what is not known.
impl fmt::Display for Card {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cus = self.cus.map(|cus| format!("{cus} CUs"));
        let facts = [&self.product, &self.target, &cus];
        let facts: Vec<&str> = facts.into_iter().filter_map(Option::as_deref).collect();
        match &facts[..] {
            [] => out.write_str("an unknown card"),
            [only] => out.write_str(only),
            [name, rest @ ..] => write!(out, "{name} ({})", rest.join(", ")),
        }
    }
}
