//! A map from addresses, in order of insertion, that is quick while they keep rising.
//!
//! Most workgroups go through memory upwards, and hashing each line would take longer than the rest
//! of their analysis.

use rustc_hash::FxHashMap;

#[derive(Debug)]
pub(super) struct Table<T> {
    keys: Vec<u64>,
    values: Vec<T>,
    /// Empty for as long as the keys rise.
    places: FxHashMap<u64, u32>,
    highest: u64,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<T> Table<T> {
    pub fn with_capacity(room: usize) -> Self {
        Self {
            keys: Vec::with_capacity(room),
            values: Vec::with_capacity(room),
            places: FxHashMap::default(),
            highest: 0,
        }
    }

    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        self.keys.iter().copied().zip(&self.values)
    }

    /// The place of a key, which is most likely `guess`.
    #[inline]
    pub fn place(&self, key: u64, guess: usize) -> Option<usize> {
        if self.keys.get(guess) == Some(&key) {
            return Some(guess);
        }
        if key > self.highest {
            return None;
        }
        match self.places.is_empty() {
            true if self.keys.first() > Some(&key) => None,
            true => self.keys.binary_search(&key).ok(),
            false => self.places.get(&key).map(|&place| place as usize),
        }
    }

    pub fn get(&self, key: u64) -> Option<&T> {
        self.place(key, 0).map(|place| &self.values[place])
    }

    #[inline]
    pub fn get_mut(&mut self, key: u64) -> Option<&mut T> {
        let latest = self.keys.len().wrapping_sub(1);
        self.place(key, latest).map(|place| &mut self.values[place])
    }

    /// The value of a key, and whether it was there before.
    #[inline]
    pub fn get_or_insert(&mut self, key: u64, new: impl FnOnce() -> T) -> (&mut T, bool) {
        let count = self.keys.len();
        if let Some(place) = self.place(key, count.wrapping_sub(1)) {
            return (&mut self.values[place], true);
        }
        if !self.places.is_empty() {
            self.places.insert(key, count as u32);
        } else if key < self.highest {
            self.places.reserve(self.keys.capacity());
            (self.places).extend(self.keys.iter().copied().chain([key]).zip(0..));
        }
        self.highest = self.highest.max(key);
        self.keys.push(key);
        (self.values.push_mut(new()), false)
    }

    pub fn retain(&mut self, keeps: impl Fn(&T) -> bool) {
        let Self { keys, values, .. } = std::mem::take(self);
        for (key, value) in keys.into_iter().zip(values).filter(|own| keeps(&own.1)) {
            self.get_or_insert(key, || value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::draw;

    #[test]
    fn it_agrees_with_a_plain_list_however_long_the_keys_rise() {
        for rising in [0, 1, 50, 300] {
            let (mut table, mut list) = (Table::default(), Vec::new());
            for step in 0..300 {
                let key = if step < rising {
                    step / 2 * 3
                } else {
                    draw(step, 200)
                };
                let known = list.iter().position(|&own| own == key);
                assert_eq!(table.place(key, 7), known);
                let (&mut place, was_there) = table.get_or_insert(key, || list.len());
                assert_eq!(
                    (place, was_there),
                    (known.unwrap_or(list.len()), known.is_some())
                );
                list.extend(known.is_none().then_some(key));
            }
            assert_eq!(table.keys(), list);
        }
    }
}
