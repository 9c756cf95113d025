//! One point of a space that a tuner searches in its own way.

use super::Axis;
use super::grid::Grid;
use crate::input::{Basis, Workload};
use crate::{Error, Result};
use std::sync::Arc;

impl Workload {
    /// The same workload with some kernel parameters, macros or device keys set, as at a point of a
    /// [`Sweep`](super::Sweep). Variants of one workload reuse each other's address analysis where
    /// their code, their launch and the shape of the caches are the same.
    ///
    /// # Errors
    /// If a name is none of those or has been set, or a key's value is not valid.
    pub fn at(
        &self,
        values: impl IntoIterator<Item = (impl AsRef<str>, impl ToString)>,
    ) -> Result<Self> {
        let axis = |(name, value): (_, _)| Axis::new(AsRef::<str>::as_ref(&name), [value]);
        let axes = Vec::from_iter(values.into_iter().map(axis));
        let (grid, mut variant) = (Grid::for_any_engine(&axes, self)?, self.clone());
        if grid.devices().is_some() && self.jobs.iter().any(|job| job.basis() == Basis::Counters) {
            return Err(Error::in_file(
                &self.name,
                "only `what-if` and `sweep` carry a profile to another device",
            ));
        }
        // Launches that shared a device go on doing so, or their repeats would not be known as such.
        let mut changed = None;
        for (job, base) in variant.jobs.iter_mut().zip(&self.jobs) {
            *job = grid.job(base, 0)?;
            changed.take_if(|(from, _)| *from != Arc::as_ptr(&base.device));
            let (_, device) =
                changed.get_or_insert_with(|| (Arc::as_ptr(&base.device), job.device.clone()));
            job.device = device.clone();
        }
        variant.is_variant = true;
        Ok(variant)
    }
}
