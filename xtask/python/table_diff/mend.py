"""Mends a table keyed by _id with DuckDB, which writes it anew and checks nothing.

usage: mend.py SRC DST PATCH            writes the rows that DST lacks or must lose to PATCH
       mend.py --apply DST PATCH MENDED
"""

import sys

import duckdb


def write_patch(src: str, dst: str, patch: str) -> None:
    puts = f"SELECT *, true AS is_put FROM (FROM '{src}' EXCEPT FROM '{dst}')"
    deletes = f"SELECT _id, false AS is_put FROM '{dst}' ANTI JOIN '{src}' USING (_id)"
    duckdb.sql(f"COPY ({puts} UNION ALL BY NAME {deletes}) TO '{patch}'")


def apply(dst: str, patch: str, mended: str) -> None:
    kept = f"FROM '{dst}' ANTI JOIN '{patch}' USING (_id)"
    puts = f"SELECT * EXCLUDE (is_put) FROM '{patch}' WHERE is_put"
    duckdb.sql("SET preserve_insertion_order = false")
    duckdb.sql(f"COPY ({kept} UNION ALL {puts}) TO '{mended}'")


if __name__ == "__main__":
    # They go into SQL as string literals.
    paths = [path.replace("'", "''") for path in sys.argv[-3:]]
    (apply if sys.argv[1] == "--apply" else write_patch)(*paths)
