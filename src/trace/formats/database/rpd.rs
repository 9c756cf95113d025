//! RPD, the database that rocmProfileData writes. It has times and sizes, and no counters.
//!
//! `rocpd_op` lists all that the GPUs did. `rocpd_api_ops` leads from each to the call that caused
//! it, which has a row in `rocpd_kernelapi` if it launched one kernel.

use super::sqlite::Sqlite;
use crate::Result;
use crate::trace::dispatch::LaunchLds;
use crate::trace::formats::calls::GridUnit;
use crate::trace::formats::commands::is_command;
use crate::trace::formats::launches::{Launches, check_sizes};
use crate::trace::pass::Pass;
use crate::trace::table::{Header, Row};

/// The query's columns. The first four have no role in other formats.
const COLUMNS: &str = "type call launch groupSegmentBytes name dispatch_id gpuId pid start end \
    gridX gridY gridZ workgroupX workgroupY workgroupZ";
const TYPE: usize = 0;
const CALL: usize = 1;
const LAUNCH: usize = 2;
const DYNAMIC_LDS: usize = 3;
const NAME: usize = 4;
const ID: usize = 5;

pub(super) fn read(database: &Sqlite) -> Result<Vec<Pass>> {
    let names = COLUMNS.split(' ').map(str::to_owned).collect();
    let label = format!("{}, table rocpd_op", database.name);
    let header = Header::of_names(label.into(), names);
    let mut launches = Launches::new(&header);
    launches.blank.dispatch.source = database.name.clone();
    let mut last = None;
    database.for_each_result(&query(database)?, header, |row| {
        // An operation comes once for each call that it is linked to.
        let id = row.integer::<u64>(ID)?;
        if last.replace(id) == Some(id) || !is_kernel(row) {
            return Ok(());
        }
        let mut record = launches.record(row)?;
        let dispatch = &mut record.dispatch;
        let sizes = dispatch.grid.zip(dispatch.workgroup);
        let grid = (GridUnit::of_call(&row.text(CALL)).zip(sizes))
            .map(|(unit, (grid, workgroup))| unit.work_items(grid, workgroup));
        (dispatch.grid, _) = check_sizes(grid, None).map_err(|cause| row.error(cause))?;
        dispatch.launch_lds = row.integer(DYNAMIC_LDS)?.map(LaunchLds::Dynamic);
        launches.push(row, record);
        Ok(())
    })?;
    let mut passes = launches.finish();
    // The tracer may be switched on in the middle of a run.
    for record in passes.iter_mut().flat_map(|pass| &mut pass.records) {
        record.dispatch.first = false;
    }
    Ok(passes)
}

fn is_kernel(row: &Row) -> bool {
    let (kind, name) = (row.text(TYPE).to_lowercase(), row.text(NAME));
    let is_launched = !row.text(LAUNCH).is_empty();
    let is_named = !name.is_empty() && !is_command(&name);
    // HIP calls some of a graph's kernels tasks.
    if ["kernel", "dispatch", "task"]
        .iter()
        .any(|word| kind.contains(word))
    {
        let is_copied = ["Memcpy", "Memset"].map(|word| row.text(CALL).contains(word));
        is_launched || is_named || name.is_empty() && is_copied == [false; 2]
    } else {
        (kind.is_empty() || kind.contains("unknown")) && (is_launched || is_named)
    }
}

/// A row for each operation. One whose call was lost takes the process of its session, which is the
/// upper half of every id.
fn query(database: &Sqlite) -> Result<String> {
    let strings = database.selection("rocpd_string", "id string")?;
    let operations =
        database.selection("rocpd_op", "id gpuId start end description_id opType_id")?;
    let links = database.selection("rocpd_api_ops", "api_id op_id")?;
    let calls = database.selection("rocpd_api", "id pid apiName_id")?;
    let launches = database.selection(
        "rocpd_kernelapi",
        "api_ptr_id gridX gridY gridZ workgroupX workgroupY workgroupZ groupSegmentSize kernelName_id",
    )?;
    Ok(format!(
        "SELECT type.string, call_name.string, launch.api_ptr_id, launch.groupSegmentSize,
            coalesce(nullif(description.string, ''), kernel_name.string),
            op.id, op.gpuId, coalesce(call.pid, session.pid), op.start, op.end,
            nullif(launch.gridX, 0), nullif(launch.gridY, 0), nullif(launch.gridZ, 0),
            nullif(launch.workgroupX, 0), nullif(launch.workgroupY, 0), nullif(launch.workgroupZ, 0)
        FROM {operations} op
        LEFT JOIN {strings} type ON type.id = op.opType_id
        LEFT JOIN {strings} description ON description.id = op.description_id
        LEFT JOIN {links} link ON link.op_id = op.id
        LEFT JOIN {calls} call ON call.id = link.api_id
        LEFT JOIN {strings} call_name ON call_name.id = call.apiName_id
        LEFT JOIN {launches} launch ON launch.api_ptr_id = link.api_id
            AND coalesce(call_name.string, '') NOT LIKE '%Graph%'
        LEFT JOIN {strings} kernel_name ON kernel_name.id = launch.kernelName_id
        LEFT JOIN (SELECT id >> 32 AS id, min(pid) AS pid FROM {calls} GROUP BY 1
            HAVING min(pid) = max(pid)) session ON session.id = op.id >> 32
        ORDER BY op.id, launch.api_ptr_id IS NULL"
    ))
}
