//! The opcode table against LLVM's assembler, and the emulator against the host.

use super::*;
use crate::hash::{draw, scramble};
use crate::kernel::compiled::isa::mnemonics;
use rayon::prelude::*;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const FUNCTIONS: &str = "src/kernel/compiled/tests/functions.hip";
const ITEMS: u64 = 2048;
/// How many units in the last place an approximate function may be off.
const NEAR: u64 = 3;

/// Runs a command on some input, and gives its output and its errors.
pub fn piped(command: &mut Command, input: &[u8]) -> [String; 2] {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    let done = (command.stdin(Stdio::from(file.reopen().unwrap())).output()).unwrap();
    [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
#[ignore = "needs llvm-19 and llvm-22"]
fn the_assembler_knows_every_row_on_its_targets_and_no_other() {
    let all = Vec::from_iter(
        Arch::amd()
            .flat_map(mnemonics)
            .collect::<std::collections::BTreeSet<_>>(),
    );
    for arch in Arch::amd() {
        let flags = [
            "-triple=amdgcn-amd-amdhsa".to_owned(),
            format!("-mcpu={arch}"),
        ];
        let version = arch.traits().needs_llvm.map_or(19, |_| 22);
        let [_, errors] = piped(
            Command::new(format!("llvm-mc-{version}")).args(flags),
            (all.join("\n") + "\n").as_bytes(),
        );
        let is_refusal = |line: &&str| {
            line.contains("invalid instruction") || line.contains("not supported on this GPU")
        };
        let refused = errors.lines().filter(is_refusal);
        let refused = Vec::from_iter(
            refused.map(|line| all[line.split(':').nth(1).unwrap().parse::<usize>().unwrap() - 1]),
        );
        let own = Vec::from_iter(mnemonics(arch));
        let mut wrong = Vec::from_iter(
            all.iter()
                .filter(|name| own.contains(name) == refused.contains(name)),
        );
        // There the assembler takes this older name for another instruction.
        wrong.retain(|&&name| {
            name != "v_mfma_f32_32x32x4bf16" || !matches!(arch, Arch::Gfx942 | Arch::Gfx950)
        });
        assert_eq!(wrong, [&""; 0], "{arch}");
    }
}

/// Random words, and words whose fields are at the edges of each width's integers and floats.
fn inputs() -> Vec<u64> {
    let edge = |seed: u64, bits: u32, mantissa: u32| {
        let (ones, top) = ((1 << mantissa) - 1, (1 << (bits - 1 - mantissa)) - 1);
        let exponents = [
            0,
            0,
            1,
            2,
            23 % top,
            top / 2 - 1,
            top / 2,
            top / 2 + 1,
            top / 2 + 9,
            top - 2,
            top - 1,
            top,
        ];
        let fractions = [
            0,
            1,
            3,
            ones,
            1 << (mantissa - 1),
            draw(seed + 1, ones),
            draw(seed + 2, ones),
        ];
        let exponent = exponents[draw(seed + 3, exponents.len() as u64) as usize];
        draw(seed + 4, 2) << (bits - 1)
            | exponent << mantissa
            | fractions[draw(seed + 5, fractions.len() as u64) as usize]
    };
    let word = |at: u64| match (at / 3 % 4, at * 64) {
        (0, seed) => scramble(seed + 1, 32),
        (1, seed) => edge(seed, 64, 52),
        (2, seed) => edge(seed, 32, 23) | edge(seed + 8, 32, 23) << 32,
        (_, seed) => (0..4).fold(0, |all, half| all << 16 | edge(seed + 8 * half, 16, 10)),
    };
    (0..3 * ITEMS).map(word).collect()
}

fn bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn compile(command: &str, output: &Path) {
    toolchains::compile(
        &format!("{command} -w -fwrapv -ffp-contract=off"),
        FUNCTIONS,
        output,
    );
}

#[test]
#[ignore = "needs clang-19, clang-22, lld-19, llvm-19 and hipcc"]
fn functions_give_the_same_bits_as_on_the_host() {
    use toolchains::{CLANG, HIPCC, NEW_CLANG};
    let (folder, words) = (tempfile::tempdir().unwrap(), inputs());
    let host = folder.path().join("host");
    compile("clang++-19 -x c++ -O1", &host);
    let [expected, _] = piped(&mut Command::new(host), &bytes(&words));
    assert!(expected.lines().count() > 55);
    let call = (launch(ITEMS, 128).arg(0, "out.npy").arg(1, "in.npy"))
        .npy("out.npy", npy("<u8", &bytes(&[0; ITEMS as usize])))
        .npy("in.npy", npy("<u8", &bytes(&words)));
    let builds = [
        (CLANG, Arch::Gfx908, "-S -O3"),
        (CLANG, Arch::Gfx90a, "-S -O0"),
        (CLANG, Arch::Gfx90a, "-c -O3"),
        (CLANG, Arch::Gfx942, "-S -O1"),
        (NEW_CLANG, Arch::Gfx950, "-S -O3"),
        (HIPCC, Arch::Gfx90a, "-S -O2 -DWITH_RUNTIME"),
    ];
    let check = |(number, (compiler, arch, flags)): (usize, (&str, Arch, &str))| {
        let (command, output) = (
            format!("{compiler} --offload-arch={arch} {flags}"),
            folder.path().join(number.to_string()),
        );
        compile(&command, &output);
        let file = Compiled::load(&output).unwrap();
        let cases = expected.lines().map(|line| line.split_once(' ').unwrap());
        // Only hipcc has the maths library, and its older clang lacks or approximates some built-in functions.
        let lacking = match compiler {
            HIPCC => &[
                "float_root",
                "rounding",
                "scaling",
                "mantissas",
                "near_logarithm",
            ][..],
            _ => &["near_library"],
        };
        let cases = cases.filter(|(name, _)| !lacking.iter().any(|own| name.starts_with(own)));
        let cases = cases.filter(|(name, _)| arch == Arch::Gfx950 || !name.starts_with("cdna4"));
        let fault = |(name, results): (&str, &str)| {
            let emulated =
                match bind(&file, name, call.clone()).and_then(|program| program.emulate()) {
                    Ok(emulated) => emulated,
                    Err(fault) => return Some(format!("{name} from {command}: {fault}")),
                };
            let found = emulated.arrays[0]
                .1
                .as_chunks()
                .0
                .iter()
                .map(|word| u64::from_le_bytes(*word));
            let mut pairs = found
                .zip(results.split(' ').map(|word| word.parse::<u64>().unwrap()))
                .enumerate();
            let (at, pair) = pairs.find(|(_, (found, own))| {
                found.abs_diff(*own) > NEAR * u64::from(name.starts_with("near"))
            })?;
            Some(format!(
                "{name} from {command}: {pair:x?} for {:x?}",
                &words[3 * at..][..3]
            ))
        };
        Vec::from_iter(cases.filter_map(fault))
    };
    let wrong: Vec<_> = builds.into_par_iter().enumerate().flat_map(check).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_array_is_reversed_and_a_stray_access_names_its_array() {
    let code = "s_load_dwordx4 s[4:7], s[0:1], 0\nv_lshlrev_b32 v1, 3, v0\nv_xor_b32 v2, 0x7f8, v1\ns_waitcnt lgkmcnt(0)\n\
                global_load_dwordx2 v[4:5], v1, s[4:5]\ns_waitcnt vmcnt(0)\nglobal_store_dwordx2 v2, v[4:5], s[6:7]\ns_endpgm";
    let doubles = |count: u32| {
        npy(
            "<f8",
            &Vec::from_iter((0..count).flat_map(|own| f64::from(own).to_le_bytes())),
        )
    };
    let with = |count| {
        let call = launch(256, 256)
            .arg(0, "in.npy")
            .arg(1, "out.npy")
            .arg(2, 0);
        handwritten_call(
            code,
            call.npy("in.npy", doubles(256))
                .npy("out.npy", doubles(count)),
        )
        .unwrap()
        .emulate()
    };
    let emulated = with(256).unwrap();
    let found = emulated.arrays[1]
        .1
        .as_chunks()
        .0
        .iter()
        .map(|word| f64::from_le_bytes(*word));
    assert!(found.eq((0..256).rev().map(f64::from)));
    assert_eq!(emulated.instructions, 4 * 8);
    let fault = with(200).unwrap_err().to_string();
    assert!(
        fault.contains("index 255 leaves") && fault.contains("200 elements"),
        "{fault}"
    );
}
