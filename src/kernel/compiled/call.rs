//! A launch of a compiled kernel, as the user states it.

use super::arguments::is_non_finite;
use super::contents::{Files, MATRIX_SIZES, Matrix, names_contents};
use super::signature::split;
use super::typed::{Argument, Dim3};
use crate::kernel::expr::Parser;
use crate::{Error, Result};
use indexmap::IndexSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Words in an argument that name no parameter.
const WORDS: [&str; 4] = ["ptr", "null", "true", "false"];

/// How a compiled kernel is launched, its arguments, and what to assume about its data.
///
/// Every number may be an expression, such as `512 * pitch`, of parameters that are set or swept.
/// Nothing is checked until the kernel is predicted.
///
/// ```
/// use wavecast::kernel::{Argument, Call};
///
/// // scale(double* data, double factor, int n), with `data` 256 bytes into its buffer
/// let call = Call::new([512, 512], 256).args([Argument::Pointer(256), 0.5.into(), 512.into()]);
/// let swept = call.arg(2, "2 * n");
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Call {
    pub(super) grid: Option<String>,
    pub(super) workgroup: Option<String>,
    pub(super) lds: Option<String>,
    /// By position or by name.
    pub(super) arguments: Vec<(String, String)>,
    pub(super) assumptions: Vec<(String, String)>,
    matrix: Option<PathBuf>,
    pub(super) files: Files,
}

impl Call {
    /// A launch of `grid` work-items in all, in workgroups of `workgroup` work-items.
    pub fn new(grid: impl Into<Dim3>, workgroup: impl Into<Dim3>) -> Self {
        let call = Self::default().grid(grid.into());
        call.workgroup(workgroup.into())
    }

    pub(crate) fn has_arguments(&self) -> bool {
        !self.arguments.is_empty()
    }

    /// The work-items of the whole launch, as `X[,Y,Z]`.
    pub fn grid(mut self, sizes: impl Display) -> Self {
        self.grid = Some(sizes.to_string());
        self
    }

    /// The work-items of a workgroup, as `X[,Y,Z]`.
    pub fn workgroup(mut self, sizes: impl Display) -> Self {
        self.workgroup = Some(sizes.to_string());
        self
    }

    /// The bytes of dynamic LDS for each workgroup.
    pub fn lds(mut self, bytes: impl Display) -> Self {
        self.lds = Some(bytes.to_string());
        self
    }

    /// The same, unless they have been stated.
    pub(crate) fn or_lds(mut self, bytes: Option<u32>) -> Self {
        self.lds = self.lds.or(bytes.map(|bytes| bytes.to_string()));
        self
    }

    /// The argument at a position counted from 0: a number, a struct's fields with commas between
    /// them, `+BYTES` to offset a pointer into its buffer, or `FILE.npy` to give that its contents.
    pub fn arg(self, position: usize, value: impl Display) -> Self {
        self.named(position, value)
    }

    /// As [`Call::arg`], for an argument that the file has a name for.
    pub fn named(mut self, name: impl Display, value: impl Display) -> Self {
        self.arguments.push((name.to_string(), value.to_string()));
        self
    }

    /// A Matrix Market file. Pointers can then be given `csr.offsets`, `csr.indices` and
    /// `csr.values`, and numbers can use `csr.rows`, `csr.columns` and `csr.nonzeros`.
    pub fn matrix(mut self, file: impl Into<PathBuf>) -> Self {
        self.matrix = Some(file.into());
        self
    }

    /// Lets an argument's `FILE.npy` be these bytes of such a file, so that none has to be written.
    pub fn npy(mut self, file: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        self.files.hold(file.into(), bytes);
        self
    }

    /// Takes the files of the arguments to be named from a folder.
    pub(crate) fn beside(mut self, folder: &Path) -> Self {
        for (_, value) in &mut self.arguments {
            let fields = value
                .split(',')
                .map(|field| match Files::is_array(field.trim()) {
                    true => folder.join(field.trim()).display().to_string(),
                    false => field.to_owned(),
                });
            *value = Vec::from_iter(fields).join(",");
        }
        self
    }

    /// The matrix, which `wanted` is a part of.
    pub(super) fn read_matrix(&self, wanted: &str) -> Result<Matrix> {
        let cause = || Error::invalid(format!("`{wanted}` needs --matrix FILE.mtx"));
        self.files.matrix(self.matrix.as_ref().ok_or_else(cause)?)
    }

    /// The sizes of the matrix, if there is one or they are used.
    pub(super) fn matrix_sizes(&self) -> Result<Vec<(String, i64)>> {
        let used = self
            .words()
            .into_iter()
            .find(|word| MATRIX_SIZES.contains(word));
        match (used, &self.matrix) {
            (None, None) => Ok(Vec::new()),
            _ => Ok(self
                .read_matrix(used.unwrap_or_default())?
                .sizes()
                .collect()),
        }
    }

    /// The arguments in order, from the first.
    pub fn args(self, values: impl IntoIterator<Item = Argument>) -> Self {
        (0..)
            .zip(values)
            .fold(self, |call, (position, value)| call.arg(position, value))
    }

    /// Changes an assumption about data: `addresses`, `span`, `branches`, `trips`, `budget`, or
    /// the line of a load. `addresses@LINE` and `span@LINE` hold for one access.
    pub fn assume(mut self, key: impl Display, value: impl Display) -> Self {
        self.assumptions.push((key.to_string(), value.to_string()));
        self
    }

    /// The command line's name for something that has been stated.
    pub(crate) fn first_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--grid", self.grid.is_some()),
            ("--workgroup", self.workgroup.is_some()),
            ("--lds", self.lds.is_some()),
            ("--arg", !self.arguments.is_empty()),
            ("--matrix", self.matrix.is_some()),
            ("--assume", !self.assumptions.is_empty()),
        ];
        flags
            .into_iter()
            .find_map(|(flag, stated)| stated.then_some(flag))
    }

    /// The parameters that its expressions use.
    pub(crate) fn names(&self) -> Vec<&str> {
        let mut names = self.words();
        names.retain(|name| !MATRIX_SIZES.contains(name));
        names
    }

    fn words(&self) -> Vec<&str> {
        let assumed = self.assumptions.iter().filter(|(key, _)| {
            !["addresses", "branches"]
                .iter()
                .any(|own| key.trim().starts_with(own))
        });
        let values = self.arguments.iter().map(|(_, value)| value);
        let values = values.chain(assumed.map(|(_, value)| value));
        let sizes = self.grid.iter().chain(&self.workgroup).chain(&self.lds);
        let texts = sizes.chain(values).flat_map(|list| split(list));
        let mut names = IndexSet::new();
        let texts = texts.filter(|text| !is_non_finite(text) && !names_contents(text));
        for mut parser in texts.map(Parser::new) {
            // The buffer of another argument.
            if parser.accept("@") {
                parser.take();
            }
            names.extend(
                parser
                    .names()
                    .into_iter()
                    .filter(|name| !WORDS.contains(name)),
            );
        }
        Vec::from_iter(names)
    }
}
