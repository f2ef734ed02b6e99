//! Lists of row keys that move to disk when they outgrow memory.

use std::io::Write;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hadoop_io::wire::{Cursor, write_delimited};
use howdah_core::{Context, SpillFile, lock};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::Result;

/// The most bytes of keys to hold, however much memory is allowed: spilling them costs little.
const MOST_HELD: u64 = 32 << 20;

/// A shorter list takes less memory than the note of where it was spilled to.
const LEAST_SPILLED: usize = 128;

/// Row keys in ascending order. A long list lies in a spill file, so reading it can fail.
///
/// It serialises as a list of Base64 strings.
#[derive(Clone, Debug, Default)]
pub struct RowKeys {
    count: u64,
    parts: Vec<Part>,
}

/// Keys, each after its length.
#[derive(Clone, Debug)]
enum Part {
    Held(Vec<u8>),
    Spilled(Arc<SpillFile>, Range<u64>),
}

/// Reads a [`RowKeys`] with one part in memory at a time.
struct Reader<'a> {
    parts: std::slice::Iter<'a, Part>,
    buffer: Vec<u8>,
    position: usize,
}

/// Shares one job's memory for keys among its threads and their finished splits.
pub(crate) struct Spiller {
    context: Context,
    budget: usize,
    retained: AtomicUsize,
    file: Mutex<Option<Arc<SpillFile>>>,
}

impl RowKeys {
    /// How many keys there are.
    pub fn len(&self) -> u64 {
        self.count
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The keys.
    pub fn iter(&self) -> impl Iterator<Item = Result<Vec<u8>>> {
        let mut reader = self.reader();
        std::iter::from_fn(move || reader.next_key().map(|key| key.map(<[u8]>::to_vec)).transpose())
    }

    #[inline]
    pub(crate) fn push(&mut self, key: &[u8]) {
        self.count += 1;
        if let Some(Part::Held(bytes)) = self.parts.last_mut() {
            return write_delimited(bytes, key);
        }
        let mut bytes = Vec::new();
        write_delimited(&mut bytes, key);
        // Most lists have one part, and there can be a million of them.
        self.parts.reserve_exact(self.parts.len().max(1));
        self.parts.push(Part::Held(bytes));
    }

    pub(crate) fn append(&mut self, later: Self) {
        self.count += later.count;
        self.parts.extend(later.parts);
    }

    pub(crate) fn try_for_each(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut reader = self.reader();
        while let Some(key) = reader.next_key()? {
            visit(key)?;
        }
        Ok(())
    }

    /// Visits each key that is in any of the few `lists` once, in order.
    pub(crate) fn try_for_each_in_union(
        lists: &[Self],
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut lists: Vec<_> = lists.iter().map(Self::iter).collect();
        let heads = lists.iter_mut().map(|list| list.next().transpose());
        let mut heads = heads.collect::<Result<Vec<_>>>()?;
        while let Some(least) = heads.iter().flatten().min().cloned() {
            visit(&least)?;
            for (head, list) in heads.iter_mut().zip(&mut lists) {
                if head.as_ref() == Some(&least) {
                    *head = list.next().transpose()?;
                }
            }
        }
        Ok(())
    }

    fn reader(&self) -> Reader<'_> {
        Reader { parts: self.parts.iter(), buffer: Vec::new(), position: 0 }
    }
}

impl Reader<'_> {
    fn next_key(&mut self) -> Result<Option<&[u8]>> {
        if self.position == self.buffer.len() {
            self.buffer.clear();
            self.position = 0;
            match self.parts.next() {
                None => return Ok(None),
                Some(Part::Held(bytes)) => self.buffer.extend_from_slice(bytes),
                Some(Part::Spilled(file, range)) => {
                    file.read_into(range.clone(), &mut self.buffer)?
                }
            }
        }
        let mut input = Cursor::new(&self.buffer[self.position..]);
        let key =
            input.delimited().map_err(|why| howdah_core::Error::bad_input("a spill file", why))?;
        self.position = self.buffer.len() - input.rest().len();
        Ok(Some(key))
    }
}

impl Spiller {
    pub(crate) fn new(context: &Context) -> Self {
        // A growing vector can take twice its length.
        let budget = (context.memory() / 2).min(MOST_HELD) as usize;
        Self {
            context: context.clone(),
            budget,
            retained: AtomicUsize::new(0),
            file: Mutex::default(),
        }
    }

    /// The bytes that a running split may hold.
    pub(crate) fn limit_for_split(&self) -> usize {
        self.budget / 2 / self.context.threads()
    }

    /// Whether a finished split may keep `bytes` in memory.
    pub(crate) fn may_retain(&self, bytes: usize) -> bool {
        self.retained.fetch_add(bytes, Ordering::Relaxed) + bytes <= self.budget / 2
    }

    pub(crate) fn spill<'a>(&self, lists: impl Iterator<Item = &'a mut RowKeys>) -> Result<()> {
        for part in lists.filter_map(|list| list.parts.last_mut()) {
            if let Part::Held(bytes) = part
                && bytes.len() >= LEAST_SPILLED
            {
                let file = self.file()?;
                let range = file.append(bytes)?;
                *part = Part::Spilled(file, range);
            }
        }
        Ok(())
    }

    fn file(&self) -> Result<Arc<SpillFile>> {
        match &mut *lock(&self.file) {
            Some(file) => Ok(Arc::clone(file)),
            none => Ok(Arc::clone(none.insert(Arc::new(SpillFile::create(&self.context)?)))),
        }
    }
}

/// Writes keys as the Java job does: in padded Base64 without line breaks.
#[derive(Default)]
pub(crate) struct KeyEncoder(String);

impl KeyEncoder {
    pub(crate) fn write(&mut self, key: &[u8], output: &mut impl Write) -> std::io::Result<()> {
        self.0.clear();
        BASE64_STANDARD.encode_string(key, &mut self.0);
        output.write_all(self.0.as_bytes())
    }
}

impl Serialize for RowKeys {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(usize::try_from(self.count).ok())?;
        for key in self.iter() {
            let key = BASE64_STANDARD.encode(key.map_err(ser::Error::custom)?);
            ser::SerializeSeq::serialize_element(&mut list, &key)?;
        }
        ser::SerializeSeq::end(list)
    }
}

impl<'de> Deserialize<'de> for RowKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut keys = Self::default();
        for key in Vec::<String>::deserialize(deserializer)? {
            keys.push(&BASE64_STANDARD.decode(key).map_err(de::Error::custom)?);
        }
        Ok(keys)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn keys_survive_spilling_serialising_and_a_union(
            sets in prop::collection::vec(prop::collection::btree_set(prop::collection::vec(0..3_u8, 0..9), 0..150), 0..4),
            spill_every in 1..80_usize,
        ) {
            let (spiller, mut lists) = (Spiller::new(&Context::new()), Vec::new());
            for set in &sets {
                let mut keys = RowKeys::default();
                for (position, key) in set.iter().enumerate() {
                    keys.push(key);
                    if position % spill_every == 0 {
                        spiller.spill([&mut keys].into_iter()).unwrap();
                    }
                }
                let copy: RowKeys = serde_json::from_str(&serde_json::to_string(&keys).unwrap()).unwrap();
                prop_assert!(copy.iter().map(Result::unwrap).eq(set.iter().cloned()));
                lists.push(keys);
            }
            let mut union = Vec::new();
            RowKeys::try_for_each_in_union(&lists, |key| {
                union.push(key.to_vec());
                Ok(())
            })
            .unwrap();
            prop_assert!(union.iter().eq(sets.iter().flatten().collect::<BTreeSet<_>>()));
        }
    }
}
