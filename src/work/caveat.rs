//! What an answer rests on that the user should know.

use derive_more::Display;

#[derive(Debug, Clone, PartialEq, Eq, Display)]
pub(crate) enum Caveat {
    /// Something about data or the launch that had to be assumed, in a sentence.
    Assumed(String),
    /// Something that a profile lacks, in a sentence.
    Unrecorded(String),
    #[display(
        "the guards or trip counts vary through the grid in a way that could not be followed in \
         full, so a class of workgroups may have been missed"
    )]
    MissedStratum,
    #[display(
        "the launch is too long to read in full, so its buffers' contents were sampled: not every \
         index was checked"
    )]
    ContentsSampled,
    #[display(
        "the waves are too long to read within the analysis's work budget, so the answer is \
         extrapolated from a part of them"
    )]
    Truncated,
    #[display("workgroups may wait for each other, and the time that they do is not modelled")]
    Waits,
}

impl Caveat {
    /// Whether it comes of reading a part of the launch, and so does not hold for a whole simulation.
    pub fn is_of_sampling(&self) -> bool {
        !matches!(self, Self::Assumed(_) | Self::Unrecorded(_) | Self::Waits)
    }
}
