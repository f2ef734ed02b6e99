"""Counts the differences of two tables keyed by _id, and prints them as JSON.

Each engine joins the keys with a 64-bit hash of each row, which is faster than joining whole rows.
It does not look for duplicate keys.
"""

import argparse
import json

# Neither engine's time includes loading the other.
lazy import duckdb
lazy import polars as pl

NAMES = ["equal", "changed", "only_in_src", "only_in_dst"]


def with_duckdb(src: str, dst: str, fields: list[str], puts: str | None) -> list[int]:
    reader = "read_parquet" if src.endswith(".parquet") else "read_ndjson"
    digest = f"hash({', '.join(fields) or '*COLUMNS(* EXCLUDE (_id))'})"
    side = f"(SELECT {'*' if puts else '_id'}, {digest} AS digest FROM {reader}(?))"
    pairs = f"""
        SELECT s.*, d.digest AS other FROM {side} s FULL JOIN {side} d ON s._id = d._id
    """
    counts = """
        SELECT count(*) FILTER (digest = other), count(*) FILTER (digest <> other),
               count(*) FILTER (other IS NULL), count(*) FILTER (digest IS NULL)
    """
    connection = duckdb.connect(config={"preserve_insertion_order": False})
    connection.execute("SET enable_progress_bar = false")
    if not puts:
        return list(connection.execute(f"{counts} FROM ({pairs})", [src, dst]).fetchall()[0])
    connection.execute(f"CREATE TABLE pairs AS {pairs}", [src, dst])
    differing = "FROM pairs WHERE digest IS DISTINCT FROM other"
    connection.execute(f"COPY ({differing}) TO ? (FORMAT json)", [puts])
    return list(connection.execute(f"{counts} FROM pairs").fetchall()[0])


def with_polars(src: str, dst: str, fields: list[str], puts: str | None) -> list[int]:
    def side(path: str, name: str, kept: pl.Expr) -> pl.LazyFrame:
        table = pl.scan_parquet(path) if path.endswith(".parquet") else pl.scan_ndjson(path)
        return table.select(kept, pl.struct(fields or pl.exclude("_id")).hash().alias(name))

    key, left, right = pl.col("_id"), pl.col("src"), pl.col("dst")
    tests = [left == right, left != right, right.is_null(), left.is_null()]
    joined = side(src, "src", pl.all() if puts else key)
    joined = joined.join(side(dst, "dst", key), on="_id", how="full")
    if puts:
        joined = joined.collect(engine="streaming").lazy()
        joined.filter(left.ne_missing(right)).sink_ndjson(puts)
    counts = joined.select(test.sum().alias(name) for name, test in zip(NAMES, tests, strict=True))
    return list(counts.collect(engine="streaming").row(0))


def main() -> None:
    engines = {"duckdb": with_duckdb, "polars": with_polars}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=engines)
    parser.add_argument("src")
    parser.add_argument("dst")
    parser.add_argument("--fields", nargs="+", default=[], help="needed if their orders differ")
    parser.add_argument("--puts", help="also write the rows that differ to this file, as JSON")
    flags = parser.parse_args()
    counts = engines[flags.engine](flags.src, flags.dst, flags.fields, flags.puts)
    print(json.dumps(dict(zip(NAMES, counts, strict=True))))


if __name__ == "__main__":
    main()
