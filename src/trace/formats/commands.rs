//! The copies, fills and markers that some profilers list among the kernels.
//!
//! A user's kernel may have such a name too, but it has sizes. The runtime's own kernels, such as
//! `__amd_rocclr_fillBufferAligned`, are dispatches like any other.

use super::columns::Columns;
use crate::trace::roles::Role;
use crate::trace::table::Row;

const NAMES: &str = "Marker InternalMarker Barrier BarrierAnd BarrierOr StreamWait StreamWrite \
    FillBuffer FillImage CopyBuffer CopyImage Copy Memcpy Memset hcCommandMarker";
const PREFIXES: [&str; 6] = [
    "MEMORY_COPY_",
    "Memcpy ",
    "Memset ",
    "hcMemcpy",
    "[CUDA mem",
    "<barrier",
];
const PLACES: [&str; 4] = ["Host", "Device", "Buffer", "Image"];

/// Whether it is a runtime's name for a command that is no kernel.
pub(super) fn is_command(name: &str) -> bool {
    let route = name
        .strip_prefix("Copy")
        .and_then(|route| route.trim_end_matches("2D").split_once("To"));
    route.is_some_and(|(from, to)| PLACES.contains(&from) && PLACES.contains(&to))
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.len() < 16 && NAMES.split(' ').any(|known| known == name)
}

/// Whether a row is of a kernel, by its kind, or else by its name and sizes.
pub(super) fn is_kernel(row: &Row, columns: &Columns) -> bool {
    let kind = row.text(columns.get(Role::Kind));
    let named = |word: &[u8]| word.eq_ignore_ascii_case(b"kernel");
    let has_size = |role| matches!(row.number(columns.get(role)), Ok(Some(1.0..)));
    (kind.is_empty() || kind.as_bytes().windows(6).any(named))
        && (has_size(Role::Grid)
            || has_size(Role::Workgroup)
            || !is_command(&row.text(columns.get(Role::Kernel))))
}
