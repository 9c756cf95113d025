//! The checked-in examples do what their sources say.

use super::*;
use crate::device::Device;
use crate::hardware::lds::lds_cost;
use crate::work::AccessKind;

fn copy() -> Call {
    launch(1 << 20, 256).arg(3, 1 << 20)
}

#[test]
fn the_copy_has_the_recorded_24_instructions() {
    let run = Run::of(&example("copy", "Copy", copy()).unwrap(), 7, 1).unwrap();
    let others =
        [Class::Scalar, Class::ScalarLoad, Class::Branch, Class::Nop].map(|class| run.count(class));
    // With the end of the program, these make 24.
    assert_eq!(
        (run.vector(), others, run.accesses.len(), run.waits),
        (10, [3, 4, 1, 0], 2, 3)
    );
}

#[test]
fn each_pointer_has_a_buffer_that_can_be_offset_or_shared() {
    let places = |call: Call| -> Vec<_> {
        let run = Run::of(&example("copy", "Copy", call).unwrap(), 7, 1).unwrap();
        run.accesses
            .iter()
            .map(|(_, access)| (access.kind, located(access.addresses.at(2))))
            .collect()
    };
    let at = 8 * (7 * 256 + 64 + 2);
    assert_eq!(
        places(copy()),
        [(AccessKind::Load, (0, at)), (AccessKind::Store, (2, at))]
    );
    let moved = copy().arg(0, "+4*8").arg(2, "@0-16");
    assert_eq!(
        places(moved),
        [
            (AccessKind::Load, (0, at + 32)),
            (AccessKind::Store, (0, at - 16))
        ]
    );
}

#[test]
fn a_guard_masks_the_lanes_past_the_end() {
    let program = example("copy", "Copy", copy().arg(3, 70)).unwrap();
    let lanes = |wave| {
        Run::of(&program, 0, wave)
            .unwrap()
            .accesses
            .first()
            .map(|(_, access)| access.lanes)
    };
    assert_eq!(
        [0, 1, 2].map(lanes),
        [Some(u64::MAX), Some(0b11_1111), None]
    );
}

#[test]
fn sizes_and_arguments_are_expressions() {
    let call = launch("n,min(n,8),8", "64,2");
    let call = call.arg(2, "n").arg(3, 8).arg(4, 8).arg(5, "n+pad");
    let file = Compiled::load("examples/hip/stencil.s").unwrap();
    let kernel = file.invoke(Some("laplacian"), Arch::Gfx90a, &call).unwrap();
    assert_eq!(kernel.parameter_names(), ["n", "pad"]);
    let program = kernel
        .bind(
            &[("n".into(), "100".into()), ("pad".into(), "12".into())],
            Arch::Gfx90a,
        )
        .unwrap();
    assert_eq!(program.launch().workgroups, [2, 4, 8]);
    // The second row of the workgroup at (1, 1, 2).
    let run = Run::of(&program, 1 + 2 + 2 * 8, 1).unwrap();
    let store = &run.accesses.last().unwrap().1;
    assert_eq!(
        located(store.addresses.at(0)),
        (0, 8 * (64 + 112 * (3 + 8 * 2)))
    );
    assert_eq!(store.lanes.count_ones(), 99 - 64);
}

#[test]
fn padding_a_tile_removes_its_conflicts() {
    let conflicts = |kernel| {
        let program = example("transpose", kernel, launch("64,64", "32,32").arg(2, 64));
        let run = Run::of(&program.unwrap(), 0, 0).unwrap();
        assert_eq!(run.barriers, 1);
        let costs = run
            .in_space(Space::Lds)
            .into_iter()
            .map(|access| lds_cost(access, &Device::shipped("mi210").unwrap().structure()));
        costs.map(|cost| cost.conflicts).sum::<u32>()
    };
    assert_eq!(
        ["transpose_tiled<0>", "transpose_tiled<1>"].map(conflicts),
        [62, 0]
    );
}

#[test]
fn a_long_loop_is_counted_and_skipped_within_a_small_budget() {
    let call = launch(1024, 1024)
        .arg(1, 1)
        .arg(2, 2_000_000_000)
        .arg(3, 3)
        .assume("budget", 5000);
    let program = example("strides", "l1_stride<8>", call).unwrap();
    let run = Run::skipping(&program, 0, 0, |remaining| remaining - 1).unwrap();
    assert_eq!(run.trips, [250_000_000]);
    // The pointer has crossed 4 GiB on the way.
    assert_eq!(
        located(run.accesses[0].1.addresses.at(0)),
        (0, 8 * 3 * 249_999_999)
    );
}

#[test]
fn a_marching_stencil_has_two_barriers_for_each_plane() {
    let call = launch("512,512", "64,8");
    let program = example(
        "stencil",
        "marching",
        call.arg(2, 520).arg(3, "520*520").arg(4, 100),
    )
    .unwrap();
    let run = Run::of(&program, 9, 5).unwrap();
    assert_eq!((run.barriers, &run.trips[..]), (200, &[100][..]));
    assert_eq!(
        located(run.accesses.last().unwrap().1.addresses.at(0)),
        (0, 4 * (99 * 520 * 520 + 13 * 520 + 64))
    );
    assert_eq!(program.launch().resources.lds_bytes, 4096);
    assert_eq!(program.assumptions(), [""; 0]);
}

#[test]
fn a_kernel_is_found_by_any_form_of_its_name() {
    let file = Compiled::load("examples/hip/mixbench.s").unwrap();
    for name in [
        "double",
        "_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_",
        "benchmark_func<double,256,8,8>",
        "void benchmark_func<double, 256, 8u, 8u>(double, double*) [clone .kd]",
    ] {
        let kernel = file
            .invoke(Some(name), Arch::Gfx90a, &Call::default())
            .unwrap();
        assert!(kernel.name().ends_with("(double, double*)"));
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let file = tempfile::NamedTempFile::with_suffix(".s").unwrap();
    std::fs::write(
        &file,
        format!("\u{feff}{}", example_text("copy").replace('\n', "\r\n")),
    )
    .unwrap();
    let saved = bind(&Compiled::load(&file).unwrap(), "Copy", copy());
    let [saved, clean] = [saved, example("copy", "Copy", copy())]
        .map(|program| Run::of(&program.unwrap(), 3, 0).unwrap());
    assert_eq!(
        (saved.classes, saved.accesses),
        (clean.classes, clean.accesses)
    );
}

#[test]
fn a_typed_call_binds_to_the_same_bytes_as_its_text() {
    use Argument::{Null, Pointer, Struct};
    // The copy's last argument, an `int`, becomes a value of any size and of no known type.
    let bytes = |size: u64, call: Call| {
        let text = example_text("copy").replace("_Z7vecCopyPdS_S_i", "Copy");
        let (before, after) = text.split_once(".size:           4").unwrap();
        let file = Compiled::parse("copy.s", &format!("{before}.size: {size}{after}"));
        let program = bind(&file.unwrap(), "Copy", call).unwrap();
        assert_eq!(program.launch().workgroups, [4, 3, 1]);
        Vec::from_iter((0..16).map(|dword| program.arguments.read(4 * dword, 4)))
    };
    let fields = vec![true.into(), (-2_i16).into(), 1_f32.into(), Pointer(8), Null];
    for (size, value, text) in [
        (4, (-7).into(), "-7"),
        (8, u64::MAX.into(), "-1"),
        (8, i64::MIN.into(), "-(1<<62)*2"),
        (8, 1e300.into(), "1.0e300"),
        (8, 1e-7.into(), "1e-7"),
        (4, 2_f32.into(), "2.0"),
        (4, f32::INFINITY.into(), "0x7f800000"),
        (8, f64::NEG_INFINITY.into(), "-(1<<52)"),
        (4, f32::NAN.into(), "0x7fc00000"),
        (8, Struct(vec![5_i64.into()]), "5"),
        (24, Struct(fields), "char(1),short(-2),1.0f,ptr+8,long(0)"),
    ] {
        let typed = Call::new([256, 3], 64).args([Pointer(-8), Null, Pointer(0), value]);
        let written = launch("256,3", 64).arg(0, -8).arg(1, "null").arg(3, text);
        assert_eq!(bytes(size, typed), bytes(size, written), "{text}");
    }
}
