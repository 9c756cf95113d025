//! NumPy's `.npy` files. An array's bytes lie in the buffer as they lie in the file.

use super::array::{Array, Element, Kind, Values};
use crate::{Error, Result};
use npyz::{DType, Endianness, NpyHeader, TypeChar};
use std::path::Path;
use std::sync::Arc;

pub fn read(path: &Path) -> Result<Array> {
    parse(
        path,
        std::fs::read(path).map_err(|cause| Error::in_file(path, cause))?,
    )
}

pub fn parse(path: &Path, mut bytes: Vec<u8>) -> Result<Array> {
    let refusal = |cause: String| Error::in_file(path, cause);
    let mut data = &bytes[..];
    let header = NpyHeader::from_reader(&mut data)
        .map_err(|cause| refusal(format!("not a NumPy array: {cause}")))?;
    let (dtype, held) = (header.dtype(), data.len());
    let Some(size @ 1..) = dtype.num_bytes() else {
        return Err(refusal("holds Python objects, and no numbers".into()));
    };
    let kind = match &dtype {
        DType::Plain(plain) if size > 1 && plain.endianness() == Endianness::Big => {
            return Err(refusal(
                "is big-endian; save `array.astype(array.dtype.newbyteorder('<'))`".into(),
            ));
        }
        DType::Plain(plain) => match plain.type_char() {
            TypeChar::Int | TypeChar::Uint | TypeChar::Bool => Kind::Integer,
            TypeChar::Float => Kind::Real,
            _ => Kind::Other,
        },
        _ => Kind::Other,
    };
    let (length, size) = (header.len(), size as u64);
    if length.checked_mul(size) != Some(held as u64) {
        return Err(refusal(format!(
            "its header promises {length} elements of {size} bytes, and {held} bytes follow"
        )));
    }
    bytes.drain(..bytes.len() - held);
    Ok(Array {
        name: path.display().to_string(),
        element: Element { kind, bytes: size },
        length,
        values: Values::Bytes(Arc::new(bytes)),
    })
}
