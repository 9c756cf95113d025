//! Where each of a device's values comes from.

use std::ops::Deref;
use std::sync::Arc;

/// The source of a value that [`Device::set`] changed.
pub(super) const OVERRIDDEN: &str = "set by the user";

/// One for each key. Every prediction asks whether any is fitted or overridden, so those are counted.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Sources {
    all: Vec<Arc<str>>,
    fitted: usize,
    overridden: usize,
}

pub(super) fn is_fit(source: &str) -> bool {
    source.starts_with("fitted")
}

impl Sources {
    pub fn blank(keys: usize) -> Self {
        Self {
            all: vec![Arc::default(); keys],
            fitted: 0,
            overridden: 0,
        }
    }

    pub fn set(&mut self, key: usize, source: &str) {
        let old = std::mem::replace(&mut self.all[key], source.into());
        self.fitted = self.fitted + usize::from(is_fit(source)) - usize::from(is_fit(&old));
        self.overridden =
            self.overridden + usize::from(source == OVERRIDDEN) - usize::from(&*old == OVERRIDDEN);
    }

    pub fn any_is_fitted(&self) -> bool {
        self.fitted > 0
    }

    pub fn any_is_overridden(&self) -> bool {
        self.overridden > 0
    }
}

impl Deref for Sources {
    type Target = [Arc<str>];

    fn deref(&self) -> &[Arc<str>] {
        &self.all
    }
}
