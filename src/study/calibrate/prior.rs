//! Where a fit starts if the device's own values have seen what it is to be tested on.

use super::variable::Variable;
use crate::device::Device;
use indexmap::IndexMap;
use std::sync::LazyLock;

static PRIORS: LazyLock<IndexMap<String, f64>> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../models/priors.toml")).expect("the shipped list is valid")
});

/// The device with nothing left of an earlier fit in the variables. A key that has no prior takes
/// the value of a shipped device of its architecture, none of which fits it.
pub(super) fn unfitted(device: &Device, variables: &[Variable]) -> Device {
    let shipped = (Device::all_shipped().iter()).find(|other| other.arch() == device.arch());
    let mut clean = device.clone();
    for known in device.parameters().filter(|known| known.is_fitted()) {
        let prior = (PRIORS.get(known.key).copied()).or_else(|| shipped?.number(known.key));
        let variable = (variables.iter()).find(|variable| variable.key.name == known.key);
        if let Some((variable, prior)) = variable.zip(prior) {
            variable.store(&mut clean, prior);
        }
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_priors_are_those_of_the_keys_that_a_shipped_device_fits() {
        let parameters = Device::all_shipped().iter().flat_map(Device::parameters);
        let fitted = parameters.filter(|known| known.is_fitted());
        let fitted: std::collections::BTreeSet<_> = fitted.map(|known| known.key).collect();
        assert_eq!(fitted, PRIORS.keys().map(String::as_str).collect());
    }
}
