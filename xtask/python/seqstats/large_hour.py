"""Has DuckDB write a large hour of web requests from 64 hosts, or from 10,000.

Usage: large_hour.py SHAPE RECORDS DIRECTORY

The shapes are parquet, many-hosts and heavy-loss in Parquet, and keys-first, keys-sorted, gzip and
one-gzip in JSON.

Records go to the files at random, and one in twenty is a few seconds late. One host in eight loses
a record in a thousand, one in eight repeats as many, and one restarts. Addresses, titles, queries
and browsers vary from record to record, so gzip shrinks the JSON only about eightfold.
"""

import sys

import duckdb

PARTITIONS = 12

KEYS = {
    "hostname": "'cp' || (1001 + host) || '.eqiad.wmnet'",
    "sequence": "turn + if(host = 5 AND turn >= turns // 2, -(turns // 2), 1000003 * (host + 999))",
    "dt": "strftime(TIMESTAMP '2026-03-01 10:00:00' + to_seconds(second), '%Y-%m-%dT%H:%M:%SZ')",
}
SHORT_FIELDS = {
    "http_status": "['200', '200', '304', '404'][1 + dice % 4]",
    "response_size": "dice % 90000",
}
LONG_FIELDS = {
    "time_firstbyte": "(dice % 99991) / 1000000",
    "ip": "if(dice % 7 < 2, '2001:db8:' || token(dice, 1, 4) || '::' || token(dice, 2, 4), "
    "concat_ws('.', 10, dice % 251, dice % 241, dice % 239))",
    "cache_status": "['hit-front', 'hit-local', 'miss', 'pass'][1 + dice // 7 % 4]",
    "http_method": "'GET'",
    "uri_host": "['en', 'de', 'ja', 'fr', 'es'][1 + dice % 5] || '.wikipedia.org'",
    "uri_path": "'/wiki/' || title(dice, 3)",
    "uri_query": "if(dice % 3 = 0, '?title=' || title(dice, 4) || '&v=' || token(dice, 5, 9), '')",
    "content_type": "'text/html; charset=UTF-8'",
    "referer": "if(dice % 11 < 4, '-', 'https://en.wikipedia.org/wiki/' || title(dice, 6))",
    "user_agent": "'Mozilla/5.0 (' || ['Windows NT 10.0; Win64; x64', 'X11; Linux x86_64', "
    "'Linux; Android ' || 9 + dice % 7 || '; SM-' || token(dice % 499, 7, 5)][1 + dice // 13 % 3] "
    "|| ') AppleWebKit/537.36 (KHTML, like Gecko) Chrome/' || 110 + dice % 23 || '.0.' "
    "|| 6000 + dice % 89 || '.' || dice % 97 || ' Safari/537.36'",
    "accept_language": "['en-US,en;q=0.9', 'de-DE,de;q=0.9', 'ja'][1 + dice // 11 % 3]",
    "x_analytics": "'WMF-Last-Access=' || 10 + dice % 19 || '-Feb-2026;https=1;client_port=' "
    "|| dice % 65521 || ';page_id=' || dice % 70000027 || ';id=' || token(dice, 8, 32)",
    "range": "'-'",
    "x_cache": "'cp' || (1001 + host) || ' hit/' || dice % 13",
    "accept": "'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8'",
    "backend": "'ATS/9.2.5'",
    "tls": "'vers=TLSv1.3;keyx=X25519;auth=ECDSA;ciph=AES-256-GCM-SHA384;prot=h2'",
    "ch_ua": "'\"Chromium\";v=\"' || 110 + dice % 23 || '\"'",
    "ch_ua_mobile": "'?0'",
    "ch_ua_platform": "'\"Windows\"'",
}

MACROS = """
CREATE MACRO token(dice, salt, size) AS left(md5((dice * 16 + salt)::VARCHAR), size);
CREATE MACRO title(dice, salt) AS
    translate(token(dice, salt, 8 + dice // salt % 24), '0123456789', 'inorstul_m');
"""

RECORDS = """
SELECT {columns} FROM (
    SELECT *, greatest(0, turn * 3600 // turns - if(dice % 20 = 0, dice // 20 % 5, 0)) AS second,
        unnest(range(if(dice % 1000 = 1, [0, 2, 1, 1, 1, 1, 1, 1][1 + host % 8], 1)))
    FROM (
        SELECT i // {hosts} AS turn, {records} // {hosts} AS turns,
            ((i + hash(i // {hosts}) % {hosts}) % {hosts})::BIGINT AS host,
            (hash(i + {records}) >> 16)::BIGINT AS dice
        FROM range({records}) AS numbers(i)
        WHERE hash(i) % {files} = {file} {loss}
    )
)
"""


def main() -> None:
    shape, records, directory = sys.argv[1:]
    is_parquet = shape in ("parquet", "many-hosts", "heavy-loss")
    hosts = 10_000 if shape == "many-hosts" else 64
    loss = "AND hash(i, 1) % 10 >= 3" if shape == "heavy-loss" else ""
    fields = KEYS | SHORT_FIELDS | ({} if is_parquet else LONG_FIELDS)
    names = sorted(fields) if shape == "keys-sorted" else list(fields)
    columns = ", ".join(f'{fields[name]} AS "{name}"' for name in names)
    files, extension, options = {
        "parquet": (PARTITIONS, "parquet", "FORMAT parquet, ROW_GROUP_SIZE 1000000"),
        "gzip": (PARTITIONS, "json.gz", "FORMAT json, COMPRESSION gzip"),
        "one-gzip": (1, "json.gz", "FORMAT json, COMPRESSION gzip"),
    }.get("parquet" if is_parquet else shape, (1, "json", "FORMAT json"))
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute(MACROS)
    for file in range(files):
        query = RECORDS.format(
            columns=columns, hosts=hosts, records=int(records), files=files, file=file, loss=loss
        )
        duckdb.execute(f"COPY ({query}) TO ? ({options})", [f"{directory}/part-{file}.{extension}"])


if __name__ == "__main__":
    main()
