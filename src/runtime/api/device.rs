//! The one device that a program finds, and its settings.

use super::properties::{self, Layout};
use crate::runtime::memory::{HEAP_BYTES, Held, Kind};
use crate::runtime::process::Words;
use crate::runtime::session::Session;
use crate::runtime::status::{self, Answer, Status, require};

/// `hipLimitStackSize`, `hipLimitPrintfFifoSize` and `hipLimitMallocHeapSize`, until they are set.
const LIMITS: [u64; 3] = [1 << 10, 1 << 20, HEAP_BYTES[0]];
const HEAP_LIMIT: u32 = 2;
const LIMIT: &str = "limit";
/// The handle of the device's one context.
const CONTEXT: u64 = 1 << 12;
/// The minor version that is reported for ROCm 5, 6 and 7.
const MINOR_VERSION: u32 = 2;

fn check(device: u64) -> Answer {
    require(device as u32 == 0, Status::InvalidDevice)
}

impl Session<'_> {
    pub(super) fn device_call(&mut self, name: &str, [a, b, c, ..]: Words) -> Answer<Option<()>> {
        let (process, device) = (self.process, self.device);
        match name {
            "hipInit" => require(a as u32 == 0, Status::InvalidValue)?,
            "hipGetDeviceCount" => process.set_int(a, 1)?,
            "hipSetDevice" | "hipDevicePrimaryCtxRelease" => check(a)?,
            "hipGetDevice"
            | "hipCtxGetDevice"
            | "hipChooseDevice"
            | "hipChooseDeviceR0000"
            | "hipChooseDeviceR0600" => {
                process.set_int(a, 0)?;
            }
            "hipDeviceGet" => check(b).and_then(|()| process.set_int(a, 0))?,
            "hipDeviceCanAccessPeer" => check(b | c).and_then(|()| process.set_int(a, 0))?,
            "hipGetDeviceProperties" | "hipGetDevicePropertiesR0000" => {
                check(b).and_then(|()| process.write(a, &properties::of(device, Layout::Rocm5)))?;
            }
            "hipGetDevicePropertiesR0600" => {
                check(b).and_then(|()| process.write(a, &properties::of(device, Layout::Rocm6)))?
            }
            "hipDeviceGetAttribute" => {
                check(c)?;
                process.set_int(
                    a,
                    properties::attribute(device, b as u32).ok_or(Status::InvalidValue)?,
                )?;
            }
            "hipDeviceGetName" => {
                check(c).and_then(|()| self.give_text(a, b, &properties::name(device)))?
            }
            "hipDeviceGetPCIBusId" => {
                check(c).and_then(|()| self.give_text(a, b, "0000:00:00.0"))?
            }
            "hipDeviceTotalMem" => {
                check(b).and_then(|()| process.set_word(a, self.memory.card_bytes))?
            }
            "hipDeviceComputeCapability" => {
                let [major, minor, _] = properties::version(device.arch());
                check(c)
                    .and_then(|()| process.set_int(a, major))
                    .and_then(|()| process.set_int(b, minor))?;
            }
            "hipRuntimeGetVersion" | "hipDriverGetVersion" => {
                process.set_int(a, self.release * 10_000_000 + MINOR_VERSION * 100_000)?;
            }
            "hipDrvGetErrorName" | "hipDrvGetErrorString" => {
                let text = status::words(a as u32)[usize::from(name.ends_with("String"))];
                process.set_word(b, self.string(text)?)?;
            }
            "hipCtxCreate" => check(c).and_then(|()| process.set_word(a, CONTEXT))?,
            "hipDevicePrimaryCtxRetain" => check(b).and_then(|()| process.set_word(a, CONTEXT))?,
            "hipCtxGetCurrent" => process.set_word(a, CONTEXT)?,
            "hipCtxDestroy" | "hipCtxSetCurrent" => require(a == CONTEXT, Status::InvalidValue)?,
            // As on a card, these change no result, and are kept to be read back.
            "hipSetDeviceFlags" => _ = self.settings.insert(("hipGetDeviceFlags", 0), a),
            "hipDeviceSetCacheConfig" => {
                _ = self.settings.insert(("hipDeviceGetCacheConfig", 0), a)
            }
            "hipDeviceSetSharedMemConfig" => {
                _ = self.settings.insert(("hipDeviceGetSharedMemConfig", 0), a)
            }
            "hipGetDeviceFlags" | "hipDeviceGetCacheConfig" | "hipDeviceGetSharedMemConfig" => {
                let set = self
                    .settings
                    .iter()
                    .find(|((reader, _), _)| *reader == name);
                process.set_int(a, set.map_or(0, |(_, &value)| value as u32))?;
            }
            "hipDeviceSetLimit" => {
                require((a as u32 as usize) < LIMITS.len(), Status::UnsupportedLimit)?;
                if a as u32 == HEAP_LIMIT {
                    self.memory.grow_heap(b, process)?;
                }
                self.settings.insert((LIMIT, a as u32), b);
            }
            "hipDeviceGetLimit" => {
                let limit = self
                    .settings
                    .get(&(LIMIT, b as u32))
                    .or(LIMITS.get(b as u32 as usize));
                process.set_word(a, *limit.ok_or(Status::UnsupportedLimit)?)?;
            }
            // ROCm says the same.
            "hipProfilerStart" | "hipProfilerStop" => return Err(Status::NotSupported.into()),
            "hipDeviceReset" => self.reset()?,
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    /// Into a buffer of some length, which may cut it short.
    fn give_text(&self, buffer: u64, length: u64, text: &str) -> Answer {
        require(length as i32 > 0, Status::InvalidValue)?;
        let kept = &text.as_bytes()[..text.len().min(length as u32 as usize - 1)];
        self.process.write(buffer, &[kept, &[0]].concat())
    }

    /// Managed variables outlast it, as the program's pointers to them do, and so does the kernels' heap.
    fn reset(&mut self) -> Answer {
        self.executables.clear();
        self.modules.unload_all(&mut self.memory)?;
        let variables = Vec::from_iter(self.modules.registry().managed.iter().map(|own| own.2));
        let others = self
            .memory
            .all()
            .filter(|own| own.kind != Kind::Variable && !variables.contains(&own.address));
        for held in others.copied().collect::<Vec<Held>>() {
            self.memory.free(held)?;
        }
        self.registered.clear();
        self.settings.clear();
        self.timeline.streams.clear();
        self.timeline.events.clear();
        self.timeline.drain();
        Ok(())
    }
}
