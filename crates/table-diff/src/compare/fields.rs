//! The fields in which rows differ.

use foldhash::HashMap;
use hadoop_io::wire::{Cursor, write_delimited};
use histo::ExactHistogram;

use crate::FieldPath;
use crate::row::{Encoded, differing_pairs};

/// The names on the way to a field, each after its length.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a>(&'a [u8]);

/// Counts differences by field, without making a [`FieldPath`] for each.
#[derive(Default)]
pub(super) struct FieldCounts {
    counts: HashMap<Vec<u8>, u64>,
    names: Vec<u8>,
}

/// Visits the innermost fields in which two rows differ, with the value in each.
pub(crate) fn differing_fields<'a>(
    rows: [Encoded<'a>; 2],
    visit: &mut impl FnMut(Names<'_>, [Option<Encoded<'a>>; 2]),
) {
    walk(rows.map(Some), &mut Vec::new(), visit);
}

fn walk<'a>(
    values: [Option<Encoded<'a>>; 2],
    names: &mut Vec<u8>,
    visit: &mut impl FnMut(Names<'_>, [Option<Encoded<'a>>; 2]),
) {
    let [Some(left), Some(right)] = values.map(|value| value?.fields()) else {
        return visit(Names(names), values);
    };
    let outer = names.len();
    for (name, values) in differing_pairs([left, right]) {
        write_delimited(names, name);
        walk(values, names, visit);
        names.truncate(outer);
    }
}

impl Names<'_> {
    pub(crate) fn to_path(self) -> FieldPath {
        let mut names = Cursor::new(self.0);
        FieldPath::new(std::iter::from_fn(|| names.delimited().ok()).map(String::from_utf8_lossy))
    }
}

impl FieldCounts {
    /// Counts the fields in which two rows differ, and gives their number.
    pub(super) fn add(&mut self, rows: [Encoded<'_>; 2]) -> u64 {
        let mut fields = 0;
        walk(rows.map(Some), &mut self.names, &mut |Names(names), _| {
            fields += 1;
            match self.counts.get_mut(names) {
                Some(count) => *count += 1,
                None => drop(self.counts.insert(names.to_vec(), 1)),
            }
        });
        fields
    }

    pub(super) fn take(&mut self) -> ExactHistogram<FieldPath> {
        let mut histogram = ExactHistogram::default();
        for (names, count) in self.counts.drain() {
            histogram.record_many(Names(&names).to_path(), count);
        }
        histogram
    }
}
