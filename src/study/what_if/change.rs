//! The question that a what-if asks.

use crate::device::{Device, Key, Override, Role, Value};
use crate::study::blind::refuse_target;
use crate::{Error, Resources, Result};

/// What differs from the recorded run. By default, nothing.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Change {
    device: Option<Device>,
    overrides: Vec<(String, String)>,
    vgprs: Option<u32>,
    agprs: Option<u32>,
    lds_bytes: Option<u32>,
}

impl Change {
    /// Runs on another device.
    pub fn to(mut self, device: Device) -> Self {
        self.device = Some(device);
        self
    }

    /// Changes a parameter of the device that is run on, as [`Device::set`] does.
    pub fn set(mut self, key: &str, value: &str) -> Self {
        self.overrides
            .push((key.trim().to_owned(), value.to_owned()));
        self
    }

    /// As [`Change::set`], with a number or an [`Override`] in place of the text.
    pub fn apply(self, key: &str, value: impl Into<Override>) -> Self {
        self.set(key, &value.into().to_string())
    }

    /// Gives every kernel this many vector registers per work-item.
    pub fn vgprs(mut self, count: u32) -> Self {
        self.vgprs = Some(count);
        self
    }

    /// Gives every kernel this many accumulation registers per work-item.
    pub fn agprs(mut self, count: u32) -> Self {
        self.agprs = Some(count);
        self
    }

    /// Gives every kernel this much LDS per workgroup.
    pub fn lds_bytes(mut self, bytes: u32) -> Self {
        self.lds_bytes = Some(bytes);
        self
    }

    /// The keys that are set.
    pub(super) fn keys(&self) -> Result<Vec<&'static Key>> {
        let keys = self.overrides.iter().map(|(name, _)| match Key::find(name).map_err(Error::Invalid)?.1 {
            key if key.role == Role::Simulator => Err(Error::invalid(format!(
                "only the simulator reads `{}`; use `wavecast predict --engine sim --set` on a kernel",
                key.name
            ))),
            key => Ok(key),
        });
        keys.collect()
    }

    /// The device that stands in for the recorded one.
    pub(super) fn target(&self, recorded: &Device) -> Result<Device> {
        let mut target = self.device.as_ref().unwrap_or(recorded).clone();
        for (key, value) in &self.overrides {
            target.set(key, value)?;
        }
        Ok(target)
    }

    /// Why counters cannot be carried over from the recorded device, if so.
    pub(super) fn obstacle(&self, recorded: &Device) -> Option<Error> {
        refuse_target(recorded, self.device.as_ref()?).err()
    }

    pub(super) fn alters_kernels(&self) -> bool {
        self.vgprs.or(self.agprs).or(self.lds_bytes).is_some()
    }

    /// Without matrix instructions, a profile's AGPRs are padding or misread VGPRs, and go with them.
    pub(super) fn resources(&self, recorded: Resources, uses_matrix: bool) -> Resources {
        let kept_agprs = if self.vgprs.is_some() && !uses_matrix {
            0
        } else {
            recorded.agprs
        };
        Resources {
            vgprs: self.vgprs.unwrap_or(recorded.vgprs),
            agprs: self.agprs.unwrap_or(kept_agprs),
            lds_bytes: self.lds_bytes.unwrap_or(recorded.lds_bytes),
            ..recorded
        }
    }

    /// A phrase for each part of the change, such as `cus 104 → 208`.
    pub(super) fn describe(&self, card: &str, recorded: &Device, target: &Device) -> Vec<String> {
        let before = self.device.as_ref().unwrap_or(recorded);
        let is_moved = self.device.is_some() || card != recorded.name();
        let moved = is_moved.then(|| format!("{card} → {}", before.name()));
        let pairs = before.parameters().zip(target.parameters());
        let set = pairs
            .filter(|(old, new)| old.value != new.value)
            .map(|(old, new)| {
                let [from, to] = [old.value, new.value].map(|value| match value {
                    Value::Number(number) => (number as f32).to_string(),
                    Value::Word(word) => word,
                });
                format!("{} {from} → {to}", new.key)
            });
        let resources = [
            (self.vgprs, "VGPRs"),
            (self.agprs, "AGPRs"),
            (self.lds_bytes, "bytes of LDS"),
        ];
        let resources = resources
            .into_iter()
            .filter_map(|(count, what)| Some(format!("{} {what}", count?)));
        moved.into_iter().chain(set).chain(resources).collect()
    }
}
