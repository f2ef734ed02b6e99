import java.io.IOException;
import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.regionserver.*;
import org.apache.hadoop.hbase.util.*;
import org.apache.hadoop.hbase.wal.*;

/**
 * Has regions without a server run stripe and date-tiered compactions, which write several files. DIRECTORY/committing
 * gets each table as it is when only the first of those files is in the store, and TABLE.tsv, the region's scan.
 */
public final class Commits {
  private static final byte[] FAMILY = Bytes.toBytes("m");
  private static final String ENGINE = "hbase.hstore.engine.class";
  private static final Map<String, Map<String, String>> TABLES = Map.of(
      "stripes", Map.of(ENGINE, StripeStoreEngine.class.getName(), "hbase.store.stripe.initialStripeCount", "3",
          "hbase.store.stripe.compaction.flushToL0", "true", "hbase.store.stripe.compaction.minFilesL0", "2"),
      "tiers", Map.of(ENGINE, DateTieredStoreEngine.class.getName(),
          "hbase.hstore.compaction.date.tiered.storage.policy.enable", "true"));

  /** Runs once, after the next rename. */
  private static HBase.Step afterRename;

  public static void main(String[] arguments) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.set("fs.defaultFS", "file:///");
    conf.setClass("fs.file.impl", Watched.class, FileSystem.class);
    conf.setBoolean("hbase.unsafe.stream.capability.enforce", false);
    conf.setBoolean(MemStoreLAB.USEMSLAB_KEY, false);
    Path root = new Path(Files.createTempDirectory("commits").toUri());
    Path copy = new Path(arguments[0], "committing");
    CommonFSUtils.setRootDir(conf, root);
    FileSystem fs = root.getFileSystem(conf);
    WAL log = new WALFactory(conf, "commits").getWAL(null);
    for (var kind : TABLES.entrySet()) {
      TableName name = TableName.valueOf(kind.getKey());
      var family = ColumnFamilyDescriptorBuilder.newBuilder(FAMILY).setMaxVersions(3);
      kind.getValue().forEach(family::setConfiguration);
      TableDescriptor table = TableDescriptorBuilder.newBuilder(name).setColumnFamily(family.build()).build();
      Path directory = CommonFSUtils.getTableDir(root, name);
      FSTableDescriptors.createTableDescriptorForTableDirectory(fs, directory, table, true);
      HRegion region = HRegion.createHRegion(RegionInfoBuilder.newBuilder(name).build(), root, conf, table, log, true);
      fill(region);
      afterRename = () -> {
        FileUtil.copy(fs, directory, fs, CommonFSUtils.getTableDir(copy, name), false, conf);
        Files.write(java.nio.file.Path.of(copy.toString(), name + ".tsv"), cells(region));
      };
      region.compact(true);
      if (afterRename != null) throw new IllegalStateException(name + " was not compacted");
      region.close();
    }
    fs.delete(root, true);
    System.exit(0);
  }

  /** Three flushes, whose times are far enough apart for three tiers. */
  private static void fill(HRegion region) throws IOException {
    long now = System.currentTimeMillis();
    for (long days : new long[] {400, 10, 0}) {
      for (int number = 0; number < 12; number++) {
        long time = now - days * 86_400_000;
        region.put(new Put(Workload.row(number)).addColumn(FAMILY, FAMILY, time, Bytes.toBytes(days + " days old")));
      }
      if (days == 0) region.delete(new Delete(Workload.row(5)));
      region.flush(true);
    }
  }

  private static List<String> cells(HRegion region) throws IOException {
    List<Cell> cells = new ArrayList<>();
    try (RegionScanner scanner = region.getScanner(new Scan().readAllVersions())) {
      for (boolean hasMore = true; hasMore; ) {
        List<Cell> row = new ArrayList<>();
        hasMore = scanner.next(row);
        cells.addAll(row);
      }
    }
    return cells.stream().map(Answers::line).toList();
  }

  public static final class Watched extends RawLocalFileSystem {
    @Override
    public void setStoragePolicy(Path path, String policy) {}

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      boolean isDone = super.rename(from, to);
      HBase.Step step = afterRename;
      afterRename = null;
      try {
        if (step != null) step.run();
      } catch (Exception failure) {
        throw new IOException(failure);
      }
      return isDone;
    }
  }
}
