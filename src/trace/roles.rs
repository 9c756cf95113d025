//! What each column of a profiler's table holds, under every name that a generation gave it.

use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// What a column says about a dispatch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Kernel,
    Id,
    Correlation,
    Gpu,
    Process,
    /// The run, in a file that merges several.
    Run,
    /// The kind of event, in a table of several kinds.
    Kind,
    /// Work-items, in all or along x.
    Grid,
    GridY,
    GridZ,
    /// NVIDIA's grid, in workgroups.
    Blocks,
    BlocksY,
    BlocksZ,
    Workgroup,
    WorkgroupY,
    WorkgroupZ,
    Lds,
    DynamicLds,
    /// rocprofv3's, which is the static part alone unless that has a column of its own.
    BlockLds,
    StaticLds,
    /// The vector registers as rocprof wrote them before ROCm 5.3.
    OldVgprs,
    Vgprs,
    Agprs,
    Sgprs,
    Dispatched,
    Begin,
    End,
    Nanoseconds,
    Microseconds,
    CounterName,
    CounterValue,
    /// Only rocprof v1 writes these. Its dispatch ids start at 0.
    FirstGeneration,
    /// Neither a counter nor of use.
    Ignored,
}

/// The names as [`key`] writes them. Where a table has two for one role, the earlier wins.
const NAMES: &[(Role, &str)] = &[
    (Role::Kernel, "kernelname method kernel name"),
    (Role::Id, "dispatchid index dispatch"),
    (Role::Correlation, "correlationid"),
    (
        Role::Gpu,
        "gpuid agentabsindex agentabsoluteindex agentid gpu",
    ),
    (Role::Process, "pid processid"),
    (Role::Run, "guid"),
    (Role::Kind, "kind"),
    // Beside `grid_x`, `grid_size_x` counts workgroups.
    (Role::Grid, "gridx gridsizex grd gridsize grid"),
    (Role::GridY, "gridy gridsizey"),
    (Role::GridZ, "gridz gridsizez"),
    (Role::Blocks, "ndrangesizex"),
    (Role::BlocksY, "ndrangesizey"),
    (Role::BlocksZ, "ndrangesizez"),
    (
        Role::Workgroup,
        "workgroupsizex workgroupx blocksizex threadblocksizex wgr workgroupsize workgroup",
    ),
    (
        Role::WorkgroupY,
        "workgroupsizey workgroupy blocksizey threadblocksizey",
    ),
    (
        Role::WorkgroupZ,
        "workgroupsizez workgroupz blocksizez threadblocksizez",
    ),
    (
        Role::Lds,
        "lds ldsperworkgroup ldssize groupsegmentsize \
         stapmemperworkgroup stasmemperworkgroup stasmemperblock",
    ),
    (
        Role::DynamicLds,
        "dynsmemperblock dynsmemperworkgroup dynpmemperworkgroup",
    ),
    (Role::BlockLds, "ldsblocksize"),
    (Role::StaticLds, "staticldsblocksize staticldssize"),
    (Role::OldVgprs, "vgpr"),
    (
        Role::Vgprs,
        "archvgpr vgprcount archvgprcount regperworkitem registerperworkitem \
         registerperthread regperthread",
    ),
    (Role::Agprs, "accumvgpr accumvgprcount"),
    (Role::Sgprs, "sgpr sgprcount"),
    (Role::Dispatched, "dispatchns"),
    (Role::Begin, "beginns starttimestamp begintimestamp start"),
    (Role::End, "endns endtimestamp stoptimestamp end"),
    (Role::Nanoseconds, "durationns measuredns duration"),
    (Role::Microseconds, "gputime"),
    (Role::CounterName, "countername"),
    (Role::CounterValue, "countervalue"),
    (Role::FirstGeneration, "fbar completens obj"),
    (
        Role::Ignored,
        "queueid queueindex streamid tid threadid kernelid counterid nodeid node sig wavesize \
         scr scratchperworkitem scratchsize privatesegmentsize staticscratchsize \
         xccindex cputime timestamp gpustarttimestamp gpuendtimestamp contextid \
         cacheconfigrequested cacheconfigexecuted localblocksize localworkgroupsize \
         memtransfersize memtransferdir memtransferhostmemtype",
    ),
];

/// Each name's role, and its place among the names of that role.
pub(super) static ROLES: LazyLock<FxHashMap<&str, (Role, usize)>> = LazyLock::new(|| {
    let entries = NAMES.iter().flat_map(|&(role, names)| {
        let names = names.split(' ').enumerate();
        names.map(move |(place, name)| (name, (role, place)))
    });
    entries.collect()
});

/// Whether a line with this cell is likely the header of a trace, or of any other table.
pub(crate) fn is_known_column(name: &str) -> bool {
    const OTHERS: [&str; 8] = [
        "device",
        "timens",
        "gpusoc",
        "numcu",
        "gpuarch",
        "cupergpu",
        "agenttype",
        "calls",
    ];
    let key = key(name);
    ROLES.contains_key(key.as_str()) || OTHERS.contains(&key.as_str())
}

/// A column's name without case, spaces or punctuation: `GPU_ID` and `gpu-id` are `gpuid`.
pub(crate) fn key(name: &str) -> String {
    let letters = name.chars().filter(|letter| letter.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
