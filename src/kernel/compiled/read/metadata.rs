//! The metadata that the compiler attaches to each kernel: YAML in assembly, MessagePack in a
//! code object.

use crate::{Arch, Resources};
use serde::{Deserialize, Serialize};

/// The most bytes of arguments; the runtime allows far fewer.
const MAX_ARGUMENT_BYTES: u64 = 1 << 16;

#[derive(Debug, Deserialize)]
pub struct Document {
    #[serde(rename = "amdhsa.kernels", default)]
    pub kernels: Vec<Metadata>,
    #[serde(rename = "amdhsa.target")]
    pub target: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Metadata {
    /// As mangled.
    #[serde(rename = ".name")]
    pub name: String,
    /// The hidden ones come last.
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".group_segment_fixed_size")]
    pub lds_bytes: u32,
    /// Per work-item.
    #[serde(rename = ".private_segment_fixed_size", default)]
    pub scratch_bytes: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub largest_workgroup: Option<u32>,
    #[serde(rename = ".reqd_workgroup_size")]
    pub required_workgroup: Option<[u32; 3]>,
    #[serde(rename = ".sgpr_count")]
    sgprs: u32,
    /// From gfx90a on, this includes the accumulation registers.
    #[serde(rename = ".vgpr_count")]
    vgprs: u32,
    #[serde(rename = ".agpr_count", default)]
    agprs: u32,
}

#[derive(Debug, Clone, Deserialize, Serialize)]
pub struct Argument {
    #[serde(rename(deserialize = ".offset"))]
    pub offset: u32,
    #[serde(rename(deserialize = ".size"))]
    pub size: u32,
    #[serde(rename(deserialize = ".value_kind"))]
    pub kind: String,
    #[serde(rename = ".name", skip_serializing)]
    pub name: Option<String>,
    #[serde(rename = ".type_name", skip_serializing)]
    pub type_name: Option<String>,
}

/// What the hardware puts in a wave's registers as it starts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Descriptor {
    /// In order: the scratch descriptor, dispatch packet, queue, arguments, dispatch id, flat
    /// scratch and scratch size.
    pub user_sgprs: [bool; 7],
    /// Where the workgroup's ids start, if stated.
    pub user_sgpr_count: Option<u16>,
    pub workgroup_ids: [bool; 3],
    /// The last axis whose work-item id is passed.
    pub last_work_item_axis: u32,
    /// Dwords of the arguments that arrive in registers, and the first of them.
    pub preloaded: u16,
    pub first_preloaded: u16,
}

impl Argument {
    /// Whether the runtime fills it in.
    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden")
    }

    /// Where it lies among the bytes of the arguments.
    pub fn bytes(&self) -> std::ops::Range<usize> {
        self.offset as usize..(self.offset + self.size) as usize
    }
}

impl Document {
    pub fn check(&self) -> Result<(), String> {
        for kernel in &self.kernels {
            let end = |argument: &Argument| u64::from(argument.offset) + u64::from(argument.size);
            if kernel
                .arguments
                .iter()
                .any(|argument| end(argument) > MAX_ARGUMENT_BYTES)
            {
                return Err(format!(
                    "the arguments of `{}` are past the limit of 64 KiB",
                    kernel.name
                ));
            }
            if kernel.vgprs > 512 || kernel.agprs > 256 || kernel.sgprs > 128 {
                return Err(format!("`{}` has more registers than exist", kernel.name));
            }
        }
        Ok(())
    }
}

impl Metadata {
    pub fn resources(&self, arch: Arch) -> Resources {
        let pooled = self.agprs * u32::from(arch.traits().pools_registers);
        Resources {
            vgprs: self.vgprs.saturating_sub(pooled),
            agprs: self.agprs,
            sgprs: self.sgprs,
            lds_bytes: self.lds_bytes,
        }
    }
}
