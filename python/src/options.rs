//! The keyword arguments that every study takes.

use crate::call::exception;
use crate::device::Named;
use crate::values::{Settings, Text, several, with_arguments};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};
use std::path::PathBuf;
use wavecast::input;
use wavecast::kernel::Call;

#[pyclass(frozen)]
pub struct Options(pub input::Options);

#[pymethods]
impl Options {
    #[new]
    fn new(keywords: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (mut options, mut call) = (input::Options::default(), Call::default());
        for (name, value) in keywords.iter().filter(|(_, value)| !value.is_none()) {
            let text = || PyResult::Ok(value.extract::<Text>()?.0);
            match &*name.extract::<String>()? {
                "device" => options = options.device(value.extract::<Named>()?.0),
                "default_device" => options = options.default_device(value.extract::<Named>()?.0),
                "target" => options = options.target(value.extract::<Named>()?.0),
                "set" => options = each(options, &value, input::Options::set)?,
                "params" => options = each(options, &value, input::Options::param)?,
                "launch" => options = options.launch(text()?.parse().map_err(exception)?),
                "kernel" => options = options.kernel(&text()?),
                "grid" => call = call.grid(text()?),
                "workgroup" => call = call.workgroup(text()?),
                "lds" => call = call.lds(text()?),
                "args" => call = with_arguments(call, &by_key(&value)?)?,
                "matrix" => call = call.matrix(value.extract::<PathBuf>()?),
                "assume" => call = each(call, &value, |call, key, text| call.assume(key, text))?,
                "with_files" => {
                    let with = several(&value)?.try_fold(options, input::Options::with_file);
                    options = with.map_err(exception)?;
                }
                "defines" => options = each(options, &value, input::Options::define)?,
                "includes" => options = several(&value)?.fold(options, input::Options::include),
                "compiler" => options = options.compiler(value.extract::<PathBuf>()?),
                "compiler_flags" => {
                    let flags = several(&value)?.map(|flag| flag.display().to_string());
                    options = flags.fold(options, input::Options::compiler_flag);
                }
                _ => {
                    let cause = format!("unexpected keyword argument {name:?}");
                    return Err(PyTypeError::new_err(cause));
                }
            }
        }
        Ok(Self(options.call(call)))
    }
}

fn each<T>(
    builder: T,
    mapping: &Bound<'_, PyAny>,
    set: impl Fn(T, &str, &str) -> T,
) -> PyResult<T> {
    let Settings(items) = mapping.extract()?;
    Ok((items.iter()).fold(builder, |builder, (name, value)| set(builder, name, value)))
}

/// A mapping, or a list by its positions.
fn by_key<'py>(arguments: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
    let keyed = PyDict::new(arguments.py());
    match arguments.cast::<PyMapping>() {
        Ok(mapping) => keyed.update(mapping)?,
        Err(_) => {
            let mut values = (0..).zip(arguments.extract::<Vec<Bound<'_, PyAny>>>()?);
            values.try_for_each(|(position, value)| keyed.set_item(position, value))?;
        }
    }
    Ok(keyed)
}
