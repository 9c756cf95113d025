//! Lists that are too long to hold, and names and keys that need not be UTF-8.

use serde::de::value::BytesDeserializer;
use serde::de::{DeserializeOwned, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;
use std::marker::PhantomData;

/// Keeps what it wants of each element of a list.
pub(super) trait Collector: Default {
    type Element: DeserializeOwned;

    fn add(&mut self, element: Self::Element) -> Result<(), String>;
}

/// What a collector has made of a list.
#[derive(Default)]
pub(super) struct Streamed<C>(pub C);

impl<'de, C: Collector> Deserialize<'de> for Streamed<C> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_seq(Self::default())
    }
}

impl<'de, C: Collector> Visitor<'de> for Streamed<C> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(element) = list.next_element()? {
            self.0.add(element).map_err(A::Error::custom)?;
        }
        Ok(self)
    }
}

/// A string as the profiler copied it from the program.
#[derive(Default)]
pub(super) struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_bytes(Self::default())
    }
}

impl Visitor<'_> for Text {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes).into_owned()))
    }
}

/// One of the keys `K`, matched as bytes.
pub(super) struct AnyKey<K>(pub K);

impl<'de, K: DeserializeOwned> Deserialize<'de> for AnyKey<K> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_bytes(KeyVisitor(PhantomData)).map(Self)
    }
}

struct KeyVisitor<K>(PhantomData<K>);

impl<K: DeserializeOwned> Visitor<'_> for KeyVisitor<K> {
    type Value = K;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<K, E> {
        K::deserialize(BytesDeserializer::new(bytes))
    }
}
