//! The choices that the simulator lets a device make.

use super::value::{Field, Value};
use crate::error::suggest;

macro_rules! policies {
    ($($(#[$doc:meta])* $Policy:ident { $($(#[$meta:meta])* $Choice:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        pub(crate) enum $Policy {
            $($(#[$meta])* $Choice,)*
        }

        impl Field for $Policy {
            fn to_value(&self, _: &str) -> Value {
                let word = match self {
                    $(Self::$Choice => $word,)*
                };
                Value::Word(word.to_owned())
            }

            fn from_value(value: &Value, _: &str) -> Result<Self, String> {
                match value.to_string().to_lowercase().as_str() {
                    $($word => Ok(Self::$Choice),)*
                    other => Err(format!("cannot be `{value}`; {}", suggest(other, [$($word),*]))),
                }
            }
        }
    )*};
}

policies! {
    /// Which of the waves that wait for a unit gets it.
    Arbitration {
        /// The one that was dispatched first.
        #[default]
        Oldest = "oldest",
        /// The one that has waited longest.
        RoundRobin = "round_robin",
    }
    /// Which compute unit gets the next workgroup.
    Placement {
        /// Each in turn, and then the one that has had room for longest.
        #[default]
        RoundRobin = "round_robin",
        /// The lowest-numbered that has room.
        Packed = "packed",
    }
    /// Which line of a full set makes way.
    Replacement {
        /// The one that was used longest ago.
        #[default]
        Lru = "lru",
        /// The one that came in first.
        Fifo = "fifo",
        /// Any, drawn from a fixed sequence.
        Random = "random",
    }
}
