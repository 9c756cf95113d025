//! A kernel in source with its call, which parameters turn into one compiled kernel after another.

use super::{Settings, SourceFile};
use crate::device::Key;
use crate::kernel::Call;
use crate::kernel::compiled::Invocation;
use crate::{Arch, Result};
use std::sync::Arc;

#[derive(Debug, Clone)]
pub(in crate::input) struct Variants {
    pub file: Arc<SourceFile>,
    /// The kernel's name, or a part of it.
    pub kernel: Option<String>,
    pub call: Call,
    /// The parameters that are macros. Without such a list, any is that the source may use.
    pub macros: Option<Vec<String>>,
}

impl Variants {
    /// What to call the kernel before any variant is compiled.
    pub fn name(&self) -> &str {
        let stem = || self.file.path.file_stem()?.to_str();
        self.kernel.as_deref().or_else(stem).unwrap_or_default()
    }

    pub fn is_macro(&self, name: &str) -> bool {
        let is_defined = || self.file.build.defines.iter().any(|(own, _)| own == name);
        match &self.macros {
            Some(macros) => macros.iter().any(|own| own == name),
            None => is_defined() || Key::find(name).is_err() && self.file.may_use(name),
        }
    }

    /// A `-D` keeps its text, unless one of the `given` parameters replaces it.
    pub fn invocation(
        &self,
        settings: &Settings,
        given: &Settings,
        arch: Arch,
    ) -> Result<Invocation> {
        let has = |all: &Settings, name: &str| all.iter().any(|(own, _)| own == name);
        let is_kept = |name| has(&self.file.build.defines, name) && !has(given, name);
        let macros = settings
            .iter()
            .filter(|(name, _)| self.is_macro(name) && !is_kept(name));
        // Mangled names give the types of arguments, and only debug information those of fields.
        let needs_types =
            self.call.has_fields() || self.call.has_arguments() && self.file.text.has_plain_names;
        let invoke = |with_types| {
            let compiled =
                (self.file).compile(arch, macros.clone().cloned().collect(), with_types)?;
            compiled.invoke(self.kernel.as_deref(), arch, &self.call)
        };
        match invoke(needs_types)? {
            // A plain number may be meant for a struct, which only the compiled signature shows.
            bare if !needs_types && bare.gives_an_unknown_type() => invoke(true),
            invocation => Ok(invocation),
        }
    }
}
