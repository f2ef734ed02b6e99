use std::ops::AddAssign;

use histo::ExactHistogram;

use super::Found;
use super::fields::FieldCounts;
use crate::{FieldPath, MetadataDifference, Row};

/// What a comparison found. Summaries of disjoint sets of keys add up with `+=`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Keys whose rows agree.
    pub equal: u64,
    /// Keys that both tables have, with different rows.
    pub changed: u64,
    /// Keys that only the source has.
    pub only_in_src: u64,
    /// Keys that only the destination has.
    pub only_in_dst: u64,
    /// Keys that one table has, in a row with none of the compared columns. These are no
    /// difference.
    pub not_compared: u64,
    /// For each field, the changed rows in which it differs.
    pub differences_by_field: ExactHistogram<FieldPath>,
    /// The changed rows, by how many of their fields differ.
    pub fields_per_changed_row: ExactHistogram,
    /// Where the metadata differs.
    pub metadata: Vec<MetadataDifference>,
    /// Whether the comparison stopped at its first difference, so that the counts are not totals.
    pub stopped_early: bool,
}

/// A key for which two tables differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The key, as a JSON object.
    pub key: String,
    /// The compared fields of the source's row, if it has one.
    pub src: Option<Row>,
    /// The compared fields of the destination's row, if it has one.
    pub dst: Option<Row>,
    /// If both have a row, the innermost fields that differ. An array counts as one field.
    pub fields: Vec<FieldPath>,
}

impl Summary {
    /// Whether no row and no setting differs.
    pub fn is_equal(&self) -> bool {
        self.changed + self.only_in_src + self.only_in_dst == 0 && self.metadata.is_empty()
    }

    pub(super) fn rows(&self) -> u64 {
        self.equal + self.changed + self.only_in_src + self.only_in_dst + self.not_compared
    }

    /// Leaves the differences by field in `fields`.
    pub(super) fn record(&mut self, found: &Found<'_>, fields: &mut FieldCounts) {
        match found.rows {
            [Some((_, src)), Some((_, dst))] => {
                self.changed += 1;
                self.fields_per_changed_row.record(fields.add([src, dst]));
            }
            [Some(_), None] => self.only_in_src += 1,
            [None, _] => self.only_in_dst += 1,
        }
    }
}

impl AddAssign<&Self> for Summary {
    fn add_assign(&mut self, other: &Self) {
        self.equal += other.equal;
        self.changed += other.changed;
        self.only_in_src += other.only_in_src;
        self.only_in_dst += other.only_in_dst;
        self.not_compared += other.not_compared;
        self.differences_by_field += &other.differences_by_field;
        self.fields_per_changed_row += &other.fields_per_changed_row;
        self.metadata.extend_from_slice(&other.metadata);
        self.stopped_early |= other.stopped_early;
    }
}
