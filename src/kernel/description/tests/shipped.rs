use super::*;
use crate::work::{AccessKind, Space, buffer_base};

fn first_wave(name: &str, given: &str, arch: Arch) -> Run {
    Run::of(&*shipped(name, given, arch).unwrap(), 0, 0).unwrap()
}

#[test]
fn every_kernel_runs_with_its_defaults_on_every_architecture() {
    assert_eq!(Description::all_shipped().len(), 27);
    for kernel in Description::all_shipped() {
        assert_eq!(kernel.0.file.file_stem().unwrap(), kernel.name());
        assert!(
            kernel
                .parameters()
                .iter()
                .all(|known| !known.meaning.is_empty())
        );
        for arch in Arch::ALL {
            let program = kernel.bind(&[], arch).unwrap();
            let launch = program.launch();
            let (count, last) = (launch.workgroup_count(), launch.waves_per_workgroup() - 1);
            let runs = [(0, 0), (count / 3, last), (count - 1, last)]
                .map(|(workgroup, wave)| Run::of(&*program, workgroup, wave).unwrap());
            let accesses = runs.iter().any(|run| !run.accesses.is_empty());
            assert!(accesses, "{} on {arch}", kernel.name());
        }
    }
}

#[test]
fn copy_has_the_recorded_instructions() {
    use Class::*;
    for (arch, expected) in [
        (Arch::Gfx908, [24, 10, 7, 1]),
        (Arch::Gfx90a, [24, 10, 7, 0]),
        (Arch::Gfx942, [20, 6, 3, 2]),
    ] {
        let run = first_wave("copy", "", arch);
        let found = [
            run.instructions,
            run.vector(),
            run.count(Int32),
            run.count(Int64),
        ];
        assert_eq!(found, expected, "{arch}");
        assert_eq!(
            [Scalar, ScalarLoad, Branch].map(|class| run.count(class)),
            [3, 4, 1]
        );
    }
}

#[test]
fn fill_has_the_recorded_instructions() {
    for (arch, expected) in [(Arch::Gfx908, [62, 22, 18]), (Arch::Gfx90a, [49, 18, 14])] {
        let run = first_wave("fill", "", arch);
        assert_eq!(
            [run.instructions, run.vector(), run.count(Class::Scalar)],
            expected
        );
    }
}

#[test]
fn mixbench_follows_the_compilers_choices() {
    for (arch, given, vector, branches) in [
        (Arch::Gfx90a, "type=float iterations=64", 432, 1),
        (Arch::Gfx90a, "type=float iterations=128", 1084, 33),
        (Arch::Gfx90a, "type=int iterations=512", 8254, 257),
        (Arch::Gfx908, "type=float2 iterations=22", 783, 90),
        (Arch::Gfx908, "type=double iterations=8", 117, 1),
    ] {
        let run = first_wave("mixbench", given, arch);
        assert_eq!(
            [run.vector(), run.count(Class::Branch)],
            [vector, branches],
            "{given}"
        );
    }
}

#[test]
fn parameters_are_read_as_people_write_them() {
    let program = shipped(
        "stream-read",
        "n=1e6 workgroup=128.0 span=n/4 per_cu=2",
        Arch::Gfx90a,
    );
    let program = program.unwrap();
    assert_eq!(program.launch().workgroups, [7813, 1, 1]);
    assert_eq!(program.launch().most_per_cu, Some(2));
    let wrapping = &Run::of(&*program, 250_000 / 128, 0).unwrap().accesses[0];
    let offsets = [15, 16].map(|lane| wrapping.addresses.at(lane) - buffer_base(0));
    assert_eq!(offsets, [249_999 * 8, 0]);
}

/// The offsets into a buffer that one kind of access touches, in order.
fn offsets(name: &str, given: &str, kind: AccessKind, buffer: u32) -> Vec<u64> {
    let accesses = all_accesses(&*shipped(name, given, Arch::Gfx90a).unwrap());
    let chosen = accesses
        .iter()
        .filter(|at| at.kind == kind && at.space == Space::Global);
    let mut offsets: Vec<_> = chosen
        .flat_map(Access::active)
        .map(|at| at - buffer_base(buffer))
        .collect();
    offsets.sort_unstable();
    offsets
}

#[test]
fn whole_arrays_are_touched_exactly_once() {
    use AccessKind::{Load, Store};
    for (name, given, kind, buffer, elements, size) in [
        ("strided-read", "n=5000 stride=1", Load, 0, 5000, 8),
        ("strided-read", "n=5000 stride=7", Load, 0, 5000, 8),
        ("strided-read", "n=5000 stride=1024", Load, 0, 5000, 8),
        ("transpose", "n=70", Store, 1, 4900, 4),
        ("transpose-padded", "n=70", Load, 0, 4900, 4),
        ("transpose-padded", "n=70", Store, 1, 4900, 4),
        (
            "sliced-read",
            "loads=18 slices=3 workgroups=3",
            Load,
            0,
            54 * 1024,
            8,
        ),
        (
            "sliced-read",
            "element=16 loads=24 slices=2 workgroups=2",
            Load,
            0,
            48 * 1024,
            16,
        ),
        ("mixbench", "n=512", Load, 0, 4096, 4),
        ("fill", "n=300", Store, 0, 300, 8),
    ] {
        let expected: Vec<u64> = (0..elements).map(|element| element * size).collect();
        assert!(
            offsets(name, given, kind, buffer) == expected,
            "{name} {given}"
        );
    }
    let interior = offsets("laplacian", "nx=4 ny=3 nz=3 pitch=5 wx=4 wy=2", Store, 1);
    assert_eq!(interior, [21 * 8, 22 * 8]);
}

#[test]
fn recorded_names_select_a_description() {
    let recognise = |name: &str, grid, workgroup| {
        let (kernel, params) = Description::recognise(name, grid, workgroup)?;
        let params = params
            .iter()
            .map(|(name, value)| format!(" {name}={value}"));
        Some(format!("{}{}", kernel.name(), params.collect::<String>()))
    };
    for (name, expected) in [
        (
            "vecCopy(double*, int) [clone .kd]",
            Some("copy n=512 workgroup=256"),
        ),
        (
            "__amd_rocclr_fillBuffer.kd",
            Some("fill n=512 workgroup=256 stores=2"),
        ),
        (
            "__amd_rocclr_fillBufferAligned",
            Some("fill n=512 workgroup=256 stores=1"),
        ),
        (
            "void benchmark_func<short, 256, 8u, 0u>(short)",
            Some("mixbench type=short iterations=0 n=512"),
        ),
        (
            "benchmark_func<__half2, 256, 8u, 96u>",
            Some("mixbench iterations=96 type=half2 n=512"),
        ),
        (
            "benchmark_func<HIP_vector_type<float, 2u>, 256, 8u, 7u>",
            Some("mixbench iterations=7 type=float2 n=512"),
        ),
        ("benchmark_func<long, 256, 8u, 7u>", None),
        ("benchmark_func<float, 256, 16u, 7u>", None),
        ("vecCopyTwice", None),
        ("my_vecCopy", None),
    ] {
        assert_eq!(recognise(name, 512, 256).as_deref(), expected, "{name}");
    }
    assert_eq!(
        recognise("benchmark_func<int, 256, 8u, 7u>", 512, 128),
        None
    );
    assert_eq!(recognise("vecCopy", 512, 0), None);
}
