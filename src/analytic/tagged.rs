//! The [oracle](super::oracle)'s caches: tags in LRU order, and write-back by sectors on top of them.

use crate::device::Device;
use crate::hardware::channel::{ChannelMap, channels_per_xcd, set_run_bits};
use crate::hardware::coalesce::{Block, SECTOR_BYTES};
use crate::hash::draw;
use crate::statistics::modulo;
use crate::units::Bytes;
use crate::work::AccessKind;

/// A bit for each sector of a line.
type Sectors = u16;

/// The steps in which the share of hashed lines is taken.
const SHARES: u64 = 1024;

/// The sectors of so many bytes, from an offset in their line.
pub(super) fn sectors_of(offset: u64, bytes: u64) -> Sectors {
    let [first, count] = [offset, bytes].map(|bytes| bytes / u64::from(SECTOR_BYTES));
    (((1u32 << count) - 1) << first) as Sectors
}

fn bytes_of(sectors: Sectors) -> Bytes {
    Bytes(f64::from(sectors.count_ones() * SECTOR_BYTES))
}

/// Sets of lines, each with a state. A set's most recently used line comes first.
pub(super) struct Lru<State> {
    sets: u64,
    ways: usize,
    /// No buffer reaches line 0, so that marks an empty way.
    lines: Vec<(u64, State)>,
}

pub(super) struct Lookup<State> {
    pub is_hit: bool,
    /// The line that made way, or an empty one.
    evicted: (u64, State),
}

impl<State: Copy + Default> Lru<State> {
    pub fn new(sets: usize, ways: usize) -> Self {
        Self {
            sets: sets as u64,
            ways,
            lines: vec![Default::default(); sets * ways],
        }
    }

    pub fn set_in_turn(&self, line: u64) -> usize {
        modulo(line, self.sets) as usize
    }

    /// Makes a line the first of its set.
    #[inline]
    pub fn touch(&mut self, set: usize, line: u64) -> Lookup<State> {
        let set = &mut self.lines[set * self.ways..][..self.ways];
        // Each line moves down a way, until the wanted one turns up or the last falls out.
        let mut moving = (line, State::default());
        for way in 0..set.len() {
            std::mem::swap(&mut set[way], &mut moving);
            if moving.0 == line {
                set[0] = moving;
                return Lookup {
                    is_hit: true,
                    evicted: Default::default(),
                };
            }
        }
        Lookup {
            is_hit: false,
            evicted: moving,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Held {
    valid: Sectors,
    dirty: Sectors,
}

/// What one access asks of the next level.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    fetched: Sectors,
    evicted: (u64, Held),
}

/// An XCD's L2, or the last-level cache, which is taken to be laid out like one.
pub(super) struct WriteBack {
    tags: Lru<Held>,
    line_bits: u32,
    /// The sectors of each part of a line that is fetched singly.
    parts: Vec<Sectors>,
    channel_map: ChannelMap,
    channels: u64,
    /// A channel's sets are rows of 2 to this power, which consecutive lines take in turn.
    run_bits: u32,
    rows: u64,
    /// How many of [`SHARES`] lines have their row chosen by a hash.
    hashed: u64,
    pub misses: u64,
    pub fetched: Bytes,
    pub written: Bytes,
}

impl WriteBack {
    pub fn new(size: Bytes, line_bits: u32, evenness: f64, device: &Device) -> Self {
        let structure = device.structure();
        let channels = u64::from(channels_per_xcd(&structure));
        let lines = (size.0 as u64 >> line_bits) / channels;
        let ways = lines.clamp(1, device.l2.ways.into());
        let sets = (lines / ways).max(1);
        let run_bits = set_run_bits(line_bits, &structure).min(sets.trailing_zeros());
        let parts = 0..u64::from(device.l2.parts);
        let part = (1 << line_bits) / parts.end;
        Self {
            tags: Lru::new((sets * channels) as usize, ways as usize),
            line_bits,
            parts: Vec::from_iter(parts.map(|nth| sectors_of(nth * part, part))),
            channel_map: ChannelMap::of_l2(&structure),
            channels,
            run_bits,
            rows: sets >> run_bits,
            hashed: ((1.0 - evenness).powi(2) * SHARES as f64) as u64,
            misses: 0,
            fetched: Bytes(0.0),
            written: Bytes(0.0),
        }
    }

    fn set_of(&self, line: u64) -> usize {
        let (run, within_run) = (line >> self.run_bits, line & ((1 << self.run_bits) - 1));
        let channel = (self.channel_map).channel(run << self.run_bits << self.line_bits);
        let row = if draw(!line, SHARES) < self.hashed {
            draw(line, self.rows)
        } else {
            // Higher digits are folded in, so that an XCD's part of an array reaches every row.
            let turn = run / self.channels;
            let lap = turn / self.rows;
            modulo(turn + lap + lap / self.rows, self.rows)
        };
        ((row * self.channels + channel as u64) << self.run_bits | within_run) as usize
    }

    pub fn sectors_touched(&self, block: Block) -> Sectors {
        let [low, high] = block.sectors().map(|bytes| Sectors::from(bytes != 0));
        let offset = block.address & ((1 << self.line_bits) - 1);
        (low | high << 1) << (offset / u64::from(SECTOR_BYTES))
    }

    /// A load or an atomic fetches each part in which it lacks a sector. A store fetches nothing.
    pub fn access(&mut self, line: u64, sectors: Sectors, kind: AccessKind) -> Outcome {
        let set = self.set_of(line);
        let Lookup { is_hit, evicted } = self.tags.touch(set, line);
        let held = &mut self.tags.lines[set * self.tags.ways].1;
        let mut fetched = 0;
        if kind != AccessKind::Store {
            for part in &self.parts {
                if part & sectors & !held.valid != 0 {
                    fetched |= part;
                }
            }
        }
        held.valid |= fetched | sectors;
        if kind != AccessKind::Load {
            held.dirty |= sectors;
        }
        self.misses += u64::from(!is_hit);
        self.fetched += bytes_of(fetched);
        self.written += bytes_of(evicted.1.dirty);
        Outcome { fetched, evicted }
    }

    /// Does what an access to a line asked of it, as the next level.
    pub fn serve(&mut self, line: u64, Outcome { fetched, evicted }: Outcome) {
        if evicted.1.dirty != 0 {
            self.access(evicted.0, evicted.1.dirty, AccessKind::Store);
        }
        if fetched != 0 {
            self.access(line, fetched, AccessKind::Load);
        }
    }

    pub fn flush(&mut self, mut next: Option<&mut Self>) {
        for (line, held) in (self.tags.lines.iter_mut()).filter(|(_, held)| held.dirty != 0) {
            let dirty = std::mem::take(&mut held.dirty);
            self.written += bytes_of(dirty);
            if let Some(next) = &mut next {
                next.access(*line, dirty, AccessKind::Store);
            }
        }
    }
}
