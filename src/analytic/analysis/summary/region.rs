//! A box of workgroups and loop iterations.

use super::probe::Point;
use crate::work::Tile;

/// One direction of a region.
#[derive(Debug, Clone, Copy)]
pub(super) struct Axis {
    /// The depth of the loop that it runs along, or `None` for the order of dispatch.
    pub depth: Option<usize>,
    pub pitch: u64,
    pub count: u64,
}

/// The points `origin + Σ place × pitch`.
#[derive(Debug, Clone)]
pub(super) struct Region {
    pub origin: Point,
    /// None has a single place.
    pub axes: Vec<Axis>,
}

impl Region {
    /// A tile of workgroups, in a nest of loops with these trip counts.
    pub fn of(tile: &Tile, trip_counts: &[u64]) -> Self {
        let grid = tile.axes.iter().map(|axis| (None, axis.pitch, axis.count));
        let loops = (trip_counts.iter().enumerate()).map(|(depth, &count)| (Some(depth), 1, count));
        let axes = grid.chain(loops).map(|(depth, pitch, count)| Axis {
            depth,
            pitch,
            count,
        });
        let origin = Point {
            workgroup: tile.first,
            ..Point::default()
        };
        Self::new(origin, axes.collect())
    }

    fn new(origin: Point, mut axes: Vec<Axis>) -> Self {
        axes.retain(|axis| axis.count != 1);
        Self { origin, axes }
    }

    pub fn volume(&self) -> f64 {
        self.axes.iter().map(|axis| axis.count as f64).product()
    }

    /// The point at a place on each axis.
    pub fn at(&self, places: &[u64]) -> Point {
        let moved = places.iter().enumerate();
        moved.fold(self.origin, |point, (axis, &place)| {
            self.moved(point, axis, place)
        })
    }

    /// The point so far along one axis.
    pub fn along(&self, axis: usize, place: u64) -> Point {
        self.moved(self.origin, axis, place)
    }

    fn moved(&self, mut point: Point, axis: usize, places: u64) -> Point {
        let Axis { depth, pitch, .. } = self.axes[axis];
        *depth.map_or(&mut point.workgroup, |depth| &mut point.counters[depth]) += places * pitch;
        point
    }

    /// The points before a place on an axis, and the rest.
    pub fn cut(&self, axis: usize, place: u64) -> Vec<Self> {
        let [mut near, mut far] = [self.axes.clone(), self.axes.clone()];
        near[axis].count = place;
        far[axis].count -= place;
        let parts = [(self.origin, near), (self.along(axis, place), far)];
        parts.map(|(origin, axes)| Self::new(origin, axes)).into()
    }

    /// The whole periods along an axis, which becomes two, and what is left over.
    pub fn fold(&self, axis: usize, period: u64) -> Vec<Self> {
        let whole = self.axes[axis];
        let mut parts = self.cut(axis, whole.count - whole.count % period);
        let mut axes = self.axes.clone();
        axes[axis].count = period;
        let periods = Axis {
            pitch: whole.pitch * period,
            count: whole.count / period,
            ..whole
        };
        axes.insert(axis + 1, periods);
        parts[0] = Self::new(self.origin, axes);
        parts.retain(|part| part.volume() > 0.0);
        parts
    }
}
