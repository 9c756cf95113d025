//! What a chart shows, as rows for a spreadsheet.

use super::axis::{Axis, Quantity};
use super::panel::Chart;
use serde_json::{Value, json};

impl Chart {
    /// A row for each point of each series.
    pub fn data(&self) -> Vec<Value> {
        let (x, y) = (heading(&self.x, "x"), heading(&self.y, "y"));
        let rows = self.series.iter().flat_map(|series| {
            let style = <&str>::from(series.style);
            let (x, y) = (&x, &y);
            series.points.iter().map(move |at| {
                let (along, up) = (cell(&self.x, at.0), cell(&self.y, at.1));
                json!({"series": series.name, "drawn as": style, x: along, y: up})
            })
        });
        rows.collect()
    }
}

fn heading(axis: &Axis, otherwise: &str) -> String {
    let unit = match axis.quantity {
        Quantity::Plain => "",
        Quantity::Time => " (ns)",
        Quantity::Bytes => " (bytes)",
        Quantity::Percent => " (share of 1)",
    };
    let name = Some(&*axis.label).filter(|label| !label.is_empty());
    format!("{}{unit}", name.unwrap_or(otherwise))
}

fn cell(axis: &Axis, value: f64) -> Value {
    match axis.has_categories() {
        true => axis.tick(value).into(),
        false => value.into(),
    }
}
