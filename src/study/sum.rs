//! A sum that is the same in whatever order its terms come, as one of floating-point numbers is not.

use std::ops::AddAssign;

/// Every `f64` of at least 1 is a whole number of these steps, and a sum reaches beyond 10²².
const STEPS_IN_ONE: f64 = (1u64 << 52) as f64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sum(i128);

impl Sum {
    pub fn value(self) -> f64 {
        self.0 as f64 / STEPS_IN_ONE
    }

    pub fn of(terms: impl IntoIterator<Item = f64>) -> f64 {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum += term.into());
        sum.value()
    }
}

impl From<f64> for Sum {
    fn from(term: f64) -> Self {
        Self((term * STEPS_IN_ONE) as i128)
    }
}

impl AddAssign for Sum {
    fn add_assign(&mut self, more: Self) {
        self.0 = self.0.saturating_add(more.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_terms_count_before_and_after_a_large_one() {
        let large = 2f64.powi(53);
        assert_eq!(Sum::of([large, 1.0, 1.0]), large + 2.0);
        assert_eq!(Sum::of([1.0, 1.0, large]), large + 2.0);
        assert_eq!(Sum::of([1234.567]), 1234.567);
    }
}
