//! What a file says of each kernel: the metadata, which is YAML in assembly and MessagePack in a code
//! object, and the descriptor. People write the former by hand, and the hardware reads only the latter.

use crate::work::{ADDRESSABLE_SGPRS, ADDRESSABLE_VGPRS};
use crate::{Arch, Resources};
use serde::{Deserialize, Serialize};

/// The most bytes of arguments; the runtime allows far fewer.
const MAX_ARGUMENT_BYTES: u64 = 1 << 16;
/// As many as HIP passes.
const MOST_UNLISTED_BYTES: u32 = 4096;

#[derive(Debug, Default, Deserialize)]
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
    /// That of the descriptor.
    #[serde(rename = ".symbol")]
    symbol: Option<String>,
    /// The hidden ones come last.
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size", default)]
    argument_bytes: u32,
    /// Compilers state it, and list every argument.
    #[serde(rename = ".language")]
    pub language: Option<String>,
    #[serde(rename = ".group_segment_fixed_size", default)]
    pub lds_bytes: u32,
    /// Per work-item.
    #[serde(rename = ".private_segment_fixed_size", default)]
    pub scratch_bytes: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub largest_workgroup: Option<u32>,
    #[serde(rename = ".reqd_workgroup_size")]
    pub required_workgroup: Option<[u32; 3]>,
    #[serde(rename = ".sgpr_count", default)]
    sgprs: u32,
    /// From gfx90a on, this includes the accumulation registers.
    #[serde(rename = ".vgpr_count", default)]
    vgprs: u32,
    #[serde(rename = ".agpr_count")]
    agprs: Option<u32>,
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
    /// Hand-written metadata gives this in its place, such as `f32`.
    #[serde(rename = ".value_type", skip_serializing)]
    value_type: Option<String>,
}

/// What the hardware sets aside for a kernel, as far as the descriptor states it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Allocation {
    /// Both kinds together where they are pooled, and else the larger number.
    pub vector_registers: Option<u32>,
    pub first_agpr: Option<u32>,
    pub least_sgprs: u32,
    pub lds_bytes: u32,
    pub scratch_bytes: u32,
}

/// Where the hardware starts a wave, and what it puts in its registers.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Descriptor {
    /// The address of the first instruction.
    pub entry: u64,
    pub allocation: Allocation,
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

impl Descriptor {
    /// How many registers each of [`Self::user_sgprs`] takes.
    pub const USER_SGPRS: [u16; 7] = [4, 2, 2, 2, 2, 2, 1];

    /// The registers before the preloaded arguments.
    pub fn supplied_sgprs(&self) -> u16 {
        let enabled = Self::USER_SGPRS.into_iter().zip(self.user_sgprs);
        enabled
            .map(|(count, is_enabled)| count * u16::from(is_enabled))
            .sum()
    }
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

impl Allocation {
    /// A descriptor counts vector registers in multiples of this.
    pub fn granule(arch: Arch) -> u32 {
        if arch.traits().pools_registers { 8 } else { 4 }
    }
}

impl Metadata {
    /// The label of its code, after which its descriptor is named.
    pub fn label(&self) -> &str {
        let symbol = self
            .symbol
            .as_deref()
            .and_then(|own| own.strip_suffix(".kd"));
        symbol.unwrap_or(&self.name)
    }

    /// Puts right what the descriptor contradicts, and refuses what no kernel can have.
    pub fn settle(&mut self, held: &Allocation, arch: Arch) -> Result<(), String> {
        let end = |argument: &Argument| u64::from(argument.offset) + u64::from(argument.size);
        if self
            .arguments
            .iter()
            .any(|own| end(own) > MAX_ARGUMENT_BYTES)
        {
            let name = &self.name;
            return Err(format!(
                "the arguments of `{name}` are past the limit of 64 KiB"
            ));
        }
        if self.language.is_none() {
            self.list_all_arguments();
        }
        for argument in &mut self.arguments {
            let real = match (argument.value_type.as_deref(), argument.size) {
                _ if argument.kind != "by_value" => continue,
                (Some("f32"), 4) => "float",
                (Some("f64"), 8) => "double",
                _ => continue,
            };
            argument.type_name.get_or_insert_with(|| real.to_owned());
        }
        self.required_workgroup.take_if(|sizes| sizes.contains(&0));
        self.largest_workgroup.take_if(|size| *size == 0);
        self.lds_bytes = self.lds_bytes.max(held.lds_bytes);
        self.scratch_bytes = self.scratch_bytes.max(held.scratch_bytes);
        self.sgprs = self.sgprs.max(held.least_sgprs).min(ADDRESSABLE_SGPRS);
        self.settle_vector_registers(held, arch)
    }

    /// The loader needs only their size. Each dword past those that are listed becomes one more.
    fn list_all_arguments(&mut self) {
        if self.arguments.iter().any(Argument::is_hidden) {
            return;
        }
        let listed = self.arguments.iter().map(|own| own.offset + own.size).max();
        let all = self.argument_bytes.min(MOST_UNLISTED_BYTES);
        let dwords = listed.unwrap_or(0).div_ceil(4)..all / 4;
        self.arguments.extend(dwords.map(|dword| Argument {
            offset: 4 * dword,
            size: 4,
            kind: "by_value".to_owned(),
            name: None,
            type_name: None,
            value_type: None,
        }));
    }

    /// The metadata's exact counts stand if they round to the allocation.
    fn settle_vector_registers(&mut self, held: &Allocation, arch: Arch) -> Result<(), String> {
        let pools = arch.traits().pools_registers;
        let stated = self.vgprs.max(self.agprs.unwrap_or(0));
        let granules = |count: u32| count.max(1).div_ceil(Allocation::granule(arch));
        let other = (held.vector_registers).filter(|&all| granules(all) != granules(stated));
        let total = other.unwrap_or(stated);
        if total > 2 * ADDRESSABLE_VGPRS {
            return Err(format!("`{}` has more registers than exist", self.name));
        }
        let agprs = match (self.agprs.filter(|_| other.is_none()), pools) {
            (stated, false) => stated.unwrap_or(0),
            (stated, true) => stated
                .unwrap_or_else(|| total.saturating_sub(held.first_agpr.unwrap_or(total)))
                .clamp(total.saturating_sub(ADDRESSABLE_VGPRS), ADDRESSABLE_VGPRS),
        };
        self.agprs = Some(agprs);
        if pools || other.is_some() {
            self.vgprs = total;
        }
        Ok(())
    }

    pub fn resources(&self, arch: Arch) -> Resources {
        let agprs = self.agprs.unwrap_or(0);
        let pooled = agprs * u32::from(arch.traits().pools_registers);
        Resources {
            vgprs: self.vgprs.saturating_sub(pooled),
            agprs,
            sgprs: self.sgprs,
            lds_bytes: self.lds_bytes,
        }
    }
}
