//! Where each of a device's values comes from.
//!
//! A device file says so in a sentence. That is parsed once, and the model reads only the
//! [`Provenance`].

use std::ops::Deref;
use std::sync::Arc;

const OVERRIDDEN: &str = "set by the user";
const FACTOR_ON_ZERO: &str = "set by the user as a factor on 0";
const BORROWED: &str = "assumed: as fitted on the";

/// The kind of a value's source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Provenance {
    Datasheet,
    Recorded,
    Fitted,
    Assumed,
    /// Fitted on a card of another architecture.
    Borrowed,
    /// Changed by [`Device::set`](super::Device::set).
    Overridden,
    Other,
    /// Only while a file is being read: nothing has given the value yet.
    #[default]
    Unset,
}

/// How a sentence starts for each provenance. The first that fits counts.
const OPENINGS: [(&str, Provenance); 5] = [
    ("datasheet", Provenance::Datasheet),
    ("recorded", Provenance::Recorded),
    ("fitted", Provenance::Fitted),
    (BORROWED, Provenance::Borrowed),
    ("assumed", Provenance::Assumed),
];

/// A provenance, and the sentence that users see and device files store.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Source {
    provenance: Provenance,
    text: Arc<str>,
}

impl Source {
    /// Every source is made here, so a device that is printed and read back has the same ones.
    pub fn parse(text: &str) -> Self {
        let provenance = match text {
            "" => Provenance::Unset,
            OVERRIDDEN | FACTOR_ON_ZERO => Provenance::Overridden,
            _ => (OPENINGS.into_iter())
                .find(|(opening, _)| text.starts_with(opening))
                .map_or(Provenance::Other, |(_, provenance)| provenance),
        };
        Self {
            provenance,
            text: text.into(),
        }
    }

    pub fn overridden() -> Self {
        Self::parse(OVERRIDDEN)
    }

    /// That of a factor which could not change its key.
    pub fn factor_on_zero() -> Self {
        Self::parse(FACTOR_ON_ZERO)
    }

    pub fn is_factor_on_zero(&self) -> bool {
        &*self.text == FACTOR_ON_ZERO
    }

    pub fn borrowed_from(device: &str) -> Self {
        Self::parse(&format!("{BORROWED} {device}"))
    }

    pub fn provenance(&self) -> Provenance {
        self.provenance
    }

    pub fn is(&self, provenance: Provenance) -> bool {
        self.provenance == provenance
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// One for each key. Every prediction asks whether any is fitted or overridden, so they are counted.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Sources {
    all: Vec<Source>,
    /// Indexed by [`Provenance`].
    counts: [usize; Provenance::Unset as usize + 1],
}

impl Sources {
    pub fn blank(keys: usize) -> Self {
        let mut blank = Self {
            all: vec![Source::default(); keys],
            counts: Default::default(),
        };
        blank.counts[Provenance::Unset as usize] = keys;
        blank
    }

    pub fn set(&mut self, key: usize, source: &Source) {
        let old = std::mem::replace(&mut self.all[key], source.clone());
        self.counts[old.provenance as usize] -= 1;
        self.counts[source.provenance as usize] += 1;
    }

    pub fn any_is(&self, provenance: Provenance) -> bool {
        self.counts[provenance as usize] > 0
    }
}

impl Deref for Sources {
    type Target = [Source];

    fn deref(&self) -> &[Source] {
        &self.all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_sentence_gives_its_provenance() {
        for (text, provenance) in [
            ("datasheet: LLVM AMDGPU backend", Provenance::Datasheet),
            ("recorded: mixbench", Provenance::Recorded),
            ("fitted", Provenance::Fitted),
            ("fitted: 90% interval 1 to 2", Provenance::Fitted),
            ("assumed: near the value fitted", Provenance::Assumed),
            ("assumed: as fitted on the mi210", Provenance::Borrowed),
            ("set by the user", Provenance::Overridden),
            ("set by the user's vendor", Provenance::Other),
            ("not fitted", Provenance::Other),
        ] {
            let source = Source::parse(text);
            assert_eq!((source.provenance(), source.text()), (provenance, text));
        }
    }
}
