//! What the runtime knows of one process.

use super::memory::{Kind, Memory};
use super::modules::{Loader, Modules};
use super::process::Process;
use super::profiler::Profiler;
use super::status::{Answer, Status};
use crate::LaunchKind;
use crate::device::Device;
use crate::kernel::compiled::{Executable, Function, Geometry, Services};
use crate::units::Nanoseconds;
use rustc_hash::FxHashMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

/// Handles look like pointers, and are none of the small numbers that name special streams.
const FIRST_HANDLE: u64 = 1 << 16;
/// The release that is assumed of a program that opens `libamdhip64.so` by that name.
const LATEST_RELEASE: u32 = 7;

/// What the processes of a program are doing, for whoever shows progress.
#[derive(Default)]
pub(super) struct Activity {
    pub launches: AtomicU64,
    /// The kernel that is running, with its workgroups, and how many of those have ended.
    pub running: Mutex<Option<(Function, u64)>>,
    pub ended: AtomicU64,
}

#[derive(Clone, Copy)]
pub(super) struct Stream {
    pub number: u32,
    pub flags: u32,
    pub priority: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub is_timed: bool,
    pub recorded: Option<Nanoseconds>,
}

/// The device as one queue: whatever a stream is given starts when all before it has ended.
pub(super) struct Timeline {
    pub now: Nanoseconds,
    /// That of a launch that comes next.
    pub kind: LaunchKind,
    pub streams: FxHashMap<u64, Stream>,
    pub streams_made: u32,
    pub events: FxHashMap<u64, Event>,
}

impl Timeline {
    /// The host has waited for the device, or something other than a kernel has run.
    pub fn drain(&mut self) {
        if self.kind == LaunchKind::Queued {
            self.kind = LaunchKind::Warm;
        }
    }

    /// The default stream goes by 0, 1 and 2.
    pub fn stream(&self, handle: u64) -> Answer<Stream> {
        let default = (handle <= 2).then_some(Stream {
            number: 0,
            flags: 0,
            priority: 0,
        });
        Ok(default
            .or(self.streams.get(&handle).copied())
            .ok_or(Status::InvalidHandle)?)
    }

    pub fn event(&mut self, handle: u64) -> Answer<&mut Event> {
        Ok(self.events.get_mut(&handle).ok_or(Status::InvalidHandle)?)
    }

    pub fn record(&mut self, event: u64) -> Answer {
        self.event(event)?.recorded = Some(self.now);
        Ok(())
    }
}

pub(super) struct Session<'a> {
    pub process: &'a Process,
    pub device: &'a Device,
    pub will_execute: bool,
    pub profiler: &'a mut dyn Profiler,
    pub activity: &'a Activity,
    /// The major version of ROCm that the program is linked for.
    pub release: u32,
    pub memory: Memory,
    pub modules: Modules,
    pub timeline: Timeline,
    pub services: Services,
    /// By a function's identity.
    pub executables: FxHashMap<(usize, Geometry), Executable>,
    /// By the start of each range of its own memory that the program has registered, that of the copy.
    pub registered: std::collections::BTreeMap<u64, u64>,
    /// What it has set with `hipDeviceSetLimit` and its like, by the function that reads it and a number.
    pub settings: FxHashMap<(&'static str, u32), u64>,
    strings: FxHashMap<String, u64>,
    handles: u64,
}

impl<'a> Session<'a> {
    pub fn new(
        process: &'a Process,
        (device, will_execute): (&'a Device, bool),
        profiler: &'a mut dyn Profiler,
        activity: &'a Activity,
    ) -> Answer<Self> {
        let release = process.files().into_iter().find_map(|(_, file)| {
            let version = file
                .file_name()?
                .to_str()?
                .strip_prefix("libamdhip64.so.")?;
            version.split('.').next()?.parse().ok()
        });
        let mut memory = Memory::new(device, will_execute)?;
        memory.grow_heap(0, process)?;
        Ok(Self {
            process,
            device,
            will_execute,
            profiler,
            activity,
            release: release.unwrap_or(LATEST_RELEASE),
            memory,
            modules: Modules::default(),
            timeline: Timeline {
                now: Nanoseconds(0.0),
                kind: LaunchKind::Cold,
                streams: FxHashMap::default(),
                streams_made: 0,
                events: FxHashMap::default(),
            },
            services: Services::new()?,
            executables: FxHashMap::default(),
            registered: Default::default(),
            settings: FxHashMap::default(),
            strings: FxHashMap::default(),
            handles: 0,
        })
    }

    /// Makes a handle, and gives it to the program at an address.
    pub fn new_handle(&mut self, address: u64) -> Answer<u64> {
        self.handles += 1;
        let handle = FIRST_HANDLE + 16 * self.handles;
        self.process.set_word(address, handle).map(|()| handle)
    }

    /// The address of a C string that lasts as long as the process.
    pub fn string(&mut self, text: &str) -> Answer<u64> {
        if !self.strings.contains_key(text) {
            let held =
                (self.memory).allocate(text.len() as u64 + 1, Kind::Pinned, 0, self.process)?;
            self.memory
                .arena(&held)
                .mapping
                .write(held.offset, text.as_bytes());
            self.memory.forget(held.address..held.address + 1);
            self.strings.insert(text.to_owned(), held.address);
        }
        Ok(self.strings[text])
    }

    pub fn loader(&mut self) -> (&mut Modules, Loader<'_>) {
        let loader = Loader {
            process: self.process,
            memory: &mut self.memory,
            arch: self.device.arch(),
        };
        (&mut self.modules, loader)
    }

    pub fn function(&mut self, key: u64) -> Answer<Function> {
        let (modules, mut loader) = self.loader();
        modules.function(key, &mut loader)
    }

    pub fn variable(&mut self, key: u64) -> Answer<std::ops::Range<u64>> {
        let (modules, mut loader) = self.loader();
        modules.variable(key, &mut loader)
    }
}
