//! A box of points: of workgroups, each known by its place in the order of dispatch, and perhaps of
//! loop iterations too.

use crate::work::Launch;

/// What a tile is made of.
pub(crate) trait Point: Copy + Default {
    /// The point so many pitches on.
    fn moved(self, pitch: Self, places: u64) -> Self;
}

impl Point for u64 {
    fn moved(self, pitch: Self, places: u64) -> Self {
        self + pitch * places
    }
}

/// One direction of a tile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Axis<P = u64> {
    /// From one member to its neighbour.
    pub pitch: P,
    pub count: u64,
}

/// The points `first + Σ place × pitch`. The axes are those of the grid, the fastest first, and then any
/// loops'. One that is folded at a period becomes two: the place within the period, and which period.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Tile<P = u64> {
    pub first: P,
    pub axes: Vec<Axis<P>>,
}

impl<P: Point> Tile<P> {
    /// The member at a place on each axis.
    pub fn at(&self, places: &[u64]) -> P {
        let moves = self.axes.iter().zip(places);
        moves.fold(self.first, |at, (axis, &place)| at.moved(axis.pitch, place))
    }

    /// The member so far along one axis.
    pub fn along(&self, axis: usize, place: u64) -> P {
        self.first.moved(self.axes[axis].pitch, place)
    }

    /// The members before a place on an axis, and the rest.
    pub fn cut(&self, axis: usize, place: u64) -> [Self; 2] {
        let [mut near, mut far] = [self.clone(), self.clone()];
        near.axes[axis].count = place;
        far.axes[axis].count -= place;
        far.first = self.along(axis, place);
        [near, far]
    }

    pub fn halve(&self, axis: usize) -> [Self; 2] {
        self.cut(axis, self.axes[axis].count / 2)
    }

    /// The whole periods along an axis, folded, and what is left over.
    pub fn fold(&self, axis: usize, period: u64) -> Vec<Self> {
        let Axis { pitch, count } = self.axes[axis];
        let [mut folded, rest] = self.cut(axis, count - count % period);
        folded.axes[axis].count = period;
        let periods = Axis {
            pitch: P::default().moved(pitch, period),
            count: count / period,
        };
        folded.axes.insert(axis + 1, periods);
        let has_members = |tile: &Self| tile.axes.iter().all(|axis| axis.count > 0);
        [folded, rest].into_iter().filter(has_members).collect()
    }
}

impl Tile {
    pub fn of(launch: &Launch) -> Self {
        let [x, y, z] = launch.workgroups;
        let axes = [(1, x), (x, y), (x * y, z)].map(|(pitch, count)| Axis { pitch, count });
        Self {
            first: 0,
            axes: axes.to_vec(),
        }
    }

    pub fn count(&self) -> u64 {
        self.axes.iter().map(|axis| axis.count).product()
    }

    /// The member that is dispatched `index`th.
    pub fn member(&self, mut index: u64) -> u64 {
        let mut workgroup = self.first;
        for axis in &self.axes {
            if index < axis.count {
                return workgroup + index * axis.pitch;
            }
            workgroup += index % axis.count * axis.pitch;
            index /= axis.count;
        }
        workgroup
    }

    pub fn contains(&self, workgroup: u64) -> bool {
        self.before(workgroup + 1) > self.before(workgroup)
    }

    /// How many members are dispatched before a workgroup.
    pub fn before(&self, workgroup: u64) -> u64 {
        let (mut left, mut inner) = (workgroup.saturating_sub(self.first), self.count());
        let mut before = 0;
        for axis in self.axes.iter().rev().filter(|axis| axis.count > 1) {
            let place = left / axis.pitch;
            if place >= axis.count {
                return before + inner;
            }
            inner /= axis.count;
            before += place * inner;
            left -= place * axis.pitch;
        }
        before + u64::from(left > 0)
    }

    /// One tile for both, if `next` carries on where this one ends.
    pub fn joined(&self, next: &Self) -> Option<Self> {
        (0..self.axes.len()).find_map(|axis| {
            let mut whole = self.clone();
            whole.axes[axis].count += next.axes.get(axis)?.count;
            let Axis { pitch, count } = whole.axes[axis];
            let fits = (self.axes.get(axis + 1)).is_none_or(|outer| pitch * count <= outer.pitch);
            (fits && whole.cut(axis, self.axes[axis].count)[1] == *next).then_some(whole)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::work::Resources;

    #[test]
    fn members_are_counted_in_order_of_dispatch() {
        let launch = Launch::new([23, 1, 5], [1; 3], 64, Resources::default()).unwrap();
        let [_, tile] = Tile::of(&launch).cut(0, 2);
        let [tile, _] = tile.fold(0, 4)[0].cut(0, 3);
        let members: Vec<u64> = (0..tile.count()).map(|index| tile.member(index)).collect();
        assert_eq!(members[..5], [2, 3, 4, 6, 7]);
        for workgroup in 0..=launch.workgroup_count() {
            let before = members.partition_point(|&member| member < workgroup);
            assert_eq!(tile.before(workgroup), before as u64);
        }
    }
}
