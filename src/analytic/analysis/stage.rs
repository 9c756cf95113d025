//! When in its life a wave makes an access, and so how far apart two workgroups' accesses are.
//!
//! Time is counted in workgroups dispatched, of which a lifetime has as many as are resident. Under
//! load a wave's round trips take about equal shares of that. A stencil that loads the plane behind
//! it first and the plane ahead last thus meets its neighbours' lines sooner than their distance in
//! the grid says.
//!
//! A trip through busy queues varies as an exponential time does, by as much as its mean. Readers of one line hold each other in step, so only the
//! trips between their accesses put them apart. Nothing holds writers together.

/// How far a wave has got.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Stage {
    /// The round trips that have been read, and those that they stand for.
    pub trips: u32,
    pub elapsed: f32,
}

/// The time from one workgroup's access to another's, and its standard deviation.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lag {
    pub mean: f32,
    pub jitter: f32,
}

impl Lag {
    /// Where there is no other access.
    pub const NEVER: Self = Self {
        mean: f32::INFINITY,
        jitter: 0.0,
    };

    pub fn is_never(self) -> bool {
        self.mean == f32::INFINITY
    }
}

/// The timing of one workgroup against an earlier one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Offset {
    /// The dispatches between them, and those that pass in one round trip.
    pub dispatches: f32,
    pub trip: f32,
}

impl Offset {
    pub fn between_reads(self, own: Stage, earlier: Stage) -> Lag {
        self.lag(own, earlier, own.trips.abs_diff(earlier.trips) as f32)
    }

    pub fn between_writes(self, own: Stage, earlier: Stage) -> Lag {
        self.lag(own, earlier, own.elapsed + earlier.elapsed)
    }

    /// Whether the later workgroup comes first.
    pub fn overtakes(self, own: Stage, earlier: Stage) -> bool {
        self.after(own, earlier) < 0.0
    }

    fn after(self, own: Stage, earlier: Stage) -> f32 {
        self.dispatches + self.trip * (own.trips as f32 - earlier.trips as f32)
    }

    /// If it does, the line waits as long for the other.
    fn lag(self, own: Stage, earlier: Stage, free_trips: f32) -> Lag {
        Lag {
            mean: self.after(own, earlier).abs(),
            jitter: self.trip * free_trips.sqrt(),
        }
    }
}
