//! Counter values in half the memory of `f64`s, with no loss: they are most of a long trace.

/// Words from here up stand for the wide values, in order.
const FIRST_WIDE: u32 = 0xff00_0000;
const MISSING: u32 = u32::MAX;

/// A word for each value. Most are small whole numbers, which the word holds itself.
#[derive(Debug, Clone, Default)]
pub(super) struct Packed {
    words: Box<[u32]>,
    wide: Box<[f64]>,
}

impl Packed {
    /// NaN stands for a value that is missing.
    pub fn new(values: &[f64]) -> Self {
        let mut wide = Vec::new();
        let word = |&value: &f64| match value as u32 {
            whole if f64::from(whole) == value && whole < FIRST_WIDE => whole,
            _ if value.is_nan() => MISSING,
            _ => {
                wide.push(value);
                FIRST_WIDE + (wide.len() - 1) as u32
            }
        };
        Self {
            words: values.iter().map(word).collect(),
            wide: wide.into(),
        }
    }

    /// `None` if it is missing, or past the last.
    pub fn get(&self, index: usize) -> Option<f64> {
        let word = *self.words.get(index)?;
        match word.checked_sub(FIRST_WIDE) {
            None => Some(word.into()),
            Some(place) => self.wide.get(place as usize).copied(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_comes_back_exactly() {
        let edge = f64::from(FIRST_WIDE);
        let values = [
            0.0,
            7.0,
            0.25,
            -3.0,
            edge - 1.0,
            edge,
            f64::NAN,
            u32::MAX.into(),
            1e19,
        ];
        let packed = Packed::new(&values);
        for (index, value) in values.into_iter().enumerate() {
            assert_eq!(
                packed.get(index),
                Some(value).filter(|value| !value.is_nan())
            );
        }
        assert_eq!(packed.get(values.len()), None);
    }
}
