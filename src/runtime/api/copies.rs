//! Copies and fills, of bytes, rows and slices. As in HIP, the pointers tell the direction.

use crate::kernel::compiled::HEAP;
use crate::runtime::memory::{Held, Kind};
use crate::runtime::process::Words;
use crate::runtime::profiler::Direction;
use crate::runtime::session::Session;
use crate::runtime::status::{Answer, Failure, Status, require};
use crate::units::Bytes;
use std::os::unix::fs::FileExt;

/// The bytes that are moved at once, which fit the host's caches.
const PIECE: u64 = 256 << 10;
/// Setting so many bytes to 0 frees their pages.
const LARGE_BYTES: u64 = 64 << 20;
/// The kinds of copy, from host to host up to the default, and one that avoids the compute units.
const KINDS: [u32; 6] = [0, 1, 2, 3, 4, 1024];

/// One end of a copy: its first byte, and the distances between its rows and between its slices.
#[derive(Clone, Copy)]
struct End {
    address: u64,
    pitches: [u64; 2],
}

/// The bytes of a row, the rows and the slices.
type Extent = [u64; 3];

#[derive(Clone, Copy)]
pub(super) enum Place {
    /// An address in the program's own memory.
    Program(u64),
    /// An offset in an allocation.
    Within(Held, u64),
}

impl End {
    fn flat(address: u64) -> Self {
        Self::rows(address, u64::MAX)
    }

    fn rows(address: u64, pitch: u64) -> Self {
        let pitches = [pitch, 0];
        Self { address, pitches }
    }

    /// From a `hipPos` and a `hipPitchedPtr`.
    fn pitched([x, y, z]: [u64; 3], [address, pitch, _, height]: [u64; 4]) -> Self {
        let pitches = [pitch, pitch.saturating_mul(height)];
        let offset = x
            .saturating_add(y.saturating_mul(pitch))
            .saturating_add(z.saturating_mul(pitches[1]));
        Self {
            address: address.saturating_add(offset),
            pitches,
        }
    }

    fn offset(self, row: u64, slice: u64) -> u64 {
        (row.saturating_mul(self.pitches[0])).saturating_add(slice.saturating_mul(self.pitches[1]))
    }
}

impl Place {
    fn after(self, bytes: u64) -> Self {
        match self {
            Self::Program(address) => Self::Program(address.wrapping_add(bytes)),
            Self::Within(held, offset) => Self::Within(held, offset + bytes),
        }
    }

    fn is_on_card(self) -> bool {
        matches!(self, Self::Within(held, _) if held.is_on_card())
    }

    fn is_void(self) -> bool {
        matches!(self, Self::Within(held, _) if held.is_void)
    }
}

fn rows([_, rows, slices]: Extent) -> impl Iterator<Item = (u64, u64)> {
    (0..slices).flat_map(move |slice| (0..rows).map(move |row| (row, slice)))
}

impl Session<'_> {
    pub(super) fn copy_call(&mut self, name: &str, words: Words) -> Answer<Option<()>> {
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, ..] = words;
        let (flat, pitched) = (End::flat, |at: &[u64]| {
            End::pitched([at[0], at[1], at[2]], [at[3], at[4], at[5], at[6]])
        });
        let check_kind = |kind: u64| {
            require(
                KINDS.contains(&(kind as u32)),
                Status::InvalidMemcpyDirection,
            )
        };
        let byte = &[b as u8];
        // Each gives the word that is its stream, if it has one.
        let (done, stream) = match name
            .trim_end_matches("Async")
            .trim_end_matches("WithStream")
        {
            "hipMemcpy" => (
                check_kind(d).and_then(|()| self.copy(flat(a), flat(b), [c, 1, 1])),
                e,
            ),
            "hipMemcpyHtoD" | "hipMemcpyDtoH" | "hipMemcpyDtoD" => {
                (self.copy(flat(a), flat(b), [c, 1, 1]), d)
            }
            "hipMemcpyPeer" => {
                require((b | d) as u32 == 0, Status::InvalidDevice)?;
                (self.copy(flat(a), flat(c), [e, 1, 1]), f)
            }
            "hipMemcpy2D" => (
                check_kind(g).and_then(|()| self.copy(End::rows(a, b), End::rows(c, d), [e, f, 1])),
                h,
            ),
            "hipMemcpy3D" => {
                // Each end has an array, a position and a pitched pointer. No array can have been made.
                let fields = self.process.words(a, 20)?;
                require(fields[0] | fields[8] == 0, Status::InvalidValue)?;
                check_kind(fields[19])?;
                (
                    self.copy(
                        pitched(&fields[9..]),
                        pitched(&fields[1..]),
                        [fields[16], fields[17], fields[18]],
                    ),
                    b,
                )
            }
            "hipMemcpyToSymbol" => (
                self.in_symbol(a, d, c)
                    .and_then(|to| self.copy(flat(to), flat(b), [c, 1, 1])),
                f,
            ),
            "hipMemcpyFromSymbol" => (
                self.in_symbol(b, d, c)
                    .and_then(|from| self.copy(flat(a), flat(from), [c, 1, 1])),
                f,
            ),
            "hipMemset" | "hipMemsetD8" => (self.fill(flat(a), byte, [c, 1, 1]), d),
            "hipMemsetD16" => (
                self.fill(flat(a), &b.to_le_bytes()[..2], [c.saturating_mul(2), 1, 1]),
                d,
            ),
            "hipMemsetD32" => (
                self.fill(flat(a), &b.to_le_bytes()[..4], [c.saturating_mul(4), 1, 1]),
                d,
            ),
            "hipMemset2D" => (self.fill(End::rows(a, b), &[c as u8], [d, e, 1]), f),
            "hipMemset3D" => (
                self.fill(End::pitched([0; 3], [g, h, i, j]), &[a as u8], [k, l, m]),
                b,
            ),
            _ => return Ok(None),
        };
        if name.ends_with("Async") || name.ends_with("WithStream") {
            self.timeline.stream(stream)?;
        }
        done.map(Some)
    }

    fn in_symbol(&mut self, symbol: u64, offset: u64, bytes: u64) -> Answer<u64> {
        let variable = self.variable(symbol)?;
        let start = variable.start.saturating_add(offset);
        require(
            start.saturating_add(bytes) <= variable.end,
            Status::InvalidValue,
        )
        .map(|()| start)
    }

    /// Where an end is, which must lie within one allocation if it starts in any.
    fn place(&self, end: End, [width, rows, slices]: Extent) -> Answer<Place> {
        require(width <= end.pitches[0], Status::InvalidPitchValue)?;
        let bytes = end.offset(rows - 1, slices - 1).saturating_add(width);
        let Some(held) = self.memory.find(end.address) else {
            let cause = || {
                Failure::Explained(
                    Status::InvalidValue,
                    "its pointer leads into no allocation".to_owned(),
                )
            };
            return (!HEAP.contains(&end.address))
                .then_some(Place::Program(end.address))
                .ok_or_else(cause);
        };
        let offset = end.address - held.address;
        if bytes > held.bytes - offset {
            let cause = format!(
                "it takes {bytes} bytes from offset {offset} of an allocation of {}",
                held.bytes
            );
            return Err(Failure::Explained(Status::InvalidValue, cause));
        }
        Ok(match held.kind {
            Kind::Registered(start) => Place::Program(start + offset),
            _ => Place::Within(held, offset),
        })
    }

    fn copy(&mut self, to: End, from: End, extent: Extent) -> Answer {
        if extent.contains(&0) {
            return Ok(());
        }
        let (target, source) = (self.place(to, extent)?, self.place(from, extent)?);
        for (row, slice) in rows(extent) {
            self.move_bytes(
                target.after(to.offset(row, slice)),
                source.after(from.offset(row, slice)),
                extent[0],
            )?;
        }
        let direction = match (source.is_on_card(), target.is_on_card()) {
            (false, false) => None,
            (false, true) => Some(Direction::HostToDevice),
            (true, false) => Some(Direction::DeviceToHost),
            (true, true) => Some(Direction::DeviceToDevice),
        };
        self.after_writing(target, extent, direction, source.is_void());
        Ok(())
    }

    pub(super) fn move_bytes(&self, to: Place, from: Place, bytes: u64) -> Answer {
        let is_dropped = |place| matches!(place, Place::Within(held, _) if !held.is_kept);
        if is_dropped(to) || is_dropped(from) {
            return Ok(());
        }
        let mut buffer = vec![0; bytes.min(PIECE) as usize];
        for start in (0..bytes).step_by(PIECE as usize) {
            let piece = &mut buffer[..(bytes - start).min(PIECE) as usize];
            match from.after(start) {
                Place::Program(address) => self.process.read(address, piece)?,
                Place::Within(held, offset) => self
                    .memory
                    .arena(&held)
                    .file
                    .read_exact_at(piece, held.offset + offset)?,
            }
            self.put(to.after(start), piece)?;
        }
        Ok(())
    }

    fn put(&self, place: Place, bytes: &[u8]) -> Answer {
        crate::interrupt::check();
        match place {
            Place::Program(address) => self.process.write(address, bytes),
            Place::Within(held, offset) => Ok(self
                .memory
                .arena(&held)
                .file
                .write_all_at(bytes, held.offset + offset)?),
        }
    }

    fn fill(&mut self, to: End, pattern: &[u8], extent @ [width, ..]: Extent) -> Answer {
        if extent.contains(&0) {
            return Ok(());
        }
        self.holder(to.address)?;
        let (target, piece) = (
            self.place(to, extent)?,
            pattern.repeat(width.min(PIECE) as usize / pattern.len()),
        );
        for (row, slice) in rows(extent) {
            match target.after(to.offset(row, slice)) {
                Place::Within(held, _) if !held.is_kept => break,
                Place::Within(held, offset)
                    if width >= LARGE_BYTES && pattern.iter().all(|&own| own == 0) =>
                {
                    self.memory
                        .arena(&held)
                        .clear(held.offset + offset, width)?;
                }
                place => (0..width).step_by(piece.len()).try_for_each(|start| {
                    self.put(
                        place.after(start),
                        &piece[..piece.len().min((width - start) as usize)],
                    )
                })?,
            }
        }
        self.after_writing(
            target,
            extent,
            target.is_on_card().then_some(Direction::Fill),
            false,
        );
        Ok(())
    }

    fn after_writing(
        &mut self,
        target: Place,
        extent: Extent,
        direction: Option<Direction>,
        is_void: bool,
    ) {
        let bytes: u64 = extent.iter().product();
        if let Place::Within(held, _) = target {
            self.memory
                .change(held.address, is_void || held.is_void && bytes < held.bytes);
            if direction == Some(Direction::HostToDevice) && bytes > held.bytes / 2 {
                self.memory.replace(held.address);
            }
        }
        if let Some(direction) = direction {
            self.timeline.now += self.profiler.copy(direction, Bytes(bytes as f64));
        }
        self.timeline.drain();
    }
}
