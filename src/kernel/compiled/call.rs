//! A launch of a compiled kernel, as the user states it.

use super::allocation::{Contents, Snapshot};
use super::contents::{Files, MATRIX_ARRAYS, MATRIX_SIZES, Matrix, names_contents};
use super::signature::split;
use super::typed::{Argument, Dim3};
use crate::kernel::expr::Parser;
use crate::{Error, Result};
use indexmap::IndexSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Words in an argument that name no parameter.
const WORDS: [&str; 4] = ["ptr", "null", "true", "false"];
/// What comes before an argument's bytes in hexadecimal.
pub(super) const RAW: &str = "bytes:";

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
    /// The memory of the program that makes it, which its pointers then lead into.
    pub(super) memory: Option<Arc<Snapshot>>,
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

    /// Whether it gives a struct or a field of one, whose layout only debug information tells.
    pub(crate) fn has_fields(&self) -> bool {
        let is_struct = |text: &str| split(text).nth(1).is_some() || text.trim().starts_with("ptr");
        (self.arguments.iter()).any(|(key, text)| key.contains('.') || is_struct(text))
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

    /// As [`Call::arg`], for an argument that the file has a name for, or for a field of one, as in
    /// `grid.nx`. It replaces what was given under the same name or position.
    pub fn named(mut self, name: impl Display, value: impl Display) -> Self {
        let (name, value) = (name.to_string(), value.to_string());
        match self.arguments.iter_mut().find(|(own, _)| *own == name) {
            Some((_, earlier)) => *earlier = value,
            None => self.arguments.push((name, value)),
        }
        self
    }

    /// A Matrix Market file, or a sparse matrix that SciPy saved. Pointers can then be given `csr.offsets`, `csr.indices` and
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

    pub(crate) fn on(mut self, memory: Arc<Snapshot>) -> Self {
        self.memory = Some(memory);
        self
    }

    /// What an allocation of so many bytes holds, from a NumPy file that is read once for all its clones.
    pub(crate) fn contents(&self, file: &Path, bytes: u64) -> Result<Contents> {
        let array = self.files.array(&file.display().to_string())?;
        match array.size() {
            size if size == bytes => Ok(Contents::Array(array)),
            size => Err(Error::in_file(
                file,
                format!("holds {size} bytes, and its allocation {bytes}"),
            )),
        }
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

    /// The sizes of the matrix, if they are used by the call or are among some further names.
    pub(super) fn matrix_sizes(&self, further: &[&str]) -> Result<Vec<(&'static str, i64)>> {
        let words = self.words();
        match words
            .iter()
            .chain(further)
            .find(|word| MATRIX_SIZES.contains(word))
        {
            Some(used) => Ok(self.read_matrix(used)?.sizes().collect()),
            None => Ok(Vec::new()),
        }
    }

    /// Whether it has a matrix that neither it nor the values of these parameters use.
    pub(crate) fn has_idle_matrix<'a>(&self, values: impl IntoIterator<Item = &'a str>) -> bool {
        let is_size = |word: &str| MATRIX_SIZES.contains(&word);
        let mut fields = self.arguments.iter().flat_map(|(_, text)| split(text));
        self.matrix.is_some()
            && !fields.any(|field| MATRIX_ARRAYS.contains(&field))
            && !self.words().into_iter().any(is_size)
            && !(values
                .into_iter()
                .flat_map(|text| Parser::new(text).names()))
            .any(is_size)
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
        let texts = texts.filter(|text| !names_contents(text) && !text.starts_with(RAW));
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
