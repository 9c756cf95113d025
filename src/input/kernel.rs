//! A kernel whose wave streams are known, or a library operator, together with its parameters.

use super::source::{Settings, Variants};
use crate::device::Value;
use crate::kernel::Description;
use crate::kernel::compiled::{Bound, Invocation, Outline};
use crate::kernel::expr::{Literals, Names, Number, Parser, has_point};
use crate::kernel::operator::{Operator, Signature};
use crate::trace::Operation;
use crate::work::{Launch, Program};
use crate::{Arch, Error, LaunchKind, Result};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// A kernel that either engine can run, or a library operator for the analytic one. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Kernel {
    form: Form,
    params: Arc<Settings>,
    /// What its parameters are unless they are set. Each may use those before it.
    defaults: Option<Arc<Settings>>,
    /// The name that the compiler gave a kernel in source, at these parameters.
    compiled_name: Option<Arc<str>>,
}

#[derive(Debug, Clone)]
enum Form {
    Described(Description),
    Compiled(Arc<Invocation>),
    Source(Arc<(Variants, Launches)>),
    /// With the number of kernels that its call launched, if it is one of those in a trace.
    Operator(&'static Signature, Option<u32>),
}

/// The launch of each variant that has been asked for, so that showing it needs no compiled code.
type Launches = Mutex<FxHashMap<(Arch, Settings), Option<Launch>>>;

/// What two kernels have in common only if their waves do the same, whatever else is set.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint {
    address: usize,
    /// Of the assembly, where macros decide it.
    digest: Option<[u8; 32]>,
    settings: Settings,
}

impl From<Description> for Kernel {
    fn from(description: Description) -> Self {
        Self::of(Form::Described(description))
    }
}

impl From<Invocation> for Kernel {
    fn from(invocation: Invocation) -> Self {
        Self::of(Form::Compiled(Arc::new(invocation)))
    }
}

impl From<Variants> for Kernel {
    fn from(variants: Variants) -> Self {
        Self::of(Form::Source(Arc::new((variants, Launches::default()))))
    }
}

impl Kernel {
    fn of(form: Form) -> Self {
        Self {
            form,
            params: Arc::default(),
            defaults: None,
            compiled_name: None,
        }
    }

    /// A shipped description or a library operator, by its name.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn shipped(name: &str) -> Result<Self> {
        match Signature::find(name) {
            Some(operator) => Ok(Self::of(Form::Operator(operator, None))),
            None => Description::shipped(name).map(Self::from),
        }
    }

    /// One of so many kernels that an operator launched.
    pub(super) fn of_traced(operation: &Operation, kernels: u32) -> Self {
        let signature = Signature::of_traced(operation.operator);
        Self::of(Form::Operator(signature, Some(kernels))).with_all(&operation.params)
    }

    pub(crate) fn is_operator(&self) -> bool {
        matches!(self.form, Form::Operator(..))
    }

    /// Its shape, if it is a library operator.
    pub(crate) fn operator(&self) -> Option<Result<Operator>> {
        let Form::Operator(signature, kernels) = self.form else {
            return None;
        };
        Some(signature.bind(&self.params).map(|own| own.among(kernels)))
    }

    /// Finds a parameter that is not valid.
    pub(crate) fn check(&self, arch: Arch) -> Result<()> {
        (self.operator()).map_or_else(|| self.program(arch).map(drop), |own| own.map(drop))
    }

    /// The same kernel with one parameter set. The value is checked when the kernel is predicted.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        let params = Arc::make_mut(&mut self.params);
        params.retain(|(known, _)| known != name);
        params.push((name.to_owned(), value.to_string()));
        self.compiled_name = None;
        self
    }

    pub(crate) fn with_all(self, params: &[(String, String)]) -> Self {
        let set = |kernel: Self, (name, value): &(String, String)| kernel.with(name, value);
        params.iter().fold(self, set)
    }

    pub(super) fn with_defaults(mut self, defaults: &[(String, String)]) -> Self {
        self.defaults = Some(Arc::new(defaults.to_vec()));
        self
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        match &self.form {
            Form::Described(description) => description.name(),
            Form::Compiled(invocation) => invocation.name(),
            Form::Source(source) => self.compiled_name.as_deref().unwrap_or(source.0.name()),
            Form::Operator(signature, _) => signature.name,
        }
    }

    /// Compiles a kernel in source, and so learns its full name.
    pub(crate) fn named(mut self, arch: Arch) -> Result<Self> {
        if let Form::Source(source) = &self.form {
            self.compiled_name = Some(
                source
                    .0
                    .invocation(&self.settings(), &self.params, arch)?
                    .name()
                    .into(),
            );
        }
        Ok(self)
    }

    /// The family that its description states. A compiled kernel has only its name.
    pub(crate) fn family(&self) -> Option<&str> {
        match &self.form {
            Form::Described(description) => Some(description.family()),
            _ => None,
        }
    }

    /// The parameters that have been set, as names and values.
    pub fn params(&self) -> &[(String, String)] {
        &self.params
    }

    /// Those and the defaults, as they are written.
    fn written(&self) -> Settings {
        let all = self.defaults().iter().chain(self.params()).cloned();
        Vec::from_iter(all.collect::<IndexMap<_, _>>())
    }

    /// The same with each expression of integers worked out. A real one is left for the compiler.
    pub(crate) fn settings(&self) -> Settings {
        let (mut all, mut names) = (self.written(), Names::default());
        for (name, text) in &mut all {
            let value = names.number(text, Literals::Counts);
            if names.define(name, text).is_ok()
                && let (Ok(Number::Whole(value)), false) = (value, has_point(text))
            {
                *text = value.to_string();
            }
        }
        all
    }

    fn defaults(&self) -> &[(String, String)] {
        self.defaults.as_deref().map_or(&[], Vec::as_slice)
    }

    /// The macros and parameters of its launch file.
    pub(super) fn default_names(&self) -> Vec<&str> {
        self.defaults().iter().map(|(name, _)| &**name).collect()
    }

    /// What a kernel shares with its clones, and with no kernel that runs differently.
    pub(crate) fn identity(&self) -> (usize, &[(String, String)]) {
        let address = match &self.form {
            Form::Described(description) => description.text().as_ptr().addr(),
            Form::Compiled(invocation) => Arc::as_ptr(invocation).addr(),
            Form::Source(source) => Arc::as_ptr(source).addr(),
            // A traced call has parameters of its own, and keeps them wherever it is copied.
            Form::Operator(_, Some(_)) => Arc::as_ptr(&self.params).addr(),
            Form::Operator(signature, None) => std::ptr::from_ref(*signature).addr(),
        };
        (address, &self.params)
    }

    pub(super) fn fingerprint(&self, arch: Arch) -> Result<Fingerprint> {
        let (digest, settings) = match &self.form {
            Form::Described(_) | Form::Operator(..) => (None, self.params.to_vec()),
            Form::Compiled(invocation) => (None, self.settings_for(invocation)),
            Form::Source(source) => {
                let invocation = source.0.invocation(&self.settings(), &self.params, arch)?;
                (invocation.digest(), self.settings_for(&invocation))
            }
        };
        Ok(Fingerprint {
            address: self.identity().0,
            digest,
            settings,
        })
    }

    /// The names that [`Self::with`] is known to take, and so those that a sweep can vary.
    pub(crate) fn parameter_names(&self) -> Vec<&str> {
        let own = match &self.form {
            Form::Described(description) => {
                let parameters = description.parameters().iter();
                parameters.map(|known| known.name.as_str()).collect()
            }
            Form::Compiled(invocation) => invocation.parameter_names(),
            Form::Source(source) => source.0.call.names(),
            Form::Operator(signature, _) => {
                signature.parameters.iter().map(|own| own.name).collect()
            }
        };
        let defaults = self.defaults().iter().map(|(name, _)| name.as_str());
        Vec::from_iter(defaults.chain(own).collect::<IndexSet<_>>())
    }

    /// Whether a parameter of this name goes to the compiler.
    pub(crate) fn has_macro(&self, name: &str) -> bool {
        matches!(&self.form, Form::Source(source) if source.0.is_macro(name))
    }

    pub(crate) fn takes(&self, name: &str) -> bool {
        self.has_macro(name) || self.parameter_names().contains(&name)
    }

    /// The value of each parameter, the defaults included.
    pub(crate) fn values(&self, arch: Arch) -> Result<IndexMap<String, Value>> {
        match &self.form {
            Form::Described(description) => description.values(&self.params, arch),
            Form::Operator(signature, _) => signature.values(&self.params),
            Form::Compiled(invocation) => {
                let values = invocation.values(&self.settings_for(invocation))?;
                let number = |(name, value): (&str, _)| (name.to_owned(), Value::Number(value));
                Ok(values.values().map(number).collect())
            }
            Form::Source(_) => {
                let typed = |(name, text): (String, String)| {
                    (name, text.parse().map_or(Value::Word(text), Value::Number))
                };
                Ok(self.settings().into_iter().map(typed).collect())
            }
        }
    }

    /// Those that a call is to be given. It refuses any that nothing else uses either.
    fn settings_for(&self, invocation: &Invocation) -> Settings {
        if self.defaults.is_none() {
            return self.params.to_vec();
        }
        let (all, mut used, mut settings) =
            (self.written(), invocation.parameter_names(), Vec::new());
        // A value may be an expression of those before it.
        for setting @ (name, text) in all.iter().rev() {
            if used.contains(&name.as_str()) || !self.takes(name) {
                used.extend(Parser::new(text).names());
                settings.push(setting.clone());
            }
        }
        settings.reverse();
        settings
    }

    /// How the kernel is launched unless the user says otherwise.
    pub(crate) fn launch_kind(&self) -> LaunchKind {
        match &self.form {
            Form::Described(description) => description.launch_kind().unwrap_or_default(),
            _ => LaunchKind::default(),
        }
    }

    /// `None` if the kernel has no valid launch.
    pub(crate) fn launch(&self, arch: Arch) -> Option<Launch> {
        let known = match &self.form {
            Form::Source(source) => {
                let launches = source.1.lock().unwrap_or_else(PoisonError::into_inner);
                launches.get(&(arch, self.params.to_vec())).copied()
            }
            _ => None,
        };
        known.unwrap_or_else(|| Some(*self.interpreted(arch).ok()?.launch()))
    }

    pub(crate) fn program(&self, arch: Arch) -> Result<Arc<dyn Program>> {
        match &self.form {
            Form::Described(description) => description.bind(&self.params, arch),
            Form::Compiled(invocation) => Ok(self.bind(invocation, arch)?.into_program()),
            Form::Source(source) => Ok(self.bind_variant(source, arch)?.into_program()),
            Form::Operator(signature, _) => Err(Error::invalid(format!(
                "`{}` is a library operator, whose instructions and addresses are not known; only the \
                 analytic engine can time it",
                signature.name
            ))),
        }
    }

    /// The same, but never from the emulator, for a look at a few waves.
    pub(crate) fn interpreted(&self, arch: Arch) -> Result<Arc<dyn Program>> {
        match self.compiled(arch) {
            Some(bound) => Ok(Arc::new(bound?)),
            None => self.program(arch),
        }
    }

    fn bind(&self, invocation: &Invocation, arch: Arch) -> Result<Bound> {
        invocation.bind(&self.settings_for(invocation), arch)
    }

    fn bind_variant(
        &self,
        (variants, launches): &(Variants, Launches),
        arch: Arch,
    ) -> Result<Bound> {
        let invocation = variants.invocation(&self.settings(), &self.params, arch);
        let bound = invocation.and_then(|invocation| self.bind(&invocation, arch));
        let launch = bound.as_ref().ok().map(|bound| *bound.launch());
        let mut launches = launches.lock().unwrap_or_else(PoisonError::into_inner);
        launches.insert((arch, self.params.to_vec()), launch);
        bound
    }

    /// [`Invocation::at_rest`], for a kernel from a compiled file.
    pub(crate) fn at_rest(&self) -> Option<(Outline, Launch, &Path)> {
        match &self.form {
            Form::Compiled(invocation) => invocation.at_rest(&self.settings_for(invocation)).ok(),
            _ => None,
        }
    }

    /// Whether it is compiled, or will be.
    pub(crate) fn is_compiled(&self) -> bool {
        matches!(self.form, Form::Compiled(_) | Form::Source(_))
    }

    /// The compiler that was chosen for its source.
    pub(crate) fn compiler(&self) -> Option<std::path::PathBuf> {
        match &self.form {
            Form::Source(source) => source.0.file.chosen_compiler(),
            _ => None,
        }
    }

    pub(crate) fn is_source(&self) -> bool {
        matches!(self.form, Form::Source(_))
    }

    /// The program with its instructions, if the kernel is a compiled one.
    pub(crate) fn compiled(&self, arch: Arch) -> Option<Result<Bound>> {
        match &self.form {
            Form::Described(_) | Form::Operator(..) => None,
            Form::Compiled(invocation) => Some(self.bind(invocation, arch)),
            Form::Source(source) => Some(self.bind_variant(source, arch)),
        }
    }
}
