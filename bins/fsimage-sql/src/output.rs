//! From Arrow batches to the rows of a report.

use std::io::Write;

use anyhow::Result;
use hive_sql::arrow::array::{Array, ArrayRef, AsArray};
use hive_sql::arrow::compute::cast;
use hive_sql::arrow::datatypes::{DataType, Decimal128Type, Float64Type};
use hive_sql::{Engine, Rows};
use howdah_cli::Session;
use report::{Format, RowWriter, Value};

/// Aligning columns means holding their rows, so a long table starts afresh after this many.
const PAGE_ROWS: usize = 10_000;

/// Prints nothing until the query has given rows or has ended well.
pub(crate) fn print(
    mut rows: Rows,
    engine: &Engine,
    session: &Session,
    follows_another: bool,
) -> Result<()> {
    let names = rows.columns().to_vec();
    let first = rows.find(|batch| !batch.as_ref().is_ok_and(|batch| batch.num_rows() == 0));
    let is_table = session.format() == Format::Table;
    // This takes the progress bar away, which an error needs too.
    let mut stdout = session.stdout()?;
    let first = first.transpose()?;
    if follows_another && is_table {
        writeln!(stdout)?;
    }
    let mut writer = RowWriter::new(session.format(), &names, stdout)?;
    let (mut row, mut count) = (Vec::new(), 0_usize);
    for batch in first.map(Ok).into_iter().chain(rows) {
        let batch = batch?;
        let columns = batch.columns().iter().map(|column| Ok(values(column, engine)?.into_iter()));
        let mut columns: Vec<_> = columns.collect::<Result<_>>()?;
        for _ in 0..batch.num_rows() {
            if is_table && count > 0 && count.is_multiple_of(PAGE_ROWS) {
                writer.finish()?;
                writer = RowWriter::new(Format::Table, &names, session.stdout()?)?;
            }
            row.clear();
            row.extend(columns.iter_mut().filter_map(Iterator::next));
            writer.write(&row)?;
            count += 1;
        }
    }
    Ok(writer.finish()?)
}

fn values(column: &ArrayRef, engine: &Engine) -> Result<Vec<Value>> {
    Ok(match column.data_type() {
        DataType::Boolean => column.as_boolean().iter().map(Value::from).collect(),
        whole if whole.is_integer() || matches!(whole, DataType::Decimal128(_, 0)) => {
            let wide = cast(column, &DataType::Decimal128(38, 0))?;
            let numbers = wide.as_primitive::<Decimal128Type>().iter();
            numbers.map(|number| number.map_or(Value::Null, Value::Digits)).collect()
        }
        DataType::Float64 => {
            let numbers = column.as_primitive::<Float64Type>().iter();
            numbers.map(|number| number.map_or(Value::Null, Value::Exact)).collect()
        }
        // Through its text, a FLOAT of 0.1 does not become 0.10000000149011612.
        other if other.is_numeric() => {
            values(&cast(&cast(column, &DataType::Utf8)?, &DataType::Float64)?, engine)?
        }
        DataType::List(_) | DataType::Struct(_) => {
            json(column, engine)?.into_iter().map(Value::from).collect()
        }
        _ => engine.to_text(column)?.iter().map(Value::from).collect(),
    })
}

/// Arrays and structs are printed as JSON, as Hive does.
fn json(column: &ArrayRef, engine: &Engine) -> Result<Vec<Option<String>>> {
    let members = |column: &ArrayRef| -> Result<Vec<String>> {
        Ok(json(column, engine)?.into_iter().map(|text| text.unwrap_or("null".into())).collect())
    };
    let texts: Vec<_> = match column.data_type() {
        DataType::List(_) => {
            let list = |list: Option<ArrayRef>| {
                Ok(format!("[{}]", list.as_ref().map_or(Ok(Vec::new()), members)?.join(",")))
            };
            column.as_list::<i32>().iter().map(list).collect::<Result<_>>()?
        }
        DataType::Struct(fields) => {
            let columns = column.as_struct().columns().iter().map(members);
            let columns: Vec<_> = columns.collect::<Result<_>>()?;
            let object = |row: usize| {
                let pairs = fields.iter().zip(&columns).map(|(field, column)| {
                    format!("{}:{}", serde_json::json!(field.name()), column[row])
                });
                format!("{{{}}}", pairs.collect::<Vec<_>>().join(","))
            };
            (0..column.len()).map(object).collect()
        }
        _ => values(column, engine)?.into_iter().map(json_scalar).collect(),
    };
    let nulls = column.logical_nulls();
    let is_valid = |row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
    Ok(texts.into_iter().zip(0..).map(|(text, row)| is_valid(row).then_some(text)).collect())
}

fn json_scalar(value: Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Digits(number) => number.to_string(),
        Value::Exact(number) if number.is_finite() => format!("{number:?}"),
        Value::Exact(number) => format!("\"{number}\""),
        Value::Text(text) => serde_json::json!(text).to_string(),
        _ => "null".into(),
    }
}
