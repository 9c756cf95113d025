//! The output of `occupancy`.

use super::document::Document;
use super::plain;
use super::table::Table;
use super::text::{count, counted, percent};
use crate::device::Device;
use crate::hardware::Occupancy;
use crate::study::Residency;
use serde::Serialize;
use std::io::{self, Write};

pub(super) fn sentence(occupancy: &Occupancy) -> String {
    format!(
        "{} per CU in {} ({} of its slots), limited by {}",
        counted(occupancy.waves_per_cu as usize, "wave"),
        counted(occupancy.workgroups_per_cu as usize, "workgroup"),
        percent(occupancy.fraction),
        occupancy.limiter
    )
}

#[derive(Serialize)]
struct Row<'a> {
    kernel: Option<&'a str>,
    device: &'a str,
    grid: Option<u64>,
    workgroup: u32,
    vgprs: u32,
    agprs: u32,
    sgprs: u32,
    lds_bytes: u32,
    occupancy: Occupancy,
    advice: Option<&'a str>,
    cannot_launch: Option<&'a str>,
}

impl Document for Residency {
    fn rows(&self) -> impl Iterator<Item = impl Serialize> {
        std::iter::once(Row {
            kernel: None,
            device: self.device.name(),
            grid: None,
            workgroup: self.workgroup,
            vgprs: self.resources.vgprs,
            agprs: self.resources.agprs,
            sgprs: self.resources.sgprs,
            lds_bytes: self.resources.lds_bytes,
            occupancy: self.occupancy,
            advice: self.advice.as_deref(),
            cannot_launch: self.obstacle.as_deref(),
        })
    }

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn devices(&self) -> impl Iterator<Item = &Device> {
        std::iter::once(&*self.device)
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let held = self.resources;
        writeln!(
            out,
            "workgroups of {} on {}, with {} VGPRs, {} AGPRs, {} SGPRs and {} bytes of LDS\n",
            self.workgroup,
            plain(self.device.name()),
            held.vgprs,
            held.agprs,
            held.sgprs,
            count(held.lds_bytes.into())
        )?;
        let mut facts = vec![match &self.obstacle {
            Some(cause) => ("cannot launch", cause.clone()),
            None => ("occupancy", sentence(&self.occupancy)),
        }];
        facts.extend(match (&self.advice, &self.obstacle) {
            (Some(change), _) => Some(("to raise it", change.clone())),
            (None, None) => Some(("to raise it", "no change to the kernel does".to_owned())),
            (None, Some(_)) => None,
        });
        facts.extend(self.occupancy.compiler_waves_per_simd.map(|waves| {
            let waves = counted(waves as usize, "wave");
            (
                "compiler",
                format!("LLVM prints {waves} per SIMD, given this launch bound"),
            )
        }));
        writeln!(out, "{}", Table::of_facts(facts))
    }
}
