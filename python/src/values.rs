//! Python's values as the library takes them.

use crate::call::InvalidInput;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString};
use std::path::PathBuf;
use wavecast::kernel::{Argument, Call};
use wavecast::sim;
use wavecast::study::Engine;

/// A number, a word or an expression, or several with commas between them.
pub struct Text(pub String);

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(if let Ok(text) = value.cast::<PyString>() {
            text.to_cow()?.into_owned()
        } else if let Ok(whole) = value.extract::<i64>() {
            whole.to_string()
        } else if let Ok(whole) = value.extract::<i128>() {
            whole.to_string()
        } else if let Some(parts) = value
            .try_iter()
            .ok()
            .filter(|_| !value.is_instance_of::<PyBytes>())
        {
            let parts = parts.map(|part| Ok(part?.extract::<Self>()?.0));
            parts.collect::<PyResult<Vec<_>>>()?.join(",")
        } else if let Ok(truth) = value.extract::<bool>() {
            u8::from(truth).to_string()
        } else if let Ok(real) = value.extract::<f64>() {
            Argument::Double(real).to_string()
        } else {
            return Err(refusal(&value, "a number or a string"));
        }))
    }
}

fn refusal(value: &Bound<'_, PyAny>, expected: &str) -> PyErr {
    PyTypeError::new_err(format!("expected {expected}, not {value:?}"))
}

/// The items of a mapping or of a pandas row, in order.
pub struct Settings(pub Vec<(String, String)>);

impl FromPyObject<'_, '_> for Settings {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(plain) = value.cast_exact::<PyDict>() {
            let texts = plain
                .iter()
                .map(|(name, value)| Ok((name.extract::<Text>()?.0, value.extract::<Text>()?.0)));
            return texts.collect::<PyResult<_>>().map(Self);
        }
        let items = value.getattr_opt("items")?;
        let items = items.ok_or_else(|| refusal(&value, "a mapping"))?.call0()?;
        let texts = items.try_iter()?.map(|item| {
            let (Text(name), Text(value)) = item?.extract()?;
            Ok((name, value))
        });
        texts.collect::<PyResult<_>>().map(Self)
    }
}

/// A list of paths or strings, or one alone.
pub fn several(value: &Bound<'_, PyAny>) -> PyResult<impl Iterator<Item = PathBuf> + use<>> {
    let one = value.extract().map(|one| vec![one]);
    one.or_else(|_| value.extract()).map(Vec::into_iter)
}

pub fn engine(name: &str, exact: bool) -> PyResult<Engine> {
    match (name, exact) {
        ("analytic", false) => Ok(Engine::Analytic),
        ("sim", _) => Ok(Engine::Sim(sim::Options::default().exact(exact))),
        ("analytic", true) => Err(InvalidInput::new_err(
            "`exact` applies only to the simulator; add engine=\"sim\"",
        )),
        _ => Err(InvalidInput::new_err(format!(
            "unknown engine `{name}`; choose from analytic, sim"
        ))),
    }
}

/// Adds a kernel's arguments, by position or by name. `None` leaves one out.
pub fn with_arguments(mut call: Call, arguments: &Bound<'_, PyDict>) -> PyResult<Call> {
    for (key, value) in arguments.iter().filter(|(_, value)| !value.is_none()) {
        let Text(key) = key.extract()?;
        let is_struct = !value.is_instance_of::<PyString>() && !is_array(&value)?;
        let fields = value.try_iter().ok().filter(|_| is_struct);
        let (in_struct, mut text) = (fields.is_some(), String::new());
        let fields = fields.map_or(Ok(vec![value]), Iterator::collect)?;
        for (place, field) in fields.iter().enumerate() {
            text += &if is_array(field)? {
                let name = match in_struct {
                    true => format!("args[{key}][{place}].npy"),
                    false => format!("args[{key}].npy"),
                };
                call = call.npy(&name, npy(field)?);
                name
            } else if field.is_instance_of::<PyString>() || field.hasattr("__fspath__")? {
                field.extract::<PathBuf>()?.display().to_string()
            } else if let Some(bits) = half_bits(field)? {
                match in_struct {
                    true => format!("short({bits:#x})"),
                    false => format!("{bits:#x}"),
                }
            } else if in_struct {
                Argument::Struct(vec![number(field)?]).to_string()
            } else {
                number(field)?.to_string()
            };
            if in_struct && !text.ends_with(',') {
                text.push(',');
            }
        }
        call = call.named(key, text);
    }
    Ok(call)
}

fn is_array(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    value
        .getattr_opt("ndim")?
        .map_or(Ok(false), |axes| axes.is_truthy())
}

/// A call takes half precision as its bits.
fn half_bits(value: &Bound<'_, PyAny>) -> PyResult<Option<u16>> {
    match value.getattr_opt("dtype")? {
        Some(dtype) if dtype.eq("float16")? => {
            value.call_method1("view", ("uint16",))?.extract().map(Some)
        }
        _ => Ok(None),
    }
}

/// NumPy's scalars have a size of their own. Python's are C's `int` and `double`.
fn number(value: &Bound<'_, PyAny>) -> PyResult<Argument> {
    let size = value.getattr_opt("itemsize")?;
    let size: Option<usize> = size.map(|size| size.extract()).transpose()?;
    match (value.extract(), value.extract(), value.extract::<f64>()) {
        (Ok(truth), ..) => Ok(Argument::Bool(truth)),
        (_, Ok(whole), _) => Ok(Argument::Integer(whole, size.unwrap_or(4))),
        (.., Ok(real)) if size == Some(4) => Ok(Argument::Float(real as f32)),
        (.., Ok(real)) => Ok(Argument::Double(real)),
        _ => Err(refusal(value, "a number, a string or an array")),
    }
}

fn npy(array: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    let file = array.py().import("io")?.call_method0("BytesIO")?;
    (array.py().import("numpy")?).call_method1("save", (&file, array))?;
    let bytes = file.call_method0("getvalue")?;
    Ok(bytes.cast::<PyBytes>()?.as_bytes().to_vec())
}
