//! Cuts a grid into tiles within which every workgroup takes the same path.
//!
//! A slack that is linear over a tile has its extremes at the corners. So if each has one sign at all
//! corners, no guard turns inside. Otherwise the tile is cut where the first such slack crosses zero.
//! A few inner workgroups check that a slack is linear. If it is not, the tile is folded at the slack's
//! period, or else halved. A tile whose trip counts grow is halved until they are nearly alike.
//!
//! Blind spot: a slack that lies on a line in every workgroup that is checked, and off it elsewhere.

use super::idle;
use super::path::Path;
use crate::Result;
use crate::hash::{combine, draw};
use crate::work::affine::{Axis, Line, Relation, Tile};
use crate::work::{Program, Role, Slack};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::rc::Rc;

/// The steps of wave streams that the search may read.
const EFFORT: u64 = 2_000_000;
/// The same for a kernel that spills, whose waves are slow to read and differ little in their spills.
const SPILLING_EFFORT: u64 = EFFORT / 2;
/// One workgroup may take one of so many parts of that, and so may the search for one period.
const PARTS: u64 = 16;
/// Lengths within this share of each other are alike.
pub(super) const ALIKE: f64 = 0.125;
/// A length under this share of the longest on its route is not graded further.
const SLIGHT: f64 = 1.0 / 16.0;
/// Where along an axis a slack is checked, besides next to the corner: at no round share. A kernel
/// that is slow to read gets the first two.
const CHECKS: [f64; 6] = [
    0.381_966, 0.732_051, 0.141_593, 0.577_216, 0.236_068, 0.918_939,
];
/// One that is this quick gets them all.
const QUICK_EFFORT: u64 = EFFORT / 256;
/// A slack that rises by this much over a tile shows whether it is linear.
const CLEAR_RISE: u64 = 16;
/// Cuts for one slack that are solved for, before halving takes over.
const SOLVED_CUTS: u32 = 4;
/// The most axes that folding may give a tile, whose corners double with each.
const MAX_AXES: usize = 6;

/// A tile, and what its members do.
pub(super) struct Piece {
    pub tile: Tile,
    pub route: u64,
    pub length: f64,
    pub touches_memory: bool,
    pub lanes: u64,
    /// Where the effort ran out, the one member that all are taken to be like.
    pub stand_in: Option<u64>,
}

/// A tile that is still to be looked at, with what was learnt of those that it was cut from.
#[derive(Clone)]
struct Open {
    tile: Tile,
    /// Sites whose slacks are linear here, and those for which no period was found.
    linear: Rc<FxHashSet<u64>>,
    aperiodic: Rc<FxHashSet<u64>>,
    /// The site of the last cuts, and how many they were.
    cuts: (u64, u32),
    /// Whether the last cut was for a slack that is not linear.
    is_blind: bool,
}

/// A workgroup, by its place along each axis of a tile.
struct Point {
    places: Vec<u64>,
    path: Rc<Path>,
}

struct Splitter<'a> {
    program: &'a dyn Program,
    paths: FxHashMap<u64, Rc<Path>>,
    budget: u64,
    spent: u64,
    /// The greatest length on each route.
    longest: FxHashMap<u64, f64>,
    /// Sites that are no guards, and turned out too costly to follow.
    ignored: FxHashSet<u64>,
    /// Sites whose slacks repeat. Such a slack may wrap in a corner of a tile, where no check falls.
    periodic: FxHashSet<u64>,
    pieces: Vec<Piece>,
}

/// The pieces of a launch, and whether a path may have been missed.
pub(super) fn split(program: &dyn Program) -> Result<(Vec<Piece>, bool)> {
    let mut splitter = Splitter {
        program,
        paths: FxHashMap::default(),
        budget: if program.info().spills() {
            SPILLING_EFFORT
        } else {
            EFFORT
        },
        spent: 0,
        longest: FxHashMap::default(),
        ignored: FxHashSet::default(),
        periodic: FxHashSet::default(),
        pieces: Vec::new(),
    };
    let opened = |tile| Open {
        tile,
        linear: Rc::default(),
        aperiodic: Rc::default(),
        cuts: (0, 0),
        is_blind: false,
    };
    let mut open: VecDeque<_> = idle::cut_off(program)?.into_iter().map(opened).collect();
    // Enough is kept back to read one workgroup of each tile that is left.
    while splitter.spent + splitter.mean_effort() * open.len() as u64 <= splitter.budget
        && let Some(mut next) = open.pop_front()
    {
        let parts = splitter.divide(&mut next)?;
        open.extend(parts.into_iter().map(|tile| Open {
            tile,
            ..next.clone()
        }));
    }
    open.retain(|left| left.tile.count() > 0);
    let (mut unresolved, mut is_blind) = (0, false);
    for left in open {
        let count = left.tile.count();
        let mut member = left
            .tile
            .member(draw(combine(left.tile.first, count), count));
        if splitter.mean_effort() > splitter.budget / PARTS && splitter.spent > splitter.budget {
            member = left.tile.first;
        }
        let path = splitter.path(member)?;
        if count > 1 {
            unresolved += count;
            is_blind |= left.is_blind;
        }
        splitter.keep(left.tile, &path, path.length, Some(member));
    }
    let is_coarse = unresolved as f64 > SLIGHT * program.launch().workgroup_count() as f64;
    // A guard that turns somewhere may single out a wave that was not read.
    let is_partial =
        splitter.pieces.len() > 1 && splitter.paths.values().any(|path| path.is_partial);
    Ok((splitter.pieces, is_blind || is_coarse || is_partial))
}

impl Splitter<'_> {
    fn mean_effort(&self) -> u64 {
        self.spent / self.paths.len().max(1) as u64
    }

    fn path(&mut self, workgroup: u64) -> Result<Rc<Path>> {
        if let Some(path) = self.paths.get(&workgroup) {
            return Ok(Rc::clone(path));
        }
        let path = Rc::new(Path::of(self.program, workgroup, self.budget / PARTS)?);
        self.spent += path.effort;
        let longest = self.longest.entry(path.route).or_default();
        *longest = longest.max(path.length);
        self.paths.insert(workgroup, Rc::clone(&path));
        Ok(path)
    }

    /// The workgroups at these places, or `None` if the effort runs out first.
    fn points(&mut self, tile: &Tile, all: Vec<Vec<u64>>) -> Result<Option<Vec<Point>>> {
        let mut points = Vec::with_capacity(all.len());
        for places in all {
            if self.spent > self.budget {
                return Ok(None);
            }
            let path = self.path(tile.at(&places))?;
            points.push(Point { places, path });
        }
        Ok(Some(points))
    }

    fn keep(&mut self, tile: Tile, path: &Path, length: f64, stand_in: Option<u64>) {
        let is_followed =
            |own: &&Slack| own.role == Role::Address && !self.ignored.contains(&own.site);
        let outcomes = path.slacks.iter().filter(is_followed);
        self.pieces.push(Piece {
            tile,
            route: outcomes.fold(path.route, |route, own| {
                combine(route, own.usual_outcome().into())
            }),
            length,
            touches_memory: path.touches_memory,
            lanes: path.lanes,
            stand_in,
        });
    }

    /// The parts of a tile, or none if it is kept whole.
    fn divide(&mut self, open: &mut Open) -> Result<Vec<Tile>> {
        let tile = open.tile.clone();
        let Some(corners) = self.points(&tile, corner_places(&tile))? else {
            return Ok(vec![tile]);
        };
        let mut inner: Vec<Point> = Vec::new();
        let (first, mut linear) = (&corners[0].path, Vec::new());
        let mut parts = None;
        open.is_blind = false;
        for (index, slack) in first.slacks.iter().enumerate() {
            let is_at = |point: &Point| point.path.slacks.get(index).map(|slack| slack.site);
            if !corners
                .iter()
                .all(|corner| is_at(corner) == Some(slack.site))
            {
                break;
            }
            if self.ignored.contains(&slack.site) {
                continue;
            }
            if !open.linear.contains(&slack.site) {
                if inner.is_empty() {
                    let is_cheap = self.mean_effort() <= QUICK_EFFORT;
                    let checks = if is_cheap { &CHECKS[..] } else { &CHECKS[..2] };
                    let Some(points) = self.points(&tile, inner_places(&tile, checks))? else {
                        return Ok(vec![tile]);
                    };
                    inner = points;
                }
                let off_line = |point: &&Point| {
                    is_at(point) != Some(slack.site) || !is_on_line(&tile, &corners, point, index)
                };
                match inner.iter().find(off_line) {
                    Some(_) if slack.role == Role::Correction => {
                        self.ignored.insert(slack.site);
                        continue;
                    }
                    Some(point) => {
                        let axis = longest_axis(&tile, point);
                        parts = self.fold(open, axis, index, slack.site)?;
                        if parts.is_none() && slack.role == Role::Address {
                            self.ignored.insert(slack.site);
                            continue;
                        }
                        // Where every workgroup that was read does the guarded work, any that
                        // does not is light, and is left to the samples.
                        let only_skips = corners.iter().chain(&inner).all(|point| {
                            is_at(point) == Some(slack.site)
                                && point.path.slacks[index].role == Role::Skip
                        });
                        if parts.is_some() || !only_skips {
                            parts.get_or_insert_with(|| tile.halve(axis).to_vec());
                            open.is_blind = true;
                            break;
                        }
                        linear.push(slack.site);
                    }
                    // Rounding could hide a pattern, as in `id % 2`, so the parts are checked anew.
                    None if (1..CLEAR_RISE).contains(&rise(&corners, index)) => {
                        let changes =
                            changes(&tile, &corners, |path| path.slacks[index].first as f64);
                        parts = self.fold(open, steepest(&changes), index, slack.site)?;
                        if parts.is_some() {
                            break;
                        }
                    }
                    None if self.periodic.contains(&slack.site) => {}
                    None => linear.push(slack.site),
                }
            }
            let turns = |point: &Point| point.path.slacks[index].signs() != slack.signs();
            if !corners.iter().any(turns) {
                continue;
            }
            let changes = changes(&tile, &corners, |path| path.slacks[index].first as f64);
            if slack.role == Role::Address && is_slanted(&changes) {
                self.ignored.insert(slack.site);
                continue;
            }
            parts = Some(cut_at_zero(open, &corners, index).to_vec());
            break;
        }
        if let Some(parts) = parts {
            // A later wave may have shown that a site is not linear after all.
            if !open.is_blind && !linear.is_empty() {
                Rc::make_mut(&mut open.linear).extend(linear);
            }
            return Ok(parts);
        }
        Rc::make_mut(&mut open.linear).extend(linear);
        Ok(self.grade(tile, &corners, &inner))
    }

    /// Keeps a tile in which no guard turns, unless its members differ all the same.
    fn grade(&mut self, tile: Tile, corners: &[Point], inner: &[Point]) -> Vec<Tile> {
        let first = &corners[0].path;
        let all = || corners.iter().chain(inner);
        if let Some(other) = all().find(|point| point.path.route != first.route) {
            return tile.halve(longest_axis(&tile, other)).to_vec();
        }
        let lengths = || all().map(|point| point.path.length);
        let (least, most) = (
            lengths().fold(f64::INFINITY, f64::min),
            lengths().fold(0.0, f64::max),
        );
        if most - least > ALIKE * most && most > SLIGHT * self.longest[&first.route] {
            let axis = steepest(&changes(&tile, corners, |path| path.length));
            return tile.halve(axis).to_vec();
        }
        // The longest workgroup of all may end the launch, so it is set apart from shorter ones.
        let is_longest = |corner: &&Point| corner.path.length == self.longest[&first.route];
        if let Some(peak) = corners.iter().rfind(is_longest).filter(|_| least < most)
            && self.longest.values().all(|&length| length <= most)
            && (self.pieces.iter()).all(|piece| piece.length < most)
        {
            let changes = changes(&tile, corners, |path| path.length);
            let axis = steepest(&changes);
            if changes[axis] > 0.0 {
                return tile.cut(axis, peak.places[axis].max(1)).to_vec();
            }
        }
        let sum: f64 = corners.iter().map(|corner| corner.path.length).sum();
        self.keep(tile, first, sum / corners.len() as f64, None);
        Vec::new()
    }

    /// Folds a tile along an axis, if the slack at `index` has a period there.
    fn fold(
        &mut self,
        open: &mut Open,
        axis: usize,
        index: usize,
        site: u64,
    ) -> Result<Option<Vec<Tile>>> {
        let tile = &open.tile;
        let key = combine(site, tile.axes[axis].pitch);
        if tile.axes.len() >= MAX_AXES || open.aperiodic.contains(&key) {
            return Ok(None);
        }
        Rc::make_mut(&mut open.aperiodic).insert(key);
        let affordable = self.budget / PARTS / self.mean_effort().max(1);
        let relation = |from, to| {
            if self.spent > self.budget {
                return Ok(Relation::Unlike);
            }
            let from = self.path(tile.along(axis, from))?;
            let to = self.path(tile.along(axis, to))?;
            let both = from.slacks.get(index).zip(to.slacks.get(index));
            Ok(both.map_or(Relation::Unlike, |(from, to)| from.relation_to(to)))
        };
        let count = tile.axes[axis].count;
        let period = Line { count, relation }.period(affordable)?;
        self.periodic.extend(period.map(|_| site));
        Ok(period.map(|period| tile.fold(axis, period)))
    }
}

fn corner_places(tile: &Tile) -> Vec<Vec<u64>> {
    let mut corners = vec![vec![0; tile.axes.len()]];
    for (index, axis) in tile.axes.iter().enumerate() {
        if axis.count > 1 {
            let mut far = corners.clone();
            far.iter_mut().for_each(|far| far[index] = axis.count - 1);
            corners.extend(far);
        }
    }
    corners
}

/// Places along each edge from the first corner, and some that lie on no edge.
fn inner_places(tile: &Tile, checks: &[f64]) -> Vec<Vec<u64>> {
    let at = |axis: &Axis, share: f64| (axis.count as f64 * share) as u64;
    let mut all = Vec::new();
    for (index, axis) in tile.axes.iter().enumerate() {
        if axis.count > 2 {
            for place in checks.iter().map(|&share| at(axis, share)).chain([1, 2]) {
                let mut places = vec![0; tile.axes.len()];
                places[index] = place;
                all.push(places);
            }
        }
    }
    let is_flat = tile.axes.iter().filter(|axis| axis.count > 1).count() < 2;
    for first in (0..checks.len() - 1).filter(|_| !is_flat) {
        let shares = tile.axes.iter().zip(CHECKS.iter().cycle().skip(first));
        all.push(shares.map(|(axis, &share)| at(axis, share)).collect());
    }
    all
}

/// Whether the slack at `index` is where the corners put it, but for rounding and for a bend that is
/// slight beside both its rise and its distance from zero.
fn is_on_line(tile: &Tile, corners: &[Point], point: &Point, index: usize) -> bool {
    let nearness = |corner: &Point| -> f64 {
        let axes = tile.axes.iter().zip(&corner.places).zip(&point.places);
        axes.map(|((axis, &corner), &place)| {
            1.0 - corner.abs_diff(place) as f64 / (axis.count - 1).max(1) as f64
        })
        .product()
    };
    (0..2).all(|end| {
        let of = |point: &Point| point.path.slacks[index].ends()[end] as f64;
        let least = corners.iter().map(of).fold(f64::INFINITY, f64::min);
        let most = corners.iter().map(of).fold(f64::NEG_INFINITY, f64::max);
        if least == most || !(least..=most).contains(&of(point)) {
            return least == of(point);
        }
        let expected: f64 = corners.iter().map(|at| of(at) * nearness(at)).sum();
        let margin = least.max(-most).max(0.0);
        let rounding = 2.0 + 1e-12 * (most - least);
        (of(point) - expected).abs() < rounding + (margin / 4.0).min((most - least) / 16.0)
    })
}

/// The most that the slack at `index` differs by between the corners.
fn rise(corners: &[Point], index: usize) -> u64 {
    let of_end = |end: usize| {
        let ends = || corners.iter().map(|at| at.path.slacks[index].ends()[end]);
        let range = ends().max().zip(ends().min());
        range.map_or(0, |(most, least)| most.abs_diff(least))
    };
    of_end(0).max(of_end(1))
}

/// Along each axis, the most that a value changes from one end of an edge to the other.
fn changes(tile: &Tile, corners: &[Point], value: impl Fn(&Path) -> f64) -> Vec<f64> {
    let mut bit = 1;
    let along = |axis: &Axis| {
        if axis.count == 1 {
            return -1.0;
        }
        let change = |at: usize| (value(&corners[at].path) - value(&corners[at ^ bit].path)).abs();
        let most = (0..corners.len()).map(change).fold(0.0, f64::max);
        bit *= 2;
        most
    };
    tile.axes.iter().map(along).collect()
}

fn steepest(changes: &[f64]) -> usize {
    let steepest = (0..changes.len()).max_by(|&a, &b| changes[a].total_cmp(&changes[b]));
    steepest.unwrap_or(0)
}

/// The longest of the axes along which a point lies away from the first corner.
fn longest_axis(tile: &Tile, point: &Point) -> usize {
    let away = (0..tile.axes.len()).filter(|&axis| point.places[axis] > 0);
    away.max_by_key(|&axis| tile.axes[axis].count).unwrap_or(0)
}

/// Whether a value changes along any but a single axis.
fn is_slanted(changes: &[f64]) -> bool {
    changes.iter().filter(|&&change| change > 0.0).count() != 1
}

/// Cuts a tile where the slack at `index` changes its sign, or in half if that is on a slant.
fn cut_at_zero(open: &mut Open, corners: &[Point], index: usize) -> [Tile; 2] {
    let (tile, slack) = (&open.tile, corners[0].path.slacks[index]);
    let turns = |end: usize| {
        let mut signs = corners.iter().map(|at| at.path.slacks[index].signs()[end]);
        signs.any(|sign| sign != slack.signs()[end])
    };
    let end = usize::from(!turns(0));
    let changes = changes(tile, corners, |path| path.slacks[index].ends()[end] as f64);
    let axis = steepest(&changes);
    let earlier = if open.cuts.0 == slack.site {
        open.cuts.1
    } else {
        0
    };
    open.cuts = (slack.site, earlier + 1);
    if earlier >= SOLVED_CUTS || is_slanted(&changes) {
        return tile.halve(axis);
    }
    let last = tile.axes[axis].count - 1;
    let place = (slack.ends()[end] as f64).abs() * last as f64 / changes[axis];
    tile.cut(axis, (place.ceil() as u64).clamp(1, last))
}
