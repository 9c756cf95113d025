//! What the loops around memory instructions do, which decides the cures that they allow.

use crate::work::sampler::OpenLoop;
use crate::work::{
    Access, AccessKind, BUFFER_BITS, Class, FIRST_LOADED_BUFFER, LOADED_BYTES, Space,
};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Context {
    /// Of a compare-and-swap: whether all that a try computes is one floating-point sum of its width.
    pub adds_floats: bool,
    /// Of a compare-and-swap: the load that gives the first try its old value.
    pub first_read: Option<u32>,
    /// Of a load: the store that it follows, and which a compiler must take to alias it.
    pub behind_store: Option<u32>,
    /// Of a load: whether it reads on through what the loop has stored, or through pointers that it loads.
    pub is_chained: bool,
}

/// What has been seen of one loop, or of the wave outside any.
#[derive(Default)]
struct Body {
    trip_count: u64,
    /// Whether it, or a loop in it, writes the LDS or has a barrier.
    works_in_lds: bool,
    /// The same for an access to an array in memory.
    reaches_memory: bool,
    /// The floating-point instructions of the present iteration.
    floats: Vec<(Class, u32)>,
    last_store: Option<u32>,
    stored: FxHashSet<u64>,
    /// The first address of each load's last run.
    loaded: FxHashMap<u32, u64>,
}

/// Follows one wave through its loops.
#[derive(Default)]
pub(super) struct Loops {
    innermost: Body,
    outer: Vec<Body>,
    /// Its instruction and its buffer.
    last_load: Option<(u32, u64)>,
}

impl Loops {
    /// An iteration of the last of these loops starts.
    pub fn iterate(&mut self, open: &[OpenLoop]) {
        for entered in open.iter().skip(self.outer.len()) {
            self.outer.push(std::mem::take(&mut self.innermost));
            self.innermost.trip_count = entered.trip_count;
        }
        self.innermost.floats.clear();
    }

    /// A loop has ended, and so many are still open. Returns its iterations, unless it only reworks the
    /// LDS, as a scan does: other workgroups can take no part of that.
    pub fn exit(&mut self, open: usize) -> Option<u64> {
        let around = self.outer.drain(open.min(self.outer.len())..).next()?;
        let ended = std::mem::replace(&mut self.innermost, around);
        self.innermost.works_in_lds |= ended.works_in_lds;
        self.innermost.reaches_memory |= ended.reaches_memory;
        (ended.reaches_memory || !ended.works_in_lds).then_some(ended.trip_count)
    }

    /// It tells of the LDS's use even in a wave that takes no part.
    pub fn barrier(&mut self) {
        self.innermost.works_in_lds = true;
    }

    pub fn execute(&mut self, class: Class, count: u32) {
        if class.flops() > 0.0 || matches!(class, Class::OtherF64 | Class::Convert) {
            self.innermost.floats.push((class, count));
        }
    }

    /// Adds what this run of an instruction shows to its `context`.
    pub fn access(&mut self, access: &Access, context: &mut Context) {
        let is_in_array = access.space == Space::Global && !access.scratch;
        self.innermost.works_in_lds |=
            access.space == Space::Lds && access.kind == AccessKind::Store;
        self.innermost.reaches_memory |= is_in_array;
        let Some(first) = access.active().next().filter(|_| is_in_array) else {
            return;
        };
        let (body, buffer) = (&mut self.innermost, first >> BUFFER_BITS);
        if access.kind == AccessKind::Load {
            context.behind_store = context.behind_store.or(body.last_store);
            // One that stays in its place reloads a sum, which a register could hold.
            if let Some(last) = body
                .loaded
                .insert(access.site, first)
                .filter(|&last| last != first)
            {
                let is_new_pointer = buffer >= FIRST_LOADED_BUFFER.into()
                    && first.abs_diff(last) >= LOADED_BYTES / 2;
                context.is_chained |= is_new_pointer || body.stored.contains(&first);
            }
            self.last_load = Some((access.site, buffer));
            return;
        }
        if access.retried {
            context.adds_floats = matches!(
                (&body.floats[..], access.width),
                ([(Class::AddF32, 1)], 4) | ([(Class::AddF64, 1)], 8)
            );
            let read = self.last_load.filter(|&(_, own)| own == buffer);
            context.first_read = read.map(|(site, _)| site);
        }
        body.last_store = Some(access.site);
        body.stored.extend(access.active());
    }
}
