//! What a runtime keeps in memory for its kernels: their arguments, and the way to call the host.
//!
//! The layouts are those that ROCm's device library reads. A wave takes a packet from the stack of free ones,
//! fills it, pushes it on the stack of ready ones, rings a doorbell, and waits until its packet is answered.

use super::fault::Cause;
use super::memory::Global;
use super::printf::{Messages, Printer};
use crate::Result;
use crate::kernel::compiled::allocation::{Allocation, Contents, Mapping};
use crate::kernel::compiled::isa::each_lane;
use crate::kernel::compiled::layout::Region;
use crate::kernel::compiled::program::Bound;
use std::sync::{Arc, Mutex, PoisonError};
use vm_memory::VolatileSlice;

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
const PAYLOADS: u64 = 1 << 20;
const END: u64 = PAYLOADS + PACKETS * PAYLOAD_BYTES;

/// The address of the allocation from which kernels allocate for themselves. Its first slab has the device
/// library's state, and after that a byte for each slab, which says whether it is given out.
pub const KERNELS_HEAP: u64 = Region::HEAP.base();
const SLAB_BYTES: u64 = 2 << 20;
const SLAB_STATES: usize = 1 << 20;
const FREE: u8 = 0;
const FIRST: u8 = 1;
const FURTHER: u8 = 2;

const PACKETS: u64 = 1024;
/// The next packet, the active lanes, and the service beside a flag that the wave waits on.
const HEADER_BYTES: u64 = 24;
/// Eight words for each lane.
const LANE_BYTES: u64 = 64;
const PAYLOAD_BYTES: u64 = 64 * LANE_BYTES;
const READY_STACK: u64 = CALLS + 32;
const PRINTF: u32 = 2;
const DEVICE_MEMORY: u32 = 3;

pub struct Services {
    mapping: Arc<Mapping>,
    allocations: Vec<Allocation>,
    messages: Mutex<Messages>,
}

/// The address at which kernels find an offset of the mapping.
fn address(offset: u64) -> u64 {
    Region::ELSEWHERE.base() + (offset - ELSEWHERE)
}

impl Services {
    pub fn new() -> Result<Self> {
        let mapping = Mapping::zeroed(END)?;
        let part = |(address, start, bytes)| Allocation {
            address,
            bytes,
            id: address,
            contents: Contents::Mapped(mapping.clone(), start),
        };
        let parts = [
            (address(ELSEWHERE), ELSEWHERE, END - ELSEWHERE),
            (Region::ARGUMENTS.base(), ARGUMENTS, PACKET - ARGUMENTS),
            (Region::DISPATCH.base(), PACKET, PACKET_BYTES),
        ];
        let services = Self {
            allocations: parts.map(part).to_vec(),
            mapping,
            messages: Mutex::default(),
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
            let pointer = match hidden.kind.as_str() {
                "hidden_hostcall_buffer" => address(CALLS),
                "hidden_multigrid_sync_arg" => address(GRID_SYNC),
                "hidden_heap_v1" => KERNELS_HEAP,
                _ => continue,
            };
            self.write(ARGUMENTS + u64::from(hidden.offset), &[pointer]);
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
    pub(super) fn answer(
        &self,
        at: u64,
        printer: Printer<'_>,
        global: &mut Global<'_>,
    ) -> std::result::Result<(), Cause> {
        if at != address(DOORBELL + 8) {
            return Ok(());
        }
        let mut messages = self.messages.lock().unwrap_or_else(PoisonError::into_inner);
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
                    PRINTF => messages.add(words, printer),
                    DEVICE_MEMORY => (global.window(KERNELS_HEAP, true))
                        .and_then(|heap| slabs(heap.bytes, words))
                        .unwrap_or(0),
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

/// Frees the slabs at an address, or else gives the address of the first that have room for some bytes.
fn slabs(heap: VolatileSlice<'_>, [freed, bytes, ..]: [u64; 8]) -> Option<u64> {
    let mut states = vec![FREE; heap.len() / SLAB_BYTES as usize];
    let kept = heap.subslice(SLAB_STATES, states.len()).ok()?;
    kept.copy_to(&mut states);
    if freed != 0 {
        let (first, later) = states
            .get_mut((freed.wrapping_sub(KERNELS_HEAP) / SLAB_BYTES) as usize..)?
            .split_first_mut()?;
        *first = FREE;
        (later.iter_mut().take_while(|own| **own == FURTHER)).for_each(|own| *own = FREE);
        kept.copy_from(&states);
        return None;
    }
    let count = bytes.div_ceil(SLAB_BYTES).max(1) as usize;
    let first =
        1 + (states.get(1..)?.windows(count)).position(|run| run.iter().all(|&own| own == FREE))?;
    states[first..][..count].fill(FURTHER);
    states[first] = FIRST;
    kept.copy_from(&states);
    Some(KERNELS_HEAP + first as u64 * SLAB_BYTES)
}
