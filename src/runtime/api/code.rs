//! Registered binaries and loaded modules, and what a program can ask of their kernels and variables.

use super::copies::Place;
use crate::hardware::Occupancy;
use crate::kernel::compiled::{Function, extent};
use crate::runtime::memory::Kind;
use crate::runtime::process::Words;
use crate::runtime::session::Session;
use crate::runtime::status::{Answer, Status, require};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// `hipFuncAttributeMaxDynamicSharedMemorySize`, and the one for the L1's share of the LDS.
const MOST_DYNAMIC_LDS: u32 = 8;
const CARVE_OUT: u32 = 9;

impl Session<'_> {
    /// What a program's constructors and destructors call.
    pub(super) fn registration(
        &mut self,
        name: &str,
        [binary, host, initial, d, bytes, ..]: Words,
    ) -> Answer<Option<u64>> {
        match name {
            // After a magic number and a version, the wrapper points at the bundle.
            "__hipRegisterFatBinary" => return self.process.word(binary.wrapping_add(8)).map(Some),
            "__hipUnregisterFatBinary" => {
                self.modules
                    .registry()
                    .symbols
                    .retain(|_, own| own.0 != binary);
                self.modules
                    .registry()
                    .managed
                    .retain(|own| own.0 != binary);
                self.unload(binary)?;
            }
            "__hipRegisterFunction" | "__hipRegisterVar" => {
                let name = self.process.name(d)?;
                self.modules.registry().symbols.insert(host, (binary, name));
            }
            "__hipRegisterManagedVar" => {
                let held = self
                    .memory
                    .allocate(bytes.max(1), Kind::Managed, 0, self.process)?;
                self.move_bytes(Place::Within(held, 0), Place::Program(initial), bytes)?;
                self.process.set_word(host, held.address)?;
                let name = self.process.name(d)?;
                self.modules
                    .registry()
                    .managed
                    .push((binary, name, held.address));
            }
            _ => return Ok(None),
        }
        Ok(Some(0))
    }

    pub(super) fn code_call(
        &mut self,
        name: &str,
        [a, b, c, d, e, ..]: Words,
    ) -> Answer<Option<()>> {
        let process = self.process;
        match name
            .replace("hipModuleOccupancy", "hipOccupancy")
            .trim_end_matches("WithFlags")
        {
            "hipModuleLoad" => {
                let name = process.string(b)?;
                let name = Path::new(OsStr::from_bytes(&name));
                let file = Some(process.path(name)).filter(|own| own.is_file());
                let image = file
                    .and_then(|own| std::fs::read(own).ok())
                    .ok_or(Status::FileNotFound)?;
                extent(&image).ok_or(Status::InvalidImage)?;
                self.load_module(a, name, &image)?;
            }
            "hipModuleLoadData" | "hipModuleLoadDataEx" => {
                let (file, image) = self.loader().1.image_at(b)?;
                self.load_module(a, &file, &image)?;
            }
            "hipModuleUnload" => require(self.unload(a)?, Status::InvalidHandle)?,
            "hipModuleGetFunction" => {
                let handle = self.new_handle(a)?;
                self.modules.name_function(handle, b, &process.name(c)?)?;
            }
            "hipGetFuncBySymbol" => self.function(b).and_then(|_| process.set_word(a, b))?,
            "hipModuleGetGlobal" => {
                let variable = self.modules.variable_named(c, &process.name(d)?)?;
                let values = [(a, variable.start), (b, variable.end - variable.start)];
                let mut wanted = values.into_iter().filter(|own| own.0 != 0);
                wanted.try_for_each(|(address, value)| process.set_word(address, value))?;
            }
            "hipGetSymbolAddress" => process.set_word(a, self.variable(b)?.start)?,
            "hipGetSymbolSize" => self
                .variable(b)
                .and_then(|own| process.set_word(a, own.end - own.start))?,
            "hipFuncGetAttribute" => {
                let values = self.attributes(c)?;
                process.set_int(
                    a,
                    *values.get(b as u32 as usize).ok_or(Status::InvalidValue)?,
                )?;
            }
            "hipFuncGetAttributes" => {
                let [
                    largest,
                    lds,
                    constants,
                    scratch,
                    registers,
                    ptx,
                    binary,
                    cache,
                    dynamic,
                    carve_out,
                ] = self.attributes(b)?;
                let fields = [
                    binary, cache, constants, 0, scratch, 0, dynamic, largest, registers,
                    carve_out, ptx, 0, lds, 0,
                ];
                process.write(a, fields.map(u32::to_le_bytes).as_flattened())?;
            }
            // These cards need no permission to use all of the LDS, and have no choice of caches or banks.
            "hipFuncSetAttribute" => {
                let most = [
                    (
                        MOST_DYNAMIC_LDS,
                        self.attributes(a)?[MOST_DYNAMIC_LDS as usize],
                    ),
                    (CARVE_OUT, u32::MAX),
                ];
                require(
                    most.iter()
                        .any(|&(own, most)| own == b as u32 && c as u32 <= most),
                    Status::InvalidValue,
                )?;
            }
            "hipFuncSetCacheConfig" | "hipFuncSetSharedMemConfig" => _ = self.function(a)?,
            "hipOccupancyMaxActiveBlocksPerMultiprocessor" => {
                let function = self.function(b)?;
                require(c as i32 > 0, Status::InvalidValue)?;
                process.set_int(a, self.workgroups_per_cu(&function, c as u32, d))?;
            }
            "hipOccupancyMaxPotentialBlockSize" => {
                let (function, wave) = (self.function(c)?, self.device.arch().wave_size());
                let limit = Some(e as u32).filter(|&own| own > 0).unwrap_or(u32::MAX);
                let limit = limit.min(function.largest_workgroup());
                let sizes = (wave..=limit)
                    .step_by(wave as usize)
                    .chain((limit < wave).then_some(limit));
                let fits = sizes.map(|size| (self.workgroups_per_cu(&function, size, d), size));
                let (count, size) = fits
                    .max_by_key(|(count, size)| count * size)
                    .unwrap_or_default();
                process.set_int(a, count * self.device.chip.cus)?;
                process.set_int(b, size)?;
            }
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    fn load_module(&mut self, pointer: u64, file: &Path, image: &[u8]) -> Answer {
        let handle = self.new_handle(pointer)?;
        let (modules, mut loader) = self.loader();
        modules.load(handle, file, image, &mut loader)
    }

    fn unload(&mut self, handle: u64) -> Answer<bool> {
        self.executables.clear();
        self.modules.unload(handle, &mut self.memory)
    }

    /// In the order of `hipFunction_attribute`.
    fn attributes(&mut self, key: u64) -> Answer<[u32; 10]> {
        let function = self.function(key)?;
        let (resources, [major, minor, _]) = (
            function.resources(),
            super::properties::version(self.device.arch()),
        );
        let (lds, version) = (resources.lds_bytes, 10 * major + minor);
        let dynamic = (self.device.lds.size.0 as u32).saturating_sub(lds);
        let registers = resources.vgprs + resources.agprs;
        Ok([
            function.largest_workgroup(),
            lds,
            0,
            function.scratch_bytes(),
            registers,
            version,
            version,
            0,
            dynamic,
            0,
        ])
    }

    pub(super) fn workgroups_per_cu(
        &self,
        function: &Function,
        size: u32,
        dynamic_lds: u64,
    ) -> u32 {
        let mut resources = function.resources();
        resources.lds_bytes = resources
            .lds_bytes
            .saturating_add(dynamic_lds.min(1 << 30) as u32);
        Occupancy::of(self.device, size.min(1 << 20), resources).workgroups_per_cu
    }
}
