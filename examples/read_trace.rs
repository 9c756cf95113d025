//! Reads a profiler's file or folder, and prints each dispatch and the warnings.
//!
//! `cargo run --example read_trace -- results.csv`; with no file it reads a bundled recording.

use wavecast::trace::Trace;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sample = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/validation/cases/radixsort-gtx260.csv"
    );
    let path = std::env::args().nth(1).unwrap_or_else(|| sample.to_owned());
    let trace = Trace::read(path)?;
    for dispatch in &trace.dispatches {
        let name = dispatch.kernel.as_deref().unwrap_or("?");
        let time = dispatch
            .measured
            .map_or("?".to_owned(), |time| time.0.to_string());
        let counters = dispatch.counters.iter().count();
        println!(
            "{time:>12} ns  {counters:>4} counters  {}",
            name.escape_debug()
        );
    }
    for warning in &trace.warnings {
        eprintln!("warning: {warning}");
    }
    Ok(())
}
