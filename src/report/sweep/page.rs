//! A sweep as one HTML page.

use super::lines::Lines;
use super::plot::{heat_map, scales};
use super::{avoid, choices, designs, front, ranking, regimes, table};
use crate::device::Value;
use crate::report::figure::Figure;
use crate::report::html::Page;
use crate::report::text::{duration, figures, watts};
use crate::study::{Point, SweepResult};

/// The variables whose pairs get a heat map, the longest first.
const MOST_MAPPED: usize = 3;

impl SweepResult {
    /// The result as a page that needs no other file.
    pub fn to_html(&self) -> String {
        let mut page = Page::new("Sweep", table::title(self));
        page.tiles(tiles(self));
        if let Some(sentence) = designs::of_mean(self) {
            page.text(sentence);
        }
        if let Some((sentence, table)) = front::told(self) {
            let caption = "Each design's cost against what it gains. No design is both cheaper and faster than one on the line.";
            page.section("Pareto front").text(sentence);
            page.charts([Figure::new(choices::pareto(self), caption)])
                .table(table);
        }
        if !self.ranking.is_empty() {
            page.section("Ranking").charts([choices::ranking(self)]);
            page.table(ranking::table(self))
                .text(ranking::sentences(self).join(" "));
        }
        if let Some(centre) = centre(self) {
            self.add_slices(&mut page, centre);
        }
        if !self.is_mix() && !table::is_choice(self) {
            page.section("Regimes");
            for (heading, table) in regimes::tables(self) {
                heading
                    .into_iter()
                    .for_each(|heading| _ = page.subsection(heading));
                page.table(table);
            }
            for (heading, table, rest) in avoid::told(self) {
                page.text(heading).table(table);
                rest.into_iter().for_each(|rest| _ = page.text(rest));
            }
        }
        let notes = Vec::from_iter(table::notes(self).chain(self.warnings.iter().cloned()));
        if !notes.is_empty() {
            page.section("What to know").notes(notes);
        }
        page.render()
    }

    fn add_slices(&self, page: &mut Page, centre: &Point) {
        let scales = scales(self);
        let varying = &scales[..scales.iter().filter(|own| own.values.len() > 1).count()];
        if self.today.is_some() {
            let held = (varying.len() > 1).then(|| {
                format!(
                    " The others are held at {}.",
                    self.label(&centre.values, None)
                )
            });
            page.section("What each parameter buys");
            page.text(format!(
                "The speed-up over today's chip as one parameter changes.{}",
                held.unwrap_or_default()
            ));
            page.table(designs::one_at_a_time(self, centre));
        }
        let mapped = &varying[..varying.len().min(MOST_MAPPED)];
        let pairs = (mapped.iter().enumerate())
            .flat_map(|(at, x)| mapped[at + 1..].iter().map(move |y| (x, y)));
        let maps = Vec::from_iter(pairs.map(|(x, y)| {
            let caption = format!(
                "{} against {}. White lines part the designs that different units limit.",
                y.name, x.name
            );
            Figure::new(heat_map(self, [x, y], centre), caption)
        }));
        if !maps.is_empty() {
            page.section("What limits it").charts(maps);
        }
        let lines = Lines::new(self, &scales[0]);
        if !lines.is_empty() && !self.is_ranked {
            page.section(format!("Along {}", scales[0].name))
                .charts(lines.panels());
        }
    }
}

fn tiles(result: &SweepResult) -> Vec<(String, String)> {
    let [Some((best, time)), _] = result.extremes() else {
        return Vec::new();
    };
    let gain = best
        .speedup
        .map_or_else(|| duration(time), |speedup| format!("{speedup:.2}×"));
    let mut tiles = vec![(
        gain,
        format!("at best, with {}", result.label(&best.values, None)),
    )];
    let beside = |figure: &dyn Fn(&Point) -> Option<String>, name: &str| {
        let today = result
            .today
            .as_ref()
            .and_then(figure)
            .map(|today| format!(", against {today} today"));
        Some((
            figure(best)?,
            format!("its {name}{}", today.unwrap_or_default()),
        ))
    };
    tiles.extend(beside(&|point| Some(figures(point.cost?, 4)), "cost"));
    tiles.extend(beside(
        &|point| point.prediction.as_ref()?.power.map(watts),
        "power",
    ));
    tiles.extend(
        best.prediction
            .as_ref()
            .map(|own| (own.bound.long_name().to_owned(), "its limit".to_owned())),
    );
    tiles
}

/// The point that slices go through: the nearest to today's chip, or else the fastest.
fn centre(result: &SweepResult) -> Option<&Point> {
    let Some(today) = &result.today else {
        return result.extremes()[0].map(|(point, _)| point);
    };
    let apart = |pair: (&Value, &Value)| match pair {
        (Value::Number(a), Value::Number(b)) if a != b => (a - b).abs() / (a.abs() + b.abs()),
        (a, b) => f64::from(a != b),
    };
    let distance = |point: &Point| {
        point
            .values
            .iter()
            .zip(&today.values)
            .map(apart)
            .sum::<f64>()
    };
    result
        .points
        .iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
