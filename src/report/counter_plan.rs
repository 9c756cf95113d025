//! The output of `counters`: the profiler's input file, or a row for each pass.

use super::document::Document;
use crate::device::Device;
use crate::trace::CounterPlan;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
struct Row<'a> {
    device: &'a str,
    pass: usize,
    counters: &'a [&'static str],
}

#[derive(Serialize)]
struct Summary<'a> {
    optional_passes: Vec<&'a [&'static str]>,
}

impl Document for CounterPlan {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        let device = self.device().name();
        let passes = self.passes().zip(1..);
        passes.map(move |(counters, pass)| Row {
            device,
            pass,
            counters,
        })
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        std::iter::once(self.device())
    }

    fn summary(&self) -> impl Serialize {
        Summary {
            optional_passes: self.optional_passes().collect(),
        }
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{self}")
    }
}
