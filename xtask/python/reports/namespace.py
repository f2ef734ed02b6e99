"""Writes before.xml and now.xml: a made-up namespace, a month apart, as oiv would dump it.

Usage: namespace.py DIR plain|hostile

The plain one is for pictures. The hostile one is small, and has 300 users, some of them with names
that would run as code if they were pasted into a page, a script or a spreadsheet.
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from xml.sax.saxutils import escape

DAY = 86_400_000
NOW = int(datetime(2026, 9, 30, 18, tzinfo=UTC).timestamp()) * 1000
KIB, MIB, GIB, TIB = (1024**power for power in range(1, 5))
BLOCK = 512 * MIB
POLICY = "<xattrs><xattr><ns>SYSTEM</ns><name>hsm.block.storage.policy.id</name>{}</xattr></xattrs>"
HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "<!--<script>",
    "`touch pwned`",
    "'.system('touch pwned').'",
    '";system("touch pwned");"',
    "=cmd|' calc'!A0",
    "a\\005c;b_c^d@e&f{g}%s%n#h",
    "two\nlines\tand\\001b;[2J",
    "\u202egpj.exe",
    "日本語 é",
    "long-" * 50,
]

dice = random.Random(1)
ids = count(16385)


@dataclass
class Inode:
    name: str
    owner: str
    mtime: int = NOW - 2000 * DAY
    mode: str = "0750"
    size: int | None = None
    atime: int = 0
    replication: int = 3
    more: str = ""
    deleted: int | None = None
    children: list[Inode] = field(default_factory=list)
    id: int = field(default_factory=lambda: next(ids))

    def folder(self, name: str, owner: str = "", more: str = "", mode: str = "0750") -> Inode:
        self.children.append(Inode(name, owner or self.owner, mode=mode, more=more))
        return self.children[-1]

    def files(
        self, number: int, size: int, time: int, replication: int = 3, more: str = ""
    ) -> None:
        self.mtime = time
        for part in range(number):
            was_read = dice.random() < 0.3
            file = Inode(f"part-{part:05}", self.owner, time, "0640", more=more)
            file.size = int(size * dice.lognormvariate(0, 1)) if dice.random() > 0.03 else 0
            file.atime = time + int((NOW - time) * dice.random() ** 0.3 * was_read)
            file.replication = replication
            self.children.append(file)

    def days(
        self, days: range, number: int, size: int, replication: int = 3, more: str = ""
    ) -> None:
        for ago in days:
            time = NOW - ago * DAY - dice.randrange(DAY * 3 // 4)
            date = datetime.fromtimestamp(time / 1000, UTC)
            busy = (0.4 if date.weekday() > 4 else 1) * dice.uniform(0.6, 1.4) / (1 + ago / 500)
            day = self.folder(f"day={date:%Y-%m-%d}")
            day.files(1 + int(number * busy), size, time, replication, more)


def quota(names: int, space: int) -> str:
    return f"<nsquota>{names}</nsquota><dsquota>{space}</dsquota>"


def acl(*entries: str) -> str:
    return "<acls>" + "".join(f"<acl>{escape(entry)}</acl>" for entry in entries) + "</acls>"


def plain(root: Inode, scale: int) -> None:
    warehouse = root.folder("warehouse", "hive:hadoop")
    for database, owner, tables, size in [
        ("sales", "etl:data", ["orders", "order_lines", "returns", "prices"], 1500 * MIB),
        ("web", "clickstream:data", ["page_views", "sessions", "searches"], 2 * GIB),
        ("finance", "ledger:finance", ["postings", "invoices", "rates"], 600 * MIB),
        ("marketing", "campaigns:analytics", ["sends", "opens", "segments"], 300 * MIB),
    ]:
        rights = acl("group::r-x", "group:audit:r-x") if database == "finance" else ""
        limits = quota(-1, (44 if database == "sales" else 60) * TIB)
        folder = warehouse.folder(f"{database}.db", owner, rights + limits)
        for rank, table in enumerate(tables, 1):
            folder.folder(table).days(range(0, 900 // rank, scale), 8, size // rank)
    raw = root.folder("raw", "ingest:data", quota(60_000, -1))
    for topic, number, size in [
        ("sensors", 90, 40 * KIB),
        ("mobile", 30, MIB),
        ("cdc", 14, 200 * MIB),
    ]:
        raw.folder(topic).days(range(0, 400, scale), number, size)
    archive = root.folder("archive", "backup:ops", POLICY.format("<valHex>02</valHex>"))
    striped = "<blockType>STRIPED</blockType><erasureCodingPolicyId>1</erasureCodingPolicyId>"
    for year in range(1, 7):
        days = range(365 * year, 365 * (year + 1), 7 * scale)
        archive.folder(str(2026 - year)).days(days, 18, 2 * GIB, more=striped)
    homes = root.folder("user", "hdfs:supergroup")
    for rank, user in enumerate(["ml-train", "notebooks", "reporting", "spark", "airflow"], 1):
        home = homes.folder(user, f"{user}:analytics", quota(-1, 10 * TIB))
        for project in ["models", "scratch", "exports"]:
            home.folder(project).days(range(0, 700, 9 * scale), 14, 900 * MIB // rank**2, 2)
    hbase = root.folder("hbase", "hbase:hadoop", POLICY.format("<valHex>0a</valHex>"))
    hbase.folder("data").days(range(0, 60, scale), 25, GIB)
    writer = "<clientName>DFSClient_hb_rs_{0}</clientName><clientMachine>10.0.0.{0}</clientMachine>"
    for server in range(11, 15):
        is_open = f"<file-under-construction>{writer.format(server)}</file-under-construction>"
        hbase.folder(f"wal-{server}").files(1, 90 * MIB, NOW - server * 60_000, more=is_open)
    logs = root.folder("app-logs", "yarn:hadoop", mode="1777")
    logs.days(range(0, 120, scale), 60, 300 * KIB, 2)
    root.folder("tmp", mode="1777").folder("share", "spark:analytics", mode="0777").days(
        range(0, 50, scale), 9, 400 * MIB, 1
    )
    for day in warehouse.children[1].children[1].children[-300 // scale :]:
        day.deleted = NOW - 10 * DAY


def hostile(root: Inode) -> None:
    homes = root.folder("homes")
    for rank, name in enumerate(HOSTILE + [f"user{number}" for number in range(273)], 1):
        more = acl("group::r-x", f"user:{name}:rwx") + quota(100, -1)
        home = homes.folder(name, f"{name}:{name}", more, "0777")
        home.files(2, 4 * GIB // rank, NOW - rank * DAY)
    homes.folder("<").folder("script><script>alert(2)<").folder("script>").files(9, GIB, NOW)


def xml_of(inode: Inode) -> str:
    kind = "DIRECTORY" if inode.size is None else "FILE"
    text = (
        f"<id>{inode.id}</id><type>{kind}</type><name>{escape(inode.name)}</name>"
        f"<mtime>{inode.mtime}</mtime><permission>{escape(inode.owner)}:{inode.mode}</permission>"
    )
    if inode.size is not None:
        size, block = inode.size, BLOCK * (6 if "STRIPED" in inode.more else 1)
        blocks = "".join(
            f"<block><id>{inode.id << 12 | at // block}</id>"
            f"<numBytes>{min(block, size - at)}</numBytes></block>"
            for at in range(0, size, block)
        )
        text += (
            f"<replication>{inode.replication}</replication><atime>{inode.atime}</atime>"
            f"<preferredBlockSize>{BLOCK}</preferredBlockSize><blocks>{blocks}</blocks>"
        )
    return text + inode.more


def dump(root: Inode, time: int) -> Iterator[str]:
    """What is deleted by `time` stays in a snapshot of the root's first child."""
    inodes, lists, diffs = [root], [], []
    for inode in inodes:
        children = [child for child in inode.children if child.mtime <= time]
        inodes += children
        live = [child for child in children if (child.deleted or time + 1) > time]
        if live:
            listed = "".join(f"<child>{child.id}</child>" for child in live)
            lists.append(f"<directory><parent>{inode.id}</parent>{listed}</directory>\n")
        if len(live) < len(children):
            gone = (child.id for child in children if child.deleted)
            diffs.append(
                f"<dirDiffEntry><inodeId>{inode.id}</inodeId><count>1</count><dirDiff>"
                "<snapshotId>0</snapshotId><createdListSize>0</createdListSize>"
                + "".join(f"<deletedInode>{id}</deletedInode>" for id in gone)
                + "</dirDiff></dirDiffEntry>\n"
            )
        inode.atime = inode.atime if inode.atime <= time else inode.mtime
    top = root.children[0]
    yield "<fsimage><version><layoutVersion>-66</layoutVersion></version>\n"
    yield f"<NameSection><namespaceId>7</namespaceId><txid>{time // 20_000}</txid></NameSection>\n"
    yield "<INodeSection>"
    yield from (f"<inode>{xml_of(inode)}</inode>\n" for inode in inodes)
    yield "</INodeSection><SnapshotSection><snapshotCounter>1</snapshotCounter>"
    yield f"<snapshottableDir><dir>{top.id}</dir></snapshottableDir><snapshot><id>0</id>"
    yield f"<root>{xml_of(Inode('quarterly', top.owner, id=top.id))}</root></snapshot>"
    yield "</SnapshotSection><INodeDirectorySection>"
    yield from lists
    yield f"</INodeDirectorySection><SnapshotDiffSection>{''.join(diffs)}</SnapshotDiffSection>"
    yield "</fsimage>\n"


def main(directory: str, kind: str) -> None:
    root = Inode("", "hdfs:supergroup", mode="0755")
    plain(root, 1 if kind == "plain" else 40)
    if kind == "hostile":
        hostile(root)
    for name, time in [("now", NOW), ("before", NOW - 30 * DAY)]:
        Path(directory, f"{name}.xml").write_text("".join(dump(root, time)), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
