//! How an address picks its L2 channel, as users write it.

use super::value::{Field, Value};
use std::sync::Arc;

/// The most bits in a channel number.
const MAX_MASKS: usize = 10;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum ChannelHash {
    /// Consecutive blocks go to consecutive channels.
    #[default]
    None,
    /// Higher address bits are folded into the block number.
    Xor,
    /// Bit `k` of the channel number is the parity of the address bits in mask `k`.
    Masks(Arc<[u64]>),
}

fn parse_mask(text: &str) -> Option<u64> {
    let digits = text.trim().replace('_', "");
    let mask = match (digits.strip_prefix("0x"), digits.strip_prefix("0b")) {
        (Some(hex), _) => u64::from_str_radix(hex, 16),
        (_, Some(binary)) => u64::from_str_radix(binary, 2),
        _ => digits.parse(),
    };
    mask.ok().filter(|&mask| mask != 0)
}

impl Field for ChannelHash {
    fn to_value(&self, _: &str) -> Value {
        Value::Word(match self {
            Self::None => "none".to_owned(),
            Self::Xor => "xor".to_owned(),
            Self::Masks(masks) => {
                let masks: Vec<_> = masks.iter().map(|mask| format!("{mask:#x}")).collect();
                masks.join(":")
            }
        })
    }

    fn from_value(value: &Value, _: &str) -> Result<Self, String> {
        let text = value.to_string().to_lowercase();
        match text.as_str() {
            "none" => Ok(Self::None),
            "xor" => Ok(Self::Xor),
            masks => {
                let masks = masks.trim_matches(['[', ']']).split([':', ',']);
                let masks: Option<Arc<[u64]>> = masks.map(parse_mask).collect();
                let masks = masks.filter(|masks| masks.len() <= MAX_MASKS);
                masks.map(Self::Masks).ok_or_else(|| {
                    format!(
                        "must be `none`, `xor` or up to {MAX_MASKS} non-zero bit masks such as \
                         0x10100:0x20200, not `{value}`"
                    )
                })
            }
        }
    }
}
