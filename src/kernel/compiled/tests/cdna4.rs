//! What gfx950 adds, beside the functions that are held to the host's results.

use super::emulation::piped;
use crate::Arch;
use crate::device::Device;
use crate::kernel::compiled::isa::{Context, Decoded, Issue, Step, decode, mnemonics};
use std::process::Command;

fn decoded(text: &str, arch: Arch) -> Result<Decoded, String> {
    let context = Context {
        arch,
        base: 0,
        address: 0,
        program_counter: 0,
        encoding: None,
        symbol: &|_| None,
    };
    decode(text, &context)
}

fn clocks(text: &str) -> Option<f64> {
    let (Issue::Matrix { input, operations }, _) = decoded(text, Arch::Gfx950).ok()? else {
        return None;
    };
    Some(
        f64::from(operations)
            / Device::shipped("mi350x")
                .unwrap()
                .matrix_rate(input)
                .unwrap(),
    )
}

/// A matrix instruction with the fewest registers that it takes.
fn written(name: &str, modifiers: &str) -> String {
    const COUNTS: [u32; 7] = [1, 2, 4, 6, 8, 16, 32];
    let span = |first: u32, count: u32| format!("v[{first}:{}]", first + count - 1);
    let rest = match name {
        _ if name.contains("smfmac") => "v96",
        _ if name.contains("scale") => "0, v96, v97",
        _ => "0",
    };
    let with = |sums, a, b| {
        let [sums, a, b] = [span(0, sums), span(32, a), span(64, b)];
        format!("{name} {sums}, {a}, {b}, {rest} {modifiers}")
    };
    let all = COUNTS.map(|sums| COUNTS.map(|a| COUNTS.map(|b| with(sums, a, b))));
    let mut all = all.into_iter().flatten().flatten();
    all.find(|text| clocks(text).is_some()).expect(name)
}

#[test]
#[ignore = "needs llvm-22"]
fn every_matrix_instruction_takes_the_clocks_of_llvm_mca() {
    let names = mnemonics(Arch::Gfx950).filter(|name| name.contains("mfma") && name.contains('x'));
    // It gives every mixed instruction the clocks of the narrow formats.
    let formats = |name: &str| {
        if name.ends_with("f6f4") {
            "cbsz:4 blgp:2"
        } else {
            ""
        }
    };
    let lines = Vec::from_iter(names.map(|name| written(name, formats(name))));
    let flags = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 -instruction-tables -json";
    let [output, errors] = piped(
        Command::new("llvm-mca-22").args(flags.split(' ')),
        lines.join("\n").as_bytes(),
    );
    let output: serde_json::Value = serde_json::from_str(&output).expect(&errors);
    let rows = output["CodeRegions"][0]["InstructionInfoView"]["InstructionList"].as_array();
    assert_eq!(rows.map(Vec::len), Some(lines.len()), "{errors}");
    for (line, row) in lines.iter().zip(rows.unwrap()) {
        let passes = row["RThroughput"].as_f64().unwrap();
        assert_eq!(clocks(line), Some(4.0 * passes), "{line}");
    }
}

#[test]
fn the_wider_format_sets_the_rate_of_a_mixed_product() {
    let formats = ["", "cbsz:4", "cbsz:1 blgp:3", "cbsz:2 blgp:4"];
    let clocks = formats.map(|own| clocks(&written("v_mfma_f32_32x32x64_f8f6f4", own)));
    assert_eq!(clocks, [64.0, 64.0, 64.0, 32.0].map(Some));
}

#[test]
fn what_has_no_known_result_is_not_computed() {
    for text in [
        &written("v_mfma_scale_f32_16x16x128_f8f6f4", ""),
        &written("v_mfma_f32_16x16x128_f8f6f4", "blgp:4"),
        &written("v_smfmac_f32_16x16x64_f16", ""),
        "ds_read_b96_tr_b6 v[0:2], v4",
        "v_cvt_scalef32_pk32_f32_fp6 v[0:31], v[32:37], s0",
    ] {
        let (_, steps) = decoded(text, Arch::Gfx950).unwrap();
        assert!(
            matches!(steps.last(), Some(Step::Uncomputed(Some(_)))),
            "{text}"
        );
    }
}

#[test]
fn what_a_target_cannot_do_is_refused() {
    let wide = "buffer_load_dwordx4 v4, s[4:7], 0 offen lds";
    let mixed = "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:11], 0";
    let xf32 = "v_mfma_f32_16x16x8_xf32 v[0:3], v[4:5], v[6:7], 0";
    assert!(decoded(wide, Arch::Gfx950).is_ok());
    for (text, arch, cause) in [
        (wide, Arch::Gfx942, "cannot load 16 bytes a lane"),
        (xf32, Arch::Gfx950, "gfx950 has no instruction"),
        (mixed, Arch::Gfx950, "cannot take `v[4:7]`"),
        (&format!("{mixed} cbsz:5"), Arch::Gfx950, "names no format"),
        (
            "v_bitop3_b32 v0, v1, v2, v3 bitop3:256",
            Arch::Gfx950,
            "0 to 255",
        ),
    ] {
        let fault = decoded(text, arch).unwrap_err();
        assert!(fault.contains(cause), "{fault}");
    }
}
