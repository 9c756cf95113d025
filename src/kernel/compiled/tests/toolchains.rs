//! Real compilers' output, in many configurations.

use super::*;
use crate::kernel::compiled::code::Slice;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

const CORPUS: &str = "src/kernel/compiled/tests/corpus.hip";
pub const CLANG: &str = "clang-19 -x hip --offload-device-only -nogpulib -nogpuinc";
pub const NEW_CLANG: &str = "clang-22 -x hip --offload-device-only -nogpulib -nogpuinc";
pub const HIPCC: &str = "hipcc --cuda-device-only -std=c++17 -DWITH_RUNTIME";
const ROCRAND: &str = "/usr/lib/x86_64-linux-gnu/librocrand.so.1";

/// For each kernel: the wave, kind and element of everything touched.
type Touched = BTreeMap<String, BTreeSet<(u64, String, i64)>>;

pub fn compile(command: &str, source: &str, output: &Path) {
    let mut words = command.split(' ');
    let done = Command::new(words.next().unwrap())
        .args(words)
        .args([source, "-o"])
        .arg(output)
        .output()
        .unwrap();
    assert!(
        done.status.success(),
        "{command}: {}",
        String::from_utf8_lossy(&done.stderr)
    );
}

fn touched_on_host(folder: &Path) -> Touched {
    let program = folder.join("host");
    compile("clang++-19 -x c++ -O1 -fwrapv", CORPUS, &program);
    let mut touched = Touched::new();
    for line in String::from_utf8(Command::new(program).output().unwrap().stdout)
        .unwrap()
        .lines()
    {
        let [kernel, wave, kind, element] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        touched.entry(kernel.into()).or_default().insert((
            wave.parse().unwrap(),
            kind.into(),
            element.parse().unwrap(),
        ));
    }
    touched
}

/// Also checks that a stream which is skipped through gives the same accesses.
fn touched_by(program: &Bound) -> BTreeSet<(u64, String, i64)> {
    let mut touched = BTreeSet::new();
    for number in 0..36 {
        let (workgroup, wave) = (number / 3, number as u32 % 3);
        let run = Run::of(program, workgroup, wave).unwrap();
        let key = |(place, access): &(Vec<u64>, Access)| {
            (
                place.clone(),
                access.site,
                access.active().collect::<Vec<_>>(),
            )
        };
        let all: BTreeSet<_> = run.accesses.iter().map(key).collect();
        let skipped = Run::skipping(program, workgroup, wave, |remaining| remaining / 2).unwrap();
        assert!(
            skipped
                .accesses
                .iter()
                .all(|access| all.contains(&key(access)))
        );
        for access in run
            .in_space(Space::Global)
            .into_iter()
            .filter(|own| !own.scalar)
        {
            for (_, offset) in access
                .active()
                .map(located)
                .filter(|(pointer, _)| *pointer >= 0)
            {
                let elements = (0..i64::from(access.width) / 4).map(|dword| offset / 4 + dword);
                touched.extend(
                    elements.map(|element| (number, format!("{:?}", access.kind), element)),
                );
            }
        }
    }
    touched
}

/// Whether a wave executes as many instructions of each class in two programs, and makes the same accesses.
fn is_alike(interpreted: &dyn Program, emulated: &dyn Program, wave: u64) -> bool {
    let [a, b] = [interpreted, emulated].map(|program| {
        let run = Run::of(program, wave / 3, wave as u32 % 3).unwrap();
        let accesses = run
            .accesses
            .iter()
            .map(|(_, own)| (own.site, own.lanes, Vec::from_iter(own.active())));
        (
            Vec::from_iter(accesses),
            run.classes,
            run.waits,
            run.barriers,
        )
    });
    a == b
}

#[test]
#[ignore = "needs clang-19, clang-22, lld-19, llvm-19 and hipcc"]
fn every_toolchain_touches_what_the_source_says() {
    let folder = tempfile::tempdir().unwrap();
    let expected = touched_on_host(folder.path());
    assert!(expected.len() > 15);
    let builds = [
        (CLANG, Arch::Gfx908, "-S -O3 -mcode-object-version=4"),
        (
            CLANG,
            Arch::Gfx90a,
            "-S -O3 -g -mcode-object-version=5 -fno-offload-uniform-block",
        ),
        (CLANG, Arch::Gfx90a, "-S -O1 -mcode-object-version=4"),
        (CLANG, Arch::Gfx90a, "-S -O0"),
        (
            CLANG,
            Arch::Gfx90a,
            "-c -O3 -ffast-math -fno-reciprocal-math -fno-approx-func",
        ),
        (
            CLANG,
            Arch::Gfx942,
            "-S -O3 -mllvm -amdgpu-kernarg-preload-count=8",
        ),
        (NEW_CLANG, Arch::Gfx950, "-S -O3"),
        (HIPCC, Arch::Gfx90a, "-S -O3"),
        (HIPCC, Arch::Gfx908, "-S -O2 -g"),
    ];
    let mut wrong = Vec::new();
    for (compiler, arch, flags) in builds {
        let (command, output) = (
            format!("{compiler} --offload-arch={arch} {flags}"),
            folder.path().join("device"),
        );
        compile(&command, CORPUS, &output);
        let (file, mut call) = (Compiled::load(&output).unwrap(), launch("72,6,4", "24,3,2"));
        for (position, value) in (2..).zip([
            "67",
            "45",
            "0.37",
            "5000000011",
            "2,1,1,60,5,3,1.5,long(-77),short(-3)",
            "true",
        ]) {
            call = call.arg(position, value);
        }
        let zeros = npy("<f4", &vec![0; 1 << 22]);
        let on_zeros =
            (call.clone().arg(0, "zeros.npy").arg(1, "zeros.npy")).npy("zeros.npy", zeros);
        for (kernel, expected) in &expected {
            let program = bind(&file, kernel, call.clone()).unwrap();
            let touched = touched_by(&program);
            let differences: Vec<_> = touched.symmetric_difference(expected).take(3).collect();
            if !differences.is_empty() || !program.assumptions().is_empty() {
                wrong.push(format!(
                    "{kernel} from {command}: {differences:?} {:?}",
                    program.assumptions()
                ));
            }
            // The emulator runs on real arrays, which begin at their pointers.
            if expected
                .iter()
                .any(|(_, _, element)| !(0..1 << 20).contains(element))
            {
                continue;
            }
            let emulated = Arc::new(bind(&file, kernel, on_zeros.clone()).unwrap()).record();
            let emulated =
                emulated.unwrap_or_else(|fault| panic!("{kernel} from {command}: {fault}"));
            if let Some(wave) = (0..36).find(|&wave| !is_alike(&program, &emulated, wave)) {
                wrong.push(format!(
                    "{kernel} from {command}: the emulator differs in wave {wave}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs librocrand1 and llvm-19"]
fn every_instruction_of_rocrand_is_recognised() {
    let file = Compiled::load(ROCRAND).unwrap();
    for arch in [Arch::Gfx908, Arch::Gfx90a] {
        let kernels: Vec<_> = file
            .kernels
            .iter()
            .filter(|kernel| kernel.module.arch == arch)
            .collect();
        let mut count = 0;
        for kernel in &kernels {
            let code = kernel.code(file.path(), Slice::Whole).unwrap();
            let mut faults = code
                .instructions
                .iter()
                .filter_map(|instruction| instruction.issue.as_ref().err());
            assert_eq!(faults.find(|fault| !fault.contains("past the end")), None);
            count += code.instructions.len();
        }
        println!("{arch}: {} kernels, {count} instructions", kernels.len());
        assert!(kernels.len() > 50 && count > 20_000);
    }
}
