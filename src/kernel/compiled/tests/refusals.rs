//! Bad input gets a clear error, and never a panic or a hang.

use super::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

#[track_caller]
fn refused<T>(outcome: Result<T>, expected: &str) {
    let message = outcome.err().expect("it was accepted").to_string();
    assert!(message.contains(expected), "{message}");
}

fn first_wave(code: &str) -> Result<Run> {
    Run::of(&handwritten(code, &[("budget", "100000")])?, 0, 0)
}

#[test]
fn a_file_cut_anywhere_is_truncated() {
    let text = example_text("copy");
    let end = text.find(".end_amdgpu_metadata").unwrap();
    for length in (0..end).step_by(37) {
        refused(Compiled::parse("copy.s", &text[..length]), "truncated");
    }
    refused(first_wave("s_nop 0"), "k.s:4: a wave runs past the end");
}

#[test]
fn other_architectures_are_named() {
    refused(
        Compiled::parse("a.s", &example_text("copy").replace("gfx90a", "gfx1100")),
        "compiled for gfx1100",
    );
    refused(
        Compiled::parse("a.s", ".text\nmain:\n movq %rsp, %rbp\n ret\n"),
        "not AMDGPU assembly",
    );
    let file = Compiled::load("examples/hip/copy.s").unwrap();
    refused(
        file.invoke(None, Arch::Gfx908, &Call::default()),
        "compiled for gfx90a, but the device is gfx908",
    );
}

#[test]
fn a_name_must_match_one_kernel() {
    let file = Compiled::load("examples/hip/transpose.s").unwrap();
    let select = |name| file.invoke(name, Arch::Gfx90a, &Call::default());
    refused(select(None), "holds 3 kernels");
    refused(
        select(Some("tiled")),
        "ambiguous; it matches:\n  void transpose_tiled<0>",
    );
    refused(select(Some("saxpy")), "no kernel matches `saxpy`");
}

#[test]
fn an_unknown_instruction_is_reported_even_if_never_reached() {
    refused(
        first_wave("s_endpgm\n v_frob_b32 v0, v1"),
        "k.s:5: unknown instruction `v_frob_b32`",
    );
    refused(first_wave("s_branch nowhere"), "k.s:4: the label `nowhere`");
}

#[test]
fn only_an_argument_that_matters_is_asked_for() {
    let call = launch("64,8,8", "64,2,2").arg(2, 64).arg(3, 8).arg(4, 8);
    let inner_wave = |call| Run::of(&example("stencil", "laplacian", call)?, 0, 3);
    refused(
        inner_wave(call.clone()),
        "argument 5 (int), which is missing: give it with --arg 5=VALUE",
    );
    assert!(inner_wave(call.arg(5, 64)).is_ok());
}

#[test]
fn arguments_and_launches_are_checked() {
    let call = || launch(256, 256);
    let copy = |call| example("copy", "Copy", call);
    refused(copy(call().arg(4, 1)), "has 4 arguments");
    refused(copy(call().arg(3, "1<<32")), "it cannot hold 4294967296");
    refused(copy(call().arg(3, "1.5")), "argument 3 (int)");
    refused(copy(call().arg(3, "+512")), "offsets a pointer");
    refused(copy(call().arg(0, 512)), "write +BYTES");
    refused(copy(call().grid("1,2,3,4")), "three axes");
    refused(copy(call().workgroup(0)), "0 is not from 1");
    refused(copy(call().workgroup(2048)), "at most 1024");
    refused(copy(Call::default().workgroup(64)), "--grid");
    refused(copy(call().assume("trip", 1)), "choose from addresses");
    refused(copy(call().assume(1, 1)), "has no load");
}

#[test]
fn endless_loops_end() {
    let ends = |code, expected| refused(first_wave(code), expected);
    ends("top: s_branch top", "k.s:4: the loop is endless");
    ends(
        "top: s_add_u32 s4, s4, 2\n s_cmp_lg_u32 s4, 7\n s_cbranch_scc1 top\n s_endpgm",
        "budget",
    );
    ends(
        "top: s_xor_b32 s4, s4, 1\n s_cmp_lg_u32 s4, 7\n s_cbranch_scc1 top\n s_endpgm",
        "k.s:4: the loop has not ended within the budget of 100000",
    );
    ends("s_getpc_b64 s[4:5]\n s_setpc_b64 s[4:5]", "budget");
}

/// Reads a little of a wave, however long it is.
fn sample(program: &dyn Program) -> Result<()> {
    let mut stream = program.wave(program.launch().workgroup_count() / 2, 0);
    for _ in 0..2000 {
        match stream.next()? {
            Some(Op::Iteration { remaining }) => stream.skip(remaining / 2)?,
            Some(_) => {}
            None => break,
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn mutated_assembly_neither_panics_nor_hangs(
        (name, kernel) in prop::sample::select(&[("stencil", "marching"), ("strides", "<8>"), ("streams", "init")]),
        edits in prop::collection::vec((0..6, any::<Index>(), any::<Index>(), any::<Index>()), 1..5),
    ) {
        let text = example_text(name);
        let mut lines: Vec<String> = text.lines().filter(|line| !line.starts_with(';')).map(String::from).collect();
        let hostile = ["-1", "0", "4294967295", "-9223372036854775808", "v[254:255]", "s[100:101]", "exec", "vcc_hi", "a0", "é", ""];
        for (kind, line, other, word) in edits {
            let (line, other) = (line.index(lines.len()), other.get(&lines).clone());
            let mut words: Vec<&str> = lines[line].split_whitespace().collect();
            let at = word.index(words.len().max(1));
            let donor = other.split_whitespace().nth(at).unwrap_or_default();
            lines[line] = match (kind, words.get_mut(at)) {
                (0, _) | (_, None) => other.clone(),
                (1, _) => String::new(),
                (_, Some(victim)) => {
                    *victim = if kind < 4 { donor } else { hostile[word.index(hostile.len())] };
                    words.join(" ")
                }
            };
        }
        let outcome = Compiled::parse("m.s", &lines.join("\n")).and_then(|file| {
            let call = launch("512,8", "64,2").assume("budget", 20_000);
            let first = match name { "stencil" => 2, "strides" => 1, _ => 4 };
            sample(&bind(&file, kernel, (first..first + 3).fold(call, |call, at| call.arg(at, 100)))?)
        });
        prop_assert!(outcome.err().is_none_or(|error| !error.to_string().is_empty()));
    }
}
