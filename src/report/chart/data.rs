//! What a chart shows, as rows for a spreadsheet.

use super::axis::{Axis, Quantity};
use super::panel::Chart;
use super::series::Style;
use serde_json::{Value, json};

impl Chart {
    /// A row for each point of each series, and for each cell.
    pub fn data(&self) -> Vec<Value> {
        let (x, y) = (heading(&self.x, "x"), heading(&self.y, "y"));
        let drawn = self
            .series
            .iter()
            .filter(|series| series.style != Style::Callouts);
        let rows = drawn.flat_map(|series| {
            let style = <&str>::from(series.style);
            let (x, y) = (&x, &y);
            series.points.iter().map(move |at| {
                let (along, up) = (cell(&self.x, at.0), cell(&self.y, at.1));
                json!({"series": series.name, "drawn as": style, x: along, y: up})
            })
        });
        let value = self
            .heat
            .as_ref()
            .map(|axis| heading(axis, "value"))
            .unwrap_or_default();
        let cells = self.cells.iter().map(|at| {
            let (along, up) = (cell(&self.x, at.x as f64), cell(&self.y, at.y as f64));
            json!({&x: along, &y: up, &value: at.value, "limited by": at.region})
        });
        rows.chain(cells).collect()
    }
}

fn heading(axis: &Axis, otherwise: &str) -> String {
    let unit = match axis.quantity {
        Quantity::Plain | Quantity::Factor => "",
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
