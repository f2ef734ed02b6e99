use std::fs;

use fsimage::arrow_array::cast::AsArray;
use fsimage::arrow_array::types::Int64Type;
use fsimage::{
    BatchOptions, Batches, Context, Date, ExportOptions, Location, Namespace, TableSchema,
};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::{fixture, open, wide_image};

#[test]
fn batches_have_the_chosen_columns() {
    let context = Context::new();
    let namespace = Namespace::load(&open(fixture("tour/plain.img")).unwrap(), &context).unwrap();
    let batches = |columns: &[&str]| {
        Batches::new(&namespace, &BatchOptions::new().with_columns(columns.to_vec()), &context)
    };
    let first = batches(&["total_files", "path"]).unwrap().iter().next().unwrap().unwrap();
    let files = fsimage::summarize(namespace.image(), &context).unwrap().live.files;
    assert_eq!(first.column(0).as_primitive::<Int64Type>().value(0), files as i64);
    assert_eq!((first.num_columns(), first.column(1).as_string::<i32>().value(0)), (2, "/"));
    assert_eq!(batches(&[]).unwrap().iter().next().unwrap().unwrap().num_rows(), first.num_rows());
    assert!(batches(&["sise"]).unwrap_err().to_string().contains("no column sise"));
}

#[test]
fn an_export_is_cut_into_files_that_hold_every_row() {
    let (image, folder) = (wide_image(12_000), tempfile::tempdir().unwrap());
    let options = ExportOptions::new("north", Date::constant(2026, 3, 1)).with_file_size(1);
    let exported =
        fsimage::export(&image, &Location::local(folder.path()), &options, &Context::new())
            .unwrap();
    assert!(exported.files > 1 && exported.rows == 12_001);

    let mut sizes: Vec<i64> = Vec::new();
    for file in fs::read_dir(exported.partition.path()).unwrap() {
        let reader =
            ParquetRecordBatchReaderBuilder::try_new(fs::File::open(file.unwrap().path()).unwrap());
        for batch in reader.unwrap().build().unwrap() {
            sizes.extend(batch.unwrap()["size"].as_primitive::<Int64Type>().values());
        }
    }
    sizes.sort_unstable();
    assert!(sizes.into_iter().eq([0].into_iter().chain(0..12_000)));
}

#[test]
fn every_column_of_an_export_of_version_1_is_still_written_the_same() {
    let read = |bytes: Vec<u8>| {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        let reader = ParquetRecordBatchReaderBuilder::try_new(file.reopen().unwrap()).unwrap();
        assert_eq!(reader.schema().metadata()["howdah.fsimage.version"], "1");
        reader.build().unwrap().next().unwrap().unwrap()
    };
    let image = open(fixture("export-v1/source.img")).unwrap();
    for (schema, name) in [(TableSchema::Typed, "typed"), (TableSchema::Text, "text")] {
        let folder = tempfile::tempdir().unwrap();
        let options = ExportOptions::new("north", Date::constant(2026, 3, 1)).with_schema(schema);
        let (table, context) = (Location::local(folder.path()), Context::new().with_threads(1));
        let partition = fsimage::export(&image, &table, &options, &context).unwrap().partition;
        let today = read(partition.join("part-00000-000.snappy.parquet").read(u64::MAX).unwrap());
        let kept = read(fixture(&format!("export-v1/{name}.parquet")));
        assert_eq!(today.num_rows(), kept.num_rows());
        for row in (0..kept.num_rows()).map(|row| kept.slice(row, 1)) {
            let mut rows = (0..today.num_rows()).map(|row| today.slice(row, 1));
            let same = rows.find(|other| other["id"].eq(&row["id"])).unwrap();
            for (field, column) in row.schema().fields().iter().zip(row.columns()) {
                assert_eq!(&same[field.name().as_str()], column, "{name}: {}", field.name());
            }
        }
    }
}
