//! Devices: physical parameters, each with its unit and source.

mod access;
mod card;
mod catalog;
mod empirical;
mod file;
mod fingerprints;
mod hash;
mod migration;
mod mix;
mod parameters;
mod partition;
mod policy;
mod print;
mod rates;
mod record;
mod retired;
mod sources;
mod structure;
mod update;
mod value;

pub use access::Parameter;
pub use card::Card;
pub(crate) use catalog::Build;
pub use empirical::Correction;
pub(crate) use fingerprints::MAX_FINGERPRINTS;
pub(crate) use hash::ChannelHash;
pub(crate) use mix::{Mix, MixRange};
pub use parameters::Device;
pub(crate) use parameters::{KEYS, Key, Role};
pub(crate) use partition::KEY as PARTITIONS;
pub(crate) use policy::{Arbitration, Placement, Replacement};
pub use record::Evidence;
pub(crate) use record::{LeftOut, Record, Spread, factor_at};
pub(crate) use sources::Source;
pub(crate) use structure::Structure;
pub use value::{Override, Value};
