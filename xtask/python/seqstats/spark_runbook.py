"""Has Spark SQL answer the runbook's query, and write the same records as Parquet.

Usage: spark_runbook.py OUTPUT_DIR JSON_INPUT...

For each input NAME or NAME.EXT it writes NAME.runbook.jsonl, its roll-ups NAME.hourly.jsonl, and the
directory NAME.parquet.
"""

import json
import sys
from pathlib import Path

from pyspark.sql import SparkSession

SCHEMA = (
    "hostname string, server_pid string, sequence bigint, dt string, "
    "http_status string, uri_path string, user_agent string"
)

# The runbook's query for every host, with the process that later tables added to the counter.
QUERY = """
SELECT
    hostname,
    server_pid,
    MIN(sequence)                                                  AS sequence_min,
    MAX(sequence)                                                  AS sequence_max,
    COUNT(*)                                                       AS count_actual,
    MAX(sequence) - MIN(sequence) + 1                              AS count_expected,
    MAX(sequence) - MIN(sequence) + 1 - COUNT(hostname)            AS count_different,
    COUNT(*) - COUNT(DISTINCT sequence)                            AS count_duplicate,
    SUM(if(sequence IS NULL,1,0))                                  AS count_null_sequence,
    ((COUNT(*) / (MAX(sequence) - MIN(sequence) + 1)) - 1) * 100.0 AS percent_different
FROM webrequest
GROUP BY hostname, server_pid
ORDER BY hostname, server_pid
"""

HOURLY = """
SELECT
    SUM(count_actual) AS count_actual,
    SUM(count_expected) AS count_expected,
    SUM(count_null_sequence) AS count_null_sequence,
    SUM(count_duplicate) AS count_duplicate,
    SUM(count_different) + SUM(count_duplicate) AS count_lost,
    ROUND(SUM(count_duplicate) / SUM(count_expected) * 100.0, 8) AS percent_duplicate,
    ROUND((SUM(count_different) + SUM(count_duplicate)) / SUM(count_expected) * 100.0, 8)
        AS percent_lost
FROM {table}
WHERE {condition}
"""


def start_spark() -> SparkSession:
    return (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        # The runbook's query is Hive's, whose rules were the default before Spark 4.
        .config("spark.sql.ansi.enabled", "false")
        .config("spark.sql.shuffle.partitions", "2")
        .getOrCreate()
    )


def json_lines(spark: SparkSession, query: str) -> str:
    return "".join(json.dumps(row.asDict()) + "\n" for row in spark.sql(query).collect())


def main() -> None:
    output = Path(sys.argv[1])
    spark = start_spark()
    for source in map(Path, sys.argv[2:]):
        records = spark.read.schema(SCHEMA).option("mode", "FAILFAST").json(source.as_uri())
        records.createOrReplaceTempView("webrequest")
        (output / f"{source.stem}.runbook.jsonl").write_text(json_lines(spark, QUERY))
        hourly = [
            json_lines(spark, HOURLY.format(table=f"({QUERY})", condition=condition))
            for condition in ["TRUE", "sequence_min <> 0"]
        ]
        (output / f"{source.stem}.hourly.jsonl").write_text("".join(hourly))
        # Small row groups, so that even a small file has several.
        writer = records.write.option("parquet.block.size", 32768)
        writer.parquet((output / f"{source.stem}.parquet").as_uri())
    spark.stop()


if __name__ == "__main__":
    main()
