//! Reading and changing a device's parameters by their keys.

use super::sources::{Provenance, Source};
use super::{Correction, Device, KEYS, Key, Override, Value, partition};
use crate::work::Arch;
use crate::{Error, Result};
use serde::Serialize;
use std::sync::Arc;

/// One parameter of a device, as shown to users.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// The name that [`Device::set`] takes.
    pub key: &'static str,
    /// The value, in `unit`.
    pub value: Value,
    /// The unit; empty for a word.
    pub unit: &'static str,
    /// Where the value comes from. A shipped one starts with `datasheet`, `recorded`, `fitted` or
    /// `assumed`.
    pub source: &'a str,
    /// What the parameter means.
    pub meaning: &'static str,
    /// Why the model needs it, if it is no property of the hardware.
    pub empirical: Option<&'static Correction>,
    #[serde(skip)]
    pub(super) provenance: Provenance,
}

impl Parameter<'_> {
    /// Whether calibration fits this parameter.
    pub fn is_fitted(&self) -> bool {
        self.provenance == Provenance::Fitted
    }

    /// Whether [`Device::set`] changed it.
    pub fn is_overridden(&self) -> bool {
        self.provenance == Provenance::Overridden
    }
}

impl Device {
    /// The short name, such as `mi210`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// One line on what the device is.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The instruction set.
    pub fn arch(&self) -> Arch {
        self.arch
    }

    /// Whether any of its values was fitted to recordings.
    pub fn is_calibrated(&self) -> bool {
        self.sources.any_is(Provenance::Fitted)
    }

    /// Whether [`Device::set`] changed any of its values, or its file did to another card's fit.
    pub(crate) fn is_overridden(&self) -> bool {
        let mut fits = self.record.interval.values();
        self.is_altered && fits.all(|fit| fit.device != self.name())
            || self.sources.any_is(Provenance::Overridden)
    }

    /// The keys that [`Device::set`] has changed.
    pub(crate) fn overridden_keys(&self) -> impl Iterator<Item = &'static Key> {
        let searched = KEYS.len() * usize::from(self.sources.any_is(Provenance::Overridden));
        let sourced = KEYS.iter().zip(self.sources.iter()).take(searched);
        sourced.filter_map(|(key, source)| source.is(Provenance::Overridden).then_some(key))
    }

    /// Whether [`Device::set`] has multiplied a key that was 0.
    pub(crate) fn is_factor_on_zero(&self, key: &Key) -> bool {
        let mut sourced = KEYS.iter().zip(self.sources.iter());
        sourced.any(|(own, source)| std::ptr::eq(own, key) && source.is_factor_on_zero())
    }

    /// Whether its watts rest on recordings of this architecture's power, and not on assumptions.
    pub fn has_recorded_power(&self) -> bool {
        self.is_fitted("power.die_clock_pj")
    }

    /// Whether a calibration has given a key its value.
    pub(crate) fn is_fitted(&self, key: &str) -> bool {
        Key::find(key).is_ok_and(|(index, _)| self.sources[index].is(Provenance::Fitted))
    }

    /// Whether a key has the value that was fitted on a card of another architecture.
    pub(crate) fn borrows(&self, key: &str) -> bool {
        Key::find(key).is_ok_and(|(index, _)| self.sources[index].is(Provenance::Borrowed))
    }

    /// Every parameter, in a fixed order.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        let sourced = KEYS.iter().zip(self.sources.iter());
        sourced.map(|(key, source)| Parameter {
            key: key.name,
            value: key.value(self),
            unit: key.unit,
            source: source.text(),
            meaning: key.meaning,
            empirical: Correction::of(key.name),
            provenance: source.provenance(),
        })
    }

    /// The value of a numeric parameter.
    pub fn number(&self, key: &str) -> Option<f64> {
        match Key::find(key).ok()?.1.value(self) {
            Value::Number(number) => Some(number),
            Value::Word(_) => None,
        }
    }

    /// Changes one parameter to a number, a word, or a factor such as `1.2x`. A factor on a count
    /// is rounded to a whole number.
    ///
    /// # Errors
    /// If the key is unknown or the value is not valid for it. The device is then unchanged.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let source =
            match value.trim().ends_with(['x', 'X']) && self.number(key.trim()) == Some(0.0) {
                true => Source::factor_on_zero(),
                false => Source::overridden(),
            };
        self.set_from(key, value, &source)
    }

    /// As [`Device::set`], with a number or an [`Override`] in place of the text.
    ///
    /// ```
    /// use wavecast::device::{Device, Override};
    ///
    /// let mut device = Device::shipped("mi210")?;
    /// device.apply("clock_mhz", 1500)?;
    /// device.apply("cus", Override::Times(0.5))?;
    /// assert_eq!((device.number("clock_mhz"), device.number("cus")), (Some(1500.0), Some(52.0)));
    /// # Ok::<(), wavecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Device::set`].
    pub fn apply(&mut self, key: &str, value: impl Into<Override>) -> Result<()> {
        self.set(key, &value.into().to_string())
    }

    /// As [`Device::set`], for a value that has a source of its own.
    pub(crate) fn set_from(&mut self, key: &str, value: &str, source: &Source) -> Result<()> {
        let (_, key) = Key::find(key.trim()).map_err(Error::Invalid)?;
        let text = value.trim();
        let factor = text.strip_suffix(['x', 'X']).map(str::parse::<f64>);
        let value = match (key.value(self), factor, text.parse()) {
            (Value::Number(old), Some(Ok(factor)), _) if key.whole => {
                Value::Number((old * factor).round())
            }
            (Value::Number(old), Some(Ok(factor)), _) => Value::Number(old * factor),
            (Value::Number(_), _, Ok(number)) => Value::Number(number),
            _ => Value::Word(text.to_owned()),
        };
        let mut changed = self.clone();
        let stored = match key.name {
            partition::KEY => changed.partition(&value, source),
            name => changed.assign(name, &value, source),
        };
        stored.map_err(Error::Invalid)?;
        changed.check().map_err(Error::Invalid)?;
        *self = changed;
        Ok(())
    }

    /// Stores a value together with its source.
    pub(crate) fn assign(
        &mut self,
        key: &str,
        value: &Value,
        source: &Source,
    ) -> std::result::Result<(), String> {
        let (index, key) = Key::find(key)?;
        key.store(self, value)?;
        Arc::make_mut(&mut self.sources).set(index, source);
        Ok(())
    }

    pub(crate) fn rename(&mut self, name: &str, summary: &str) {
        self.name = name.into();
        self.summary = summary.into();
    }

    /// The rules that a range alone cannot state.
    pub(super) fn check(&self) -> std::result::Result<(), String> {
        let sizes = [
            ("l1.line_bytes", self.l1.line),
            ("l2.line_bytes", self.l2.line),
            ("l2.interleave_bytes", self.l2.interleave),
        ];
        let (cap, idle) = (self.power.cap.0, self.power.idle.0);
        if cap > 0.0 && cap <= idle {
            return Err(format!(
                "`power.cap_w` must be above `power.idle_w`, {idle}, or 0 for no limit, not {cap}"
            ));
        }
        match sizes.into_iter().find(|(_, size)| !size.is_power_of_two()) {
            Some((key, size)) => Err(format!("`{key}` must be a power of two, not {size}")),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Bytes;

    fn mi210() -> Device {
        Device::shipped("mi210").unwrap()
    }

    #[test]
    fn a_factor_scales_and_rounds_counts() {
        let mut device = mi210();
        device.set("cus", "1.1x").unwrap();
        device.set("l2.size_kib", "0.5x").unwrap();
        assert_eq!(device.chip.cus, 114);
        assert_eq!(device.l2.size, Bytes(4.0 * 1024.0 * 1024.0));
    }

    #[test]
    fn more_channels_give_l2_bandwidth_and_nothing_else() {
        let mut device = mi210();
        device.set("l2.channels", "64").unwrap();
        assert_eq!(device.l2_bandwidth() / mi210().l2_bandwidth(), 2.0);
        let changed: Vec<_> = device
            .parameters()
            .filter(Parameter::is_overridden)
            .collect();
        assert_eq!(changed.len(), 1);
    }

    #[test]
    fn bad_values_are_refused_and_change_nothing() {
        let cases = [
            ("cus", "0", "from 1 to"),
            ("cus", "-2x", "from 1 to"),
            ("cus", "3.5", "whole number"),
            ("clock_mhz", "NaN", "from 1 to"),
            ("clock_mhz", "1e300", "from 1 to"),
            ("clock_mhz", "fast", "must be a number"),
            ("l2.line_bytes", "96", "power of two"),
            ("l2.hash", "crc", "bit masks"),
            ("empirical.cus", "1", "not in [empirical]"),
            (
                "dram.bandwith_gbs",
                "1",
                "did you mean `dram.bandwidth_gbs`",
            ),
        ];
        for (key, value, cause) in cases {
            let mut device = mi210();
            let message = device.set(key, value).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
            assert_eq!(device, mi210());
        }
    }

    #[test]
    fn only_timing_keys_keep_an_analysis_valid() {
        let mut device = mi210();
        device.set("dram.bandwidth_gbs", "2x").unwrap();
        assert!(device.analyses_like(&mi210()));
        device.set("l2.hash", "0x100,0x200").unwrap();
        assert!(!device.analyses_like(&mi210()));
    }
}
