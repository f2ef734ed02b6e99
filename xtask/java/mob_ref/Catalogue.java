import java.io.IOException;
import java.util.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Makes one small table for each thing that a reader must get right, as fixtures/hbase/README.md
 * lists them. Writes HBase's answers and a copy of the tables' files to DIRECTORY.
 */
public final class Catalogue {
  private final HBase hbase;
  private final List<Workload> tables = Collections.synchronizedList(new ArrayList<>());

  private Catalogue(HBase hbase) {
    this.hbase = hbase;
  }

  public static void main(String[] arguments) throws Exception {
    try (HBase hbase = new HBase()) {
      Catalogue catalogue = new Catalogue(hbase);
      HBase.inParallel(List.of(
          catalogue::expiring, catalogue::photos, catalogue::formats, catalogue::split, catalogue::merged,
          catalogue::cloned, catalogue::restored, catalogue::survivor, catalogue::damaged, catalogue::rotten));
      catalogue.compacted();
      catalogue.copyTo(new Path(arguments[0]));
      for (Workload table : catalogue.tables) {
        if (hbase.admin.tableExists(table.name)) {
          Answers.write(hbase, java.nio.file.Path.of(arguments[0], "answers"), table.name);
        }
      }
    }
  }

  private Workload table(String name) throws IOException {
    Workload table = new Workload(hbase, name, name.hashCode());
    tables.add(table);
    return table;
  }

  private Workload simpleTable(String name) throws IOException {
    return table(name).create(Workload.mobFamily("m", 2));
  }

  private void photos() throws Exception {
    Workload table = simpleTable("photos");
    for (int day = 1; day <= 3; day++) {
      List<Put> puts = new ArrayList<>();
      for (int number = 1; number <= 4; number++) {
        byte[] row = Bytes.toBytes(String.format("2026-03-%02d/%04d.jpg", day, number));
        puts.add(table.put(row, "m", "image", Workload.EPOCH, 60 * number));
      }
      table.write(puts).flush();
    }
    Damage damage = new Damage(table);
    damage.delete(damage.list(damage.live).get(1));
    table.snapshot("final");
    simpleTable("empty");
  }

  private void formats() throws Exception {
    Workload table = table("formats").create(
        format(DataBlockEncoding.NONE, Algorithm.GZ),
        format(DataBlockEncoding.PREFIX, Algorithm.SNAPPY).setCompressTags(false),
        format(DataBlockEncoding.DIFF, Algorithm.LZ4),
        format(DataBlockEncoding.FAST_DIFF, Algorithm.NONE),
        format(DataBlockEncoding.ROW_INDEX_V1, Algorithm.ZSTD),
        Workload.plainFamily("tags").setDataBlockEncoding(DataBlockEncoding.PREFIX).setBlocksize(65536));
    table.mutate(45);
    // More distinct tags than the dictionary of a block has room for. Each column names its own.
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < 330; i++) {
      int lifetime = table.random.nextInt(200);
      puts.add(table.put(Bytes.toBytes("t" + i), "tags", "ttl" + lifetime, Workload.EPOCH, 1).setTTL(lifetime));
    }
    table.write(puts).flush();
  }

  /** Tiny blocks give even a small file an index of several levels. */
  private static ColumnFamilyDescriptorBuilder format(DataBlockEncoding encoding, Algorithm codec) {
    return Workload.mobFamily((encoding + "-" + codec).toLowerCase(Locale.ROOT), 2)
        .setDataBlockEncoding(encoding)
        .setCompressionType(codec)
        .setCompressTags(true)
        .setBlocksize(encoding == DataBlockEncoding.NONE ? 100 : 600)
        .setConfiguration("hfile.index.block.max.size", "64")
        .setConfiguration("hfile.index.block.min.entries", "2");
  }

  /** A flush drops what has expired, so the TTLs must end after it. */
  private void expiring() throws Exception {
    Workload table = table("expiring").create(Workload.mobFamily("m", 3), Workload.mobFamily("min", 3));
    List<Put> puts = new ArrayList<>();
    long now = System.currentTimeMillis();
    for (String family : List.of("m", "min")) {
      for (int number = 0; number < 8; number++) {
        byte[] row = Workload.row(number);
        puts.add(table.put(row, family, "q", 1_000_000_000_000L, 30));
        if (number % 2 == 1) puts.add(table.put(row, family, "q", 1_000_000_000_001L, 40));
        if (number / 2 % 2 == 1) puts.add(table.put(row, family, "q", now, 50).setTTL(9000));
        if (number / 4 == 1) puts.add(table.put(row, family, "q", Workload.EPOCH, 60));
      }
    }
    table.write(puts).flush();
    table.alter("m", family -> family.setTimeToLive(86_400));
    table.alter("min", family -> family.setTimeToLive(86_400).setMinVersions(1));
    Thread.sleep(Math.max(0, now + 9000 - System.currentTimeMillis()));
  }

  private void split() throws Exception {
    table("split").create("FILE", Workload.mobFamily("m", 2), Workload.plainFamily("plain"))
        .mutate(70).flush().bulkLoad(30).mutate(40).flush().splitAt(10).mutate(8).flush().snapshot("final");
  }

  private void merged() throws Exception {
    simpleTable("merged").splitAt(8).mutate(60).flush().merge().mutate(40).flush().snapshot("final");
  }

  private void cloned() throws Exception {
    Workload origin = simpleTable("origin").fill(0, 4, 30).fill(4, 8, 30).snapshot("final");
    Workload clone = table("media:clone.of-origin").cloneOf(origin, "final");
    Damage damage = new Damage(clone);
    damage.delete(damage.list(damage.live).get(0));
    clone.snapshot("final");
  }

  private void restored() throws Exception {
    Workload restored = simpleTable("restored").fill(0, 4, 30).snapshot("final");
    restored.drop().cloneOf(restored, "final");
  }

  private void survivor() throws Exception {
    Workload survivor = table("survivor");
    Workload gone = simpleTable("media:gone").fill(0, 4, 30).fill(4, 8, 30).fill(8, 12, 30).fill(12, 14, 30).snapshot("once");
    survivor.cloneOf(gone, "once");
    Damage damage = new Damage(gone);
    List<Path> files = damage.list(damage.live);
    gone.drop();
    hbase.admin.deleteSnapshot(gone.snapshotName("once"));
    damage.delete(new Path(damage.archive, files.get(0).getName()));
    Path unprotected = new Path(damage.archive, files.get(1).getName());
    damage.spare(unprotected);
    damage.delete(damage.backReferences(unprotected));
    // As after a copy under a new table name: the cells still send a region server to the old one.
    hbase.fs.rename(new Path(damage.archive, files.get(2).getName()), new Damage(survivor).live);
  }

  private void damaged() throws Exception {
    Workload table = simpleTable("damaged");
    for (int first = 0; first < 12; first += 3) {
      table.fill(first, first + 3, 30);
    }
    Damage damage = new Damage(table);
    List<Path> files = damage.list(damage.live);
    damage.cutInHalf(files.get(0));
    damage.archive(files.get(1));
    damage.archiveForAnotherTable(files.get(2));
  }

  private void rotten() throws Exception {
    // Each of these values fills a block, so the flipped byte spoils one row alone.
    Damage damage = new Damage(simpleTable("rotten").fill(0, 3, 1100).fill(3, 5, 30));
    List<Path> files = damage.list(damage.live);
    damage.replace(files.get(1), damage.read(files.get(0)));
    damage.flipByte(files.get(0), 1800);

    simpleTable("mob_off").fill(0, 3, 30).alter("m", family -> family.setMobEnabled(false));
  }

  /** The compaction drops a delete marker, and leaves two MOB files that no live file names. */
  private void compacted() throws Exception {
    Workload table = simpleTable("compacted").allowCompaction(true).fill(0, 4, 30).fill(4, 8, 30);
    table.write(List.of(new Delete(Workload.row(1), Workload.EPOCH))).flush();
    // An open scanner keeps the compaction's inputs from being archived before they are copied.
    Scan pin = new Scan().setCaching(1).setAttribute("hbase.mob.scan.raw", Bytes.toBytes(true));
    hbase.connection.getTable(table.name).getScanner(pin).next();
    table.compact();
  }

  private void copyTo(Path directory) throws IOException {
    FileSystem local = FileSystem.getLocal(hbase.conf).getRawFileSystem();
    for (Workload table : tables) {
      List<Path> parts = new ArrayList<>(table.directories());
      parts.add(new Path(hbase.root, ".hbase-snapshot/" + table.snapshotName("final")));
      for (Path part : parts) {
        Path copy = new Path(directory, "root/" + hbase.root.toUri().relativize(part.toUri()));
        if (hbase.fs.exists(part)) {
          FileUtil.copy(hbase.fs, part, local, copy, false, hbase.conf);
        }
      }
    }
  }
}
