//! Sorts a launch's workgroups into strata that do about the same work.
//!
//! Guards and trip counts decide the strata, so one workgroup among millions is found as surely as
//! half the grid. Members of a stratum execute the same instructions about as often, and choose
//! alike between addresses. Their active lanes may differ.

mod idle;
mod path;
mod split;

pub(crate) use path::ACCESS_LENGTH;

use super::affine::{Axis, Tile, bisect};
use super::{Caveat, Program};
use crate::Result;
use crate::statistics::median;
use indexmap::IndexMap;
use split::{ALIKE, Piece, split};
use std::collections::BTreeMap;
use std::convert::Infallible;

/// With more strata than this, those of about the same length are put together.
const MAX_STRATA: usize = 32;
/// The width, on a log scale, of a stratum whose members' lengths are all known. Real data is uneven.
const ROUGHLY_ALIKE: f64 = 0.4;
/// Tiles are joined up in a stratum that has no more than this.
const MAX_JOINED: usize = 128;

/// A launch's strata, in the order of their first members. Each workgroup is in one.
#[derive(Debug, Clone)]
pub(crate) struct Strata {
    pub all: Vec<Stratum>,
    /// Whether the search ran out of effort where a stratum could still be hidden.
    pub may_miss: bool,
}

/// Workgroups that do about the same work, each known by its place in the order of dispatch.
#[derive(Debug, Clone, Default)]
pub(crate) struct Stratum {
    /// Its tiles. One that the search left unfinished has a member that stands in for the others.
    pub tiles: Vec<(Tile, Option<u64>)>,
    pub count: u64,
    /// A rough measure of a member's longest wave, in instructions, by which to compare strata.
    pub length: f64,
    /// Whether its members access global memory.
    pub touches_memory: bool,
    /// If some members have many idle lanes, as at a ragged edge: the others, and those.
    pub parts: Vec<Stratum>,
}

impl Strata {
    /// # Errors
    /// If the stream of a workgroup that is read fails.
    pub fn of(program: &dyn Program) -> Result<Self> {
        let (pieces, may_miss) = split(program)?;
        let mut groups = group(&pieces, true, ALIKE);
        let mut width = ALIKE;
        while groups.len() > MAX_STRATA {
            groups = group(&pieces, false, width);
            width *= 1.5;
        }
        let mut all: Vec<_> = groups.iter().map(|of| Stratum::of(of)).collect();
        if let [only] = &mut all[..] {
            only.tiles = vec![(Tile::of(program.launch()), None)];
        }
        all.sort_by_key(Stratum::first);
        Ok(Self { all, may_miss })
    }

    /// Those of a launch that has been read in full, from each workgroup's length and whether it
    /// accesses memory. The median length lies in the middle of a stratum.
    pub fn of_lengths(workgroups: &[(f64, bool)]) -> Self {
        let usual = median(workgroups.iter().map(|&(length, _)| length)).unwrap_or(1.0);
        let key = |&(length, touches_memory): &(f64, bool)| {
            let band = (length.max(1.0) / usual.max(1.0)).ln() / ROUGHLY_ALIKE;
            (band.round() as i64, touches_memory)
        };
        let (mut strata, mut first) = (IndexMap::<_, Stratum>::new(), 0);
        for run in workgroups.chunk_by(|a, b| key(a) == key(b)) {
            let (stratum, count) = (strata.entry(key(&run[0])).or_default(), run.len() as u64);
            let axes = vec![Axis { pitch: 1, count }];
            stratum.tiles.push((Tile { first, axes }, None));
            stratum.length += run.iter().map(|&(length, _)| length).sum::<f64>();
            stratum.touches_memory = run[0].1;
            stratum.count += count;
            first += count;
        }
        let mut all = Vec::from_iter(strata.into_values());
        (all.iter_mut()).for_each(|stratum| stratum.length /= stratum.count as f64);
        Self {
            all,
            may_miss: false,
        }
    }

    /// The place of the stratum that a workgroup is in.
    pub fn place_of(&self, workgroup: u64) -> usize {
        let found = (1..self.all.len()).find(|&at| self.all[at].contains(workgroup));
        found.unwrap_or(0)
    }

    pub fn of_member(&self, workgroup: u64) -> &Stratum {
        &self.all[self.place_of(workgroup)]
    }

    pub fn caveat(&self) -> Option<Caveat> {
        self.may_miss.then_some(Caveat::MissedStratum)
    }
}

/// Puts pieces together whose lengths lie in one band of this relative width, below the longest.
fn group(pieces: &[Piece], by_route: bool, width: f64) -> Vec<Vec<&Piece>> {
    let longest = pieces.iter().map(|piece| piece.length).fold(1.0, f64::max);
    let mut groups: BTreeMap<_, Vec<&Piece>> = BTreeMap::new();
    for piece in pieces {
        let band = ((longest / piece.length.max(1.0)).ln() / width).ceil() as u64;
        let route = if by_route { piece.route } else { 0 };
        let key = (route, piece.touches_memory, band);
        groups.entry(key).or_default().push(piece);
    }
    groups.into_values().collect()
}

impl Stratum {
    fn of(pieces: &[&Piece]) -> Self {
        let most = pieces.iter().map(|piece| piece.lanes).max().unwrap_or(0);
        let is_full = |piece: &&Piece| piece.lanes as f64 >= (1.0 - ALIKE) * most as f64;
        let (full, ragged): (Vec<_>, Vec<_>) = pieces.iter().copied().partition(is_full);
        let parts = (!ragged.is_empty()).then(|| vec![Self::whole(&full), Self::whole(&ragged)]);
        Self {
            parts: parts.unwrap_or_default(),
            ..Self::whole(pieces)
        }
    }

    fn whole(pieces: &[&Piece]) -> Self {
        let mut stratum = Self::default();
        for piece in pieces {
            stratum.tiles.push((piece.tile.clone(), piece.stand_in));
            stratum.count += piece.tile.count();
            stratum.length += piece.length * piece.tile.count() as f64;
            stratum.touches_memory |= piece.touches_memory;
        }
        stratum.length /= stratum.count as f64;
        stratum.tiles.sort_by_key(|(tile, _)| tile.first);
        while stratum.tiles.len() <= MAX_JOINED && stratum.join_tiles() {}
        stratum
    }

    /// Joins tiles that adjoin, and returns whether there were any.
    fn join_tiles(&mut self) -> bool {
        let (before, mut kept) = (self.tiles.len(), Vec::<(Tile, Option<u64>)>::new());
        for (tile, stand_in) in self.tiles.drain(..) {
            let mut whole = kept.iter_mut().filter(|kept| kept.1.or(stand_in).is_none());
            match whole.find_map(|(earlier, _)| Some((earlier.joined(&tile)?, earlier))) {
                Some((joined, earlier)) => *earlier = joined,
                None => kept.push((tile, stand_in)),
            }
        }
        self.tiles = kept;
        self.tiles.len() < before
    }

    /// One of its `count` members, tile by tile, and so only roughly in order of dispatch.
    pub fn member(&self, mut index: u64) -> u64 {
        for (tile, stand_in) in &self.tiles {
            if index < tile.count() {
                return stand_in.unwrap_or_else(|| tile.member(index));
            }
            index -= tile.count();
        }
        self.first()
    }

    /// The member that is dispatched first.
    pub fn first(&self) -> u64 {
        let firsts = self.tiles.iter().map(|(tile, at)| at.unwrap_or(tile.first));
        firsts.min().unwrap_or(0)
    }

    /// The member that is dispatched last.
    pub fn last(&self) -> u64 {
        let lasts = self.tiles.iter();
        let lasts = lasts.map(|(tile, at)| at.unwrap_or_else(|| tile.member(tile.count() - 1)));
        lasts.max().unwrap_or(0)
    }

    /// The workgroup that is dispatched `rank`th among the members of several strata.
    pub fn nth_among(strata: &[&Self], rank: u64) -> u64 {
        let tiles = || strata.iter().flat_map(|stratum| &stratum.tiles);
        if let (Some((tile, _)), None) = (tiles().next(), tiles().nth(1)) {
            return tile.member(rank);
        }
        let lasts = tiles().map(|(tile, _)| tile.member(tile.count() - 1));
        let before = |end| strata.iter().map(|own| own.before(end)).sum::<u64>();
        let Ok(end) = bisect(0..lasts.max().unwrap_or(0) + 1, |end| {
            Ok::<_, Infallible>(before(end) <= rank)
        });
        end - 1
    }

    pub fn contains(&self, workgroup: u64) -> bool {
        let mut begun = (self.tiles.iter()).take_while(|(tile, _)| tile.first <= workgroup);
        begun.any(|(tile, _)| tile.contains(workgroup))
    }

    /// How many members are dispatched before a workgroup.
    pub fn before(&self, workgroup: u64) -> u64 {
        let begun = (self.tiles.iter()).take_while(|(tile, _)| tile.first < workgroup);
        begun.map(|(tile, _)| tile.before(workgroup)).sum()
    }
}
