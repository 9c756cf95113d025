use super::*;
use crate::work::LANES;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn value(text: &str) -> Result<i64> {
    evaluate(text, &[("n", 12), ("l2.channels", 32)])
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
    ] {
        assert_eq!(value(text), Ok(expected), "{text}");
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
        let message = value(text).unwrap_err().to_string();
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
        lines in [(-200..200_i64, -3..4_i64), (-200..200_i64, -3..4_i64)],
        last_lane in 0..64_u32,
        active: u64,
    ) {
        let lines = lines.map(|(first, step)| Linear { first, step });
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
