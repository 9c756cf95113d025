//! The comparisons that steer a wave through a description, and how near each came to turning.

use super::program::Step;
use crate::hash::combine;
use crate::kernel::expr::{Expr, Linear, Operator, Wave};
use crate::work::{LANES, Role, Slack, Space};

/// For each step, what its comparisons decide, if it may have any that matter.
pub(super) fn roles(steps: &[Step], variables: usize) -> Vec<Option<Role>> {
    let (mut wanted, mut roles) = (vec![None; variables], vec![None; steps.len()]);
    for (step, role) in steps.iter().zip(&mut roles).rev() {
        let own = match step {
            Step::If { .. } | Step::Loop { .. } => Some(Role::Guard),
            Step::Access(site) if site.scatter.is_some() => None,
            Step::Access(site) if site.space == Space::Lds => Some(Role::Guard),
            Step::Access(_) => Some(Role::Address),
            Step::Let { variable, .. } => wanted[*variable].take(),
            _ => None,
        };
        if let Some((own, expr)) = own.zip(step.expression()) {
            let compares = want(expr, own, &mut wanted);
            *role = (compares || own == Role::Guard).then_some(own);
        }
    }
    roles
}

/// Hands a role on to the variables of an expression, and says whether it chooses or compares.
fn want(expr: &Expr, role: Role, wanted: &mut [Option<Role>]) -> bool {
    let mut among = |parts: &[Expr]| {
        parts
            .iter()
            .fold(false, |any, part| want(part, role, wanted) | any)
    };
    match expr {
        Expr::Number(_) => false,
        Expr::Binary(operator, sides) => among(&sides[..]) | operator.compares(),
        Expr::Choice(parts) => among(&parts[..]) | true,
        Expr::Variable(index) => {
            if wanted[*index] != Some(Role::Guard) {
                wanted[*index] = Some(role);
            }
            false
        }
    }
}

/// Notes the slacks of one step. A fault is left for the step itself to meet.
pub(super) struct Recorder<'a> {
    pub wave: &'a Wave,
    pub slacks: &'a mut Vec<Slack>,
    /// The step's place.
    pub at: usize,
    pub role: Role,
}

impl Recorder<'_> {
    pub fn step(&mut self, step: &Step, active: u64) {
        let (site, known) = ((self.at as u64) << 32, self.slacks.len());
        match step {
            Step::If { condition, .. } => self.condition(condition, active, site),
            Step::Let { value, .. } => self.within(value, active, site),
            Step::Loop { count, .. } => {
                self.within(count, active, site);
                self.compare([count, &Expr::Number(0)], Slack::ABOVE, active, !site);
            }
            Step::Access(access) if self.role == Role::Address => {
                self.within(&access.index, active, site)
            }
            Step::Access(access) => {
                let index = &access.index;
                let [first, last] = [access.valid.start(), access.valid.end()];
                self.within(index, active, site);
                self.compare([index, &Expr::Number(*first)], Slack::BELOW, active, !site);
                self.compare(
                    [index, &Expr::Number(*last)],
                    Slack::ABOVE,
                    active,
                    !site - 1,
                );
            }
            _ => {}
        }
        (self.slacks[known..].iter_mut()).for_each(|slack| slack.role = self.role);
    }

    fn condition(&mut self, expr: &Expr, active: u64, site: u64) {
        match expr {
            Expr::Number(_) => {}
            Expr::Binary(operator, _) if operator.compares() => self.within(expr, active, site),
            Expr::Choice(parts) => self.choice(parts, active, site, Self::condition),
            _ => {
                self.within(expr, active, child(site, 0));
                self.compare([expr, &Expr::Number(0)], Slack::EQUAL, active, site);
            }
        }
    }

    fn within(&mut self, expr: &Expr, active: u64, site: u64) {
        match expr {
            Expr::Number(_) | Expr::Variable(_) => {}
            Expr::Choice(parts) => self.choice(parts, active, site, Self::within),
            Expr::Binary(operator, sides) => {
                self.within(&sides[0], active, child(site, 0));
                self.within(&sides[1], active, child(site, 1));
                let outcomes = match operator {
                    Operator::Min | Operator::Max if self.role != Role::Address => Slack::BELOW,
                    _ if operator.compares() => [-1, 0, 1].map(|a| operator.apply(a, 0) == Ok(1)),
                    _ => return,
                };
                self.compare(sides.each_ref(), outcomes, active, site);
            }
        }
    }

    fn choice(
        &mut self,
        parts: &[Expr; 3],
        active: u64,
        site: u64,
        arm: fn(&mut Self, &Expr, u64, u64),
    ) {
        self.condition(&parts[0], active, child(site, 0));
        let chosen = self.wave.holds(&parts[0], active).unwrap_or(0);
        for (place, lanes) in [(1, chosen), (2, active & !chosen)] {
            if lanes != 0 {
                arm(self, &parts[place], lanes, child(site, place as u64));
            }
        }
    }

    fn compare(&mut self, sides: [&Expr; 2], outcomes: [bool; 3], active: u64, site: u64) {
        if let (Some(a), Some(b)) = (self.wave.linear(sides[0]), self.wave.linear(sides[1])) {
            let at = |lane| Linear::at(a, lane).saturating_sub(b.at(lane));
            let ends = Linear::row_ends(a.row_bits.min(b.row_bits), active).flatten();
            return (self.slacks).extend(Slack::of_lanes(site, ends.map(at), outcomes));
        }
        let [mut a, mut b] = [[0; LANES]; 2];
        let left = self.wave.lanes(sides[0], active, &mut a);
        if left.and(self.wave.lanes(sides[1], active, &mut b)).is_ok() {
            let lanes = (0..LANES).filter(|lane| active >> lane & 1 == 1);
            let differences = lanes.map(|lane| a[lane].saturating_sub(b[lane]));
            self.slacks
                .extend(Slack::of_lanes(site, differences, outcomes));
        }
    }
}

/// The site of a part of an expression.
fn child(site: u64, place: u64) -> u64 {
    combine(site, place + 1)
}
