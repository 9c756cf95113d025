//! Visiting the fields of a row under dotted names, without building the row as JSON.

use serde::ser::{Error as _, Impossible, SerializeMap, SerializeSeq, SerializeStruct};
use serde::{Serialize, Serializer};
use serde_json::{Error, Result, Value, to_value};

/// Visits each value that is no object, with its dotted name.
pub(super) fn flatten(row: &impl Serialize, visit: impl FnMut(&str, Value)) -> Result<()> {
    row.serialize(&mut Flattener {
        visit,
        name: String::new(),
        prefixes: Vec::new(),
        is_in_key: false,
        items: Vec::new(),
    })
}

struct Flattener<Visit> {
    visit: Visit,
    name: String,
    /// For each open object, the length of the name that its fields start with.
    prefixes: Vec<usize>,
    is_in_key: bool,
    /// Those of the open list, which is one value.
    items: Vec<Value>,
}

impl<Visit: FnMut(&str, Value)> Flattener<Visit> {
    fn leaf(&mut self, value: impl Serialize) -> Result<()> {
        let value = to_value(value)?;
        match self.is_in_key {
            true => self.name.push_str(&value.to_string()),
            false => (self.visit)(&self.name, value),
        }
        Ok(())
    }

    fn open(&mut self) -> Result<&mut Self> {
        if !self.prefixes.is_empty() {
            self.name.push('.');
        }
        self.prefixes.push(self.name.len());
        Ok(self)
    }
}

macro_rules! leaves {
    ($($method:ident: $type:ty),*) => {
        $(fn $method(self, value: $type) -> Result<()> {
            self.leaf(value)
        })*
    };
}

/// Rows have lists and untagged enums, but no tuples or enums with tagged contents.
macro_rules! unsupported {
    ($($method:ident($($type:ty),*)),*) => {
        $(fn $method(self, $(_: $type),*) -> Result<Impossible<(), Error>> {
            Err(Error::custom("this kind of value has no columns"))
        })*
    };
}

type Name = &'static str;

impl<Visit: FnMut(&str, Value)> Serializer for &mut Flattener<Visit> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeTuple = Impossible<(), Error>;
    type SerializeTupleStruct = Impossible<(), Error>;
    type SerializeTupleVariant = Impossible<(), Error>;
    type SerializeStructVariant = Impossible<(), Error>;

    leaves! {
        serialize_bool: bool, serialize_char: char, serialize_bytes: &[u8],
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
        serialize_f32: f32, serialize_f64: f64
    }

    unsupported! {
        serialize_tuple(usize), serialize_tuple_struct(Name, usize),
        serialize_tuple_variant(Name, u32, Name, usize),
        serialize_struct_variant(Name, u32, Name, usize)
    }

    fn serialize_str(self, text: &str) -> Result<()> {
        if !self.is_in_key {
            return self.leaf(text);
        }
        self.name.push_str(text);
        Ok(())
    }

    fn serialize_none(self) -> Result<()> {
        self.leaf(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<()> {
        self.leaf(())
    }

    fn serialize_unit_struct(self, _: Name) -> Result<()> {
        self.leaf(())
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result<()> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: Name, _: u32, variant: Name, value: &T) -> Result<()>
    where
        T: Serialize + ?Sized,
    {
        self.collect_map([(variant, value)])
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        Ok(self)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self> {
        self.open()
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Self> {
        self.open()
    }
}

impl<Visit: FnMut(&str, Value)> SerializeMap for &mut Flattener<Visit> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.name.truncate(self.prefixes.last().map_or(0, |&at| at));
        self.is_in_key = true;
        key.serialize(&mut **self)?;
        self.is_in_key = false;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(&mut **self)
    }

    fn end(self) -> Result<()> {
        self.prefixes.pop();
        Ok(())
    }
}

impl<Visit: FnMut(&str, Value)> SerializeStruct for &mut Flattener<Visit> {
    type Ok = ();
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: Name, value: &T) -> Result<()> {
        self.serialize_entry(key, value)
    }

    fn end(self) -> Result<()> {
        SerializeMap::end(self)
    }
}

impl<Visit: FnMut(&str, Value)> SerializeSeq for &mut Flattener<Visit> {
    type Ok = ();
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        self.items.push(to_value(item)?);
        Ok(())
    }

    fn end(self) -> Result<()> {
        let items = std::mem::take(&mut self.items);
        self.leaf(items)
    }
}
