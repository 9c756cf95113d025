//! Finds the code objects in a program, a library or an offload bundle, compressed or not.

use flate2::bufread::ZlibDecoder;
use memchr::memmem::find_iter;
use ruzstd::decoding::StreamingDecoder;
use std::io::Read;
use std::ops::Range;

pub const ELF_MAGIC: &[u8] = b"\x7fELF";
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
pub const ARCHIVE_MAGICS: [&[u8]; 2] = [b"!<arch>\n", b"!<thin>\n"];
const ZLIB_MAGIC: &[u8] = b"\x78";
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

/// What one compressed bundle may unpack to, and all of a file's together.
const MAX_BUNDLE_BYTES: u64 = 2 << 30;
const MAX_UNPACKED_BYTES: u64 = 32 << 30;

const CUT_SHORT: &str = "it is truncated or damaged: a bundle runs past the end of the file";

pub fn is_binary(head: &[u8]) -> bool {
    let mut magics = [ELF_MAGIC, BUNDLE_MAGIC, COMPRESSED_MAGIC]
        .into_iter()
        .chain(ARCHIVE_MAGICS);
    magics.any(|magic| head.starts_with(magic))
}

/// Hands over each entry of each bundle among the bytes.
pub fn for_each_entry(bytes: &[u8], mut take: impl FnMut(&[u8])) -> Result<(), String> {
    let (mut unpacked, mut packed_until) = (0, 0);
    let mut packed = Vec::new();
    for start in find_iter(bytes, COMPRESSED_MAGIC) {
        let Some((size, mut stream)) =
            compressed(&bytes[start..]).filter(|_| start >= packed_until)
        else {
            continue;
        };
        unpacked += size.min(MAX_UNPACKED_BYTES);
        if size > MAX_BUNDLE_BYTES || unpacked > MAX_UNPACKED_BYTES {
            let cause =
                "its compressed bundles unpack past the limit of 2 GiB each and 32 GiB in all";
            return Err(cause.to_owned());
        }
        let bundle =
            unpack(&mut stream, size).ok_or("a compressed bundle is truncated or damaged")?;
        entries(&bundle)
            .ok_or(CUT_SHORT)?
            .into_iter()
            .for_each(&mut take);
        packed_until = bytes.len() - stream.len();
        packed.push(start..packed_until);
    }
    // Compression leaves some text as it is.
    let is_plain = |start: &usize| !packed.iter().any(|range| range.contains(start));
    for start in find_iter(bytes, BUNDLE_MAGIC).filter(is_plain) {
        let found = entries(&bytes[start..]).ok_or(CUT_SHORT)?;
        found.into_iter().for_each(&mut take);
    }
    Ok(())
}

/// The most bytes of the code object or bundle that starts with these, which a program gives without a size.
pub fn extent(head: &[u8]) -> Option<u64> {
    let number = |at, size| number(head, at, size);
    if head.starts_with(ELF_MAGIC) {
        // A linker puts the table of sections last.
        return number(40, 8)?.checked_add(number(58, 2)? * number(60, 2)?);
    }
    if let Some((unpacked, _)) = compressed(head).filter(|_| head.starts_with(COMPRESSED_MAGIC)) {
        return match number(4, 2)? {
            1 => Some(unpacked + head.len() as u64),
            2 => number(8, 4),
            _ => number(8, 8),
        };
    }
    let places = places(head).filter(|_| head.starts_with(BUNDLE_MAGIC))?;
    let ends = places.into_iter().map(|place| place.end as u64);
    ends.chain([head.len() as u64]).max()
}

fn number(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    let digits = bytes.get(at..at + size)?.iter().rev();
    Some(digits.fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// The unpacked size of a compressed bundle and its stream. `None` if the letters are only text.
fn compressed(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let number = |at, size| number(bytes, at, size);
    // Each version's header ends with that size and a hash of 8 bytes.
    let (at, size) = match number(4, 2)? {
        1 => (8, 4),
        2 => (12, 4),
        3 => (16, 8),
        _ => return None,
    };
    let stream = bytes.get(at + size + 8..)?;
    let magic = [ZLIB_MAGIC, ZSTD_MAGIC]
        .get(number(6, 2)? as usize)
        .copied()?;
    stream
        .starts_with(magic)
        .then_some((number(at, size)?, stream))
}

/// Leaves `stream` at what follows.
fn unpack(stream: &mut &[u8], size: u64) -> Option<Vec<u8>> {
    let mut bundle = Vec::new();
    match stream.starts_with(ZSTD_MAGIC) {
        true => (StreamingDecoder::new(stream).ok()?.take(size))
            .read_to_end(&mut bundle)
            .ok()?,
        false => ZlibDecoder::new(stream)
            .take(size)
            .read_to_end(&mut bundle)
            .ok()?,
    };
    (bundle.len() as u64 == size).then_some(bundle)
}

/// `None` if one runs past the end.
fn entries(bundle: &[u8]) -> Option<Vec<&[u8]>> {
    let places = places(bundle)?.into_iter();
    places.map(|place| bundle.get(place)).collect()
}

/// Where the header says that they are.
fn places(bundle: &[u8]) -> Option<Vec<Range<usize>>> {
    let number = |at| usize::try_from(number(bundle, at, 8)?).ok();
    // The same letters also occur as plain text, where no small count follows them.
    let count = number(BUNDLE_MAGIC.len()).filter(|&count| count < 256);
    let (mut at, mut found) = (BUNDLE_MAGIC.len() + 8, Vec::new());
    for _ in 0..count.unwrap_or(0) {
        found.push(number(at)?..number(at)?.checked_add(number(at + 8)?)?);
        at = (at + 24)
            .checked_add(number(at + 16)?)
            .filter(|&next| next <= bundle.len())?;
    }
    Some(found)
}
