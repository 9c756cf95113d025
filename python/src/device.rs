//! Devices.

use crate::call::exception;
use crate::results::text_of;
use crate::values::Settings;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use wavecast::device::{self, Value};
use wavecast::report::Format;

/// A GPU's parameters: those of a shipped device by its name, or of a device file.
#[pyclass(frozen, module = "wavecast")]
pub struct Device(pub device::Device);

/// A device, or what names one.
pub struct Named(pub device::Device);

impl FromPyObject<'_, '_> for Named {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(device) = value.cast::<Device>() {
            return Ok(Self(device.get().0.clone()));
        }
        let name: PathBuf = value.extract()?;
        let device = device::Device::open(&name.to_string_lossy());
        device.map(Self).map_err(exception)
    }
}

#[pymethods]
impl Device {
    #[new]
    fn new(name: Named) -> Self {
        Self(name.0)
    }

    /// Its name, such as `mi210`.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// Its instruction set, such as `gfx90a`.
    #[getter]
    fn arch(&self) -> &str {
        self.0.arch().name()
    }

    /// The value of every key.
    #[getter]
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let all = PyDict::new(py);
        for parameter in self.0.parameters() {
            let value = match parameter.value {
                Value::Number(number) => number.into_py_any(py)?,
                word => word.to_string().into_py_any(py)?,
            };
            all.set_item(parameter.key, value)?;
        }
        Ok(all)
    }

    /// A copy with some keys changed, absolutely or by a factor such as `"2x"`.
    fn changed(&self, values: Settings) -> PyResult<Self> {
        let mut device = self.0.clone();
        let mut values = values.0.iter();
        (values.try_for_each(|(key, value)| device.set(key, value))).map_err(exception)?;
        Ok(Self(device))
    }

    /// Writes it as a device file.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        wavecast::write_file(path, self.0.to_toml().as_bytes()).map_err(exception)
    }

    fn __str__(&self) -> String {
        text_of(&self.0, Format::Table)
    }

    fn __repr__(&self) -> String {
        format!("<wavecast.Device {}>", self.0.name())
    }
}

/// The shipped devices.
#[pyfunction]
pub fn devices() -> Vec<Device> {
    let shipped = device::Device::all_shipped().iter();
    shipped.cloned().map(Device).collect()
}
