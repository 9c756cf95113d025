//! The opcode table: a row for each instruction of each target.
//!
//! A row's class names the unit that it uses, and the device file gives that class's clocks. Its form
//! says how the operands are written and what is computed from them. A new target is one more entry in
//! the lists of targets, and rows for what is new in it.

mod bitwise;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod matrix;
mod memory;
mod row;
mod scaled;
mod truth;

pub use float::{clamp, multiply, widen};
pub use row::{Arithmetic, Control, Feed, Form, LaneMove, Layout, Moving, Opcode, Variant};
pub use truth::tabulated;

use row::Table;
use std::sync::LazyLock;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let families = [
        control::rows,
        integer::rows,
        bitwise::rows,
        compare::rows,
        float::rows,
        convert::rows,
        scaled::rows,
        truth::rows,
        matrix::rows,
        memory::rows,
    ];
    families.into_iter().for_each(|rows| rows(&mut table));
    table
});

/// The row of a mnemonic, which has no suffix for its encoding.
pub fn find(mnemonic: &str) -> Option<&'static Opcode> {
    TABLE.0.get(mnemonic)
}

#[cfg(test)]
pub fn mnemonics(arch: crate::Arch) -> impl Iterator<Item = &'static str> {
    let rows = TABLE
        .0
        .iter()
        .filter(move |row| row.1.class(arch).is_some());
    rows.map(|row| &**row.0)
}
