//! HIP's functions, by their names. Each file answers one family, and gives `None` for any other.
//!
//! A call's words are its arguments as the System V ABI places them: the first six integers and pointers,
//! and then the stack. A `dim3` takes two words, and a larger struct goes on the stack whatever its position.

mod allocations;
mod code;
mod copies;
mod device;
mod launches;
mod properties;
mod streams;

use super::process::{Call, Words};
use super::session::Session;
use super::status::{self, Answer, Failure};
use crate::Error;

/// From this release on, a call that succeeds leaves the thread's last error as it is.
const KEEPS_LAST_ERROR: u32 = 7;

impl Session<'_> {
    /// Fails if the process must stop.
    pub fn answer(&mut self, call: &Call) -> Answer {
        let (name, words) = (call.name(), call.words());
        if let Some(value) = self.value_of(name, words) {
            self.process.give_back(value?, false);
            return Ok(());
        }
        let code = match self.status_of(name, words) {
            Ok(()) => 0,
            Err(Failure::Status(status)) => status as u32,
            Err(Failure::Explained(status, cause)) => {
                let [error, _] = status::words(status as u32);
                self.profiler
                    .warn(format!("`{name}` failed with {error}: {cause}"));
                status as u32
            }
            Err(stop) => return Err(stop),
        };
        let is_last_error = code != 0 || self.release < KEEPS_LAST_ERROR;
        self.process.give_back(code.into(), is_last_error);
        Ok(())
    }

    fn status_of(&mut self, name: &str, words: Words) -> Answer {
        let families = [
            Self::launch_call,
            Self::stream_call,
            Self::copy_call,
            Self::allocation_call,
            Self::code_call,
            Self::device_call,
        ];
        let answer = families
            .iter()
            .find_map(|family| family(self, name, words).transpose());
        answer.unwrap_or_else(|| {
            let name = crate::names::readable(name);
            Err(Error::invalid(format!(
                "the program calls `{name}`, which wavecast's HIP runtime does not have"
            ))
            .into())
        })
    }

    /// The functions that return no status.
    fn value_of(&mut self, name: &str, words: Words) -> Option<Answer<u64>> {
        let value = match name {
            "hipGetErrorName" => self.string(status::words(words[0] as u32)[0]),
            "hipGetErrorString" => self.string(status::words(words[0] as u32)[1]),
            "hipKernelNameRef" | "hipKernelNameRefByPtr" => match self.function(words[0]) {
                Err(Failure::Status(_)) => Ok(0),
                function => function.and_then(|own| self.string(own.mangled_name())),
            },
            _ => self.registration(name, words).transpose()?,
        };
        Some(value.map_err(|failure| {
            match failure {
                Failure::Status(status) | Failure::Explained(status, _) => Error::invalid(format!(
                    "`{name}` failed with {}",
                    status::words(status as u32)[0]
                ))
                .into(),
                stop => stop,
            }
        }))
    }
}
