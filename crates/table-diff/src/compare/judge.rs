//! Whether the rows of one key differ, and in what.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Difference, Job};
use crate::fields::Selection;
use crate::json::Respelling;
use crate::row::{Builder, Encoded, pair_up};
use crate::table::{Encoding, Stored};
use crate::{Error, FieldPath, Result};

/// A [`Difference`] that borrows its rows.
pub(crate) struct Found<'a> {
    pub(crate) key: String,
    /// Each side's row, and its compared fields.
    pub(crate) rows: [Option<(Stored<'a>, Encoded<'a>)>; 2],
    pub(crate) fields: Vec<FieldPath>,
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
        Self { job, projectors: Default::default(), respelling: Respelling::default() }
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
        Ok(match rows {
            [Some((_, src)), Some((_, dst))] if src == dst => Verdict::Equal,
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

impl<'a> Found<'a> {
    pub(super) fn new(key: String, rows: [Option<(Stored<'a>, Encoded<'a>)>; 2]) -> Self {
        let mut fields = Vec::new();
        if let [Some((_, src)), Some((_, dst))] = rows {
            differing_fields([src, dst], &mut |path, _| fields.push(path));
        }
        Self { key, rows, fields }
    }

    pub(crate) fn to_difference(&self) -> Difference {
        let [src, dst] = self.rows.map(|row| row.map(|(_, projection)| projection.to_row()));
        Difference { key: self.key.clone(), src, dst, fields: self.fields.clone() }
    }
}

/// Visits the innermost fields in which two rows differ, with the value in each.
pub(crate) fn differing_fields<'a>(
    rows: [Encoded<'a>; 2],
    visit: &mut dyn FnMut(FieldPath, [Option<Encoded<'a>>; 2]),
) {
    fn walk<'a>(
        values: [Option<Encoded<'a>>; 2],
        names: &mut Vec<&'a [u8]>,
        visit: &mut dyn FnMut(FieldPath, [Option<Encoded<'a>>; 2]),
    ) {
        let [Some(left), Some(right)] = values.map(|value| value?.fields()) else {
            let names = names.iter().map(|name| String::from_utf8_lossy(name));
            return visit(FieldPath::new(names), values);
        };
        for (name, values) in pair_up([left, right]).filter(|(_, [left, right])| left != right) {
            names.push(name);
            walk(values, names, visit);
            names.pop();
        }
    }
    walk(rows.map(Some), &mut Vec::new(), visit);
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
