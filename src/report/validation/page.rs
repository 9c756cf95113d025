//! The validation report. Its size is bounded, however long the inputs are.

use super::tables::{self, pct, size};
use super::{charts, curves};
use crate::device::Device;
use crate::input::Basis;
use crate::report::document::Document;
use crate::report::groups::{self, Listing};
use crate::report::html::Page;
use crate::report::ranks;
use crate::report::table::Table;
use crate::report::text::{count, counted, figures, or_unknown};
use crate::statistics::Errors;
use crate::study::{Comparison, Row, Validation};
use indexmap::IndexMap;

const MOST_SECTIONS: usize = 40;
const MOST_LINES: usize = 200;
/// A table with more lines than this is folded.
const OPEN_LINES: usize = 12;
const MOST_NOTES: usize = 12;
const WORST_ROWS: usize = 10;

impl Validation {
    /// The report, as one HTML page that needs no other file.
    pub fn to_html(&self) -> String {
        render(self, |_| ())
    }
}

/// The report, with any sections that `opening` puts first.
pub(super) fn render(validation: &Validation, opening: impl FnOnce(&mut Page)) -> String {
    let mut page = Page::new("wavecast validation", lead(validation));
    opening(&mut page);
    if let Some(errors) = validation.score.model {
        page.tiles(tiles(validation, errors));
        accuracy(&mut page, validation);
    }
    held_out(&mut page, validation);
    for case in validation.cases.iter().take(MOST_SECTIONS) {
        input(&mut page, case, tables::short_name(validation, case));
    }
    if validation.cases.len() > MOST_SECTIONS {
        page.notes([format!(
            "Only the first {MOST_SECTIONS} inputs have a section."
        )]);
    }
    method(&mut page, validation);
    page.render()
}

fn devices(validation: &Validation) -> IndexMap<&str, &Device> {
    let devices = validation.devices();
    devices.map(|device| (device.name(), device)).collect()
}

fn lead(validation: &Validation) -> String {
    let names: Vec<_> = devices(validation).into_keys().collect();
    let launches = counted(validation.score.rows, "recorded launch");
    let scope = format!("Predictions for {launches} on {}", names.join(", "));
    match validation.score.model {
        Some(_) => format!("{scope}, beside what the hardware did."),
        None => format!("{scope}. None has both a measured time and a prediction."),
    }
}

fn tiles(validation: &Validation, errors: Errors) -> [(String, String); 4] {
    let score = &validation.score;
    let seen = count(size(score.seen_by_fit) as f64);
    [
        (
            pct(errors.mean_pct),
            format!(
                "mean error in time; the median is {}",
                pct(errors.median_pct)
            ),
        ),
        (
            pct(errors.p90_pct),
            format!("90th percentile; the worst is {}", pct(errors.worst_pct)),
        ),
        (
            or_unknown(score.roofline, |errors| pct(errors.mean_pct)),
            "mean error of a datasheet roofline".to_owned(),
        ),
        (
            format!("{seen} of {}", count(errors.count as f64)),
            "rows were seen by the fit; others may be further runs of the same programs".to_owned(),
        ),
    ]
}

fn accuracy(page: &mut Page, validation: &Validation) {
    page.section("Accuracy").subsection(tables::BY_ROW);
    page.table(tables::scores(validation));
    if tables::has_groups(validation) {
        page.subsection(tables::BY_GROUP);
        page.table(tables::scores_by_group(validation));
    }
    page.charts(charts::against_measured(validation));
    page.charts([
        charts::error_by_time(validation),
        charts::error_distribution(validation),
    ]);
    page.section("Worst rows");
    page.text(
        "The figures above include these, which are furthest off: one for each kernel and grid.",
    );
    page.table(tables::worst(validation, WORST_ROWS));
}

/// What each device's calibration found on work that it had not seen.
fn held_out(page: &mut Page, validation: &Validation) {
    let mut records: Vec<_> = (devices(validation).into_values())
        .map(|device| &device.record.held_out)
        .collect();
    records.sort_by_key(|folds| folds.first().map(|fold| &fold.device));
    records.dedup();
    let mut table = Table::new(&[
        "left out",
        "device",
        ">groups",
        ">mean error",
        ">in interval",
    ]);
    for fold in records.into_iter().flatten() {
        table.add([
            fold.name.clone(),
            fold.device.clone(),
            count(fold.groups as f64),
            pct(fold.mean_pct),
            or_unknown(fold.covered_pct, |share| format!("{share}%")),
        ]);
    }
    if !table.is_empty() {
        page.section("Held-out errors");
        page.text(
            "Rows that the fit has seen flatter it. When each device was calibrated, every program \
             and family of kernels was left out in turn, and predicted by a fit to the others that \
             started from values which had not seen it. Expect these errors on new work, or larger \
             ones.",
        );
        page.table(table);
    }
}

fn input(page: &mut Page, case: &Comparison, short_name: &str) {
    let rows = &case.forecast.rows;
    page.section(short_name);
    if let Some(summary) = &case.provenance.summary {
        page.text(format!("{}.", summary.trim_end_matches('.')));
    }
    page.facts(facts(case, short_name));
    page.notes(notes(case));
    let others = [charts::channels, charts::roofline, charts::counter_errors];
    let others = others.into_iter().filter_map(|chart| chart(case));
    let mut charts: Vec<_> = curves::charts(rows).into_iter().chain(others).collect();
    if let [lone] = &mut charts[..] {
        *lone = lone.clone().size(900, 340);
    }
    page.charts(charts);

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

fn method(page: &mut Page, validation: &Validation) {
    page.section("Method").facts([
        ("Error", "|predicted − measured| / measured."),
        (
            "Inputs",
            "A prediction reads a kernel, or a profile's counters of work. It never reads a time \
             or a counter of cycles, and counters that it was given are not scored.",
        ),
        (
            "Roofline",
            "The longest of the traffic at each level's datasheet bandwidth and the arithmetic at \
             its peak rate. It is given the same traffic as the model.",
        ),
        (
            "Groups",
            "Dispatches of one input, kernel and grid. The runtime's own kernels are scored as \
             rows, but not as groups.",
        ),
        (
            "Seen by the fit",
            "The device's values were fitted to this row, among others. Its error shows how well \
             the model can describe the card, and flatters it as a forecast. Another \
             run of a fitted kernel counts as unseen; the held-out errors leave out whole \
             programs and families.",
        ),
        (
            "In interval",
            "The share of measured times that lie in their prediction's 80% interval.",
        ),
        ("Engine", validation.engine().unwrap_or_default()),
    ]);
    for (name, device) in devices(validation) {
        let mut table = Table::new(&["parameter", ">value", "unit", "source", "meaning"]);
        for parameter in device.parameters() {
            let value = device
                .number(parameter.key)
                .map(|number| figures(number, 5));
            let value = value.unwrap_or_else(|| parameter.value.to_string());
            let cells = [
                parameter.key,
                &value,
                parameter.unit,
                parameter.source,
                parameter.meaning,
            ];
            table.add(cells.map(str::to_owned));
        }
        let fitted = device.parameters().filter(|one| one.is_fitted()).count();
        page.folded(
            format!("Parameters of {name}, {fitted} of them fitted"),
            table,
        );
    }
}
