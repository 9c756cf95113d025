//! What the name of a launching call says of the grid that it was given.

/// The calls whose grid counts work-items. That of every other launch counts workgroups.
const COUNT_WORK_ITEMS: [&str; 2] = ["hipExtModuleLaunchKernel", "hipHccModuleLaunchKernel"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum GridUnit {
    Workgroups,
    WorkItems,
}

impl GridUnit {
    /// `None` unless the call launches one kernel. A graph replays launches of either kind.
    pub fn of_call(name: &str) -> Option<Self> {
        if COUNT_WORK_ITEMS.iter().any(|call| name.starts_with(call)) {
            return Some(Self::WorkItems);
        }
        (name.contains("Launch") && !name.contains("Graph")).then_some(Self::Workgroups)
    }

    pub fn work_items(self, grid: u64, workgroup: u32) -> u64 {
        match self {
            Self::Workgroups => grid.saturating_mul(workgroup.into()),
            Self::WorkItems => grid,
        }
    }
}
