//! The columns of one table, found by their roles.

use crate::trace::roles::{ROLES, Role, key};
use crate::trace::table::Header;

/// The name that a join of passes repeated as `name_2` or `name.2`.
pub(super) fn before_repeat_mark(name: &str) -> Option<&str> {
    let (original, count) = name.rsplit_once(['_', '.', ' '])?;
    count.parse::<u16>().is_ok().then_some(original)
}

#[derive(Debug)]
pub(super) struct Columns {
    by_role: [Option<usize>; Role::Ignored as usize + 1],
    /// The further columns that a join of passes left for a role.
    pub repeats: Vec<(Role, usize)>,
    /// The columns without a role, which may be counters.
    pub others: Vec<usize>,
}

impl Columns {
    pub fn of(header: &Header) -> Self {
        let mut best = [None; Role::Ignored as usize + 1];
        let (mut repeats, mut others) = (Vec::new(), Vec::new());
        let role_of = |name: &str| ROLES.get(key(name).as_str()).copied();
        for (column, name) in header.columns() {
            if let Some((role, place)) = role_of(name) {
                match best[role as usize] {
                    Some((earlier, _)) if earlier == place => repeats.push((role, column)),
                    Some((earlier, _)) if earlier < place => {}
                    _ => best[role as usize] = Some((place, column)),
                }
            } else if let Some((role, _)) = before_repeat_mark(name).and_then(role_of) {
                repeats.push((role, column));
            } else {
                others.push(column);
            }
        }
        Self {
            by_role: best.map(|found| found.map(|(_, column)| column)),
            repeats,
            others,
        }
    }

    pub fn get(&self, role: Role) -> Option<usize> {
        self.by_role[role as usize]
    }

    pub fn has(&self, role: Role) -> bool {
        self.get(role).is_some()
    }
}
