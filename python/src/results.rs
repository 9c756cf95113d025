//! What the studies answer.

use crate::call::detached;
use crate::device::Device;
use pyo3::PyClass;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;
use wavecast::report::{Format, Plot, Printable};
use wavecast::study;

/// Any result.
#[pyclass(frozen, subclass)]
pub struct Document(Arc<dyn Printable + Send + Sync>);

pub fn text_of(result: &dyn Printable, format: Format) -> String {
    let mut bytes = Vec::new();
    (result.print(format, &mut bytes)).expect("writing into memory cannot fail");
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Document {
    pub fn of(result: impl Printable + Send + Sync + 'static) -> Self {
        Self(Arc::new(result))
    }

    /// A result that has more to give than its text.
    fn with<T: Printable + Send + Sync + 'static, Class: PyClass<BaseType = Self>>(
        py: Python<'_>,
        result: T,
        class: impl FnOnce(Arc<T>) -> Class,
    ) -> PyResult<Py<Class>> {
        let result = Arc::new(result);
        let base = PyClassInitializer::from(Self(result.clone()));
        Py::new(py, base.add_subclass(class(result)))
    }

    fn text(&self, py: Python<'_>, format: Format) -> PyResult<String> {
        detached(py, || Ok(text_of(&*self.0, format)))
    }
}

#[pymethods]
impl Document {
    fn table(&self, py: Python<'_>) -> PyResult<String> {
        self.text(py, Format::Table)
    }

    fn json(&self, py: Python<'_>) -> PyResult<String> {
        self.text(py, Format::Json)
    }

    fn csv(&self, py: Python<'_>) -> PyResult<String> {
        self.text(py, Format::Csv)
    }

    fn warnings(&self) -> Vec<String> {
        [&self.0.notes(), self.0.warnings()].concat()
    }
}

#[pyclass(frozen, extends = Document)]
pub struct Forecast(Arc<study::Forecast>);

impl Forecast {
    pub fn of(py: Python<'_>, forecast: study::Forecast) -> PyResult<Py<Self>> {
        Document::with(py, forecast, Self)
    }
}

#[pymethods]
impl Forecast {
    /// The time with the ends of its interval, the limit, and what is unvalidated.
    fn total(&self) -> Option<(f64, f64, f64, &'static str, Vec<&'static str>)> {
        let (sum, interval) = self.0.total()?;
        let (time, low, high) = (sum.time.0, interval.low.0, interval.high.0);
        Some((time, low, high, sum.bound.name(), sum.unvalidated))
    }
}

#[pyclass(frozen, extends = Document)]
pub struct Sweep(Arc<study::SweepResult>);

impl Sweep {
    pub fn of(py: Python<'_>, result: study::SweepResult) -> PyResult<Py<Self>> {
        Document::with(py, result, Self)
    }
}

#[pymethods]
impl Sweep {
    fn svg(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || Ok(self.0.to_svg()))
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || Ok(self.0.to_html()))
    }

    fn draw(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || Plot::of_choices(path)?.write(&self.0))
    }
}

/// A result that is also an HTML page.
#[pyclass(frozen, extends = Document)]
pub struct Report(Box<dyn Fn() -> String + Send + Sync>);

impl Report {
    pub fn of<T: Printable + Send + Sync + 'static>(
        py: Python<'_>,
        result: T,
        to_html: fn(&T) -> String,
    ) -> PyResult<Py<Self>> {
        Document::with(py, result, |result| {
            Self(Box::new(move || to_html(&result)))
        })
    }
}

#[pymethods]
impl Report {
    fn html(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || Ok(self.0()))
    }
}

#[pyclass(frozen, extends = Document)]
pub struct Calibration(Arc<study::Calibration>);

impl Calibration {
    pub fn of(py: Python<'_>, calibration: study::Calibration) -> PyResult<Py<Self>> {
        Document::with(py, calibration, Self)
    }
}

#[pymethods]
impl Calibration {
    fn device(&self) -> Device {
        Device(self.0.device.clone())
    }
}
