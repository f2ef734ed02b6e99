//! Comparing the raw records with the statistics that were taken of them.

use std::collections::BTreeMap;

use super::Figures;
use crate::Hour;
use crate::stored::{StoredHour, StoredRow, TableKind};

/// Fills in how each host differs from its statistics, and adds the hosts that only those have.
pub(super) fn with_stored(hosts: &mut BTreeMap<String, Figures>, stored: &StoredHour, hour: Hour) {
    let mut rows: BTreeMap<&str, Vec<&StoredRow>> = BTreeMap::new();
    for row in &stored.rows {
        let Some(host) = &row.counter.host else { continue };
        rows.entry(host).or_default().push(row);
        hosts.entry(host.clone()).or_default();
    }
    let rows_of = |host: &str| rows.get(host).into_iter().flatten().copied();
    let sum = |host: &str, count: fn(&StoredRow) -> u64| {
        rows_of(host).map(count).fold(0, u64::saturating_add)
    };
    let seen = |host: &str, leaves_out_bad_rows: bool| {
        let left_out = if leaves_out_bad_rows { sum(host, |row| row.bad_rows) } else { 0 };
        sum(host, |row| row.columns.count_actual).saturating_add(left_out)
    };
    let leaves_out_bad_rows = stored.kind != TableKind::WithBadRequests || {
        // An hour can have been computed by the query of another era, as in a rerun.
        let usual = stored.leaves_out_bad_rows(hour);
        let other_fits = hosts.iter().all(|(host, raw)| raw.records == seen(host, !usual));
        usual != other_fits
    };
    for (host, raw) in hosts {
        let seen = seen(host, leaves_out_bad_rows);
        raw.vanished_since = seen.saturating_sub(raw.records);
        raw.arrived_since = raw.records.saturating_sub(seen);
        if stored.kind == TableKind::WithoutUntimed {
            // That era has rows with a null time in no column, so only timed ones can be compared.
            let timed = raw.records.saturating_sub(raw.null_sequences).saturating_sub(raw.untimed);
            let nulls = sum(host, |row| row.columns.count_null_sequence);
            let counted = sum(host, |row| row.columns.count_actual).saturating_sub(nulls);
            raw.arrived_since = timed.saturating_sub(counted);
        }
        // Bad requests are not sought in raw data that is Parquet.
        raw.bad_records = raw.bad_records.max(sum(host, |row| row.bad_rows).min(raw.records));
        raw.stored_percent_lost = stored.percent_lost_of(rows_of(host));
    }
}
