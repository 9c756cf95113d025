//! The native part of the Python package. It converts values and calls the library; the package's
//! own files, in `python/wavecast`, give it its documentation and its types.

mod call;
mod device;
mod options;
mod results;
mod studies;
mod values;
mod workload;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        device::{Device, devices},
        options::Options,
        results::{Calibration, Document, Forecast, Report, Sweep},
        studies::{
            calibrate, compare, cores, prune, run, run_command, sweep, validate, what_if,
            write_file,
        },
        workload::Workload,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
