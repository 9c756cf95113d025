//! Streams and events. All work is done by the time that its call returns, so nothing is ever waited for.

use crate::runtime::process::Words;
use crate::runtime::session::{Event, Session, Stream};
use crate::runtime::status::{Answer, Status, require};

const DISABLE_TIMING: u32 = 2;
/// The least and the greatest priority.
const PRIORITIES: [i32; 2] = [1, -1];

impl Session<'_> {
    pub(super) fn stream_call(&mut self, name: &str, [a, b, c, ..]: Words) -> Answer<Option<()>> {
        let (process, timeline) = (self.process, &mut self.timeline);
        match name {
            "hipDeviceSynchronize" | "hipCtxSynchronize" => timeline.drain(),
            "hipStreamSynchronize" | "hipStreamQuery" => {
                timeline.stream(a).map(|_| timeline.drain())?
            }
            "hipEventSynchronize" | "hipEventQuery" => {
                timeline.event(a).map(drop).map(|()| timeline.drain())?
            }
            "hipEventRecord" | "hipEventRecordWithFlags" => {
                timeline.stream(b).and_then(|_| timeline.record(a))?
            }
            "hipStreamWaitEvent" => timeline
                .stream(a)
                .and_then(|_| timeline.event(b).map(drop))?,
            "hipEventElapsedTime" => {
                let mut time = |event| -> Answer<_> {
                    let Event { is_timed, recorded } = *timeline.event(event)?;
                    Ok(recorded.filter(|_| is_timed).ok_or(Status::InvalidHandle)?)
                };
                let milliseconds = (time(c)? - time(b)?).0 / 1e6;
                process.write(a, &(milliseconds as f32).to_le_bytes())?;
            }
            "hipEventCreate" => self.create_event(a, 0)?,
            "hipEventCreateWithFlags" => self.create_event(a, b as u32)?,
            "hipEventDestroy" => {
                require(timeline.events.remove(&a).is_some(), Status::InvalidHandle)?
            }
            "hipStreamCreate" => self.create_stream(a, 0, 0)?,
            "hipStreamCreateWithFlags" => self.create_stream(a, b as u32, 0)?,
            "hipStreamCreateWithPriority" => self.create_stream(a, b as u32, c as i32)?,
            "hipStreamDestroy" => {
                require(timeline.streams.remove(&a).is_some(), Status::InvalidHandle)?
            }
            "hipStreamGetFlags" => process.set_int(b, timeline.stream(a)?.flags)?,
            "hipStreamGetPriority" => process.set_int(b, timeline.stream(a)?.priority)?,
            // There is one device, and no capture can have begun.
            "hipStreamGetDevice" | "hipStreamIsCapturing" | "hipStreamGetCaptureInfo" => {
                timeline.stream(a).and_then(|_| process.set_int(b, 0))?;
            }
            "hipDeviceGetStreamPriorityRange" => {
                let wanted = [a, b].into_iter().zip(PRIORITIES).filter(|own| own.0 != 0);
                wanted.into_iter().try_for_each(|(address, priority)| {
                    process.set_int(address, priority as u32)
                })?;
            }
            "hipStreamAddCallback" => timeline
                .stream(a)
                .and_then(|_| process.call_back(b, [a, 0, c]))?,
            "hipLaunchHostFunc" => timeline
                .stream(a)
                .and_then(|_| process.call_back(b, [c, 0, 0]))?,
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    fn create_event(&mut self, address: u64, flags: u32) -> Answer {
        let event = Event {
            is_timed: flags & DISABLE_TIMING == 0,
            recorded: None,
        };
        let handle = self.new_handle(address)?;
        self.timeline.events.insert(handle, event);
        Ok(())
    }

    fn create_stream(&mut self, address: u64, flags: u32, priority: i32) -> Answer {
        require(flags <= 1, Status::InvalidValue)?;
        let handle = self.new_handle(address)?;
        self.timeline.streams_made += 1;
        let stream = Stream {
            number: self.timeline.streams_made,
            flags,
            priority: priority.clamp(PRIORITIES[1], PRIORITIES[0]) as u32,
        };
        self.timeline.streams.insert(handle, stream);
        Ok(())
    }
}
