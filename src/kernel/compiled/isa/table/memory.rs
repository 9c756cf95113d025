//! Loads, stores and atomics: scalar, vector and in the LDS.

use super::row::{
    ALL, Control, Form, Moving, Opcode, SINCE_CDNA2, SINCE_CDNA3, SINCE_CDNA4, Table, Variant,
};
use crate::Arch;
use crate::kernel::compiled::isa::numbers::{Half, Real, from_bf16, to_bf16};
use crate::kernel::compiled::isa::operation::op;
use crate::kernel::compiled::isa::{Addressing, Operation, Purpose, Update};
use crate::work::AccessKind::{self, Atomic, Load, Store};
use crate::work::Class;

/// A size's name among global loads, among global stores, and among the LDS's reads and writes; its
/// bytes; and whether it has a sign. Those without a store have no name for one.
const SIZES: [([&str; 4], u32, bool); 8] = [
    (["ubyte", "byte", "u8", "b8"], 1, false),
    (["sbyte", "", "i8", ""], 1, true),
    (["ushort", "short", "u16", "b16"], 2, false),
    (["sshort", "", "i16", ""], 2, true),
    (["dword", "dword", "b32", "b32"], 4, false),
    (["dwordx2", "dwordx2", "b64", "b64"], 8, false),
    (["dwordx3", "dwordx3", "b96", "b96"], 12, false),
    (["dwordx4", "dwordx4", "b128", "b128"], 16, false),
];

const UNITS: [(&str, Option<Addressing>); 4] = [
    ("global", Some(Addressing::Global)),
    ("flat", Some(Addressing::Flat)),
    ("buffer", None),
    ("scratch", Some(Addressing::Scratch)),
];
const LDS: Option<Addressing> = Some(Addressing::Lds);

pub(super) fn rows(table: &mut Table) {
    transfers(table);
    peculiar_to_the_lds(table);
    formats(table);
    atomics(table);
    scalars(table);
}

fn plain(addressing: Option<Addressing>, kind: AccessKind, width: u32) -> Moving {
    Moving {
        addressing,
        kind,
        width,
        signed: false,
        update: None,
        half: None,
        variant: Variant::Plain,
    }
}

impl Table {
    fn moving(&mut self, name: String, moving: Moving) -> &mut Opcode {
        self.add(name, Class::Nop, Form::Memory(moving))
    }
}

fn transfers(table: &mut Table) {
    for ([load, store, read, write], width, signed) in SIZES {
        let vector = UNITS.map(|(unit, addressing)| {
            (
                addressing,
                format!("{unit}_load_{load}"),
                format!("{unit}_store_{store}"),
            )
        });
        let lds = (LDS, format!("ds_read_{read}"), format!("ds_write_{write}"));
        for (addressing, load, store) in vector.into_iter().chain([lds]) {
            let (loading, storing) = (
                Moving {
                    signed,
                    ..plain(addressing, Load, width)
                },
                plain(addressing, Store, width),
            );
            let half = |is_high, moving| Moving {
                half: Some(is_high),
                ..moving
            };
            if width == 1 || width == 2 && !signed {
                let load = load.replace("ushort", "short");
                table.moving(format!("{load}_d16"), half(false, loading));
                table.moving(format!("{load}_d16_hi"), half(true, loading));
            }
            let into_lds = match (addressing, width) {
                (Some(Addressing::Global | Addressing::Scratch), ..=4) => Some(SINCE_CDNA3),
                (Some(Addressing::Global), 12..) => Some(SINCE_CDNA4),
                _ => None,
            };
            if let Some(targets) = into_lds {
                let into_lds = Moving {
                    variant: Variant::IntoLds,
                    ..loading
                };
                table
                    .moving(load.replace("load", "load_lds"), into_lds)
                    .on(targets);
            }
            table.moving(load, loading);
            if !signed && width <= 2 {
                table.moving(format!("{store}_d16_hi"), half(true, storing));
            }
            if !signed {
                table.moving(store, storing);
            }
        }
    }
}

fn peculiar_to_the_lds(table: &mut Table) {
    let swaps = [
        op!(|_old: u32, new: u32| new),
        op!(|_old: u64, new: u64| new),
    ];
    for (swap, width) in swaps.into_iter().zip([4, 8]) {
        for (stride, elements) in [("", 1), ("st64", 64)] {
            for (verb, returns, kind) in [
                ("read", "", Load),
                ("write", "", Store),
                ("wrxchg", "_rtn", Atomic),
            ] {
                let paired = Moving {
                    update: (kind == Atomic).then_some(Update {
                        operation: swap,
                        purpose: Purpose::Other,
                    }),
                    variant: Variant::Paired(elements),
                    ..plain(LDS, kind, width)
                };
                table.moving(
                    format!("ds_{verb}2{stride}{returns}_b{}", 8 * width),
                    paired,
                );
            }
        }
    }
    for (width, bits) in [(8, 4), (12, 6), (8, 8), (8, 16)] {
        let transposing = Moving {
            variant: Variant::Transposing(bits),
            ..plain(LDS, Load, width)
        };
        let name = format!("ds_read_b{}_tr_b{bits}", 8 * width);
        table.moving(name, transposing).on(SINCE_CDNA4);
    }
    for (name, kind, width, variant) in [
        ("ds_read_addtid_b32", Load, 4, Variant::ByLane),
        ("ds_write_addtid_b32", Store, 4, Variant::ByLane),
        ("ds_append", Load, 4, Variant::Uncomputed),
        ("ds_consume", Load, 4, Variant::Uncomputed),
        ("ds_condxchg32_rtn_b64", Load, 8, Variant::Uncomputed),
    ] {
        table.moving(
            name.to_owned(),
            Moving {
                variant,
                ..plain(LDS, kind, width)
            },
        );
    }
}

fn formats(table: &mut Table) {
    for (unit, (verb, kind)) in ["buffer", "tbuffer"]
        .into_iter()
        .flat_map(|unit| [(unit, ("load", Load)), (unit, ("store", Store))])
    {
        let sizes = (1..).zip(["x", "xy", "xyz", "xyzw"]);
        let sizes = sizes.flat_map(|(count, names)| {
            [
                (names.to_owned(), 4 * count),
                (format!("d16_{names}"), 2 * count),
            ]
        });
        for (size, width) in sizes.chain((unit == "buffer").then(|| ("d16_hi_x".to_owned(), 2))) {
            let formatted = Moving {
                variant: Variant::Uncomputed,
                ..plain(None, kind, width)
            };
            table.moving(format!("{unit}_{verb}_format_{size}"), formatted);
        }
    }
}

/// Applies an operation to the two halves of two dwords.
fn in_halves(a: u32, b: u32, operation: impl Fn(u16, u16) -> u16) -> u32 {
    let half = |shift: u32| u32::from(operation((a >> shift) as u16, (b >> shift) as u16)) << shift;
    half(0) | half(16)
}

/// Each with its name for global memory and for the LDS, where `#` stands for the bits.
fn integer_atomics() -> [(&'static str, &'static str, Purpose, [Operation; 2]); 15] {
    use Purpose::{CompareAndSwap, Count, Other};
    macro_rules! unsigned {
        (|$($source:ident),*| $value:expr) => {
            [op!(|$($source: u32),*| $value), op!(|$($source: u64),*| $value)]
        };
    }
    macro_rules! signed {
        (|$($source:ident),*| $value:expr) => {
            [op!(|$($source: i32),*| $value), op!(|$($source: i64),*| $value)]
        };
    }
    [
        (
            "add",
            "add_u#",
            Count,
            unsigned!(|old, a| old.wrapping_add(a)),
        ),
        (
            "sub",
            "sub_u#",
            Other,
            unsigned!(|old, a| old.wrapping_sub(a)),
        ),
        (
            "",
            "rsub_u#",
            Other,
            unsigned!(|old, a| a.wrapping_sub(old)),
        ),
        (
            "inc",
            "inc_u#",
            Count,
            unsigned!(|old, most| if old >= most { 0 } else { old + 1 }),
        ),
        (
            "dec",
            "dec_u#",
            Other,
            unsigned!(|old, most| if old == 0 || old > most {
                most
            } else {
                old - 1
            }),
        ),
        ("umin", "min_u#", Other, unsigned!(|old, a| old.min(a))),
        ("umax", "max_u#", Other, unsigned!(|old, a| old.max(a))),
        ("smin", "min_i#", Other, signed!(|old, a| old.min(a))),
        ("smax", "max_i#", Other, signed!(|old, a| old.max(a))),
        ("and", "and_b#", Other, unsigned!(|old, a| old & a)),
        ("or", "or_b#", Other, unsigned!(|old, a| old | a)),
        ("xor", "xor_b#", Other, unsigned!(|old, a| old ^ a)),
        (
            "",
            "mskor_b#",
            Other,
            unsigned!(|old, mask, a| old & !mask | a),
        ),
        ("swap", "wrxchg_b#", Other, unsigned!(|_old, a| a)),
        (
            "cmpswap",
            "cmpst_b#",
            CompareAndSwap,
            unsigned!(|old, new, expected| if old == expected { new } else { old }),
        ),
    ]
}

fn atomics(table: &mut Table) {
    use Purpose::{CompareAndSwap, Other};
    // The targets are those of the global, flat and buffer forms, and of the LDS's.
    let mut add =
        |global: &str, lds: &str, purpose, operation: Operation, targets: [&[Arch]; 4]| {
            let atomic = |addressing, variant| Moving {
                update: Some(Update { operation, purpose }),
                variant,
                ..plain(addressing, Atomic, (operation.result.bits() / 8).into())
            };
            for ((unit, addressing), targets) in UNITS
                .into_iter()
                .zip(&targets[..3])
                .filter(|_| !global.is_empty())
            {
                table
                    .moving(
                        format!("{unit}_atomic_{global}"),
                        atomic(addressing, Variant::Plain),
                    )
                    .on(targets);
            }
            if let Some((verb, size)) = lds.rsplit_once('_') {
                table
                    .moving(
                        format!("ds_{verb}_rtn_{size}"),
                        atomic(LDS, Variant::Returning),
                    )
                    .on(targets[3]);
                if !matches!(verb, "wrxchg" | "wrap") {
                    table
                        .moving(format!("ds_{lds}"), atomic(LDS, Variant::Plain))
                        .on(targets[3]);
                }
            }
        };
    for (global, lds, purpose, [dword, pair]) in integer_atomics() {
        add(global, &lds.replace('#', "32"), purpose, dword, [ALL; 4]);
        let global = if global.is_empty() {
            String::new()
        } else {
            format!("{global}_x2")
        };
        add(&global, &lds.replace('#', "64"), purpose, pair, [ALL; 4]);
    }
    let wrap = op!(|old: u32, a: u32, b: u32| if old >= a {
        old - a
    } else {
        old.wrapping_add(b)
    });
    add("", "wrap_b32", Other, wrap, [ALL; 4]);
    add(
        "add_f32",
        "add_f32",
        Purpose::FloatSum,
        op!(|old: f32, a: f32| old + a),
        [ALL, SINCE_CDNA3, ALL, ALL],
    );
    add(
        "add_f64",
        "add_f64",
        Other,
        op!(|old: f64, a: f64| old + a),
        [SINCE_CDNA2; 4],
    );
    add(
        "",
        "min_f32",
        Other,
        op!(|old: f32, a: f32| old.least(a)),
        [ALL; 4],
    );
    add(
        "",
        "max_f32",
        Other,
        op!(|old: f32, a: f32| old.greatest(a)),
        [ALL; 4],
    );
    let lately_global = [SINCE_CDNA2, SINCE_CDNA2, SINCE_CDNA2, ALL];
    add(
        "min_f64",
        "min_f64",
        Other,
        op!(|old: f64, a: f64| old.least(a)),
        lately_global,
    );
    add(
        "max_f64",
        "max_f64",
        Other,
        op!(|old: f64, a: f64| old.greatest(a)),
        lately_global,
    );
    add(
        "",
        "cmpst_f32",
        CompareAndSwap,
        op!(|old: f32, new: f32, expected: f32| if old == expected { new } else { old }),
        [ALL; 4],
    );
    add(
        "",
        "cmpst_f64",
        CompareAndSwap,
        op!(|old: f64, new: f64, expected: f64| if old == expected { new } else { old }),
        [ALL; 4],
    );
    let halves = op!(|old: u32, a: u32| in_halves(old, a, |a, b| Half(
        Half::from_bits(a).0 + Half::from_bits(b).0
    )
    .to_bits()));
    add(
        "pk_add_f16",
        "pk_add_f16",
        Purpose::FloatSum,
        halves,
        [ALL, SINCE_CDNA3, ALL, SINCE_CDNA3],
    );
    let halves =
        op!(|old: u32, a: u32| in_halves(old, a, |a, b| to_bf16(from_bf16(a) + from_bf16(b))));
    add(
        "pk_add_bf16",
        "pk_add_bf16",
        Purpose::FloatSum,
        halves,
        [SINCE_CDNA3, SINCE_CDNA3, SINCE_CDNA4, SINCE_CDNA3],
    );
}

fn scalars(table: &mut Table) {
    let mut add = |name: String, form| _ = table.add(name, Class::ScalarLoad, form);
    let uncomputed = |returns| Form::Control(Control::Uncomputed { returns });
    for (dwords, size) in [
        (1, "dword"),
        (2, "dwordx2"),
        (4, "dwordx4"),
        (8, "dwordx8"),
        (16, "dwordx16"),
    ] {
        add(
            format!("s_load_{size}"),
            Form::ScalarLoad {
                dwords,
                is_buffer: false,
            },
        );
        add(
            format!("s_buffer_load_{size}"),
            Form::ScalarLoad {
                dwords,
                is_buffer: true,
            },
        );
        if dwords <= 4 {
            add(format!("s_scratch_load_{size}"), uncomputed(Some(true)));
            for unit in ["s", "s_buffer", "s_scratch"] {
                add(format!("{unit}_store_{size}"), uncomputed(None));
            }
        }
    }
    for (verb, ..) in integer_atomics()
        .into_iter()
        .filter(|own| !own.0.is_empty())
    {
        for (unit, size) in [
            ("s", ""),
            ("s", "_x2"),
            ("s_buffer", ""),
            ("s_buffer", "_x2"),
        ] {
            add(
                format!("{unit}_atomic_{verb}{size}"),
                uncomputed(Some(false)),
            );
        }
    }
    for verb in ["inv", "wb", "inv_vol", "wb_vol", "discard", "discard_x2"] {
        add(format!("s_dcache_{verb}"), Form::Control(Control::Inert));
    }
    add("s_memtime".to_owned(), Form::Control(Control::Sense));
    add("s_memrealtime".to_owned(), Form::Control(Control::Sense));
}
