//! NumPy's `.npy` files, and the `.npz` archives of them.

use super::array::{Array, Element, Kind, MAX_FILE_BYTES, Values};
use crate::error::suggest;
use crate::files::read_limited;
use crate::{Error, Result};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use zip::ZipArchive;

/// What `numpy.savez` wrote.
pub struct Archive {
    path: PathBuf,
    zip: ZipArchive<File>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::in_file(path, cause))?;
        let refusal = |cause| {
            Error::in_file(
                path,
                format!("is cut short, or is no archive of NumPy arrays: {cause}"),
            )
        };
        Ok(Self {
            path: path.to_owned(),
            zip: ZipArchive::new(file).map_err(refusal)?,
        })
    }

    pub fn names(&self) -> Vec<String> {
        let names = self.zip.file_names().flatten();
        names
            .filter_map(|name| Some(name.strip_suffix(".npy")?.to_owned()))
            .collect()
    }

    /// The array of a name, or else the only one.
    pub fn array(&mut self, name: Option<&str>) -> Result<Array> {
        let (names, path) = (self.names(), self.path.display());
        let hint = |name| suggest(name, names.iter().map(String::as_str));
        let name = match (name, &names[..]) {
            (Some(name), _) if names.iter().any(|own| own == name) => Ok(name),
            (Some(name), _) => Err(format!("has no array `{name}`; {}", hint(name))),
            (None, [only]) => Ok(only.as_str()),
            (None, _) => Err(format!(
                "holds {} arrays: write {path}:NAME; {}",
                names.len(),
                hint("")
            )),
        };
        let name = name.map_err(|cause| Error::in_file(&self.path, cause))?;
        let shown = PathBuf::from(format!("{path}:{name}"));
        let member = (self.zip.by_name(&format!("{name}.npy")))
            .map_err(|cause| Error::in_file(&shown, cause))?;
        super::array::check_size(&shown, member.size())?;
        parse(&shown, read_limited(&shown, member, MAX_FILE_BYTES)?)
    }
}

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
            TypeChar::Complex => Kind::Complex,
            TypeChar::ByteStr | TypeChar::UnicodeStr => Kind::Text,
            _ => Kind::Other,
        },
        _ => Kind::Other,
    };
    let length = header.len();
    if length.checked_mul(size as u64) != Some(held as u64) {
        return Err(refusal(format!(
            "its header promises {length} elements of {size} bytes, and {held} bytes follow"
        )));
    }
    bytes.drain(..bytes.len() - held);
    if header.order() == Order::Fortran {
        bytes = in_row_major_order(&bytes, header.shape(), size);
    }
    Ok(Array {
        name: path.display().to_string(),
        element: Element {
            kind,
            bytes: size as u64,
        },
        length,
        values: Values::Bytes(Arc::new(bytes)),
    })
}

/// Elements whose first index runs fastest, with the last running fastest: as `ravel` gives them.
fn in_row_major_order(bytes: &[u8], shape: &[u64], size: usize) -> Vec<u8> {
    let mut ordered = vec![0; bytes.len()];
    for (place, element) in bytes.chunks_exact(size).enumerate() {
        let (mut rest, mut target) = (place, 0);
        for side in shape.iter().map(|&side| side as usize) {
            (rest, target) = (rest / side, target * side + rest % side);
        }
        ordered[target * size..][..size].copy_from_slice(element);
    }
    ordered
}
