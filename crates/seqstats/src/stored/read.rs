use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch, new_null_array};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::DataType;
use hadoop_io::dataset::{DataFile, FileFormat, list_files};
use hadoop_io::parquet::{ParquetFile, Portion};
use howdah_core::{Context, Error as CoreError};

use super::{Coverage, StoredHour, StoredRow, TableKind, VERSION, VERSION_KEY};
use crate::{Archive, Counter, Partition, Result, RunbookColumns};

impl StoredHour {
    /// `None` if the table has no file for this partition.
    pub(crate) fn read(
        table: &Archive,
        partition: &Partition,
        context: &Context,
    ) -> Result<Option<Self>> {
        let Some(directory) = table.find(partition)? else { return Ok(None) };
        let mut hour: Option<Self> = None;
        for file in list_files(&directory, context)? {
            let part = Self::read_file(&file)?;
            match &mut hour {
                None => hour = Some(part),
                Some(hour) if hour.kind == part.kind => hour.rows.extend(part.rows),
                Some(_) => {
                    let reason = "its files are statistics of different kinds";
                    return Err(CoreError::bad_input(directory, reason).into());
                }
            }
        }
        Ok(hour)
    }

    fn read_file(found: &DataFile) -> Result<Self> {
        let refuse = |reason: String| CoreError::bad_input(&found.location, reason);
        if found.format != FileFormat::Parquet {
            return Err(refuse(format!("statistics must be Parquet, not {}", found.format)).into());
        }
        let file = ParquetFile::open(found.location.open()?)?;
        let schema = file.metadata().schema();
        let has = |name: &str| schema.fields().iter().any(|f| f.name().eq_ignore_ascii_case(name));
        let footer = file.metadata().metadata().file_metadata().key_value_metadata();
        let version = footer.into_iter().flatten().find(|entry| entry.key == VERSION_KEY);
        let kind = match version.and_then(|entry| entry.value.as_deref()) {
            Some(VERSION) => TableKind::Ours,
            Some(other) => {
                let reason = format!("version {other} of the statistics is not supported");
                return Err(refuse(reason).into());
            }
            None if has("count_bad_requests") => TableKind::WithBadRequests,
            None if has("count_incomplete") => TableKind::WithoutUntimed,
            None => TableKind::AllRows,
        };
        let mut rows = Vec::new();
        for batch in file.read(Portion::all())? {
            rows.extend(rows_of(&batch?, kind).map_err(refuse)?);
        }
        Ok(Self { kind, rows })
    }
}

fn rows_of(batch: &RecordBatch, kind: TableKind) -> Result<Vec<StoredRow>, String> {
    let is_ours = kind == TableKind::Ours;
    let texts = |name, is_required| column(batch, name, &DataType::Utf8, is_required);
    let integers = |name, is_required| column(batch, name, &DataType::Int64, is_required);
    let (host, process) = (texts("hostname", true)?, texts("server_pid", false)?);
    let (min, max) = (integers("sequence_min", true)?, integers("sequence_max", true)?);
    let (actual, expected) = (integers("count_actual", true)?, integers("count_expected", true)?);
    let different = integers("count_different", true)?;
    let duplicate = integers("count_duplicate", true)?;
    let nulls = integers("count_null_sequence", true)?;
    let percent = column(batch, "percent_different", &DataType::Float64, true)?;
    let bad_rows = match kind {
        TableKind::WithBadRequests => integers("count_bad_requests", true)?,
        _ => integers("count_incomplete", false)?,
    };
    let (missing, repeated) = (integers("missing", is_ours)?, integers("repeated", is_ours)?);
    let (doubt, state) = (texts("doubt", is_ours)?, texts("state", is_ours)?);

    let row = |row: usize| {
        let text = |array: &ArrayRef| {
            array.is_valid(row).then(|| array.as_string::<i32>().value(row).to_owned())
        };
        let integer = |array: &ArrayRef| {
            array.is_valid(row).then(|| array.as_primitive::<Int64Type>().value(row))
        };
        let count = |array: &ArrayRef| integer(array).unwrap_or(0).max(0).cast_unsigned();
        let coverage = match text(&state).filter(|_| is_ours) {
            Some(state) => serde_json::from_str(&state)
                .map_err(|cause| format!("the column \"state\" is damaged: {cause}"))?,
            None => Coverage::of_ends([integer(&min), integer(&max)]),
        };
        let percent = percent.as_primitive::<Float64Type>();
        Ok(StoredRow {
            counter: Counter { host: text(&host), process: text(&process) },
            columns: RunbookColumns {
                sequence_min: integer(&min),
                sequence_max: integer(&max),
                count_actual: count(&actual),
                count_expected: integer(&expected),
                count_different: integer(&different),
                count_duplicate: count(&duplicate),
                count_null_sequence: count(&nulls),
                percent_different: percent.is_valid(row).then(|| percent.value(row)),
            },
            bad_rows: count(&bad_rows),
            missing: count(&missing),
            repeated: count(&repeated),
            doubt: text(&doubt),
            coverage,
        })
    };
    (0..batch.num_rows()).map(row).collect()
}

/// A column in any letter case. One that may be absent is then all null.
fn column(
    batch: &RecordBatch,
    name: &str,
    kind: &DataType,
    is_required: bool,
) -> Result<ArrayRef, String> {
    let mut fields = batch.schema_ref().fields().iter();
    let strictly = CastOptions { safe: false, ..CastOptions::default() };
    match fields.position(|field| field.name().eq_ignore_ascii_case(name)) {
        Some(position) => cast_with_options(batch.column(position), kind, &strictly)
            .map_err(|cause| format!("the column {name:?} cannot be read: {cause}")),
        None if is_required => Err(format!("not statistics by host: it has no column {name:?}")),
        None => Ok(new_null_array(kind, batch.num_rows())),
    }
}
