//! A timeline in the Trace Event format, which Perfetto reads.
//!
//! A compute unit is a process and a wave slot a thread. Counters have processes of their own.

use crate::prediction::{Sample, Span, Timeline};
use crate::units::Cycles;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const DEVICE: usize = 1;
/// The processes of the two kinds of queue, in the order of [`Sample::queued`].
const QUEUES: [(usize, &str); 2] = [(2, "L2 queues (requests)"), (3, "DRAM queues (reads)")];
const FIRST_CU: usize = 10;

/// Gives a process or a thread its name.
fn label(kind: &str, pid: usize, tid: usize, name: &str) -> Value {
    json!({"ph": "M", "name": kind, "pid": pid, "tid": tid, "args": {"name": name}})
}

/// Perfetto takes a thread's number to be unique in the whole trace.
fn thread(cu: usize, slot: usize) -> usize {
    (FIRST_CU + cu) << 16 | slot
}

impl Timeline {
    /// Times are rounded before they are subtracted, so that slices still nest.
    fn nanoseconds(&self, at: Cycles) -> f64 {
        at.at(self.clock).0.round()
    }

    fn slice(&self, span: Span, category: &str, name: &str) -> Value {
        let [start, end] = [span.start, span.end].map(|at| self.nanoseconds(at));
        json!({
            "ph": "X", "cat": category, "name": name, "ts": start / 1e3, "dur": (end - start) / 1e3,
            "pid": FIRST_CU + span.cu, "tid": thread(span.cu, span.slot),
        })
    }

    fn counter(&self, pid: usize, name: &str, at: Cycles, value: f64) -> Value {
        let (at, value) = (self.nanoseconds(at) / 1e3, (value * 100.0).round() / 100.0);
        json!({"ph": "C", "name": name, "pid": pid, "ts": at, "args": {"mean": value}})
    }

    fn labels(&self) -> impl Iterator<Item = Value> {
        let slots: BTreeSet<_> = self
            .waves
            .iter()
            .map(|(span, ..)| (span.cu, span.slot))
            .collect();
        let cus: BTreeSet<_> = slots.iter().map(|&(cu, _)| cu).collect();
        let counters = [(DEVICE, "Device")].into_iter().chain(QUEUES);
        let processes = (counters.map(|(pid, name)| (pid, name.to_owned()))).chain(
            cus.into_iter()
                .map(|cu| (FIRST_CU + cu, format!("CU {cu}"))),
        );
        let threads = slots.into_iter().map(|(cu, slot)| {
            label(
                "thread_name",
                FIRST_CU + cu,
                thread(cu, slot),
                &format!("slot {slot}"),
            )
        });
        processes
            .map(|(pid, name)| label("process_name", pid, 0, &name))
            .chain(threads)
    }

    fn slices(&self) -> impl Iterator<Item = Value> {
        let waves = self.waves.iter().map(|&(span, workgroup, wave)| {
            let mut slice = self.slice(span, "wave", &format!("workgroup {workgroup}"));
            slice["args"] = json!({"wave": wave});
            slice
        });
        let stalls = (self.stalls.iter())
            .filter(|(span, _)| self.nanoseconds(span.start) < self.nanoseconds(span.end))
            .map(|&(span, stall)| self.slice(span, "stall", stall.name()));
        let jumps = self.jumps.iter().map(|&(at, workgroups)| {
            let (name, at) = (
                format!("{workgroups} workgroups extrapolated"),
                self.nanoseconds(at),
            );
            json!({"ph": "i", "s": "p", "name": name, "pid": DEVICE, "ts": at / 1e3})
        });
        waves.chain(stalls).chain(jumps)
    }

    /// The counters from one sample to the next. By Little's law, the time that requests waited
    /// over the time that passed is the mean length of their queue.
    fn counters(&self, from: &Sample, to: &Sample) -> Vec<Value> {
        let passed = to.at - from.at;
        let bandwidth = ((to.moved - from.moved) / passed.at(self.clock)).0.max(0.0);
        let waves = (from.waves_per_cu + to.waves_per_cu) / 2.0;
        let mut counters = vec![
            self.counter(DEVICE, "waves per CU", from.at, waves),
            self.counter(DEVICE, "DRAM GB/s", from.at, bandwidth),
        ];
        for (channel, (before, after)) in from.queued.iter().zip(&to.queued).enumerate() {
            for (kind, (pid, _)) in QUEUES.into_iter().enumerate() {
                let length = (after[kind] - before[kind]) / passed;
                counters.push(self.counter(pid, &format!("channel {channel:02}"), from.at, length));
            }
        }
        counters
    }

    /// The JSON text that <https://ui.perfetto.dev> opens.
    pub fn to_perfetto(&self) -> String {
        let counters = (self.samples.windows(2)).flat_map(|pair| self.counters(&pair[0], &pair[1]));
        let events = self.labels().chain(self.slices()).chain(counters);
        let events: Vec<_> = events.map(|event| event.to_string()).collect();
        format!(
            r#"{{"displayTimeUnit":"ns","otherData":{},"traceEvents":[{}]}}"#,
            json!({"waves_left_out": self.waves_left_out}),
            events.join(",\n")
        )
    }
}
