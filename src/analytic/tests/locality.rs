use super::*;
use crate::work::Origin;

fn fetched_mib(prediction: &Prediction) -> f64 {
    prediction.activity.dram.unwrap().read.0 / MIB
}

#[test]
fn a_footprint_that_fits_the_l2_is_fetched_only_when_cold() {
    let (mi210, n) = (device("mi210", &[]), [("n", 1 << 17)]);
    assert_near(
        fetched_mib(&run("copy", &n, &mi210, LaunchKind::Cold)),
        1.0,
        0.01,
    );
    assert!(fetched_mib(&run("copy", &n, &mi210, LaunchKind::Warm)) < 0.01);
}

#[test]
fn a_lone_element_fetches_one_part_of_its_line() {
    let params = [("n", 1 << 20), ("stride", 32)];
    for (name, bytes) in [("mi100", 64.0), ("mi210", 64.0), ("mi300x", 128.0)] {
        let copy = run("copy", &params, &device(name, &[]), LaunchKind::Cold);
        assert_near(fetched_mib(&copy), bytes, 0.01);
    }
}

#[test]
fn workgroups_that_share_a_line_each_write_their_own_sectors() {
    let params = [("n", 1 << 24), ("workgroup", 100)];
    let copy = run("copy", &params, &device("mi210", &[]), LaunchKind::Cold);
    assert_near(copy.activity.dram.unwrap().written.0 / MIB, 128.0, 0.01);
}

#[test]
fn sharing_is_found_at_every_period() {
    let mi100 = device("mi100", &[]);
    for slices in 2..=13 {
        let params = [("slices", slices), ("loads", 2), ("workgroups", 100_000)];
        let read = run("sliced-read", &params, &mi100, LaunchKind::Cold);
        assert_near(fetched_mib(&read), slices as f64 / 64.0, 0.1);
    }
}

#[test]
fn a_stencil_fetches_once_if_its_planes_fit_and_thrice_if_not() {
    for (l2_kib, times) in [("65536", 1.0), ("1024", 3.0)] {
        let mi250 = device("mi250", &[("l2.size_kib", l2_kib)]);
        let stencil = run("laplacian", &[], &mi250, LaunchKind::Warm);
        assert_near(fetched_mib(&stencil), 1024.0 * times, 0.05);
    }
}

#[test]
fn a_power_of_two_stride_hits_one_channel_unless_it_is_hashed() {
    let params = [("n", 1 << 20), ("stride", 1024)];
    let copy = |hash| {
        run(
            "copy",
            &params,
            &device("mi210", &[("l2.hash", hash)]),
            LaunchKind::Warm,
        )
    };
    let (plain, hashed) = (copy("none"), copy("xor"));
    assert_near(plain.channel_imbalance().unwrap(), 32.0, 0.01);
    assert!(plain.unvalidated.contains(&"the channel hash"));
    assert!(plain.time > hashed.time * 8.0);
}

#[test]
fn a_matrix_product_that_fits_fetches_each_matrix_once() {
    let product = "grid = [512, 512]\nworkgroup = [16, 16]\narrays = { a.element = 4, b.element = 4 }\n\
                   body = 'repeat 512 as k { load a[y * 512 + k]; load b[k * 512 + x]; fma_f32 }'";
    let answer = run(product, &[], &device("mi210", &[]), LaunchKind::Cold);
    assert_near(fetched_mib(&answer), 2.0, 0.1);
}

#[test]
fn no_request_misses_twice() {
    let mi210 = device("mi210", &[]);
    for stride in [38, 77, 152, 896, 1024] {
        let read = run(
            "strided-read",
            &[("stride", stride)],
            &mi210,
            LaunchKind::Warm,
        );
        assert_near(
            read.moved_bytes().unwrap() / read.useful_bytes().unwrap(),
            8.0,
            0.01,
        );
    }
}

#[test]
fn irregular_accesses_are_seen_wherever_in_the_launch_they_come() {
    let mi210 = device("mi210", &[]);
    for (grid, body, moved_mib) in [
        (
            1 << 18,
            "repeat 2000 as k { load a[(i + k * k) % 1009] }; load a[2000 + i]; store a[2000 + i]",
            2.0,
        ),
        (
            1 << 24,
            "load a[i * i % 1009]; if blockIdx.x >= 60000 { load b[i * i % 7 + i] }",
            5.41,
        ),
        (
            1 << 24,
            "load a[i < 8388608 ? i * i % 1009 : i * 16 + i * i % 13]",
            512.0,
        ),
    ] {
        let arrays = "arrays = { a.element = 4, b.element = 4 }";
        let text = format!("grid = {grid}\nworkgroup = 256\nbody = '{body}'\n{arrays}");
        let answer = run(&text, &[], &mi210, LaunchKind::Cold);
        assert_near(answer.moved_bytes().unwrap().0, moved_mib * MIB, 0.2);
    }
}

#[test]
fn a_cold_launch_fetches_what_it_reads_behind_a_rare_choice_or_a_square() {
    for (index, mib) in [
        ("blockIdx.x % 64 == 37 ? i * 16 : threadIdx.x", 4.0),
        ("blockIdx.x == 12345 ? i * 16 : 0", 1.0 / 64.0),
        ("i * i / 4194304", 16.0),
    ] {
        let text = format!(
            "grid = 4194304\nworkgroup = 256\nbody = 'load a[{index}]'\narrays.a = {{ element = 4 }}"
        );
        let Origin::Streams { locality, .. } = demand(&text, &[], &device("mi210", &[])).origin
        else {
            unreachable!()
        };
        assert_near(locality.compulsory.fetched.0 / MIB, mib, 0.05);
    }
}
