//! One library kernel's work, summed up from what its algorithm does.

use super::element::Element;
use crate::device::Device;
use crate::units::{Bytes, Cycles};
use crate::work::{
    Activations, BLOCK_BYTES, Class, Demand, Instructions, L1Traffic, L2Traffic, Launch, Lines,
    Locality, Origin, Resources, Reuse, ReuseSource, Waits,
};
use std::sync::Arc;

pub(super) const LANES: f64 = 64.0;
/// The most bytes that a lane loads or stores at once.
pub(super) const VECTOR_BYTES: u64 = 16;
/// The address unit takes a wave's instruction in four clocks at best.
const LEAST_ACCESS: Cycles = Cycles(4.0);
const MATRIX_INSTRUCTION: Cycles = Cycles(32.0);
/// Vector instructions that scale, convert and place one result of a product.
const RESULT_INSTRUCTIONS: f64 = 8.0;
/// A wave waits for its kernel's arguments, and then for what they point to.
const SCALAR_TRIPS: f64 = 2.0;

/// What one call launches.
pub(super) struct Launches {
    pub main: Demand,
    pub others: Vec<Demand>,
    /// How the library goes about it, for the user.
    pub method: String,
}

impl Launches {
    pub fn one(main: Demand, method: impl Into<String>) -> Self {
        Self {
            main,
            others: Vec::new(),
            method: method.into(),
        }
    }
}

/// An array as a kernel goes through it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Array {
    pub size: Bytes,
    /// What lies together and is wanted together.
    pub strip: Bytes,
}

impl Array {
    pub fn streamed(size: f64) -> Self {
        Self {
            size: Bytes(size),
            strip: Bytes(f64::INFINITY),
        }
    }
}

pub(super) struct Work<'a> {
    device: &'a Device,
    pub launch: Launch,
    pub issued: Instructions,
    pub waits: Waits,
    pub locality: Locality,
    l1: L1Traffic,
}

impl<'a> Work<'a> {
    pub fn new(workgroups: u64, workgroup: u32, resources: Resources, device: &'a Device) -> Self {
        let launch = Launch {
            workgroups: [workgroups.max(1), 1, 1],
            workgroup: [workgroup.min(device.cu.max_workgroup), 1, 1],
            wave_size: device.arch().wave_size(),
            resources,
            most_per_cu: None,
        };
        let mut work = Self {
            device,
            launch,
            issued: Instructions {
                active_share: 1.0,
                ..Instructions::default()
            },
            waits: Waits {
                scalar: SCALAR_TRIPS * launch.waves(),
                stores: launch.waves(),
                ..Waits::default()
            },
            locality: Locality {
                l2_imbalance: 1.0,
                read_imbalance: 1.0,
                write_imbalance: 1.0,
                dram_imbalance: 1.0,
                unhashed_imbalance: 1.0,
                set_imbalance: 1.0,
                l1_set_imbalance: 1.0,
                turns: 1.0,
                has_stores: true,
                idle_xcds: u64::from(device.chip.dies).saturating_sub(workgroups.max(1)) as f64,
                ..Locality::default()
            },
            l1: L1Traffic::default(),
        };
        work.issue(Class::ScalarLoad, work.waits.scalar);
        work
    }

    /// The resources of a kernel that holds few registers.
    pub fn light(lds_bytes: u32) -> Resources {
        Resources {
            vgprs: 24,
            agprs: 0,
            sgprs: 32,
            lds_bytes,
        }
    }

    pub fn waves(&self) -> f64 {
        self.launch.waves()
    }

    pub fn issue(&mut self, class: Class, instructions: f64) {
        self.issued.by_class[class as usize] += instructions;
    }

    /// So many operations of a product, and the clocks for which its loop leaves the matrix units idle.
    pub fn multiply(&mut self, element: Element, operations: f64, staged: Bytes) {
        let library = &self.device.library;
        let clocks = operations / element.product_rate(self.device);
        self.issued.matrix_gaps += clocks * (library.matrix_efficiency.recip() - 1.0)
            + library.staging.0 * f64::from(self.device.cu.simds) * staged.0 / 1024.0;
        match element.matrix_input(self.device) {
            Some(input) => {
                self.issued.matrix_operations[input as usize] += operations;
                self.issued.matrix += clocks / MATRIX_INSTRUCTION.0;
            }
            None => self.issue(element.arithmetic(), operations / (2.0 * LANES)),
        }
    }

    /// What begins and ends each workgroup's tile of so many results.
    pub fn finish_tiles(&mut self, results: u64) {
        let steps = (self.launch.workgroup_count() * results) as f64 / LANES;
        let fixed = self.device.library.tile_instructions * self.waves();
        self.issue(Class::Int32, fixed + RESULT_INSTRUCTIONS * steps);
    }

    /// Moves bytes through the LDS without conflicts.
    pub fn share(&mut self, bytes: Bytes) {
        self.issued.lds += bytes.0 / (LANES * VECTOR_BYTES as f64);
        self.issued.lds_turns += bytes.0 / (4.0 * f64::from(self.device.lds.banks));
    }

    /// Exchanges between lanes or waves, each of which waits for the one before.
    pub fn exchange(&mut self, steps: f64) {
        self.issued.lds += steps;
        self.issued.lds_turns += 2.0 * steps;
        self.waits.lds += steps;
    }

    fn access(&mut self, useful: Bytes, lane_bytes: u64, lines: f64) -> f64 {
        let instructions = useful.0 / (LANES * lane_bytes as f64);
        let lookups = lines.max(useful.0 / f64::from(self.device.l1.line));
        self.l1.cycles += (LEAST_ACCESS * instructions)
            .max(Cycles(useful.0 / self.device.l1.bandwidth))
            .max(Cycles(lookups / f64::from(self.device.l1.tag_banks)));
        self.l1.lookups += lookups;
        self.locality.useful += useful;
        instructions
    }

    /// Loads that ask the L2 for `requested`, of which this share is `new` to their workgroup.
    pub fn load(&mut self, useful: Bytes, lane_bytes: u64, requested: Bytes, new: f64) {
        let device = self.device;
        let lines = requested.0 / f64::from(device.l1.line);
        let instructions = self.access(useful, lane_bytes, lines);
        self.issued.loads += instructions;
        self.l1.lane_reads += instructions * LANES;
        self.l1.read_requests += lines;
        let reads = requested.0 / f64::from(device.l2.line);
        self.locality.requests.reads += reads;
        self.locality.requested.add(reads, requested, new);
        self.locality.requested.new_loads += instructions * new;
        self.waits.interleave_blocks += requested.0 / f64::from(device.l2.interleave);
    }

    /// Round trips of each wave, of which this share is for `new` lines.
    pub fn wait(&mut self, trips: f64, new: f64) {
        let trips = trips * self.waves();
        self.issued.waits += trips;
        self.waits.loads += trips;
        self.waits.beyond_l1 += trips;
        self.waits.opening += trips * new;
        self.waits.for_new_lines += trips * new;
    }

    /// Loads an array once.
    pub fn read(&mut self, array: Array, lane_bytes: u64) {
        self.load(array.size, lane_bytes, array.size, 1.0);
        self.touch(array, false);
    }

    /// Stores one once.
    pub fn write(&mut self, array: Array, lane_bytes: u64) {
        self.write_in_pieces(array, lane_bytes, BLOCK_BYTES);
    }

    /// The same if only so many bytes go to the L2 together.
    pub fn write_in_pieces(&mut self, array: Array, lane_bytes: u64, piece: u64) {
        let instructions = self.access(array.size, lane_bytes, 0.0);
        let requests = array.size.0 / piece as f64;
        self.issued.stores += instructions;
        self.l1.lane_writes += instructions * LANES;
        self.l1.write_requests += requests;
        self.locality.requests += L2Traffic {
            writes: requests,
            ..L2Traffic::default()
        };
        self.touch(array, true);
    }

    /// Counts an array among those that the launch reads or writes.
    pub fn touch(&mut self, array: Array, is_written: bool) {
        let lines = self.lines(array, is_written);
        let locality = &mut self.locality;
        locality.compulsory += lines;
        locality.footprint += array.size;
        locality.extent += array.size;
        locality.streams += 1.0;
    }

    /// Reads an array so many `times` more, after `distance` of other data.
    pub fn reuse(&self, array: Array, times: f64, distance: Bytes, source: ReuseSource) -> Reuse {
        Reuse {
            lines: self.lines(array, false) * times,
            distance,
            concurrent: 0.0,
            source,
        }
    }

    /// What an array costs if it is in no cache. A strip that is shorter than a row opens one for itself.
    pub fn lines(&self, array: Array, is_written: bool) -> Lines {
        let (device, written) = (self.device, f64::from(is_written));
        let block = Bytes(f64::from(device.l2.interleave));
        let opened = array.size / array.strip.min(block);
        let blocks_in_a_row = (array.strip / block).max(1.0);
        Lines {
            touched: array.size.0 / f64::from(device.l2.line),
            fetched: array.size * (1.0 - written),
            dirtied: array.size * written,
            activations: Activations {
                reading: opened * (1.0 - written),
                writing: opened * written,
                adjoining: opened * (1.0 - blocks_in_a_row.recip()),
                merging: 0.0,
            },
            ..Lines::default()
        }
    }

    /// The workgroups that the whole device holds at once, if a compute unit holds so many.
    pub fn resident(&self, per_cu: f64) -> f64 {
        (per_cu * f64::from(self.device.chip.cus)).min(self.launch.workgroup_count() as f64)
    }

    pub fn finish(self) -> Demand {
        Demand {
            launch: self.launch,
            instructions: Some(Arc::new(self.issued)),
            l1: Some(self.l1),
            origin: Origin::Streams {
                waits: self.waits,
                locality: Box::new(self.locality),
            },
            strata: Vec::new(),
            caveats: Vec::new(),
            tried: None,
            library: None,
            others: Vec::new(),
        }
    }
}
