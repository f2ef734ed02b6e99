"""Writes the benchmark's tables into DIRECTORY: src, dst and dst shuffled, as Parquet.

usage: generate.py DIRECTORY ROWS [json]

With `json`, each is also written as JSON lines.
"""

import os
import sys

import duckdb

ORDER = """
    'order-' || lpad(n::VARCHAR, 10, '0') AS _id,
    'customer-' || (hash(n, 1) % 900000) AS customer,
    'user' || (hash(n, 2) % 900000) || '@example.org' AS email,
    ['new', 'paid', 'packed', 'shipped', 'returned'][1 + (hash(n, 3) % 5)::INT] AS status,
    (hash(n, 4) % 40)::BIGINT + {changed} AS quantity,
    (hash(n, 5) % 100000) / 100 AS price,
    hash(n, 6) % 7 = 0 AS gift,
    1700000000000 + n * 250 AS created,
    {{'city': 'city-' || (hash(n, 7) % 2000), 'zip': (hash(n, 8) % 99999)::INT}} AS address,
    ['tag' || (hash(n, 9) % 50), 'tag' || (hash(n, 10) % 50)] AS tags,
    CASE WHEN hash(n, 11) % 10 > 0 THEN md5(n::VARCHAR) END AS note
"""


def sides(columns: str, rows: int, is_changed: str | None = None) -> tuple[str, str]:
    """The queries of src and dst. Of 10,000 rows each lacks one, and by default ten are changed."""
    changed = f"({is_changed or 'n % 1000 = 500'})::INT"
    query = f"SELECT {columns} FROM range({rows}) t(n) WHERE n % 10000 <> {{lacking}}"
    return query.format(changed=0, lacking=1234), query.format(changed=changed, lacking=7777)


def main() -> None:
    directory, rows = sys.argv[1], int(sys.argv[2])
    os.chdir(directory)
    src, dst = sides(ORDER, rows)
    shuffled = "SELECT * FROM 'dst.parquet' ORDER BY hash(_id)"
    for name, query in [("src", src), ("dst", dst), ("shuffled", shuffled)]:
        duckdb.sql(f"COPY ({query}) TO '{name}.parquet'")
        if "json" in sys.argv[3:]:
            duckdb.sql(f"COPY (FROM '{name}.parquet') TO '{name}.json'")


if __name__ == "__main__":
    main()
