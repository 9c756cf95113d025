//! The CSV logs of NVIDIA's OpenCL and CUDA command-line profilers.
//!
//! Comments above the header name the device. Times are in microseconds, grids are in blocks, and a
//! row ends at the last column that applies to it.

use super::columns::Columns;
use super::launches::Launches;
use super::values::read_wide;
use crate::Result;
use crate::device::Card;
use crate::trace::ReadOptions;
use crate::trace::pass::Pass;
use crate::trace::roles::Role;
use crate::trace::table::{Row, Table, key};
use std::sync::Arc;

pub(super) fn read(table: &mut Table, options: &ReadOptions) -> Result<Vec<Pass>> {
    table.allow_short_rows();
    let header = table.header();
    let mut launches = Launches::new(header);
    if let Some((gpu, product)) = header.above.iter().find_map(|line| device(line)) {
        launches.blank.dispatch.gpu = Some(gpu.into());
        launches.blank.dispatch.card = Arc::new(Card {
            product: Some(product.to_owned()),
            ..Card::default()
        });
    }
    let for_kernels = header
        .columns()
        .filter(|(_, name)| !key(name).starts_with("memtransfer"));
    let kernel_width = for_kernels.last().map_or(0, |(column, _)| column + 1);
    let occupancy = header.find("occupancy");

    let is_dispatch = |row: &Row, columns: &Columns| {
        if row.text(0).contains("=[") {
            return Err(row.error("the log is not CSV; record it with COMPUTE_PROFILE_CSV=1"));
        }
        if row.text(0).starts_with("NV_Warning") || is_copy(row, columns, occupancy) {
            return Ok(false);
        }
        if row.len() < kernel_width {
            return Err(row.ragged());
        }
        Ok(true)
    };
    read_wide(table, launches, options, is_dispatch, counter_columns)
}

/// Each generation has counters of its own, so a column is one unless it holds words.
fn counter_columns(first_row: &Row, candidates: &[usize]) -> Vec<(usize, String)> {
    let is_numeric = |column: &&usize| !first_row.text(**column).starts_with(char::is_alphabetic);
    let header = first_row.header();
    let name = |column| header.name(column).to_lowercase().replace(' ', "_");
    let counters = candidates.iter().filter(is_numeric);
    counters.map(|&column| (column, name(column))).collect()
}

/// The number and name in a comment such as `# CUDA_DEVICE 0 GeForce GTX 260`.
fn device(comment: &str) -> Option<(&str, &str)> {
    let comment =
        comment.trim_matches(|letter: char| "#\",;".contains(letter) || letter.is_whitespace());
    let (label, rest) = comment.split_once(char::is_whitespace)?;
    let (number, name) = rest.trim_start().split_once(char::is_whitespace)?;
    let is_device = ["cudadevice", "cudadevicename", "opencldevice"].contains(&key(label).as_str());
    is_device.then(|| (number, name.trim()))
}

/// Whether a row is a copy or a fill by the driver. A user's kernel may have a name like theirs.
fn is_copy(row: &Row, columns: &Columns, occupancy: Option<usize>) -> bool {
    let method = row.text(columns.get(Role::Kernel)).to_lowercase();
    let mut drivers = ["memcpy", "memcopy", "memset"].into_iter();
    let Some(rest) = drivers.find_map(|word| method.strip_prefix(word)) else {
        return false;
    };
    let has_direction = rest.get(1..3) == Some("to");
    let launch = [occupancy, columns.get(Role::Workgroup)];
    has_direction || launch.into_iter().all(|column| row.text(column).is_empty())
}
