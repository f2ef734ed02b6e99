"""The runbook's query in DuckDB or Polars, printed as one JSON object for each host.

Usage: rivals.py duckdb|polars parquet|json DIRECTORY

Each is told the two columns and their types, so that it parses no more than it must.
"""

import json
import sys
from typing import Any

# Neither engine's time includes loading the other.
lazy import duckdb
lazy import polars as pl

QUERY = """
SELECT
    hostname,
    min(sequence) AS sequence_min,
    max(sequence) AS sequence_max,
    count(*) AS count_actual,
    max(sequence) - min(sequence) + 1 AS count_expected,
    max(sequence) - min(sequence) + 1 - count(*) AS count_different,
    count(*) - count(DISTINCT sequence) AS count_duplicate,
    count(*) - count(sequence) AS count_null_sequence
FROM {source}
GROUP BY hostname
ORDER BY hostname
"""


def with_duckdb(kind: str, files: str) -> list[dict[str, Any]]:
    source = {
        "parquet": "read_parquet(?)",
        "json": "read_ndjson(?, columns = {hostname: 'VARCHAR', sequence: 'BIGINT'})",
    }[kind]
    duckdb.execute("SET enable_progress_bar = false")
    result = duckdb.execute(QUERY.format(source=source), [files])
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def with_polars(kind: str, files: str) -> list[dict[str, Any]]:
    if kind == "parquet":
        records = pl.scan_parquet(files)
    else:
        records = pl.scan_ndjson(files, schema={"hostname": pl.String, "sequence": pl.Int64})
    sequence, rows = pl.col("sequence"), pl.len().cast(pl.Int64)
    expected = sequence.max() - sequence.min() + 1
    hosts = records.group_by("hostname").agg(
        sequence_min=sequence.min(),
        sequence_max=sequence.max(),
        count_actual=rows,
        count_expected=expected,
        count_different=expected - rows,
        count_duplicate=rows - sequence.n_unique() + (sequence.null_count() > 0),
        count_null_sequence=sequence.null_count(),
    )
    return hosts.sort("hostname").collect().to_dicts()


def main() -> None:
    engine, kind, directory = sys.argv[1:]
    for row in {"duckdb": with_duckdb, "polars": with_polars}[engine](kind, f"{directory}/*"):
        print(json.dumps(row))


if __name__ == "__main__":
    main()
