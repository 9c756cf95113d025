//! What the files beside a trace say of its cards: Omniperf's `sysinfo.csv`, and rocprofv3's
//! `*_agent_info.csv`.

use super::pass::stem;
use super::table::{Row, Table};
use crate::Result;
use crate::device::Card;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const AGENTS: &str = "agent_info";
pub(super) const SYSTEM: &str = "sysinfo";

/// The GPUs of the machine that made a recording.
#[derive(Debug, Default)]
pub(super) struct Machine {
    gpus: Vec<Gpu>,
}

#[derive(Debug)]
struct Gpu {
    logical_node: Option<u64>,
    node: Option<u64>,
    card: Arc<Card>,
}

pub(super) fn is_named_as_machine(path: &Path) -> bool {
    let stem = stem(path);
    stem == SYSTEM || stem.ends_with(AGENTS)
}

/// The one among `descriptions` that is about the run in `trace`: in the same folder, and with the
/// same prefix where there are several. Failing that, a `sysinfo.csv` further up.
pub(super) fn description_of<'a>(trace: &Path, descriptions: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let trace_stem = stem(trace);
    let nearness = |path: &'a PathBuf| {
        let (stem, folder) = (stem(path), path.parent()?);
        let is_beside = trace.parent() == Some(folder);
        let prefix = stem
            .strip_suffix(AGENTS)
            .filter(|prefix| trace_stem.starts_with(prefix));
        let applies = is_beside || (stem == SYSTEM && trace.starts_with(folder));
        applies.then(|| ((folder.components().count(), prefix.map(str::len)), path))
    };
    let nearest = descriptions
        .iter()
        .filter_map(nearness)
        .max_by_key(|(rank, _)| *rank);
    nearest.map(|(_, path)| path)
}

impl Machine {
    pub fn read(path: &Path) -> Result<Self> {
        let mut table = Table::open(path)?;
        let mut gpus = Vec::new();
        while let Some(row) = table.next_row()? {
            gpus.extend(Gpu::read(row)?);
        }
        Ok(Self { gpus })
    }

    /// The card that a trace calls `4`, `Agent 4` or `GPU 0`.
    pub fn card(&self, label: Option<&str>) -> Option<Arc<Card>> {
        let first = &self.gpus.first()?.card;
        if self.gpus.iter().all(|gpu| gpu.card == *first) {
            return Some(first.clone());
        }
        let (kind, number) = label?.rsplit_once(' ').unwrap_or(("", label?));
        let number = number.parse().ok()?;
        let gpu = if kind.eq_ignore_ascii_case("gpu") {
            self.gpus.get(usize::try_from(number).ok()?)
        } else {
            let logical = self
                .gpus
                .iter()
                .find(|gpu| gpu.logical_node == Some(number));
            logical.or_else(|| self.gpus.iter().find(|gpu| gpu.node == Some(number)))
        };
        gpu.map(|gpu| gpu.card.clone())
    }
}

impl Gpu {
    /// `None` for a CPU.
    fn read(row: &Row) -> Result<Option<Self>> {
        let column = |names: &[&str]| row.header().find_any(names);
        let kind = column(&["agent_type"]);
        let (product, target) = match kind {
            Some(kind) if !row.text(kind).eq_ignore_ascii_case("gpu") => return Ok(None),
            Some(_) => (column(&["product_name"]), column(&["name"])),
            None => (
                column(&["gpu_model", "name"]),
                column(&["gpu_arch", "gpu_soc"]),
            ),
        };
        let cus = row.integer(column(&["cu_count", "cu_per_gpu", "numCU"]))?;
        Ok(Some(Self {
            logical_node: row.integer(column(&["logical_node_id"]))?,
            node: row.integer(column(&["node_id"]))?,
            card: Arc::new(Card::new(&row.text(product), &row.text(target), cus)),
        }))
    }
}
