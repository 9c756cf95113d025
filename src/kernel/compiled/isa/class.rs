//! The class of a vector instruction, and the instructions that are known but not computed.

use super::step::Issue;
use crate::Arch;
use crate::work::{Class, MatrixInput};

/// Vector instructions whose results are left unknown, without their `v_`.
const UNCOMPUTED_VECTOR: &str = "\
    add_f16 sub_f16 mul_f16 mac_f16 mad_f16 madak_f16 madmk_f16 fma_f16 mad_legacy_f16 \
    fma_legacy_f16 min_f16 max_f16 min3_f16 max3_f16 med3_f16 ldexp_f16 div_fixup_f16 \
    div_fixup_legacy_f16 rcp_f16 rsq_f16 sqrt_f16 log_f16 exp_f16 sin_f16 cos_f16 floor_f16 ceil_f16 \
    trunc_f16 rndne_f16 fract_f16 frexp_mant_f16 frexp_exp_i16_f16 pack_b32_f16 pk_add_f16 pk_mul_f16 \
    pk_fma_f16 pk_fmac_f16 pk_min_f16 pk_max_f16 pk_add_f32 pk_mul_f32 pk_fma_f32 fma_mix_f32 \
    fma_mixlo_f16 fma_mixhi_f16 mad_mix_f32 mad_mixlo_f16 mad_mixhi_f16 exp_f32 log_f32 sin_f32 cos_f32 \
    exp_legacy_f32 log_legacy_f32 mul_legacy_f32 mad_legacy_f32 min3_f32 max3_f32 med3_f32 \
    frexp_mant_f32 frexp_mant_f64 frexp_exp_i32_f32 frexp_exp_i32_f64 trig_preop_f64 div_scale_f32 \
    div_scale_f64 div_fmas_f32 div_fmas_f64 cubeid_f32 cubesc_f32 cubetc_f32 cubema_f32 \
    min3_i16 min3_u16 max3_i16 max3_u16 med3_i16 med3_u16 lerp_u8 sad_u8 sad_hi_u8 sad_u16 msad_u8 \
    qsad_pk_u16_u8 mqsad_pk_u16_u8 mqsad_u32_u8 sat_pk_u8_i16 screen_partition_4se_b32 \
    dot2_f32_f16 dot2_i32_i16 dot2_u32_u16 dot4_i32_i8 dot4_u32_u8 dot8_i32_i4 dot8_u32_u4 \
    dot2c_f32_f16 dot2c_i32_i16 dot4c_i32_i8 dot8c_i32_i4 \
    cvt_f16_f32 cvt_f32_f16 cvt_f16_u16 cvt_f16_i16 cvt_u16_f16 cvt_i16_f16 cvt_rpi_i32_f32 \
    cvt_off_f32_i4 cvt_norm_i16_f16 cvt_norm_u16_f16 cvt_pk_u8_f32 cvt_pkaccum_u8_f32 \
    cvt_pknorm_i16_f32 cvt_pknorm_u16_f32 cvt_pknorm_i16_f16 cvt_pknorm_u16_f16 cvt_pkrtz_f16_f32 \
    cvt_pk_u16_u32 cvt_pk_i16_i32 cvt_f32_fp8 cvt_f32_bf8 cvt_pk_f32_fp8 cvt_pk_f32_bf8 \
    cvt_pk_fp8_f32 cvt_pk_bf8_f32 cvt_sr_fp8_f32 cvt_sr_bf8_f32";

/// Scalar instructions whose results are left unknown.
pub const UNCOMPUTED_SCALAR: &str = "\
    s_getreg_b32 s_wqm_b32 s_wqm_b64 s_quadmask_b32 s_quadmask_b64 s_bitreplicate_b64_b32 \
    s_movrels_b32 s_movrels_b64 s_movreld_b32 s_movreld_b64";

/// Scalar instructions that change no register that matters here.
pub const INERT_SCALAR: &str = "\
    s_setreg_b32 s_setreg_imm32_b32 s_set_gpr_idx_on s_set_gpr_idx_off s_set_gpr_idx_idx \
    s_set_gpr_idx_mode";

/// Instructions that use no execution unit that is modelled.
pub const NOPS: &str = "\
    s_nop s_sleep s_wakeup s_setprio s_sethalt s_setkill s_sendmsg s_sendmsghalt s_icache_inv s_incperflevel \
    s_decperflevel s_ttracedata ds_nop buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2 \
    buffer_inv s_atc_probe s_atc_probe_buffer ds_gws_init ds_gws_barrier ds_gws_sema_v ds_gws_sema_br \
    ds_gws_sema_p ds_gws_sema_release_all";

pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

pub fn is_uncomputed_vector(name: &str) -> bool {
    among(UNCOMPUTED_VECTOR, name)
}

/// The class of a vector instruction without its `v_`, as the hardware's counters sort them.
pub fn vector_class(name: &str, arch: Arch) -> Class {
    use Class::*;
    // A dot product of two pairs does the work of a packed multiply-add.
    let packed = name.starts_with("pk_") || name.starts_with("dot2");
    let words = name.strip_prefix("pk_").unwrap_or(name);
    let verb = words.split('_').next().unwrap_or_default();
    let kind = words.rsplit('_').next().unwrap_or_default();
    let by_precision = |[half, halves, single, pair, double]: [Class; 5]| match kind {
        "f32" if packed => pair,
        "f32" => single,
        "f64" => double,
        _ if packed => halves,
        _ => half,
    };
    match (verb, kind) {
        ("cvt", _) => Convert,
        (_, "f16" | "f32" | "f64") => match verb {
            "add" | "sub" => by_precision([AddF16, PackedAddF16, AddF32, PackedAddF32, AddF64]),
            "mul" => by_precision([MulF16, PackedMulF16, MulF32, PackedMulF32, MulF64]),
            "rcp" | "rsq" | "sqrt" | "exp" | "log" | "sin" | "cos" => {
                by_precision([TransF16, TransF16, TransF32, TransF32, TransF64])
            }
            _ if ["fma", "mad", "mac", "dot", "div_fmas"]
                .iter()
                .any(|verb| words.starts_with(verb)) =>
            {
                by_precision([FmaF16, PackedFmaF16, FmaF32, PackedFmaF32, FmaF64])
            }
            _ => Move,
        },
        ("mul", "u32" | "i32") => MulInt32,
        _ if words.contains("u64") || words.contains("i64") => Int64,
        ("lshl" | "lshr", "b64") if arch.traits().has_slow_64_bit_shift => Int64,
        _ if kind.starts_with(['u', 'i']) => Int32,
        _ => Move,
    }
}

/// A matrix instruction, such as `v_mfma_f32_32x32x8f16` or `v_mfma_f32_16x16x4_4b_bf16`.
pub fn matrix(mnemonic: &str, arch: Arch) -> Option<Issue> {
    let (rest, sparse) = match mnemonic.strip_prefix("v_smfmac_") {
        Some(rest) => (rest, true),
        None => (mnemonic.strip_prefix("v_mfma_")?, false),
    };
    let (output, rest) = rest.split_once('_')?;
    let (shape, kind) = rest.split_at(rest.find(['_', 'f', 'b', 'i'])?);
    let sizes: Option<Vec<u8>> = shape.split('x').map(|size| size.parse().ok()).collect();
    let &[m, n, k] = sizes?.as_slice() else {
        return None;
    };
    let kind = ["_2b_", "_4b_", "_16b_", "_"]
        .iter()
        .find_map(|blocks| kind.strip_prefix(blocks))
        .unwrap_or(match kind {
            "bf16" if arch.traits().has_older_bf16 => "older",
            other => other,
        });
    // With the smallest K of its type, an instruction works on several blocks at once.
    let (input, smallest_k) = match kind {
        "f64" => (MatrixInput::F64, 0),
        "f32" => (MatrixInput::F32, 1),
        "xf32" => (MatrixInput::Xf32, 0),
        "f16" => (MatrixInput::F16, 4),
        "older" => (MatrixInput::OlderBf16, 2),
        "bf16" | "bf16_1k" => (MatrixInput::Bf16, 4),
        "i8" => (MatrixInput::I8, 4),
        "fp8_fp8" | "fp8_bf8" | "bf8_fp8" | "bf8_bf8" => (MatrixInput::F8, 0),
        _ => return None,
    };
    let blocks = match (m, input) {
        _ if m != n || !k.is_power_of_two() || !among("f32 f64 i32", output) => return None,
        (4, MatrixInput::F64) => 4,
        (4 | 16 | 32, _) if k == smallest_k => 64 / u32::from(m),
        (16 | 32, _) => 1,
        _ => return None,
    };
    // A sparse instruction multiplies only the half of its operand that is not zero.
    let operations = (2 * u32::from(m) * u32::from(n) * u32::from(k) * blocks) >> u32::from(sparse);
    let input = input.in_blocks(blocks);
    Some(Issue::Matrix { input, operations })
}
