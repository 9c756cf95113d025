//! The report's section on each input.

use super::{curves, points};
use crate::input::Basis;
use crate::report::chart::Chart;
use crate::report::groups::{self, Listing};
use crate::report::html::{Fold, Page};
use crate::report::text::{counted, or_unknown};
use crate::report::validation::tables::{self, pct, size};
use crate::report::{ranks, roofline};
use crate::study::group::Group;
use crate::study::{Comparison, Row, Validation};

const MOST_INPUTS: usize = 40;
/// Of more inputs than this, each is folded.
const OPEN_INPUTS: usize = 5;
const MOST_LINES: usize = 200;
/// A table with more lines than this is folded.
const OPEN_LINES: usize = 12;
const MOST_NOTES: usize = 12;

/// What a link to an input's part names, if it has one.
pub(super) fn anchor(position: usize) -> Option<String> {
    (position < MOST_INPUTS).then(|| format!("input-{}", position + 1))
}

pub(super) fn write(page: &mut Page, validation: &Validation) {
    page.section("Inputs");
    for (at, (name, case)) in points::inputs(validation).take(MOST_INPUTS).enumerate() {
        let error = (case.score.model).map(|errors| format!(", {} off", pct(errors.mean_pct)));
        let rows = groups::overview(&case.forecast.rows);
        let fold = Fold::closed(format!("{name}: {rows}{}", error.unwrap_or_default()));
        let fold = fold.open_if(validation.cases.len() <= OPEN_INPUTS);
        page.fold(fold.anchored(anchor(at)), |page| input(page, case, name));
    }
    if validation.cases.len() > MOST_INPUTS {
        page.notes([format!("Only the first {MOST_INPUTS} inputs are listed.")]);
    }
}

fn input(page: &mut Page, case: &Comparison, short_name: &str) {
    let rows = &case.forecast.rows;
    if let Some(summary) = &case.provenance.summary {
        page.text(format!("{}.", summary.trim_end_matches('.')));
    }
    page.facts(facts(case, short_name));
    page.notes(notes(case));
    page.charts(curves::charts(rows).into_iter().chain(under_roofline(case)));

    let Listing { table, rest } = Listing::new(rows, MOST_LINES);
    let order = if groups::is_a_run(rows) {
        "Kernels, longest first"
    } else {
        "Rows"
    };
    let rest = rest.map(|rest| format!(" {rest}")).unwrap_or_default();
    match table.rows().len() {
        ..=OPEN_LINES => page.table(table),
        lines => page.folded(format!("{order}: {lines}{rest}"), table),
    };
    if let Some(table) = ranks::table(rows) {
        page.folded("Ranks and GPUs", table);
    }
    page.folded("Counters", tables::counters(case));
}

fn facts(case: &Comparison, short_name: &str) -> impl Iterator<Item = (&'static str, String)> {
    let rows = &case.forecast.rows;
    let card = case.provenance.card.clone().or_else(|| recorded_card(rows));
    let predicted = format!("{}, {}", groups::overview(rows), basis(rows));
    let full_name = (short_name != case.name).then(|| case.name.clone());
    let facts = [
        ("Input", full_name),
        ("Card", card),
        ("Predicted", Some(predicted)),
        ("Time", time_in_brief(case)),
        ("Counters", tables::counters_in_brief(case)),
        ("Credit", case.provenance.credit.clone()),
    ];
    (facts.into_iter()).filter_map(|(term, fact)| Some((term, fact?)))
}

fn notes(case: &Comparison) -> Vec<String> {
    let unvalidated = groups::unvalidated(&case.forecast.rows).into_iter();
    let mut notes = case.forecast.warnings.clone();
    notes.extend(unvalidated.map(|note| format!("Unvalidated: {note}")));
    if notes.len() > MOST_NOTES {
        let more = notes.drain(MOST_NOTES..).count();
        notes.push(format!("and {more} more, which the JSON output lists"));
    }
    notes
}

fn recorded_card(rows: &[Row]) -> Option<String> {
    let card = &rows.first()?.job.recorded.as_ref()?.card;
    Some(match card.is_unknown() {
        true => "The recording does not name its card.".to_owned(),
        false => format!("The recording says {card}."),
    })
}

fn basis(rows: &[Row]) -> String {
    let is_described = |row: &&Row| row.job.basis() != Basis::Counters;
    match rows.iter().filter(is_described).count() {
        0 => "from work counters".to_owned(),
        all if all == rows.len() => {
            "from a description or code, with no counter as input".to_owned()
        }
        some => format!("{some} from a description or code, and the others from work counters"),
    }
}

fn time_in_brief(case: &Comparison) -> Option<String> {
    let (model, roofline) = (case.score.model?, case.score.roofline);
    let seen = match size(case.score.seen_by_fit) {
        0 => "none of these rows".to_owned(),
        all if all == model.count => "every row".to_owned(),
        some => counted(some, "row"),
    };
    Some(format!(
        "Mean error {} (roofline {}), worst {}. The fit has seen {seen}.",
        pct(model.mean_pct),
        or_unknown(roofline, |errors| pct(errors.mean_pct)),
        pct(model.worst_pct)
    ))
}

/// A run's kernels at their measured times. The instances of a template share a colour.
fn under_roofline(case: &Comparison) -> Option<Chart> {
    let rows = &case.forecast.rows;
    if !groups::is_a_run(rows) || groups::devices(rows).len() != 1 {
        return None;
    }
    let groups = Group::longest_first(&case.forecast.rows);
    let family = |row: &Row| {
        let name = crate::names::readable(row.job.name().unwrap_or_default());
        match name.split_once('<') {
            Some((template, _)) if groups.len() > points::MOST_COLOURS => template.to_owned(),
            _ => name,
        }
    };
    let launches = groups.iter().take(MOST_LINES).filter_map(|group| {
        let row = group.typical;
        Some((family(row), row.prediction.as_ref()?, group.measured?))
    });
    roofline::chart(&rows.first()?.job.device, launches)
}
