"""Prints each query in the .sql files of a directory with Spark's answer, as JSON lines.

Usage: spark_answers.py QUERIES, in a directory that holds the exports text/ and typed/.
"""

import json
import math
import re
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

# It is behind UTC, and had summer time until 2019.
ZONE = "America/Sao_Paulo"
SCHEMAS = {"article": "text", "text": "text", "typed": "typed", "expressions": "typed"}


def start() -> Any:
    settings: dict[str, Any] = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        # Hive's rules, which were the default before Spark 4.
        "spark.sql.ansi.enabled": "false",
        "spark.sql.session.timeZone": ZONE,
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
    }
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    for schema, database in [("text", "analyze"), ("typed", "typed")]:
        spark.sql(f"CREATE DATABASE {database}")
        spark.catalog.createTable(f"{database}.fsimage_hdfs", str(Path(schema).absolute()))
        spark.catalog.recoverPartitions(f"{database}.fsimage_hdfs")
    return spark


def plain(value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("nan", "NaN")
    return float(value) if isinstance(value, Decimal) else value


def rows(spark: Any, sql: str) -> list[list[object]]:
    """Times become text and arrays JSON, as fsimage-sql prints them."""
    frame = spark.sql(sql.replace("dataingestao", "odate"))
    frame = frame.toDF(*(f"c{position}" for position in range(len(frame.columns))))
    shown = {"date": "string({})", "timestamp": "string({})"}
    shown |= {"array": "to_json({})", "struct": "to_json({})"}
    columns = [shown.get(kind.split("<")[0], "{}").format(name) for name, kind in frame.dtypes]
    return [[plain(value) for value in row] for row in frame.selectExpr(*columns).collect()]


def queries(path: Path) -> list[str]:
    text = path.read_text(encoding="utf-8")
    if path.stem == "expressions":
        return [f"SELECT {line}" for line in text.splitlines() if line and line[:2] != "--"]
    return [query.strip() for query in text.split(";\n") if query.strip()]


def main() -> None:
    spark = start()
    for name, schema in SCHEMAS.items():
        spark.sql("USE analyze" if schema == "text" else "USE typed")
        for sql in queries(Path(sys.argv[1], f"{name}.sql")):
            answer = {"schema": schema, "zone": ZONE, "sql": sql, "rows": rows(spark, sql)}
            if "LIMIT" in sql and "ORDER BY" not in sql:
                # Any of these would have been as right.
                answer["choices"] = rows(spark, re.sub(r"LIMIT \d+", "", sql))
            print(json.dumps(answer, separators=(",", ":")))
    spark.stop()


if __name__ == "__main__":
    main()
