//! Binary files that hold no trace which can be read, and what to tell the user of each.

use crate::Error;

/// What can be given in place of such a file.
pub(super) const READABLE: &str = "the traces that are read are the tables, JSON and databases of \
    rocprof, rocprofv2, rocprofv3, rocprofiler-compute, RPD and PyTorch's profiler, plain or gzipped";
/// How to get a trace of a program whose own cannot be read.
pub(super) const RECORD_AGAIN: &str = "run `rocprofv3 --kernel-trace --output-format csv -d profile \
    -- PROGRAM`, and give wavecast that folder";

/// The extensions that make a file in a folder worth naming, where no trace lies beside it.
pub(super) const EXTENSIONS: [&str; 11] = [
    "pftrace",
    "perfetto-trace",
    "proto",
    "pb",
    "zip",
    "tar",
    "tgz",
    "zst",
    "xz",
    "bz2",
    "7z",
];

/// The bytes that a kind of file has at an offset.
const SIGNATURES: [(usize, &[u8], Binary); 15] = [
    (0, b"PK\x03\x04", Binary::Packed("a zip archive")),
    (257, b"ustar", Binary::Packed("a tar archive")),
    (0, b"7z\xbc\xaf", Binary::Packed("a 7z archive")),
    (0, b"\x1f\x8b", Binary::Packed("gzipped twice")),
    (0, b"\x28\xb5\x2f\xfd", Binary::Packed("packed with zstd")),
    (0, b"\xfd7zXZ", Binary::Packed("packed with xz")),
    (4, b"1AY&SY", Binary::Packed("packed with bzip2")),
    (0, b"\x7fELF", Binary::Other("a compiled file")),
    (0, b"!<arch>\n", Binary::Other("a static library")),
    (0, b"\x93NUMPY", Binary::Other("a NumPy array")),
    (0, b"PAR1\x15", Binary::Other("a Parquet file")),
    (0, b"\x89HDF", Binary::Other("an HDF5 file")),
    (0, b"\x89PNG", Binary::Other("a PNG image")),
    (0, b"%PDF-", Binary::Other("a PDF document")),
    (0, b"\xd0\xcf\x11\xe0", OFFICE),
];
const OFFICE: Binary = Binary::Other("a workbook or another office document");

/// In random bytes one in 11 is a control character. Text has only stray ones.
const BYTES_PER_CONTROL: usize = 25;
/// The tag of a protobuf's first field, where that holds a message.
const FIRST_FIELD: u8 = 0x0a;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Binary {
    Perfetto,
    XPlane,
    Packed(&'static str),
    Other(&'static str),
}

impl Binary {
    /// From a file's name and first bytes. `None` for text.
    pub fn of(name: &str, head: &[u8]) -> Option<Self> {
        let holds = |part: &[u8]| memchr::memmem::find(head, part).is_some();
        let mut signatures = SIGNATURES.into_iter();
        let signed = signatures.find(|(offset, signature, _)| {
            (head.get(*offset..)).is_some_and(|rest| rest.starts_with(signature))
        });
        let is_control = |byte: &&u8| matches!(byte, 0..=6 | 0x0e..=0x19 | 0x1c..=0x1f);
        let controls = head.iter().filter(is_control).count();
        let is_dense = controls * BYTES_PER_CONTROL > head.len();
        let name = name.to_lowercase();
        let is_named = |ending| name.trim_end_matches(".gz").ends_with(ending);
        let is_office = || holds(b"[Content_Types].xml") || holds(b"xl/") || holds(b"opendocument");
        match signed {
            _ if head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff") => None,
            Some(_) if head.starts_with(b"PK") && is_office() => Some(OFFICE),
            Some((0, _, kind)) => Some(kind),
            _ if controls == 0 => None,
            Some((.., kind)) => Some(kind),
            _ if is_named(".xplane.pb") || starts_with_plane(head) => Some(Self::XPlane),
            _ if is_named(".pftrace") || is_named(".perfetto-trace") => Some(Self::Perfetto),
            _ if is_dense && is_list_of_packets(head) => Some(Self::Perfetto),
            _ => is_dense.then_some(Self::Other("a binary file")),
        }
    }

    /// Whether a profiler wrote it.
    pub fn is_trace(self) -> bool {
        matches!(self, Self::Perfetto | Self::XPlane)
    }

    pub fn refusal(self, file: &str) -> Error {
        let cause = match self {
            Self::Perfetto => format!("a Perfetto trace, which is not read; {RECORD_AGAIN}"),
            Self::XPlane => {
                format!("an XPlane trace of JAX or TensorFlow, which is not read; {RECORD_AGAIN}")
            }
            Self::Packed(kind) => format!("{kind}, so unpack it first; {READABLE}"),
            Self::Other(kind) => format!("{kind}, not a trace; {READABLE}"),
        };
        Error::in_file(file, cause)
    }
}

/// The number after a protobuf's tag, and the bytes that follow it.
fn after_tag(tag: u8, bytes: &[u8]) -> Option<(u64, &[u8])> {
    let bytes = bytes.strip_prefix(&[tag])?;
    let last = bytes.iter().take(10).position(|&byte| byte < 0x80)?;
    let (digits, rest) = bytes.split_at(last + 1);
    let append = |number: u64, byte: &u8| number << 7 | u64::from(byte & 0x7f);
    Some((digits.iter().rev().fold(0, append), rest))
}

/// A plane starts with its id, unless that is 0, and a name such as `/device:GPU:0`.
fn starts_with_plane(head: &[u8]) -> bool {
    let name = after_tag(FIRST_FIELD, head).and_then(|(_, plane)| {
        after_tag(0x12, after_tag(0x08, plane).map_or(plane, |(_, rest)| rest))
    });
    name.is_some_and(|(_, name)| name.starts_with(b"/host:") || name.starts_with(b"/device:"))
}

/// A Perfetto trace is nothing but its first field, repeated.
fn is_list_of_packets(mut head: &[u8]) -> bool {
    let mut packets = 0;
    while let Some((length, rest)) = after_tag(FIRST_FIELD, head) {
        packets += 1;
        head = rest.get(length as usize..).unwrap_or_default();
    }
    packets > 1 && head.len() < 3
}
