//! Kernel descriptions: a few lines of TOML that say what each work-item does.
//!
//! A description is parsed once (`layout`, `file`, `body`), bound to its parameters and an architecture
//! (`resolve`, `bind`), and then read a wave at a time (`stream`).

mod bind;
mod body;
mod file;
mod kernel;
mod layout;
mod names;
mod pattern;
mod program;
mod resolve;
pub(super) mod scatter;
mod slacks;
mod statement;
mod steady;
mod stream;
#[cfg(test)]
mod tests;

pub use kernel::Parameter;

use crate::device::Value;
use crate::error::{excerpt, suggest};
use crate::files::{MAX_TOML_BYTES, read_text};
use crate::work::Program;
use crate::{Arch, Error, LaunchKind, Result};
use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use kernel::Kernel;
use pattern::Params;
use std::path::Path;
use std::sync::{Arc, LazyLock};

static SHIPPED_FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/models/kernels");

static SHIPPED: LazyLock<Vec<Description>> = LazyLock::new(|| {
    let parse = |file: &include_dir::File<'_>| {
        let text = file.contents_utf8().unwrap_or_default();
        Description::parse(file.path(), text).expect("the shipped kernels are tested to parse")
    };
    let mut all: Vec<_> = SHIPPED_FILES.files().map(parse).collect();
    all.sort_by(|a, b| a.name().cmp(b.name()));
    all
});

/// A kernel written as TOML: parameters, a launch, and what each work-item does. Cheap to clone.
///
/// ```
/// use wavecast::kernel::Description;
///
/// let saxpy = Description::parse("saxpy.toml", r#"
///     format = 1
///     grid = "n"
///     body = "if i < n { load a[i]; load b[i]; fma_f32; store b[i] }"
///     parameters.n = { default = 1e6, meaning = "Elements" }
///     arrays = { a.element = 4, b.element = 4 }
/// "#)?;
/// assert_eq!(saxpy.name(), "saxpy");
/// assert_eq!(saxpy.parameters()[0].default, "1000000");
/// # Ok::<(), wavecast::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Description(Arc<Kernel>);

impl Description {
    /// The kernel that ships under this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn shipped(name: &str) -> Result<Self> {
        let found = SHIPPED.iter().find(|kernel| kernel.name() == name);
        found.cloned().ok_or_else(|| {
            let hint = suggest(name, SHIPPED.iter().map(Self::name));
            Error::invalid(format!("unknown kernel `{}`; {hint}", excerpt(name)))
        })
    }

    /// Every shipped kernel, in order of name.
    pub fn all_shipped() -> &'static [Self] {
        &SHIPPED
    }

    /// The shipped description, with its parameters, that has this kernel name and gives this
    /// launch. Sizes are in work-items.
    pub(crate) fn recognise(name: &str, grid: u64, workgroup: u32) -> Option<(Self, Params)> {
        SHIPPED.iter().find_map(|description| {
            description.0.patterns.iter().find_map(|pattern| {
                let params = pattern.find(name, grid, workgroup)?;
                let program = description.bind(&params, Arch::default()).ok()?;
                let launch = program.launch();
                let same_launch = launch.workgroup_size() == workgroup
                    && launch.workgroup_count() == grid.div_ceil(workgroup.into());
                same_launch.then(|| (description.clone(), params))
            })
        })
    }

    /// Reads a description from a file.
    ///
    /// # Errors
    /// If the file cannot be read or is no valid description.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(path, &read_text(path, MAX_TOML_BYTES)?)
    }

    /// Parses a description. `file` is for messages, and names a kernel that has no `name`.
    ///
    /// # Errors
    /// If the text is no valid description.
    pub fn parse(file: impl AsRef<Path>, text: &str) -> Result<Self> {
        file::parse(file.as_ref(), text).map(|kernel| Self(Arc::new(kernel)))
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The kernels that a cross-validation leaves out together with it; by default those of the
    /// shipped kernel of its name, or else that name.
    pub fn family(&self) -> &str {
        let namesake = || SHIPPED.iter().find(|kernel| kernel.name() == self.name());
        let stated = self.0.family.as_deref();
        (stated.or_else(|| namesake()?.0.family.as_deref())).unwrap_or(self.name())
    }

    /// What the kernel does, in one line.
    pub fn summary(&self) -> &str {
        &self.0.summary
    }

    /// The description as it was written.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// What can be set, in the order written.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// How the kernel is launched, if the description says.
    pub fn launch_kind(&self) -> Option<LaunchKind> {
        self.0.launch_kind
    }

    /// The value that each parameter has, with these given.
    pub(crate) fn values(
        &self,
        params: &[(String, String)],
        arch: Arch,
    ) -> Result<IndexMap<String, Value>> {
        let known = self.0.resolve(params, arch)?;
        let resolved = self.parameters().iter().zip(&known[names::BUILT_IN..]);
        let named = resolved.filter_map(|(parameter, value)| {
            let value = parameter.value_of(value.constant(&[]).ok()?);
            Some((parameter.name.clone(), value))
        });
        Ok(named.collect())
    }

    /// The kernel with these parameters, and the defaults of the others. Of two values for one
    /// name the later counts.
    pub(crate) fn bind(&self, params: &[(String, String)], arch: Arch) -> Result<Arc<dyn Program>> {
        Ok(Arc::new(bind::bind(&self.0, params, arch)?))
    }
}
