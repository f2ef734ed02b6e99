// The Java side of the tests of a secured cluster, run as its superuser. NAME starts the names of
// the tables, and names a directory in HDFS.
//
// `fill NAME FIXTURES` makes them. `check NAME LOCAL` fails unless the replica equals its
// original, and copies `out` from the directory to LOCAL.

import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.mob.MobUtils;
import org.apache.hadoop.hbase.security.access.*;

final int ROWS = 500;
final byte[] FAMILY = {'m'};
final byte[] COLUMN = {'q'};

final Configuration conf = HBaseConfiguration.create();

void main(String[] arguments) throws Throwable {
  String name = arguments[1];
  Path home = new Path("/" + name);
  Path local = new Path(arguments[2]);
  FileSystem hdfs = FileSystem.get(conf);
  try (Connection hbase = ConnectionFactory.createConnection(conf)) {
    if (arguments[0].equals("fill")) {
      fillFiles(hdfs, home, local);
      fillTables(hdfs, hbase, name);
    } else {
      hdfs.copyToLocalFile(false, new Path(home, "out"), local, true);
      requireEqual(hbase.getTable(TableName.valueOf(name + "orders")), hbase.getTable(TableName.valueOf(name + "replica")));
    }
  }
}

/** Others may not read the inputs, nor list the MOB directories of two tables. */
void fillFiles(FileSystem hdfs, Path home, Path fixtures) throws Exception {
  FileSystem local = FileSystem.getLocal(conf).getRawFileSystem();
  List<String> paths = new ArrayList<>(List.of("fsimage/tour/plain.img", "seqstats/gzip"));
  paths.addAll(List.of("table-diff/orders.json", "table-diff/replica.parquet"));
  paths.add("hbase/root/archive/data/default/origin");
  for (String table : List.of("default/photos", "default/origin", "media/clone.of-origin")) {
    paths.addAll(List.of("hbase/root/data/" + table, "hbase/root/mobdir/data/" + table));
  }
  for (String path : paths) {
    FileUtil.copy(local, new Path(fixtures, path), hdfs, new Path(home, path), false, conf);
  }
  hdfs.mkdirs(new Path(home, "out"));
  hdfs.setOwner(new Path(home, "out"), "operator", null);
  restrict(hdfs, new Path(home, "{fsimage,seqstats,table-diff}"), "700");
  restrict(hdfs, new Path(home, "hbase/root/mobdir/data/default/photos/*/m"), "700");
  // A name can be looked up in it, but its links cannot be listed.
  restrict(hdfs, new Path(home, "hbase/root/mobdir/data/media/clone.of-origin/*/m"), "711");
}

void restrict(FileSystem hdfs, Path pattern, String mode) throws Exception {
  for (var status : hdfs.globStatus(pattern)) {
    hdfs.setOwner(status.getPath(), "operator", null);
    hdfs.setPermission(status.getPath(), new FsPermission(mode));
  }
}

/** `orders` has rows, some of them larger than SASL's buffer; `replica` none; `photos` has lost a file. */
void fillTables(FileSystem hdfs, Connection hbase, String name) throws Throwable {
  Admin admin = hbase.getAdmin();
  while (!admin.tableExists(AccessControlClient.ACL_TABLE_NAME)) {
    Thread.sleep(200);
  }
  for (String suffix : List.of("orders", "replica", "photos")) {
    var family = ColumnFamilyDescriptorBuilder.newBuilder(FAMILY).setMobEnabled(suffix.equals("photos")).setMobThreshold(4);
    admin.createTable(TableDescriptorBuilder.newBuilder(TableName.valueOf(name + suffix)).setColumnFamily(family.build()).build());
  }
  List<Put> puts = new ArrayList<>();
  for (int i = 0; i < ROWS; i++) {
    byte[] value = ("confidential " + i).repeat(i < 200 && i % 20 == 7 ? 10_000 : 1).getBytes(StandardCharsets.UTF_8);
    puts.add(new Put("row%03d".formatted(i).getBytes(StandardCharsets.UTF_8)).addColumn(FAMILY, COLUMN, 1000, value));
  }
  hbase.getTable(TableName.valueOf(name + "orders")).put(puts);

  TableName photos = TableName.valueOf(name + "photos");
  hbase.getTable(photos).put(puts.subList(0, 3));
  admin.flush(photos);
  hdfs.delete(hdfs.listStatus(MobUtils.getMobFamilyPath(conf, photos, "m"))[0].getPath(), false);
  hbase.getTable(photos).put(puts.subList(3, ROWS));
  admin.flush(photos);

  // A secured HBase keeps these to itself.
  for (var status : hdfs.listStatus(new Path(conf.get("hbase.rootdir")))) {
    hdfs.setPermission(status.getPath(), new FsPermission("755"));
  }
  grant(admin, "operator", Permission.Action.READ, Permission.Action.WRITE, Permission.Action.CREATE);
  // This lets it see that a table is there, and nothing in it.
  grant(admin, "stranger", Permission.Action.CREATE);
}

void grant(Admin admin, String user, Permission.Action... actions) throws Exception {
  admin.grant(new UserPermission(user, Permission.newBuilder().withActions(actions).build()), false);
}

void requireEqual(Table original, Table replica) throws Exception {
  ResultScanner copies = replica.getScanner(new Scan());
  for (Result row : original.getScanner(new Scan())) {
    Result.compareResults(row, copies.next());
  }
  if (copies.next() != null) {
    throw new IllegalStateException("the replica has more rows");
  }
}
