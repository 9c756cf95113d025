//! The launch that Triton has compiled a kernel for, from the `.json` file beside its code.

use super::metadata::Metadata;
use crate::files::{MAX_TOML_BYTES, read_text};
use crate::{Arch, Error, Result};
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone)]
pub struct Fixed {
    /// The file that says so.
    pub file: PathBuf,
    pub workgroup: u32,
    /// Dynamic LDS, if that is known.
    pub lds_bytes: Option<u32>,
}

#[derive(Deserialize)]
struct Fields {
    name: Option<String>,
    num_warps: Option<u32>,
    warp_size: Option<u32>,
    shared: Option<u32>,
}

impl Fixed {
    /// For `NAME.amdgcn` or `NAME.hsaco`.
    pub fn of(code: &Path, kernel: &Metadata, arch: Arch) -> Result<Option<Self>> {
        let is_code = code
            .extension()
            .is_some_and(|ending| ending == "amdgcn" || ending == "hsaco");
        if !is_code {
            return Ok(None);
        }
        // Other tools write `.hsaco` files too, and may put any JSON beside them.
        let is_tritons = code.with_extension("amdgcn").is_file();
        // Triton names no language, and compiles for one size of workgroup.
        let largest = kernel
            .largest_workgroup
            .filter(|_| is_tritons && kernel.language.is_none());
        let alone = largest.map(|workgroup| Self {
            file: code.to_owned(),
            workgroup,
            lds_bytes: None,
        });
        let (file, symbol) = (code.with_extension("json"), &kernel.name);
        if !file.is_file() {
            return Ok(alone);
        }
        let refusal = |cause: String| {
            Error::in_file(
                &file,
                format!("is read for the launch of {}, but {cause}", code.display()),
            )
        };
        let fields: Fields = match serde_json::from_str(&read_text(&file, MAX_TOML_BYTES)?) {
            Ok(fields) => fields,
            Err(_) if !is_tritons => return Ok(None),
            Err(cause) => return Err(refusal(format!("is not Triton's metadata: {cause}"))),
        };
        let Some(waves) = fields.num_warps else {
            return Ok(alone);
        };
        if let Some(other) = fields.name.filter(|name| name != symbol) {
            return Err(refusal(format!(
                "describes the kernel `{other}`, not `{symbol}`"
            )));
        }
        Ok(Some(Self {
            workgroup: waves.saturating_mul(fields.warp_size.unwrap_or(arch.wave_size())),
            lds_bytes: fields.shared,
            file,
        }))
    }
}
