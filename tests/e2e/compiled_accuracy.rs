//! The compiled examples against recordings, beside the descriptions of the same kernels.

use super::limits::{check, section};
use super::support::{data, json};
use serde_json::Value;
use std::process::Command;
use wavecast::Arch;
use wavecast::device::Device;
use wavecast::input::{Job, Kernel, Options, Workload};
use wavecast::kernel::{Call, Compiled, Description};
use wavecast::study::Engine;

const CLANG: &str = "clang-19 -x hip --offload-device-only -nogpulib -nogpuinc -DEVERY_KERNEL";

fn checked_in(name: &str) -> Compiled {
    Compiled::load(format!("examples/hip/{name}.s")).unwrap()
}

fn built(name: &str, arch: Arch) -> Compiled {
    let source = format!("examples/hip/{name}.hip");
    let command = format!("{CLANG} --offload-arch={arch} -std=c++17 -O3 -S -o - {source}");
    let mut words = command.split(' ');
    let done = Command::new(words.next().unwrap())
        .args(words)
        .output()
        .unwrap();
    Compiled::parse(source, &String::from_utf8(done.stdout).unwrap()).unwrap()
}

/// In percent.
fn mean_error(workload: Workload) -> f64 {
    let rows = workload.predict(Engine::Analytic).unwrap().rows;
    assert!(!rows.is_empty());
    let errors = rows
        .iter()
        .map(|row| (row.prediction.as_ref().unwrap().time / row.job.measured.unwrap() - 1.0).abs());
    100.0 * errors.sum::<f64>() / rows.len() as f64
}

fn compare(what: &str, compiled: Workload, described: Workload) {
    let [compiled, described] = [compiled, described].map(mean_error);
    println!("{what}: compiled {compiled:.1}%, described {described:.1}%");
    let margin: f64 = section("compiled_over_described_pct");
    assert!(compiled <= described + margin, "{what}");
}

/// The example that does what a row of a measurement table did.
fn counterpart(row: &Job, file: &Compiled) -> Job {
    let kernel = row.kernel.as_ref().unwrap();
    let param = |name: &str| {
        kernel
            .params()
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value.as_str())
    };
    let value = |name| param(name).unwrap();
    let (name, call) = if kernel.name() == "l1-stride" {
        let call = Call::default()
            .grid(1024)
            .workgroup(1024)
            .arg(1, value("stride"));
        (
            format!("l1_stride<{}>", value("element")),
            call.arg(2, value("loads")).arg(3, 0),
        )
    } else {
        let call = Call::default()
            .grid(value("n"))
            .workgroup(value("workgroup"));
        let call = call
            .lds(format!("65536 / {} / 512 * 512", value("per_cu")))
            .arg(4, value("n"));
        let span = param("span").unwrap_or(value("n"));
        (
            kernel.name().replace('-', "_"),
            call.arg(5, span).arg(6, format!("0xffffffff / {span}")),
        )
    };
    let options = Options::default()
        .device((*row.device).clone())
        .kernel(&name)
        .call(call);
    let mut job = Workload::of_compiled(file, &options)
        .unwrap()
        .jobs
        .remove(0);
    (job.measured, job.launch) = (row.measured, row.launch);
    job
}

#[test]
#[ignore = "needs WAVECAST_DATA and clang-19"]
fn the_microbenchmarks_score_as_their_descriptions() {
    let cases = [
        (
            "occupancy",
            "mi100",
            "stream",
            built("streams", Arch::Gfx908),
        ),
        ("occupancy", "mi210", "stream", checked_in("streams")),
        ("working-set", "mi210", "stream", checked_in("streams")),
        ("stride", "mi210", "l1-stride", checked_in("strides")),
    ];
    for (table, device, kernel, file) in cases {
        let options = Options::default()
            .device(Device::shipped(device).unwrap())
            .kernel(kernel);
        let described = Workload::open(data(&format!("microbench/{table}.csv")), &options).unwrap();
        let mut compiled = described.clone();
        compiled.jobs = described
            .jobs
            .iter()
            .map(|row| counterpart(row, &file))
            .collect();
        compare(&format!("{table} on {device}"), compiled, described);
    }
}

#[test]
#[ignore = "needs WAVECAST_DATA and clang-19"]
fn mixbench_scores_as_its_description() {
    for (device, arch) in [("mi100", Arch::Gfx908), ("mi210", Arch::Gfx90a)] {
        let options = Options::default().with(built("mixbench", arch));
        let mut compiled =
            Workload::open(data(&format!("workloads/mixbench-{device}")), &options).unwrap();
        compiled.jobs.retain(|job| job.kernel.is_some());
        assert_eq!(compiled.jobs.len(), 165);
        // After the fill and the warm-up, the run takes each type in turn.
        let mut described = compiled.clone();
        let types = ["float", "float2", "double", "half2", "int"];
        for (job, element) in described.jobs.iter_mut().zip(types.iter().cycle()) {
            let iterations = job
                .name()
                .unwrap()
                .split("u>")
                .next()
                .unwrap()
                .rsplit(' ')
                .next()
                .unwrap();
            let kernel = Kernel::from(Description::shipped("mixbench").unwrap());
            job.kernel = Some(kernel.with("type", element).with("iterations", iterations));
        }
        compare(&format!("mixbench on {device}"), compiled, described);
    }
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_warm_copy_is_within_its_limit() {
    let options = Options::default()
        .with(checked_in("copy"))
        .call(Call::default().arg(3, "grid"));
    let mut workload = Workload::open(data("workloads/vcopy-mi210"), &options).unwrap();
    workload
        .jobs
        .retain(|job| job.launch == wavecast::LaunchKind::Warm);
    check("compiled", [("copy", mean_error(workload))]);
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn the_laplacian_is_within_its_limit() {
    let call = (2..6).fold(
        Call::default().grid("512,512,512").workgroup(256),
        |call, at| call.arg(at, 512),
    );
    let options = Options::default()
        .device(Device::shipped("mi250").unwrap())
        .kernel("laplacian");
    let options = options.with(checked_in("stencil")).call(call);
    let error = mean_error(Workload::open(data("apps/mi250-laplacian"), &options).unwrap());
    check("compiled", [("laplacian", error)]);
}

#[test]
#[ignore = "needs WAVECAST_DATA"]
fn each_seismic_stencil_is_within_its_limits() {
    let launches = [
        ("x", 512, "256"),
        ("y", 512, "256"),
        ("z", 512, "256"),
        ("xy", 512, "64,4"),
        ("xy_lds", 512, "64,4"),
        ("xy_lds_vec", 128, "64,4"),
    ];
    let errors = launches.map(|(variant, width, workgroup)| {
        let command = format!(
            "--device mi250 --with examples/hip/seismic.s --kernel fd_{variant}_kernel --grid {width},512,512 \
             --workgroup {workgroup} --arg 2=576 --arg 3=576*520"
        );
        let (folder, flags) = (data("apps/mi250-seismic"), command.split(' ').collect::<Vec<_>>());
        let predicted = &json(&[&["predict", &folder], &flags[..]].concat())["rows"][0];
        let recorded = json(&["inspect", &folder]);
        let mut recorded = recorded["rows"].as_array().unwrap().iter();
        let recorded = recorded.find(|row| row["dispatch"] == predicted["dispatch"]).unwrap();
        let error = |predicted: &Value, recorded: &Value| 100.0 * (predicted.as_f64().unwrap() / recorded.as_f64().unwrap() - 1.0);
        let time = error(&predicted["predicted_ns"], &recorded["measured_ns"]);
        let fetched = error(&predicted["counters"]["FETCH_SIZE"], &recorded["counters"]["FETCH_SIZE"]);
        [(format!("seismic {variant}"), time.abs()), (format!("seismic {variant}, FETCH_SIZE"), fetched.abs())]
    });
    check("compiled", errors.concat());
}
