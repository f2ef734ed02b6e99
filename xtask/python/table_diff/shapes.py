"""Writes a pair of tables of another shape into DIRECTORY, as src.EXTENSION and dst.EXTENSION.

usage: shapes.py DIRECTORY ROWS SHAPE EXTENSION

The shapes are `plain`, `nested`, `wide`, `all-changed`, and `other-field-order`.
"""

import os
import sys

import duckdb
from generate import ORDER, sides

NESTED = """
    md5(n::VARCHAR) AS _id,
    {{'name': 'user' || hash(n, 1) % 900000, 'home': {{'geo': {{
        'lat': (hash(n, 2) % 18000) / 100, 'lon': (hash(n, 3) % 36000) / 100
    }}}}}} AS buyer,
    [{{
        'sku': 'sku-' || hash(n, item) % 50000,
        'count': (hash(n, item, 1) % 9)::INT + {changed},
        'sizes': [(hash(n, item, size) % 60)::INT FOR size IN range((hash(n, item) % 4)::INT)]
    }} FOR item IN range(1 + (hash(n, 4) % 6)::INT)] AS items
"""

WIDE = "n AS _id, " + ", ".join(
    f"(hash(n, {column}) % {10 ** (1 + column % 7)})::BIGINT + {{changed}} AS c{column}"
    for column in range(100)
)


def main() -> None:
    directory, rows, shape, extension = sys.argv[1:]
    os.chdir(directory)
    columns = {"nested": NESTED, "wide": WIDE}.get(shape, ORDER)
    src, dst = sides(columns, int(rows), "true" if shape == "all-changed" else None)
    if shape == "other-field-order":
        names = [column[0] for column in duckdb.execute(f"DESCRIBE {dst}").fetchall()]
        dst = f"SELECT {', '.join(reversed(names))} FROM ({dst})"
    for name, query in [("src", src), ("dst", dst)]:
        duckdb.sql(f"COPY ({query}) TO '{name}.{extension}'")


if __name__ == "__main__":
    main()
