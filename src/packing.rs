//! Values as gzipped MessagePack, and long lists in parts that all cores pack and unpack.

use std::fmt;
use std::io::{self, BufWriter, Read};
use std::marker::PhantomData;

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::workers::in_parallel;

/// Enough to keep many cores busy, and few enough that each compresses well.
const MOST_PARTS: usize = 64;

/// Gives `header`, and then the value with its fields by name.
pub(crate) fn pack(
    header: Vec<u8>,
    value: &impl Serialize,
    compression: Compression,
) -> io::Result<Vec<u8>> {
    let mut writer = BufWriter::with_capacity(1 << 16, GzEncoder::new(header, compression));
    rmp_serde::encode::write_named(&mut writer, value).map_err(io::Error::other)?;
    writer.into_inner()?.finish()
}

/// The inverse of [`pack`], for the bytes after the header.
pub(crate) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    // Inflated whole first, so that the checksum is verified before anything is believed.
    let mut inflated = Vec::new();
    GzDecoder::new(bytes).read_to_end(&mut inflated)?;
    rmp_serde::from_slice(&inflated).map_err(io::Error::other)
}

/// For `#[serde(with)]` on a large list of structs. It also reads a plain list of them.
pub(crate) mod in_parts {
    use super::*;

    pub(crate) fn serialize<T: Serialize + Sync, S: Serializer>(
        items: &[T],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let items_a_part = items.len().div_ceil(MOST_PARTS).max(1);
        let parts: Vec<&[T]> = items.chunks(items_a_part).collect();
        let packed = in_parallel(&parts, |part| {
            pack(Vec::new(), part, Compression::fast()).map(Part)
        });
        let packed: io::Result<Vec<Part>> = packed.into_iter().collect();
        packed.map_err(ser::Error::custom)?.serialize(serializer)
    }

    pub(crate) fn deserialize<'de, T: DeserializeOwned + Send, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<T>, D::Error> {
        let mut items = Vec::new();
        let mut parts = Vec::new();
        // A list has entries of only one of the two forms, so their order stays.
        for entry in Vec::<Entry<'de, T>>::deserialize(deserializer)? {
            match entry {
                Entry::Item(item) => items.push(item),
                Entry::Part(bytes) => parts.push(bytes),
            }
        }
        for part in in_parallel(&parts, |bytes| unpack::<Vec<T>>(bytes)) {
            items.extend(part.map_err(de::Error::custom)?);
        }
        Ok(items)
    }
}

/// A plain `Vec<u8>` would be written as a list of numbers.
struct Part(Vec<u8>);

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

/// Of a stored list.
enum Entry<'de, T> {
    Item(T),
    Part(&'de [u8]),
}

// Serde's `untagged` would copy each plain item first, and can't hold a `u128`.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entry<'de, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor(PhantomData))
    }
}

struct EntryVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntryVisitor<T> {
    type Value = Entry<'de, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("named fields, or packed bytes")
    }

    fn visit_borrowed_bytes<E: de::Error>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Entry::Part(bytes))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields)).map(Entry::Item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Item {
        wide: u128,
    }

    #[derive(Serialize)]
    struct PlainList {
        items: Vec<Item>,
    }

    #[derive(Debug, Serialize, Deserialize)]
    struct PackedList {
        #[serde(with = "in_parts")]
        items: Vec<Item>,
    }

    fn items_read_from(list: &impl Serialize) -> io::Result<Vec<Item>> {
        let bytes = pack(Vec::new(), list, Compression::none()).unwrap();
        unpack::<PackedList>(&bytes).map(|list| list.items)
    }

    #[test]
    fn packed_and_plain_items_are_read_in_their_order() {
        let items: Vec<Item> = (0..127).map(|bit| Item { wide: 1 << bit }).collect();
        let plain = PlainList {
            items: items.clone(),
        };
        let packed = PackedList {
            items: items.clone(),
        };
        assert_eq!(items_read_from(&plain).unwrap(), items);
        assert_eq!(items_read_from(&packed).unwrap(), items);
    }

    #[test]
    fn one_damaged_part_fails_the_whole_list() {
        #[derive(Serialize)]
        struct RawList {
            items: Vec<Part>,
        }
        let whole = pack(Vec::new(), &[Item { wide: 1 }], Compression::fast()).unwrap();
        let cut = whole[..whole.len() - 1].to_vec();
        let items = vec![Part(whole), Part(cut)];
        assert!(items_read_from(&RawList { items }).is_err());
    }
}
