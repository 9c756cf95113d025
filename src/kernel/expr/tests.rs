use super::*;
use crate::work::LANES;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const KNOWN: [(&str, i64); 2] = [("n", 12), ("l2.channels", 32)];

/// As a description reads it, with which a flag must agree.
fn value(text: &str) -> Result<i64, String> {
    let mut scope = Scope::default();
    for (name, value) in KNOWN {
        scope.define(name, Expr::Number(value));
    }
    let tree = Expr::parse(text, &scope)?;
    let value = tree.constant(&[]).map_err(|fault| fault.to_string());
    assert_eq!(
        Names::of_integers(KNOWN).whole(text).ok(),
        value.clone().ok(),
        "{text}"
    );
    value
}

#[test]
fn arithmetic_follows_c() {
    for (text, expected) in [
        ("1 + 2 * 3 - 4", 3),
        ("100 / 10 / 5", 2),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("1 << 2 + 1", 8),
        ("n & 4 | 1", 5),
        ("n > 3 && n < 10 || n == 12", 1),
        ("0 && 1 / 0", 0),
        ("n < 5 ? 1 : n < 20 ? 2 : 3", 2),
        ("!n + !!n", 1),
        ("min(n, 5) + max(n, l2.channels)", 37),
        ("ceil_div(n, 5) + ceil_div(-n, 5)", 1),
        ("xor(n, 5)", 9),
        ("divisor(80, 32)", 20),
        ("1e6 + 2048.0 + 1.5E+3 + 0x1e + 1_000", 1_004_578),
        ("0x1e+1", 31),
        ("1e6 / 3 + 1.5e3 / 7", 333_547),
    ] {
        assert_eq!(value(text), Ok(expected), "{text}");
    }
}

#[test]
fn a_real_operand_makes_an_operation_real() {
    use Number::{Real, Whole};
    let mut names = Names::of_integers(KNOWN);
    for (name, text) in [("half", "1.0 / 2"), ("million", "1e6"), ("step", "1 / 1e3")] {
        names.define(name, text).unwrap();
    }
    for (text, expected) in [
        ("1 / 2", Whole(0)),
        ("1.0 / 2", Real(0.5)),
        ("n / 8 * 1.5f", Real(1.5)),
        ("n * half / 4", Real(1.5)),
        ("1 / million + step", Real(1e-6 + 1e-3)),
        (".5 < half || 2.5e-1 == 1 / 4.", Whole(1)),
        ("(n > 0 ? 1 : 0.0) / 2", Real(0.5)),
        ("max(n, 0.5) + sqrt(16) + pow(2, 3)", Real(24.0)),
        ("int(-2.75) + 2048.0 % 3", Whole(0)),
        ("-INFINITY", Real(f64::NEG_INFINITY)),
    ] {
        assert_eq!(names.number(text, Literals::AsInC), Ok(expected), "{text}");
    }
    let counts = ["million / 256 * 256", "1000 * half", "0.1 * 30"].map(|text| names.whole(text));
    assert_eq!(counts, [Ok(999_936), Ok(500), Ok(3)]);
    for (text, cause) in [
        ("5.0 / 2", "2.5 is not a whole number"),
        ("2.5 % 2", "whole number"),
        ("1 / 0.0", "divides by zero"),
        ("sqrt(-1)", "no finite number"),
        ("1e300 * 1e300", "no finite number"),
        ("2.0 ^ 3", "ambiguous"),
        ("sqrt(1, 2)", "takes 1 argument"),
    ] {
        let message = names.whole(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn in_a_formula_every_number_is_real_and_a_caret_is_a_power() {
    for (text, expected) in [
        ("7 / 2 + n / 8", 5.0),
        ("-2 ^ 2", 4.0),
        ("2 ^ 3 ^ 2", 64.0),
        ("2 * -3 ^ 2 - 2 ^ -1", 17.5),
        ("log2(l2.channels) ^ 2 + min(n, 3) / 2", 26.5),
    ] {
        let value = Names::of_integers(KNOWN).number(text, Literals::Reals);
        assert_eq!(value, Ok(Number::Real(expected)), "{text}");
    }
}

#[test]
fn faults_are_named() {
    let deep = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    let signs = format!("{}1", "-".repeat(100_000));
    let long = format!("n{}", "+n".repeat(100_000));
    for (text, cause) in [
        ("n / (n - 12)", "divides by zero"),
        ("n % 0", "divides by zero"),
        ("n << 62", "overflows"),
        ("n << 64", "shifts by"),
        ("4e18 * n", "overflows"),
        ("1e30", "overflows"),
        ("2.5", "not a whole number"),
        ("1e-3", "not a whole number"),
        ("2^20", "ambiguous"),
        ("m", "unknown name `m`"),
        ("sqrt(4)", "unknown function"),
        ("", "found the end"),
        ("(1", "expected `)`"),
        ("1 2", "expected an operator"),
        ("é", "found `é`"),
        (&deep, "32 levels"),
        (&signs, "32 levels"),
        (&long, "256 terms"),
    ] {
        let message = value(text).unwrap_err();
        assert!(message.contains(cause) && message.len() < 200, "{message}");
    }
}

fn expressions() -> impl Strategy<Value = Expr> {
    use Operator::*;
    let operators = vec![
        Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, And, Or, Xor, Less,
        AtMost, Greater, AtLeast, Equal, Unequal, Min, Max, CeilDivide,
    ];
    let leaf = prop_oneof![
        4 => (-70..200_i64).prop_map(Expr::Number),
        1 => prop::sample::select(vec![i64::MIN, i64::MAX, 1 << 57]).prop_map(Expr::Number),
        5 => (0..2_usize).prop_map(Expr::Variable),
    ];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        let operator = prop::sample::select(operators.clone());
        prop_oneof![
            5 => (operator, [inner.clone(), inner.clone()])
                .prop_map(|(operator, sides)| Expr::Binary(operator, Box::new(sides))),
            1 => [inner.clone(), inner.clone(), inner]
                .prop_map(|parts| Expr::Choice(Box::new(parts))),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_wave_agrees_with_its_lanes_taken_singly(
        expr in expressions(),
        lines in [(-200..200_i64, -3..4_i64, -9..9_i64), (-200..200_i64, -3..4_i64, -9..9_i64)],
        row_bits in [1..12_u32, 1..12_u32],
        last_lane in 0..64_u32,
        active: u64,
    ) {
        let lines = [0, 1].map(|at| match (lines[at], row_bits[at]) {
            ((first, step, down), ..6) => Linear::through([first, first + step, first + down], row_bits[at]),
            ((first, _, _), 6) => Linear::rising(first & !31, 1),
            ((first, step, _), _) => Linear::rising(first, step),
        });
        let wave = Wave { values: lines.map(Value::Linear).to_vec(), last_lane };
        let active = active >> (63 - last_lane);
        let lanes = || (0..=last_lane).filter(|lane| active >> lane & 1 == 1);
        let singly: Option<Vec<i64>> = lanes()
            .map(|lane| expr.constant(&lines.map(|line| Expr::Number(line.at(lane)))).ok())
            .collect();

        let folded = expr.bind(&[Expr::Variable(0), Expr::Variable(1)]);
        let mut values = [0; LANES];
        let together = wave.lanes(&folded, active, &mut values).ok();
        let together = together.map(|()| lanes().map(|lane| values[lane as usize]).collect());
        prop_assert_eq!(&together, &singly);

        let truths = singly.map(|values| {
            lanes().zip(values).map(|(lane, value)| u64::from(value != 0) << lane).sum()
        });
        prop_assert_eq!(wave.holds(&folded, active).ok(), truths);
    }
}
