"""Has Spark SQL answer the runbook's query for Parquet without processes, and prints JSON lines.

Usage: spark-submit spark_rival.py URI
"""

import sys

from pyspark.sql import SparkSession
from spark_runbook import QUERY, json_lines


def main() -> None:
    spark = SparkSession.builder.getOrCreate()
    records = spark.read.parquet(sys.argv[1]).selectExpr("*", "CAST(NULL AS string) AS server_pid")
    records.createOrReplaceTempView("webrequest")
    print(json_lines(spark, QUERY), end="")
    spark.stop()


if __name__ == "__main__":
    main()
