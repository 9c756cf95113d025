//! A device as a file, ready to copy and edit.

use super::{Device, LeftOut, Parameter, Record, Value, empirical, fingerprints, record};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike};

/// The layout that this release writes, and the newest that it reads.
pub(super) const FORMAT: i64 = 1;
/// The source of a value that no file gave.
pub(super) const ABSENT: &str = "absent";

impl Device {
    /// The device in full as a file, ready to copy and edit.
    pub fn to_toml(&self) -> String {
        let mut file = DocumentMut::new();
        file["format"] = FORMAT.into();
        file["name"] = self.name().into();
        file["summary"] = self.summary().into();
        file["arch"] = self.arch.name().into();
        let mut parameters: Vec<_> = self.parameters().collect();
        parameters.sort_by_key(|parameter| parameter.empirical.is_some());
        for parameter in parameters {
            let mut comment = format!("# {}\n", parameter.meaning);
            if let Some(correction) = parameter.empirical {
                comment += &format!("#   Stands in for: {}\n", correction.stands_in_for);
                comment += &format!("#   Needed by: {}\n", correction.needed_by);
            }
            let (table, key) = place(&mut file, &parameter);
            insert(table, key, annotated_value(&parameter), &comment);
        }
        file.extend(record_table(&self.record, None).map(|table| (record::TABLE, table)));
        file.to_string()
    }
}

/// The table that a parameter belongs in, which is made if need be, and its key there.
pub(super) fn place<'a>(
    file: &'a mut Table,
    parameter: &Parameter<'_>,
) -> (&'a mut dyn TableLike, &'static str) {
    let (group, key) = parameter.key.split_once('.').unwrap_or(("", parameter.key));
    let path = match parameter.empirical {
        Some(_) => [(empirical::TABLE, false), (group, true)],
        None => [(group, false), ("", false)],
    };
    let mut parent: &mut dyn TableLike = file;
    for (name, is_dotted) in path.into_iter().filter(|(name, _)| !name.is_empty()) {
        let mut new = Table::new();
        new.set_dotted(is_dotted);
        let child = parent.entry(name).or_insert(new.into());
        parent = (child.as_table_like_mut()).expect("a valid device has a table here");
    }
    (parent, key)
}

fn insert(table: &mut dyn TableLike, key: &str, value: toml_edit::Value, comment: &str) {
    table.insert(key, value.into());
    if let Some(mut key) = table.key_mut(key) {
        key.leaf_decor_mut().set_prefix(comment);
    }
}

/// A parameter as `{ value, unit, source }`.
pub(super) fn annotated_value(parameter: &Parameter<'_>) -> toml_edit::Value {
    let (value, unit) = match &parameter.value {
        Value::Number(value) => (number(*value), Some(parameter.unit.into())),
        Value::Word(word) => (word.into(), None),
    };
    inline([
        ("value", Some(value)),
        ("unit", unit),
        ("source", Some(parameter.source.into())),
    ])
}

/// A record as a table, unless it is empty. The fingerprints of a list give way to its name: of
/// `list` if there is one, and else of a shipped one.
pub(super) fn record_table(record: &Record, list: Option<&str>) -> Option<Table> {
    let mut intervals = Table::new();
    intervals.set_dotted(true);
    for (evidence, spread) in &record.interval {
        intervals[evidence.name()] = Item::from(inline([
            ("factor", Some(number(spread.factor))),
            ("near", spread.near.map(number)),
            ("groups", Some(number(spread.groups as f64))),
            ("mean_pct", spread.mean_pct.map(Into::into)),
            ("device", Some((&spread.device).into())),
            (
                "types",
                (!spread.types.is_empty()).then(|| spread.types.iter().collect()),
            ),
        ]));
    }
    let mut table = Table::new();
    if !intervals.is_empty() {
        table["interval"] = intervals.into();
    }
    if !record.held_out.is_empty() {
        let mut folds = Array::new();
        for fold in &record.held_out {
            folds.push_formatted(left_out(fold).decorated("\n    ", ""));
        }
        folds.set_trailing_comma(true);
        folds.set_trailing("\n");
        table["held_out"] = folds.into();
    }
    let shipped = || fingerprints::shipped().find(|(_, listed)| listed.is_subset(&record.seen));
    let list = (list.map(|name| (name, record.seen.clone()))).or_else(shipped);
    if let Some((name, _)) = list {
        table["seen_in"] = name.into();
    }
    let unlisted = &record.seen - &list.unwrap_or_default().1;
    if !unlisted.is_empty() {
        let comment = "# A fingerprint of each measurement that the fit has seen.\n";
        let seen = fingerprints::to_text(&unlisted);
        insert(&mut table, "seen", seen.into(), comment);
    }
    (!table.is_empty()).then_some(table)
}

fn left_out(fold: &LeftOut) -> toml_edit::Value {
    let mix = (fold.mix).map(|range| range.ends().map(Array::from_iter).into_iter().collect());
    inline([
        ("name", Some((&fold.name).into())),
        ("groups", Some(number(fold.groups as f64))),
        ("mean_pct", Some(fold.mean_pct.into())),
        ("covered_pct", fold.covered_pct.map(number)),
        ("device", Some((&fold.device).into())),
        ("mix", mix),
    ])
}

/// Those of the fields that have a value.
fn inline<const N: usize>(fields: [(&str, Option<toml_edit::Value>); N]) -> toml_edit::Value {
    let given = fields
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    InlineTable::from_iter(given).into()
}

/// A whole number has no point.
fn number(value: f64) -> toml_edit::Value {
    match value as i64 {
        whole if whole as f64 == value => whole.into(),
        _ => value.into(),
    }
}
