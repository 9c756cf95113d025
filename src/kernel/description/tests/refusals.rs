use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn assert_refused<T>(outcome: Result<T>, expected: &str) {
    let message = outcome.err().map(|error| error.to_string());
    let found = message.as_ref().is_some_and(|text| text.contains(expected));
    assert!(found, "expected `{expected}`, got {message:?}");
}

#[test]
fn a_bad_body_is_refused_at_its_line() {
    let deep = format!("{}{}", "if i { ".repeat(5000), "}".repeat(5000));
    for (line, cause) in [
        ("fma_f63", "unknown statement `fma_f63`; did you mean"),
        ("a[i] = 1", "`a` starts an assignment; write `load a[i]`"),
        ("for (;;) {}", "a description has no `for`; write `repeat"),
        ("load a[t[i]]", "arrays hold no values"),
        ("load b[i]", "no array `b`"),
        ("load a[j]", "unknown name `j`"),
        ("load a[i", "expected `]`, found the end of the line"),
        ("load a[i] volatile", "expected `bytes(N)`"),
        ("load a[i] bytes(3)", "an access moves"),
        ("load a[1 / (i - 5)]", "the index divides by zero"),
        ("load a[(i + 1) << 62]", "the index overflows"),
        (
            "load a[i << 50]",
            "index 70931694131085312 of `a` overflows",
        ),
        (
            "load t[i * 3]",
            "index 189 is outside `t`, where 0 to 127 fit",
        ),
        ("load t[random(129)]", "the count of places is 129"),
        ("load a[i + random(0)]", "the index asks `random` to choose"),
        ("move random(4)", "the count must be a constant"),
        (
            "scalar_load a[i]",
            "the index of a scalar load must be the same",
        ),
        ("scalar_load t[0]", "a scalar load cannot read the LDS"),
        ("store a[i] retried", "expected `bytes(N)`"),
        ("if i % 0 { nop }", "the condition divides by zero"),
        ("move i", "the count must be a constant"),
        ("move -1", "the count is -1"),
        ("wait vmcnt(64)", "`vmcnt` is 64"),
        ("unroll 1e9 { }", "the unrolled body is past the limit"),
        ("}", "expected a statement"),
        (&deep, "blocks are nested past the limit of 32"),
    ] {
        let outcome = with_body(&format!("nop # first\n\n{line}"));
        let outcome = outcome.and_then(|program| Run::of(&*program, 0, 0));
        assert_refused(outcome, &format!("k.toml:9: {cause}"));
    }
}

#[test]
fn a_bad_file_is_refused_at_its_line() {
    let start = "format = 1\ngrid = 64\nbody = ''\n";
    for (rest, cause) in [
        ("vgpr = 3", "unknown field `vgpr`"),
        ("vgprs = 0", "`vgprs` is 0"),
        ("vgprs = true", "expected a number"),
        ("workgroup = [1, 2, 3, 4]", "expected one to three sizes"),
        ("workgroup = 2048", "`workgroup` is 2048"),
        ("launch = 'hot'", "unknown launch"),
        (
            "parameters.arch.default = 1",
            "the name `arch` is already taken",
        ),
        ("parameters.n = { defualt = 1 }", "unknown field `defualt`"),
        ("parameters.n = 0.5", "`0.5` is not a whole number"),
        ("constants.vgprs = 9", "`vgprs` must come before the first"),
        (
            "parameters.t = 'float'",
            "unknown name `float`; a parameter that is a word",
        ),
        (
            "arrays.a.element = 'float'",
            "unknown name `float`; `element` is a size",
        ),
        ("parameters.a-b.default = 1", "`a-b` is no name"),
        ("parameters.n.default = 'n'", "unknown name `n`"),
        (
            "parameters.t = { default = 'x', words = ['y'] }",
            "the default must be one of",
        ),
        (
            "arrays.t = { element = 4, lds = true }",
            "an array in the LDS needs",
        ),
    ] {
        let outcome = Description::parse("k.toml", &format!("{start}{rest}"));
        let outcome = outcome.and_then(|kernel| kernel.bind(&[], Arch::Gfx90a));
        assert_refused(outcome, &format!("k.toml:4: {cause}"));
    }
    assert_refused(Description::parse("k.toml", ""), "not a kernel description");
    assert_refused(
        Description::parse("k.toml", "format = 2\nnew = 1"),
        "format 1, not 2",
    );
    let late = Description::parse("k.toml", "format = 1\ngrid = 1\n[arrays]\nbody = ''");
    assert_refused(late, "k.toml:4: `body` must come before the first [table]");
    let unwaited =
        "format = 1\ngrid = 1\nwaits = 'written'\nbody = 'load a[0]'\narrays.a.element = 4";
    assert_refused(Description::parse("k.toml", unwaited), "never waits");
}

#[test]
fn a_bad_parameter_is_refused_by_name() {
    for (kernel, given, cause) in [
        ("copy", "n=0", "`n` of `copy` is 0, but must be from 1"),
        ("copy", "n=-4", "is -4"),
        ("copy", "n=1e17", "must be from 1 to 281474976710656"),
        ("copy", "n=1e99", "overflows"),
        ("copy", "n=1.5", "not a whole number"),
        ("copy", "n=NaN", "expected a number"),
        ("copy", "size=4", "`copy` has no parameter `size`"),
        ("copy", "element=3", "one of 1, 2, 4"),
        ("copy", "n=1e14 stride=1e14", "overflows"),
        ("mixbench", "type=long", "choose from float, float2"),
        ("laplacian", "pitch=511", "must be from 512"),
        ("laplacian", "wy=8", "has 2048 work-items"),
    ] {
        assert_refused(shipped(kernel, given, Arch::Gfx90a), cause);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_description_runs_or_is_refused(
        kernel in prop::sample::select(Description::all_shipped()),
        place: prop::sample::Index,
        removed in 0..4_usize,
        inserted in prop::sample::select(vec!["", "0", "-", "*4e18", "/0", "{", "}", "\n", "*i", "é"]),
    ) {
        let mut text = kernel.text().to_owned();
        let start = place.index(text.len() - removed);
        text.replace_range(start..start + removed, inserted);
        let run = || -> Result<()> {
            let program = Description::parse("k.toml", &text)?.bind(&[], Arch::Gfx90a)?;
            let mut stream = program.wave(program.launch().workgroup_count() - 1, 0);
            (0..200).try_for_each(|_| stream.next().map(|_| ()))
        };
        if let Err(crate::Error::File { line, .. }) = run() {
            prop_assert!(line.unwrap_or(1) <= text.lines().count() as u64 + 1);
        }
    }
}
