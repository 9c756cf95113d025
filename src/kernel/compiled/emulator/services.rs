//! What a runtime keeps in memory for its kernels: their arguments, and the way to call the host.
//!
//! The layouts are those that ROCm's device library reads. A wave takes a packet from the stack of free ones,
//! fills it, pushes it on the stack of ready ones, rings a doorbell, and waits until its packet is answered.

use super::fault::Cause;
use super::printf::{Messages, Output};
use crate::Result;
use crate::kernel::compiled::allocation::{Allocation, Contents, Mapping};
use crate::kernel::compiled::isa::each_lane;
use crate::kernel::compiled::layout::Region;
use crate::kernel::compiled::program::Bound;
use std::sync::{Arc, Mutex, PoisonError};

/// Is given what kernels print.
pub type Printer<'a> = &'a (dyn Fn(Output, &[u8]) + Sync);

/// Where the parts lie in one mapping. Kernels find the first two in regions of their own.
const ARGUMENTS: u64 = 0;
const PACKET: u64 = 1 << 17;
const PACKET_BYTES: u64 = 64;
/// Zeros, for the queue and whatever else a kernel may look at.
const ELSEWHERE: u64 = PACKET + (1 << 12);
const CALLS: u64 = ELSEWHERE + (1 << 12);
const DOORBELL: u64 = CALLS + 64;
const GRID_SYNC: u64 = CALLS + 256;
const HEADERS: u64 = CALLS + (1 << 12);
const HEAP_STATE: u64 = 1 << 18;
const PAYLOADS: u64 = 1 << 20;
const END: u64 = PAYLOADS + PACKETS * PAYLOAD_BYTES;
/// What kernels allocate for themselves, in slabs.
const HEAP: u64 = ELSEWHERE + 4 * SLAB_BYTES;
const HEAP_BYTES: u64 = 1 << 30;
const SLAB_BYTES: u64 = 2 << 20;

const PACKETS: u64 = 1024;
/// The next packet, the active lanes, and the service beside a flag that the wave waits on.
const HEADER_BYTES: u64 = 24;
/// Eight words for each lane.
const LANE_BYTES: u64 = 64;
const PAYLOAD_BYTES: u64 = 64 * LANE_BYTES;
const READY_STACK: u64 = CALLS + 32;
const PRINTF: u32 = 2;
const DEVICE_MEMORY: u32 = 3;

const _: () = assert!(END <= HEAP);

pub struct Services {
    mapping: Arc<Mapping>,
    allocations: Vec<Allocation>,
    heap_bytes: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    messages: Messages,
    /// The start and the end of each part of the heap that has been given out, in order.
    slabs: Vec<[u64; 2]>,
}

/// The address at which kernels find an offset of the mapping.
fn address(offset: u64) -> u64 {
    Region::ELSEWHERE.base() + (offset - ELSEWHERE)
}

impl Services {
    pub fn new() -> Result<Self> {
        Self::with(HEAP_BYTES)
    }

    /// For a launch by itself, which cannot have what earlier ones have allocated.
    pub(super) fn without_heap() -> Result<Self> {
        Self::with(0)
    }

    fn with(heap_bytes: u64) -> Result<Self> {
        let mapping = Mapping::zeroed(HEAP + heap_bytes)?;
        let part = |(address, start, bytes)| Allocation {
            address,
            bytes,
            id: address,
            contents: Contents::Mapped(mapping.clone(), start),
        };
        let parts = [
            (address(ELSEWHERE), ELSEWHERE, END - ELSEWHERE),
            (address(HEAP), HEAP, heap_bytes),
            (Region::ARGUMENTS.base(), ARGUMENTS, PACKET - ARGUMENTS),
            (Region::DISPATCH.base(), PACKET, PACKET_BYTES),
        ];
        let services = Self {
            allocations: parts.map(part).to_vec(),
            mapping,
            heap_bytes,
            state: Mutex::default(),
        };
        // A stack's entry has a tag above its index, so that it is never 0.
        let words = [
            address(HEADERS),
            address(PAYLOADS),
            address(DOORBELL),
            PACKETS,
            0,
            PACKETS - 1,
        ];
        services.write(CALLS, &words);
        for index in 0..PACKETS - 1 {
            services.write(HEADERS + index * HEADER_BYTES, &[index + 1]);
        }
        Ok(services)
    }

    /// In order of address.
    pub(super) fn allocations(&self) -> &[Allocation] {
        &self.allocations
    }

    pub(super) fn holds(&self, at: u64) -> bool {
        self.allocations[0].holds(at)
    }

    fn write(&self, offset: u64, words: &[u64]) {
        for (at, word) in (offset..).step_by(8).zip(words) {
            self.mapping.write(at, &word.to_le_bytes());
        }
    }

    fn read<const N: usize>(&self, offset: u64) -> [u64; N] {
        let mut words = [0; N];
        self.mapping.slice(offset, 8 * N as u64).copy_to(&mut words);
        words
    }

    /// Lays a launch out. `given` takes the place of its first arguments.
    pub(super) fn prepare(&self, program: &Bound, given: &[u8]) {
        let mut arguments = program.arguments.segment();
        arguments[..given.len()].copy_from_slice(given);
        self.mapping.write(ARGUMENTS, &arguments);
        for hidden in &program.kernel.metadata.arguments {
            let part = match hidden.kind.as_str() {
                "hidden_hostcall_buffer" => CALLS,
                "hidden_multigrid_sync_arg" => GRID_SYNC,
                "hidden_heap_v1" => HEAP_STATE,
                _ => continue,
            };
            self.write(ARGUMENTS + u64::from(hidden.offset), &[address(part)]);
        }
        self.mapping.write(PACKET, &program.dispatch_packet);
        // One grid of one, with its work-items, a count of arrivals and its workgroups.
        let launch = &program.info.launch;
        let grid = [
            0,
            1 << 32,
            0,
            launch.work_items(),
            0,
            launch.workgroup_count(),
        ];
        self.write(GRID_SYNC, &grid);
    }

    /// Answers the packets that are ready, if an atomic at this address has rung the doorbell.
    pub(super) fn answer(&self, at: u64, printer: Printer<'_>) -> std::result::Result<(), Cause> {
        if at != address(DOORBELL + 8) {
            return Ok(());
        }
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let [mut entry] = self.read(READY_STACK);
        self.write(READY_STACK, &[0]);
        for _ in 0..PACKETS {
            if entry == 0 {
                break;
            }
            let (header, payload) = (
                HEADERS + entry % PACKETS * HEADER_BYTES,
                PAYLOADS + entry % PACKETS * PAYLOAD_BYTES,
            );
            let [next, lanes, service] = self.read(header);
            for slots in each_lane(lanes).map(|lane| payload + lane as u64 * LANE_BYTES) {
                let words = self.read(slots);
                let answer = match service as u32 {
                    PRINTF => state.messages.add(words, printer),
                    DEVICE_MEMORY if self.heap_bytes > 0 => state.slab(words, self.heap_bytes),
                    other => {
                        let cause =
                            format!("it asks the host for service {other}, which is not emulated");
                        return Err(Cause::Unsupported(cause));
                    }
                };
                self.write(slots, &[answer]);
            }
            self.write(header + 16, &[service & 0xffff_ffff]);
            entry = next;
        }
        Ok(())
    }
}

impl State {
    /// Frees the slab at an address, or else gives one of a size, or 0 if there is no room.
    fn slab(&mut self, [freed, bytes, ..]: [u64; 8], heap_bytes: u64) -> u64 {
        self.slabs.retain(|[start, _]| *start != freed);
        let (mut start, bytes) = (
            address(HEAP),
            bytes.min(2 * heap_bytes).next_multiple_of(SLAB_BYTES),
        );
        let limit = [[start + heap_bytes; 2]];
        for (place, &[from, to]) in self.slabs.iter().chain(&limit).enumerate() {
            if freed == 0 && start + bytes <= from {
                self.slabs.insert(place, [start, start + bytes]);
                return start;
            }
            start = to;
        }
        0
    }
}
