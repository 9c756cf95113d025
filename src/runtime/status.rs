//! HIP's error codes, and the ways in which a call can fail.

use crate::Error;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Status {
    InvalidValue = 1,
    OutOfMemory = 2,
    InvalidConfiguration = 9,
    InvalidPitchValue = 12,
    InvalidSymbol = 13,
    InvalidMemcpyDirection = 21,
    InvalidDeviceFunction = 98,
    InvalidDevice = 101,
    InvalidImage = 200,
    UnsupportedLimit = 215,
    FileNotFound = 301,
    InvalidHandle = 400,
    NotFound = 500,
    HostMemoryAlreadyRegistered = 712,
    HostMemoryNotRegistered = 713,
    LaunchFailure = 719,
    CooperativeLaunchTooLarge = 720,
    NotSupported = 801,
}

/// Each code that programs are likely to ask about, with its name and its meaning. The last is for all others.
const WORDS: [(u32, &str, &str); 28] = [
    (0, "hipSuccess", "no error"),
    (1, "hipErrorInvalidValue", "invalid argument"),
    (2, "hipErrorOutOfMemory", "out of memory"),
    (3, "hipErrorNotInitialized", "initialization error"),
    (
        9,
        "hipErrorInvalidConfiguration",
        "invalid configuration argument",
    ),
    (12, "hipErrorInvalidPitchValue", "invalid pitch argument"),
    (13, "hipErrorInvalidSymbol", "invalid device symbol"),
    (17, "hipErrorInvalidDevicePointer", "invalid device pointer"),
    (
        21,
        "hipErrorInvalidMemcpyDirection",
        "invalid copy direction",
    ),
    (
        52,
        "hipErrorMissingConfiguration",
        "the launch has no configuration",
    ),
    (
        98,
        "hipErrorInvalidDeviceFunction",
        "invalid device function",
    ),
    (100, "hipErrorNoDevice", "no device is detected"),
    (101, "hipErrorInvalidDevice", "invalid device ordinal"),
    (200, "hipErrorInvalidImage", "invalid kernel image"),
    (
        209,
        "hipErrorNoBinaryForGpu",
        "no kernel image for the device",
    ),
    (
        215,
        "hipErrorUnsupportedLimit",
        "the limit is not supported",
    ),
    (301, "hipErrorFileNotFound", "file not found"),
    (400, "hipErrorInvalidHandle", "invalid resource handle"),
    (500, "hipErrorNotFound", "named symbol not found"),
    (600, "hipErrorNotReady", "device not ready"),
    (700, "hipErrorIllegalAddress", "illegal memory access"),
    (
        701,
        "hipErrorLaunchOutOfResources",
        "too many resources for the launch",
    ),
    (
        712,
        "hipErrorHostMemoryAlreadyRegistered",
        "the memory is already registered",
    ),
    (
        713,
        "hipErrorHostMemoryNotRegistered",
        "the memory is not registered",
    ),
    (719, "hipErrorLaunchFailure", "unspecified launch failure"),
    (
        720,
        "hipErrorCooperativeLaunchTooLarge",
        "too many blocks in a cooperative launch",
    ),
    (801, "hipErrorNotSupported", "operation not supported"),
    (999, "hipErrorUnknown", "unknown error"),
];

/// The name and the meaning of a code.
pub(super) fn words(code: u32) -> [&'static str; 2] {
    let found = WORDS.iter().find(|own| own.0 == code);
    let &(_, name, meaning) = found.unwrap_or(&WORDS[WORDS.len() - 1]);
    [name, meaning]
}

pub(super) enum Failure {
    /// The program is told, and goes on.
    Status(Status),
    /// The same, and the user is told why.
    Explained(Status, String),
    /// A kernel has done what would abort the program on a card too.
    Fault(String),
    /// wavecast cannot go on.
    Refusal(Error),
}

pub(super) type Answer<T = ()> = Result<T, Failure>;

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        Self::Status(status)
    }
}

impl From<Error> for Failure {
    fn from(cause: Error) -> Self {
        Self::Refusal(cause)
    }
}

/// Of the socket or of the memory's files, and not of anything that the program has passed.
impl From<std::io::Error> for Failure {
    fn from(cause: std::io::Error) -> Self {
        Error::invalid(format!("cannot serve the program: {cause}")).into()
    }
}

pub(super) fn require(holds: bool, status: Status) -> Answer {
    holds.then_some(()).ok_or(status.into())
}
