//! An opened input.

use crate::call::{detached, exception};
use crate::options::Options;
use crate::results::Forecast;
use crate::values::{self, Settings};
use pyo3::prelude::*;
use std::path::PathBuf;
use wavecast::input;

#[pyclass(frozen)]
pub struct Workload(pub input::Workload);

#[pymethods]
impl Workload {
    #[new]
    fn new(py: Python<'_>, name: PathBuf, text: Option<&str>, options: &Options) -> PyResult<Self> {
        let open = || match text {
            Some(text) => input::Workload::of_text(name, text, &options.0),
            None => input::Workload::open(name, &options.0),
        };
        detached(py, open).map(Self)
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    fn at(&self, values: Settings) -> PyResult<Self> {
        self.0.at(values.0).map(Self).map_err(exception)
    }

    fn predict(
        &self,
        py: Python<'_>,
        engine: &str,
        exact: bool,
        advice: bool,
    ) -> PyResult<Py<Forecast>> {
        let engine = values::engine(engine, exact)?;
        let forecast = detached(py, || {
            engine.accept(&self.0)?;
            match advice {
                true => self.0.clone().with_advice().predict(engine),
                false => self.0.clone().predict(engine),
            }
        })?;
        Forecast::of(py, forecast)
    }
}
