//! Whether the rows of one key differ, and in what.

use std::sync::atomic::{AtomicBool, Ordering};

use super::fields::differing_fields;
use super::{Difference, Job};
use crate::fields::Selection;
use crate::json::Respelling;
use crate::row::{Builder, Encoded};
use crate::table::{Encoding, Stored};
use crate::{Error, FieldPath, Key, Result};

/// A [`Difference`] that borrows its rows.
pub(crate) struct Found<'a> {
    pub(super) key: &'a Key,
    pub(crate) key_values: &'a [u8],
    /// Each side's row, and its compared fields.
    pub(crate) rows: [Option<(Stored<'a>, Encoded<'a>)>; 2],
}

pub(super) enum Verdict<'a> {
    Equal,
    NotCompared,
    Different([Option<(Stored<'a>, Encoded<'a>)>; 2]),
}

pub(super) struct Judge<'a> {
    job: &'a Job<'a>,
    projectors: [Projector; 2],
    respelling: Respelling,
    /// Whether the last pair differed, so that looking for a short cut is likely a waste.
    was_different: bool,
}

/// The buffers in which a stored row becomes canonical and loses the fields that are not compared.
#[derive(Default)]
pub(crate) struct Projector {
    whole: Builder,
    part: Builder,
}

/// The fields that were asked for, and whether any row has had each.
pub(super) struct WantedFields(pub(super) Vec<(FieldPath, AtomicBool)>);

impl<'a> Judge<'a> {
    pub(super) fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            projectors: Default::default(),
            respelling: Respelling::default(),
            was_different: false,
        }
    }

    pub(super) fn judge<'b>(
        &'b mut self,
        key: &[u8],
        stored: [Option<Stored<'b>>; 2],
    ) -> Result<Verdict<'b>> {
        let Job { selection, wanted, names, options, .. } = self.job;
        if wanted.first_unseen().is_none() && self.is_plainly_equal(stored) {
            return Ok(Verdict::Equal);
        }
        let mut rows = [None; 2];
        for (side, projector) in self.projectors.iter_mut().enumerate() {
            let Some(stored) = stored[side] else { continue };
            let (whole, projection) = projector.project(stored, selection).map_err(|reason| {
                let key = options.key.describe(key);
                Error::bad_input(&names[side], format!("in the row {key}, {reason}"))
            })?;
            wanted.notice(whole);
            rows[side] = Some((stored, projection));
        }
        self.was_different = matches!(rows, [Some((_, src)), Some((_, dst))] if src != dst);
        Ok(match rows {
            [Some(_), Some(_)] if !self.was_different => Verdict::Equal,
            [Some((stored, only)), None] | [None, Some((stored, only))]
                if selection.is_vacant(only, stored.encoding.has_fixed_columns()) =>
            {
                Verdict::NotCompared
            }
            _ => Verdict::Different(rows),
        })
    }

    /// Whether both rows can be seen to be equal without making them canonical.
    fn is_plainly_equal(&mut self, stored: [Option<Stored<'_>>; 2]) -> bool {
        let [Some(src), Some(dst)] = stored else { return false };
        src.encoding == dst.encoding
            && (src.bytes == dst.bytes
                || *src.encoding.own() == Encoding::Json
                    && !self.was_different
                    && self.respelling.is_alike([src.bytes, dst.bytes]))
    }
}

impl Projector {
    /// The whole row, and its compared fields.
    pub(crate) fn project<'a>(
        &'a mut self,
        stored: Stored<'a>,
        selection: &Selection,
    ) -> Result<(Encoded<'a>, Encoded<'a>)> {
        let whole = stored.canonical(&mut self.whole)?;
        Ok((whole, selection.project(whole, &mut self.part)?))
    }
}

impl Found<'_> {
    /// The key as a JSON object.
    pub(crate) fn describe_key(&self) -> String {
        self.key.describe(self.key_values)
    }

    /// Appends what [`describe_key`](Self::describe_key) gives.
    pub(crate) fn write_key(&self, json: &mut Vec<u8>) {
        self.key.write_description(self.key_values, json);
    }

    /// If both sides have a row, the innermost fields that differ.
    pub(crate) fn fields(&self) -> Vec<FieldPath> {
        let mut fields = Vec::new();
        if let [Some((_, src)), Some((_, dst))] = self.rows {
            differing_fields([src, dst], &mut |names, _| fields.push(names.to_path()));
        }
        fields
    }

    pub(crate) fn to_difference(&self) -> Difference {
        let [src, dst] = self.rows.map(|row| row.map(|(_, projection)| projection.to_row()));
        Difference { key: self.describe_key(), src, dst, fields: self.fields() }
    }
}

impl WantedFields {
    pub(super) fn new<'a>(paths: impl Iterator<Item = &'a FieldPath>) -> Self {
        Self(paths.map(|path| (path.clone(), AtomicBool::new(false))).collect())
    }

    fn unseen(&self) -> impl Iterator<Item = &(FieldPath, AtomicBool)> {
        self.0.iter().filter(|(_, is_seen)| !is_seen.load(Ordering::Relaxed))
    }

    pub(super) fn first_unseen(&self) -> Option<&FieldPath> {
        self.unseen().next().map(|(path, _)| path)
    }

    fn notice(&self, row: Encoded<'_>) {
        for (_, is_seen) in self.unseen().filter(|(path, _)| path.find(row).is_some()) {
            is_seen.store(true, Ordering::Relaxed);
        }
    }
}
