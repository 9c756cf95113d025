//! A kernel whose wave streams are known, together with its parameters.

use crate::device::Value;
use crate::kernel::Description;
use crate::kernel::compiled::{Bound, Invocation};
use crate::work::Program;
use crate::{Arch, LaunchKind, Result};
use indexmap::IndexMap;
use std::sync::Arc;

/// A kernel that either engine can run. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Kernel {
    source: Source,
    params: Vec<(String, String)>,
}

#[derive(Debug, Clone)]
enum Source {
    Described(Description),
    Compiled(Arc<Invocation>),
}

impl From<Description> for Kernel {
    fn from(description: Description) -> Self {
        Self {
            source: Source::Described(description),
            params: Vec::new(),
        }
    }
}

impl From<Invocation> for Kernel {
    fn from(invocation: Invocation) -> Self {
        Self {
            source: Source::Compiled(Arc::new(invocation)),
            params: Vec::new(),
        }
    }
}

impl Kernel {
    /// The same kernel with one parameter set. The value is checked when the kernel is predicted.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.params.retain(|(known, _)| known != name);
        self.params.push((name.to_owned(), value.to_string()));
        self
    }

    pub(crate) fn with_all(self, params: &[(String, String)]) -> Self {
        let set = |kernel: Self, (name, value): &(String, String)| kernel.with(name, value);
        params.iter().fold(self, set)
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        match &self.source {
            Source::Described(description) => description.name(),
            Source::Compiled(invocation) => invocation.name(),
        }
    }

    /// The family that its description states. A compiled kernel has only its name.
    pub(crate) fn family(&self) -> Option<&str> {
        match &self.source {
            Source::Described(description) => Some(description.family()),
            Source::Compiled(_) => None,
        }
    }

    /// The parameters that have been set, as names and values.
    pub fn params(&self) -> &[(String, String)] {
        &self.params
    }

    /// What a kernel shares with its clones, and with no kernel that runs differently.
    pub(crate) fn identity(&self) -> (usize, &[(String, String)]) {
        let address = match &self.source {
            Source::Described(description) => description.text().as_ptr().addr(),
            Source::Compiled(invocation) => Arc::as_ptr(invocation).addr(),
        };
        (address, &self.params)
    }

    /// The names that [`Self::with`] takes, and so those that a sweep can vary.
    pub(crate) fn parameter_names(&self) -> Vec<&str> {
        match &self.source {
            Source::Described(description) => {
                let parameters = description.parameters().iter();
                parameters.map(|known| known.name.as_str()).collect()
            }
            Source::Compiled(invocation) => invocation.parameter_names(),
        }
    }

    /// The value of each parameter, the defaults included.
    pub(crate) fn values(&self, arch: Arch) -> Result<IndexMap<String, Value>> {
        match &self.source {
            Source::Described(description) => description.values(&self.params, arch),
            Source::Compiled(invocation) => {
                let values = invocation.values(&self.params)?.into_iter();
                Ok(values
                    .map(|(name, value)| (name, Value::Number(value as f64)))
                    .collect())
            }
        }
    }

    /// How the kernel is launched unless the user says otherwise.
    pub(crate) fn launch_kind(&self) -> LaunchKind {
        match &self.source {
            Source::Described(description) => description.launch_kind().unwrap_or_default(),
            Source::Compiled(_) => LaunchKind::default(),
        }
    }

    pub(crate) fn program(&self, arch: Arch) -> Result<Arc<dyn Program>> {
        match &self.source {
            Source::Described(description) => description.bind(&self.params, arch),
            Source::Compiled(invocation) => Ok(Arc::new(invocation.bind(&self.params, arch)?)),
        }
    }

    pub(crate) fn is_compiled(&self) -> bool {
        matches!(self.source, Source::Compiled(_))
    }

    /// The program with its instructions, if the kernel is a compiled one.
    pub(crate) fn compiled(&self, arch: Arch) -> Option<Result<Bound>> {
        match &self.source {
            Source::Described(_) => None,
            Source::Compiled(invocation) => Some(invocation.bind(&self.params, arch)),
        }
    }
}
