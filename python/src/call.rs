//! Calling the library: without the GIL, open to Ctrl-C, and with its errors as exceptions.

use pyo3::import_exception;
use pyo3::prelude::*;
use std::sync::mpsc;
use wavecast::Error;

import_exception!(wavecast, CannotLaunch);
import_exception!(wavecast, DoesNotCompile);
import_exception!(wavecast, FileError);
import_exception!(wavecast, InvalidInput);

pub fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> wavecast::Result<T> + Send,
) -> PyResult<T> {
    let (sender, raised) = mpsc::channel();
    let is_interrupted = move || {
        let signal = Python::try_attach(|py| py.check_signals().err()).flatten();
        signal.map(|signal| sender.send(signal)).is_some()
    };
    let outcome = py.detach(|| wavecast::interruptible(is_interrupted, work));
    // Ctrl-C also ends the compiler, whose failure is then beside the point.
    py.check_signals()?;
    match (raised.try_recv(), outcome) {
        (Ok(signal), _) => Err(signal),
        (_, outcome) => outcome
            .expect("only a signal interrupts")
            .map_err(exception),
    }
}

pub fn exception(fault: Error) -> PyErr {
    let message = fault.to_string();
    match fault {
        Error::File { file, line, .. } => FileError::new_err((message, file, line)),
        Error::CannotLaunch(_) => CannotLaunch::new_err(message),
        Error::DoesNotCompile(_) => DoesNotCompile::new_err(message),
        _ => InvalidInput::new_err(message),
    }
}
