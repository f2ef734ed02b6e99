//! The engine on a table that makes up its rows and notes what it is asked for.

#![allow(clippy::unwrap_used, reason = "these are tests")]

use std::assert_matches;
use std::sync::{Arc, Mutex};

use histo::HiveHistogram;
use hive_sql::arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use hive_sql::arrow::datatypes::SchemaRef;
use hive_sql::{BatchIter, Context, Engine, Error, Partitions, Result, Scan, Table, TimeZone};

const DAYS: [&str; 3] = ["mon", "tue", "wed"];
const SPLIT_ROWS: i64 = 1000;

/// `n` counts the rows, `mixed` is all numbers in another order, and `label` is `mixed` as long text.
#[derive(Debug)]
struct Numbers {
    splits_a_day: usize,
    partitions: Partitions,
    /// The columns and the partitions of each scan.
    asked: Mutex<Vec<(Vec<usize>, Vec<usize>)>>,
}

fn mixed(n: i64) -> i64 {
    n * 7919 % 1_000_003
}

fn split_rows(split: usize) -> RecordBatch {
    let rows = split as i64 * SPLIT_ROWS..(split as i64 + 1) * SPLIT_ROWS;
    let labels = rows.clone().map(|n| format!("{:0100}", mixed(n)));
    RecordBatch::try_from_iter([
        ("n", Arc::new(Int64Array::from_iter_values(rows.clone())) as ArrayRef),
        ("mixed", Arc::new(Int64Array::from_iter_values(rows.map(mixed)))),
        ("label", Arc::new(StringArray::from_iter_values(labels))),
    ])
    .unwrap()
}

impl Table for Numbers {
    fn schema(&self) -> SchemaRef {
        split_rows(0).schema()
    }

    fn partitions(&self) -> &Partitions {
        &self.partitions
    }

    fn scan(&self, columns: &[usize], days: &[usize], _: &Context) -> Result<Box<dyn Scan>> {
        self.asked.lock().unwrap().push((columns.to_vec(), days.to_vec()));
        let count = self.splits_a_day;
        let splits = days.iter().flat_map(|&day| (0..count).map(move |at| (day, day * count + at)));
        Ok(Box::new(NumbersScan { columns: columns.to_vec(), splits: splits.collect() }))
    }
}

struct NumbersScan {
    columns: Vec<usize>,
    splits: Vec<(usize, usize)>,
}

impl Scan for NumbersScan {
    fn plan(&self) -> Vec<usize> {
        self.splits.iter().map(|(day, _)| *day).collect()
    }

    fn read(&self, split: usize) -> Result<BatchIter> {
        Ok(Box::new([Ok(split_rows(self.splits[split].1).project(&self.columns)?)].into_iter()))
    }
}

fn engine_with(splits_a_day: usize, context: &Context) -> (Engine, Arc<Numbers>) {
    let values = DAYS.map(|day| vec![Some(day.to_owned())]).into();
    let partitions = Partitions { keys: vec!["day".into()], values };
    let table = Arc::new(Numbers { splits_a_day, partitions, asked: Mutex::default() });
    let mut engine = Engine::new(TimeZone::UTC, context).unwrap();
    engine.register("t", table.clone());
    (engine, table)
}

/// The first column, as text.
fn answer(engine: &Engine, sql: &str) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for batch in engine.run(&hive_sql::parse(sql)?[0])? {
        let column = engine.to_text(batch?.column(0))?;
        texts.extend(column.iter().map(|text| text.unwrap_or("NULL").to_owned()));
    }
    Ok(texts)
}

#[test]
fn only_the_columns_and_partitions_that_a_query_needs_are_read() {
    let (engine, table) = engine_with(2, &Context::new());
    for (sql, expected, columns, days) in [
        ("SELECT count(*) FROM t", "6000", vec![], vec![0, 1, 2]),
        ("SELECT min(n) FROM t WHERE `DAY` = 'tue'", "2000", vec![0], vec![1]),
        (
            "SELECT max(day) FROM t WHERE ucase(day) <> 'WED' AND mixed > 0",
            "tue",
            vec![1],
            vec![0, 1],
        ),
        ("SELECT count(*) FROM t WHERE day = 'wed' OR n = 0", "2001", vec![0], vec![0, 1, 2]),
        (
            "SELECT count(x) FROM t LATERAL VIEW explode(array(n, 1)) v AS x WHERE day = 'mon'",
            "4000",
            vec![0],
            vec![0],
        ),
    ] {
        assert_eq!(answer(&engine, sql).unwrap(), [expected], "{sql}");
        assert_eq!(table.asked.lock().unwrap().pop(), Some((columns, days)), "{sql}");
    }
    assert_eq!(answer(&engine, "SELECT count(n) FROM t WHERE day = 'sun'").unwrap(), ["0"]);
    assert_eq!(table.asked.lock().unwrap().pop(), None);
}

#[test]
fn what_shows_the_order_of_rows_does_not_depend_on_the_threads() {
    let mut histogram = HiveHistogram::new(9).unwrap();
    histogram.extend((0..30 * SPLIT_ROWS).map(|n| mixed(n) as f64));
    let centres: Vec<_> = histogram.bins().iter().map(|bin| format!("{:?}", bin.centre)).collect();
    let thousands: Vec<_> = (0..30).map(|n| (n * 1000).to_string()).collect();
    for threads in [1, 2, 7] {
        let (engine, _) = engine_with(10, &Context::new().with_threads(threads));
        let sql = "SELECT bin.x FROM (SELECT histogram_numeric(mixed / 1, 9) AS bins FROM t) h \
                   LATERAL VIEW explode(bins) v AS bin";
        assert_eq!(answer(&engine, sql).unwrap(), centres);
        assert_eq!(answer(&engine, "SELECT n FROM t WHERE n % 1000 = 0").unwrap(), thousands);
        let sql = "SELECT n DIV 1000 * 1000 FROM t GROUP BY 1 LIMIT 4";
        assert_eq!(answer(&engine, sql).unwrap(), thousands[..4]);
    }
}

/// 18 MB of labels, and queries that hold all of them.
const LARGE_SPLITS: usize = 60;
const HUNGRY: [&str; 3] = [
    "SELECT label FROM t ORDER BY label",
    "SELECT count(*) FROM (SELECT label, count(*) FROM t GROUP BY label)",
    "SELECT count(*) FROM t a JOIN t b ON a.label = b.label",
];

#[test]
fn sorting_grouping_and_joining_spill() {
    let folder = tempfile::tempdir().unwrap();
    let tight = Context::new().with_threads(2).with_memory(16 << 20);
    let (spilling, _) = engine_with(LARGE_SPLITS, &tight.clone().with_temp_dir(folder.path()));
    let (stuck, _) = engine_with(LARGE_SPLITS, &tight.with_temp_dir(folder.path().join("absent")));
    let mut labels: Vec<_> = (0..180_000).map(|n| format!("{:0100}", mixed(n))).collect();
    labels.sort();
    for (sql, expected) in
        HUNGRY.into_iter().zip([labels, vec!["180000".into()], vec!["180000".into()]])
    {
        assert!(answer(&spilling, sql).unwrap() == expected, "{sql}");
        let error = answer(&stuck, sql).unwrap_err().to_string();
        assert!(error.starts_with("cannot spill to") && error.contains("absent"), "{error}");
    }
}

#[test]
fn what_cannot_spill_is_refused_at_the_limit() {
    let (engine, _) = engine_with(LARGE_SPLITS, &Context::new().with_memory(4 << 20));
    let result = answer(&engine, "SELECT size(collect_list(label)) FROM t");
    assert_matches!(result, Err(Error::OutOfMemory(_)));
}

#[test]
fn a_cancelled_query_ends_in_an_error_and_the_next_one_runs() {
    let context = Context::new().with_threads(1);
    let (engine, _) = engine_with(1, &context);
    let endless = hive_sql::parse("SELECT sum(value) FROM range(1000000000000000)").unwrap();
    let mut rows = engine.run(&endless[0]).unwrap();
    context.cancel_token().cancel();
    assert_matches!(rows.next(), Some(Err(Error::Cancelled)));
    context.cancel_token().reset();
    assert_eq!(answer(&engine, "SELECT count(*) FROM t").unwrap(), ["3000"]);
}

#[test]
fn numbers_and_times_survive_a_round_trip_through_text() {
    let (engine, _) = engine_with(1, &Context::new());
    for (value, kind) in [
        ("(mixed - 500000) * n * n * 99991", "bigint"),
        ("(mixed - 500000) / 7 * pow(10, n % 60 - 30)", "double"),
        ("timestamp_millis((mixed - 500000) * n * 999983 + n)", "timestamp"),
        ("date_add('1970-01-01', mixed - 500000)", "date"),
    ] {
        let sql = format!(
            "SELECT count(*) FROM t WHERE cast(cast({value} AS string) AS {kind}) = {value}"
        );
        assert_eq!(answer(&engine, &sql).unwrap(), ["3000"], "{kind}");
    }
}

#[test]
fn mangled_queries_give_an_answer_or_an_error_and_never_a_panic() {
    let (engine, _) = engine_with(1, &Context::new().with_threads(1));
    let words: Vec<_> =
        "SELECT substr ( label , - 3 , n ) , round ( mixed / n , - 9223372036854775807 ) , \
        date_format ( cast ( n AS timestamp ) , 'yy' ) , split ( day , '' ) [ n ] , \
        if ( x > '1' , NULL , date_add ( '9999-12-31' , n ) ) \
        FROM t LATERAL VIEW explode ( array ( n , 0 ) ) v AS x WHERE day = 'mon' LIMIT 5"
            .split_whitespace()
            .collect();
    assert_eq!(answer(&engine, &words.join(" ")).unwrap().len(), 5);
    let (mut dice, mut answered) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..600 {
        let mut mangled = words.clone();
        mangled[dice.usize(..words.len())] = words[dice.usize(..words.len())];
        let sql = mangled.join(" ");
        match answer(&engine, &sql) {
            Ok(_) => answered += 1,
            Err(error) => assert!(!error.to_string().contains("panic"), "{sql}\n{error}"),
        }
    }
    assert!(answered > 10, "{answered}");
}
