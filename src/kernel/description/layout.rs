//! The keys of a description's TOML.

use super::pattern::Pattern;
use indexmap::IndexMap;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;
use toml::{Spanned, Value};

/// A number, or a string that holds an expression.
pub(super) type Written = Spanned<Value>;
pub(super) type Entries<T> = IndexMap<Spanned<String>, T>;

/// What is looked at first, for a better message than a missing or unknown key would get.
#[derive(Deserialize)]
pub(super) struct Header {
    pub format: Option<Spanned<i64>>,
    grid: Option<IgnoredAny>,
    body: Option<IgnoredAny>,
    workgroup: Option<IgnoredAny>,
    vgprs: Option<IgnoredAny>,
    agprs: Option<IgnoredAny>,
    sgprs: Option<IgnoredAny>,
    lds: Option<IgnoredAny>,
    per_cu: Option<IgnoredAny>,
    parameters: Option<Entries<IgnoredAny>>,
    constants: Option<Entries<IgnoredAny>>,
    arrays: Option<Entries<IgnoredAny>>,
}

impl Header {
    /// A key that would have no effect, because it is written only below the heading of a table.
    pub fn misplaced(&self) -> Option<&Spanned<String>> {
        let tables = [&self.parameters, &self.constants, &self.arrays];
        let mut keys = tables.into_iter().flatten().flat_map(IndexMap::keys);
        let launch = [
            ("grid", self.grid),
            ("body", self.body),
            ("workgroup", self.workgroup),
            ("vgprs", self.vgprs),
            ("agprs", self.agprs),
            ("sgprs", self.sgprs),
            ("lds", self.lds),
            ("per_cu", self.per_cu),
        ];
        keys.find(|key| launch.contains(&(key.get_ref(), None)))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    #[serde(rename = "format")]
    _format: i64,
    pub name: Option<String>,
    pub family: Option<String>,
    #[serde(default)]
    pub summary: String,
    pub launch: Option<Spanned<String>>,
    pub grid: Written,
    pub workgroup: Option<Written>,
    pub vgprs: Option<Written>,
    pub agprs: Option<Written>,
    pub sgprs: Option<Written>,
    pub lds: Option<Written>,
    pub per_cu: Option<Written>,
    #[serde(default)]
    pub waits: Waits,
    pub body: Spanned<String>,
    #[serde(default)]
    pub parameters: Entries<Declared>,
    #[serde(default)]
    pub constants: Entries<Written>,
    #[serde(default)]
    pub arrays: Entries<ArrayEntry>,
    #[serde(default)]
    pub recognise: Vec<Pattern>,
}

#[derive(Deserialize, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Waits {
    #[default]
    Automatic,
    Written,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ParameterEntry {
    pub default: Written,
    #[serde(default)]
    pub meaning: String,
    pub min: Option<Written>,
    pub max: Option<Written>,
    #[serde(default)]
    pub one_of: Vec<i64>,
    #[serde(default)]
    pub words: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { element = 8 }")]
pub(super) struct ArrayEntry {
    pub element: Written,
    pub length: Option<Written>,
    #[serde(default)]
    pub lds: bool,
}

/// A parameter: a table, or its default alone.
pub(super) enum Declared {
    InFull(Box<ParameterEntry>),
    Default(Value),
}

impl Declared {
    pub fn in_full(&self, name: &Spanned<String>) -> ParameterEntry {
        match self {
            Self::InFull(entry) => ParameterEntry::clone(entry),
            Self::Default(value) => ParameterEntry {
                default: Spanned::new(name.span(), value.clone()),
                meaning: String::new(),
                min: None,
                max: None,
                one_of: Vec::new(),
                words: Vec::new(),
            },
        }
    }
}

// An untagged enum would lose the lines of the values, and the cause of a fault in the table.
impl<'de> Deserialize<'de> for Declared {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DeclaredVisitor)
    }
}

struct DeclaredVisitor;

impl<'de> Visitor<'de> for DeclaredVisitor {
    type Value = Declared;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a default, or a table such as { default = 1024, max = 4096 }")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Declared, E> {
        Ok(Declared::Default(number.into()))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Declared, E> {
        Ok(Declared::Default(number.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Declared, E> {
        Ok(Declared::Default(text.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Declared, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(table)).map(Declared::InFull)
    }
}
