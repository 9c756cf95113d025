//! Launches: each is checked as the runtime would, timed by the profiler, and run on the emulator.

use super::copies::Place;
use crate::hardware::Occupancy;
use crate::kernel::compiled::{Executable, Function, Geometry, Machine};
use crate::runtime::memory::{Held, Kind};
use crate::runtime::process::Words;
use crate::runtime::profiler::Launched;
use crate::runtime::session::Session;
use crate::runtime::status::{Answer, Failure, Status, require};
use crate::{Error, LaunchKind, names};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

/// In the list of extras: what marks the arguments' buffer, what marks its size, and the end.
const BUFFER: u64 = 1;
const BUFFER_SIZE: u64 = 2;
const END: u64 = 3;
/// The sizes of launch that are kept ready to run.
const MOST_EXECUTABLES: usize = 256;

/// A launch as the program asks for it.
struct Request {
    function: u64,
    workgroups: [u64; 3],
    workgroup: [u32; 3],
    dynamic_lds: u64,
    stream: u64,
    /// A list of pointers to the arguments, or else of extras.
    pointers: u64,
    extras: u64,
    /// Those to record before and after it, or 0.
    events: [u64; 2],
    is_cooperative: bool,
}

impl Request {
    /// Of the functions that take a `dim3` for each size.
    fn of_kernel([function, xy, z, size_xy, size_z, pointers, lds, stream, ..]: Words) -> Self {
        let dim3 = |xy: u64, z: u64| [xy as u32, (xy >> 32) as u32, z as u32];
        Self {
            function,
            workgroups: dim3(xy, z).map(u64::from),
            workgroup: dim3(size_xy, size_z),
            dynamic_lds: lds,
            stream,
            pointers,
            extras: 0,
            events: [0; 2],
            is_cooperative: false,
        }
    }

    fn of_module(
        [
            function,
            x,
            y,
            z,
            size_x,
            size_y,
            size_z,
            lds,
            stream,
            pointers,
            extras,
            ..,
        ]: Words,
    ) -> Self {
        Self {
            function,
            workgroups: [x, y, z].map(|own| (own as u32).into()),
            workgroup: [size_x, size_y, size_z].map(|own| own as u32),
            dynamic_lds: (lds as u32).into(),
            stream,
            pointers,
            extras,
            events: [0; 2],
            is_cooperative: false,
        }
    }

    /// Of those that count the grid in work-items.
    fn of_work_items(words: Words) -> Answer<Self> {
        let mut request = Self::of_module(words);
        for (count, size) in request.workgroups.iter_mut().zip(request.workgroup) {
            if size > 0 && !count.is_multiple_of(size.into()) {
                let cause = "the program launches a grid that is no whole number of workgroups, which wavecast cannot run";
                return Err(Error::invalid(cause).into());
            }
            *count /= u64::from(size.max(1));
        }
        Ok(Self {
            events: [words[11], words[12]],
            ..request
        })
    }

    fn cooperative(self) -> Self {
        Self {
            dynamic_lds: (self.dynamic_lds as u32).into(),
            extras: 0,
            is_cooperative: true,
            ..self
        }
    }
}

impl Session<'_> {
    pub(super) fn launch_call(&mut self, name: &str, words: Words) -> Answer<Option<()>> {
        let request = match name {
            "hipLaunchKernel" => Request::of_kernel(words),
            "hipExtLaunchKernel" => Request {
                events: [words[8], words[9]],
                ..Request::of_kernel(words)
            },
            "hipLaunchCooperativeKernel" => Request::of_kernel(words).cooperative(),
            "hipModuleLaunchKernel" => Request::of_module(words),
            "hipModuleLaunchCooperativeKernel" => Request::of_module(words).cooperative(),
            // These also go by C++ names.
            _ if name.contains("hipExtModuleLaunchKernel")
                || name.contains("hipHccModuleLaunchKernel") =>
            {
                Request::of_work_items(words)?
            }
            _ => return Ok(None),
        };
        self.launch(&request).map(Some)
    }

    fn launch(&mut self, request: &Request) -> Answer {
        let (function, stream) = (
            self.function(request.function)?,
            self.timeline.stream(request.stream)?,
        );
        let (geometry, resident) = self.check(&function, request).map_err(|(status, cause)| {
            Failure::Explained(
                status,
                format!(
                    "`{}` cannot launch: {cause}",
                    names::readable(function.name())
                ),
            )
        })?;
        let mut arguments = self.arguments(&function, request)?;
        let registered = self.bring_registered(&mut arguments)?;
        let [start, stop] = request
            .events
            .map(|event| Some(event).filter(|&own| own != 0));
        start
            .into_iter()
            .try_for_each(|event| self.timeline.record(event))?;

        let count = request.workgroups.iter().product();
        self.show(Some((function.clone(), count)));
        self.activity.launches.fetch_add(1, Relaxed);
        let timed = self.profiler.launch(&Launched {
            function: &function,
            geometry,
            arguments: &arguments,
            memory: &self.memory,
            kind: self.timeline.kind,
            stream: stream.number,
        })?;
        let written = match self.will_execute {
            true => self.execute(&function, geometry, &arguments, resident)?,
            false => timed.written,
        };
        self.show(None);
        for &address in &written {
            self.memory.change(address, !self.will_execute);
        }
        for (held, start) in registered
            .into_iter()
            .filter(|own| written.contains(&own.0.address))
        {
            self.move_bytes(Place::Program(start), Place::Within(held, 0), held.bytes)?;
        }
        (self.timeline.now, self.timeline.kind) =
            (self.timeline.now + timed.time, LaunchKind::Queued);
        stop.into_iter()
            .try_for_each(|event| self.timeline.record(event))
    }

    fn show(&self, running: Option<(Function, u64)>) {
        *(self.activity.running.lock()).unwrap_or_else(PoisonError::into_inner) = running;
        self.activity.ended.store(0, Relaxed);
    }

    /// Gives its sizes, and how many of its workgroups the device holds at once.
    fn check(
        &self,
        function: &Function,
        request: &Request,
    ) -> Result<(Geometry, u64), (Status, String)> {
        let Request {
            workgroups,
            workgroup,
            dynamic_lds,
            ..
        } = *request;
        let size = workgroup
            .iter()
            .fold(1, |all: u32, &own| all.saturating_mul(own));
        let geometry = Geometry {
            workgroups: workgroups.map(|own| own as u32),
            workgroup,
            dynamic_lds: dynamic_lds.min(1 << 30) as u32,
        };
        let (grid, most, largest) = (
            geometry.grid(),
            self.device.cu.max_workgroup,
            function.largest_workgroup(),
        );
        let work_items = grid.into_iter().fold(1, u64::saturating_mul);
        let wrong = |cause: String| Err((Status::InvalidConfiguration, cause));
        if work_items == 0 {
            return wrong("its grid or its workgroup is empty".to_owned());
        }
        if size > most {
            return wrong(format!(
                "a workgroup has at most {most} work-items, not {size}"
            ));
        }
        if grid.iter().any(|&own| own > u32::MAX.into()) || work_items > crate::work::MAX_WORK_ITEMS
        {
            return wrong(
                "its grid has 2^32 work-items along an axis, or over 2^48 in all".to_owned(),
            );
        }
        if size > largest {
            let cause = format!(
                "it is compiled for workgroups of at most {largest} work-items, not {size}"
            );
            return Err((Status::LaunchFailure, cause));
        }
        let resident = u64::from(self.workgroups_per_cu(function, size, dynamic_lds))
            * u64::from(self.device.chip.cus);
        if resident == 0 {
            let mut resources = function.resources();
            resources.lds_bytes += geometry.dynamic_lds;
            let cause = Occupancy::obstacle(self.device, size, resources);
            return Err((Status::InvalidValue, cause.unwrap_or_default()));
        }
        if request.is_cooperative && work_items / u64::from(size) > resident {
            let cause = format!("the device holds only {resident} of its workgroups at once");
            return Err((Status::CooperativeLaunchTooLarge, cause));
        }
        Ok((geometry, resident))
    }

    /// Their bytes, each at its offset.
    fn arguments(&self, function: &Function, request: &Request) -> Answer<Vec<u8>> {
        let places = Vec::from_iter(function.arguments());
        let mut arguments = vec![0; places.iter().map(|own| own.end).max().unwrap_or(0)];
        if request.extras != 0 {
            let extras = self.process.words(request.extras, 5)?;
            require(
                [extras[0], extras[2], extras[4]] == [BUFFER, BUFFER_SIZE, END],
                Status::InvalidValue,
            )?;
            let bytes = arguments.len().min(self.process.word(extras[3])? as usize);
            self.process.read(extras[1], &mut arguments[..bytes])?;
            return Ok(arguments);
        }
        let pointers = self
            .process
            .words(request.pointers, places.len())?
            .into_iter();
        let pieces = Vec::from_iter(pointers.zip(places.iter().map(|own| own.len())));
        let mut values = vec![0; pieces.iter().map(|own| own.1).sum()];
        self.process.gather(&pieces, &mut values)?;
        let mut values = &values[..];
        for place in places {
            let own;
            (own, values) = values.split_at(place.len());
            arguments[place].copy_from_slice(own);
        }
        Ok(arguments)
    }

    /// Brings the copies of registered memory up to date, and points the arguments at them. Gives each with the
    /// address of its original. A kernel may load any pointer that has been lent, so none of those is left out.
    fn bring_registered(&mut self, arguments: &mut [u8]) -> Answer<Vec<(Held, u64)>> {
        for word in arguments.as_chunks_mut().0 {
            if let Some(copy) = self.registered_copy(u64::from_le_bytes(*word)) {
                *word = self.memory.lend(copy).to_le_bytes();
            }
        }
        let copies = self
            .registered
            .values()
            .filter_map(|&copy| self.memory.find(copy));
        let originals = copies.filter_map(|held| match held.kind {
            Kind::Registered(start) if held.is_lent => Some((held, start)),
            _ => None,
        });
        let originals = Vec::from_iter(originals);
        for &(held, start) in &originals {
            self.move_bytes(Place::Within(held, 0), Place::Program(start), held.bytes)?;
            self.memory.change(held.address, false);
        }
        Ok(originals)
    }

    /// Gives the addresses of the allocations that it has written.
    fn execute(
        &mut self,
        function: &Function,
        geometry: Geometry,
        arguments: &[u8],
        resident: u64,
    ) -> Answer<Vec<u64>> {
        let key = (function.identity(), geometry);
        if !self.executables.contains_key(&key) {
            let program = function.sized(geometry).bind(&[], self.device.arch())?;
            if program.buffers_printing() {
                let cause = "prints through a buffer, which wavecast does not read: compile with -mprintf-kind=hostcall";
                return Err(Error::invalid(format!("`{}` {cause}", function.name())).into());
            }
            if self.executables.len() == MOST_EXECUTABLES {
                self.executables.clear();
            }
            self.executables.insert(key, Executable::new(program)?);
        }
        let (executable, process) = (&self.executables[&key], self.process);
        let machine = Machine {
            memory: self.memory.reachable(),
            services: &self.services,
            printer: &|output, text| process.print(output, text),
            resident,
            ended: &self.activity.ended,
        };
        executable
            .run(arguments, &machine)
            .map(|tally| tally.written)
            .map_err(|fault| {
                let message = fault.of_program(executable.program(), machine.memory);
                match fault.is_of_kernel() {
                    true => Failure::Fault(message),
                    false => Error::invalid(message).into(),
                }
            })
    }
}
