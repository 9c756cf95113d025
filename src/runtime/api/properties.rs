//! A device file as HIP's properties and attributes. What is not listed is 0, as for textures.

use super::allocations::PITCH_ALIGNMENT;
use crate::Arch;
use crate::device::Device;

/// Of `hipDeviceProp_t`, which ROCm 6 has rearranged.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    Rocm5,
    Rocm6,
}

/// For each layout: its size, and where it has the target's name.
const BYTES: [usize; 2] = [792, 1472];
const TARGET_NAME: [usize; 2] = [396, 1160];
const NAME_BYTES: usize = 255;
/// The offset of what a layout lacks. The name is there.
const ABSENT: usize = 0;
/// The numbers of `hipDeviceAttribute_t`, which are the same in every release.
const ATTRIBUTES: [std::ops::RangeInclusive<u32>; 2] = [0..=91, 10_000..=10_020];
/// The bits of `hipDeviceArch_t`: atomics of every kind, doubles, votes, shuffles, fences and grids of three axes.
const FEATURES: u64 = 0b0_1011_0111_1111_1111;
/// The bits of the bus to four stacks of memory. Devices of several dies have eight.
const BUS_BITS: u64 = 4096;
const WALL_CLOCK_KHZ: u64 = 100_000;

/// Its attribute if it has one, its offset in each layout, its size there, and its value.
type Property = (Option<u32>, [usize; 2], usize, u64);

pub(super) fn name(device: &Device) -> String {
    format!("AMD Instinct {}", device.name().to_uppercase())
}

/// The three digits of a target's name.
pub(super) fn version(arch: Arch) -> [u32; 3] {
    let mut digits = arch.name().trim_start_matches("gfx").chars();
    [(); 3].map(|()| {
        digits
            .next()
            .and_then(|digit| digit.to_digit(16))
            .unwrap_or(0)
    })
}

#[rustfmt::skip]
fn table(device: &Device) -> Vec<Property> {
    let ([major, minor, step], wave) = (version(device.arch()).map(u64::from), u64::from(device.arch().wave_size()));
    let (cu, cus, dies) = (&device.cu, u64::from(device.chip.cus), u64::from(device.chip.dies));
    let (lds, largest, unlimited) = (device.lds.size.0 as u64, u64::from(cu.max_workgroup), i32::MAX as u64);
    let (clock, registers) = ((device.chip.clock.0 * 1e3) as u64, u64::from(cu.vgprs * cu.simds) * wave);
    let (bus, is_unified) = (BUS_BITS * dies.min(2), u64::from(device.shares_host_memory()));
    // Programs take twice the clock times the bus for the bandwidth.
    let memory_clock = (device.dram.bandwidth.0 * 1e6 / (2 * bus / 8) as f64).round() as u64;
    let l2 = device.l2.size.0 as u64 / dies;
    let threads = u64::from(cu.wave_slots * cu.simds) * wave;
    vec![
        (Some(84),     [256, 288],     8, device.dram.size.0 as u64), // totalGlobalMem
        (Some(74),     [264, 296],     8, lds),                       // sharedMemPerBlock
        (Some(75),     [ABSENT, 696],  8, lds),                       // sharedMemPerBlockOptin
        (Some(76),     [ABSENT, 640],  8, lds),                       // sharedMemPerMultiprocessor
        (Some(10_002), [376, 1416],    8, lds),                       // maxSharedMemoryPerMultiProcessor
        (Some(71),     [272, 304],     4, registers),                 // regsPerBlock
        (Some(72),     [ABSENT, 648],  4, registers),                 // regsPerMultiprocessor
        (Some(87),     [276, 308],     4, wave),                      // warpSize
        (Some(56),     [280, 320],     4, largest),                   // maxThreadsPerBlock
        (Some(26),     [284, 324],     4, largest),                   // maxThreadsDim
        (Some(27),     [288, 328],     4, largest),
        (Some(28),     [292, 332],     4, largest),
        (Some(29),     [296, 336],     4, unlimited),                 // maxGridSize
        (Some(30),     [300, 340],     4, unlimited),
        (Some(31),     [304, 344],     4, unlimited),
        (Some(5),      [308, 348],     4, clock),                     // clockRate
        (Some(10_000), [352, 1424],    4, clock),                     // clockInstructionRate
        (Some(60),     [312, 608],     4, memory_clock),              // memoryClockRate
        (Some(59),     [316, 612],     4, bus),                       // memoryBusWidth
        (Some(83),     [320, 352],     8, unlimited),                 // totalConstMem
        (Some(23),     [328, 360],     4, major),
        (Some(61),     [332, 364],     4, minor),
        (Some(10_003), [392, ABSENT],  4, 100 * major + 10 * minor + step), // gcnArch
        (Some(63),     [336, 388],     4, cus),                       // multiProcessorCount
        (Some(10_015), [ABSENT; 2],    4, cus),                       // PhysicalMultiProcessorCount
        (Some(10_018), [ABSENT; 2],    4, dies),                      // NumberOfXccs
        (Some(10_019), [ABSENT; 2],    4, cu.vgprs.into()),           // MaxAvailableVgprsPerThread
        (Some(10_017), [ABSENT; 2],    4, WALL_CLOCK_KHZ),            // WallClockRate
        (Some(19),     [340, 616],     4, l2),                        // l2CacheSize
        (Some(57),     [344, 624],     4, threads),                   // maxThreadsPerMultiProcessor
        (Some(25),     [ABSENT, 712],  4, cu.workgroups.into()),      // maxBlocksPerMultiProcessor
        (None,         [356, 1428],    4, FEATURES),                  // arch
        (Some(58),     [712, 312],     8, unlimited),                 // memPitch
        (Some(81),     [720, 368],     8, PITCH_ALIGNMENT),           // textureAlignment
        (Some(82),     [728, 376],     8, PITCH_ALIGNMENT),           // texturePitchAlignment
        (Some(16),     [652, 396],     4, is_unified),                // integrated
        (Some(13),     [776, 708],     4, is_unified),                // directManagedMemAccessFromHost
        (Some(0),      [740, 580],     4, 1),                         // ECCEnabled
        (Some(2),      [ABSENT, 600],  4, 1),                         // asyncEngineCount
        (Some(3),      [388, 400],     4, 1),                         // canMapHostMemory
        (Some(8),      [360, 576],     4, 1),                         // concurrentKernels
        (Some(9),      [780, 676],     4, 1),                         // concurrentManagedAccess
        (Some(10),     [656, 688],     4, 1),                         // cooperativeLaunch
        (Some(12),     [ABSENT, 384],  4, 1),                         // deviceOverlap
        (Some(14),     [ABSENT, 632],  4, 1),                         // globalL1CacheSupported
        (Some(20),     [ABSENT, 636],  4, 1),                         // localL1CacheSupported
        (Some(24),     [772, 652],     4, 1),                         // managedMemory
        (Some(78),     [ABSENT, 628],  4, 1),                         // streamPrioritiesSupported
        (Some(85),     [ABSENT, 604],  4, 1),                         // unifiedAddressing
        (Some(90),     [ABSENT, 728],  4, 1),                         // hostRegisterSupported
    ]
}

/// The bytes of a `hipDeviceProp_t`.
pub(super) fn of(device: &Device, layout: Layout) -> Vec<u8> {
    let mut bytes = vec![0; BYTES[layout as usize]];
    for (_, offsets, size, value) in table(device) {
        if offsets[layout as usize] != ABSENT {
            bytes[offsets[layout as usize]..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }
    let target = format!("{}:sramecc+:xnack-", device.arch());
    for (offset, text) in [(0, name(device)), (TARGET_NAME[layout as usize], target)] {
        let length = text.len().min(NAME_BYTES);
        bytes[offset..][..length].copy_from_slice(&text.as_bytes()[..length]);
    }
    bytes
}

/// `None` if the number is no attribute's.
pub(super) fn attribute(device: &Device, number: u32) -> Option<u32> {
    let found = table(device).into_iter().find(|own| own.0 == Some(number));
    let value = found.map_or(0, |own| own.3.min(i32::MAX as u64) as u32);
    ATTRIBUTES
        .iter()
        .any(|own| own.contains(&number))
        .then_some(value)
}
