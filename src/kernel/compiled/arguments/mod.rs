//! Lays out a kernel's arguments as the runtime would, the hidden ones included.

mod hidden;
mod member;
mod placement;
mod segment;
mod setting;
mod slot;
mod value;

pub use hidden::dispatch_packet;
pub use placement::{PARAMETER_BYTES, Placement, Use, pointers};
pub use segment::Arguments;
pub use setting::lay_out;
pub use slot::Slot;
