import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.mob.MobUtils;
import org.apache.hadoop.hbase.regionserver.HRegionFileSystem;
import org.apache.hadoop.hbase.util.*;

/**
 * Writes a table too large to load, with HBase's own writers and no server: under the local ROOT, a
 * TABLE of ROWS rows whose two references each name one of FILES MOB files. With `present` last,
 * those files exist, as hard links to a few HFiles without cells. The system properties `encoding`,
 * `codec`, `flushes` and `columns` give the store files another shape.
 */
public final class WrittenTable {
  private static final byte[] FAMILY = Bytes.toBytes("m");
  private static final int REGIONS = 4;
  private static final int FLUSHES = Integer.getInteger("flushes", 50);
  private static final List<String> COLUMNS =
      IntStream.range(0, Integer.getInteger("columns", 2)).mapToObj(number -> "c" + number).sorted().toList();
  private static final int LINKS_PER_FILE = 20_000;

  public static void main(String[] arguments) throws Exception {
    TableName name = TableName.valueOf(arguments[1]);
    int rows = Integer.parseInt(arguments[2]);
    int files = Integer.parseInt(arguments[3]);
    Configuration conf = HBaseConfiguration.create();
    FileSystem fs = FileSystem.getLocal(conf).getRawFileSystem();
    Path root = fs.makeQualified(new Path(arguments[0]));
    CommonFSUtils.setRootDir(conf, root);
    Path directory = CommonFSUtils.getTableDir(root, name);
    TableDescriptor table = TableDescriptorBuilder.newBuilder(name).setColumnFamily(Workload.mobFamily("m", 1).build()).build();
    FSTableDescriptors.createTableDescriptorForTableDirectory(fs, directory, table, true);

    for (int region = 0; region < REGIONS; region++) {
      int first = rows / REGIONS * region;
      int end = first + rows / REGIONS;
      RegionInfo info = RegionInfoBuilder.newBuilder(name)
          .setStartKey(region == 0 ? null : row(first))
          .setEndKey(region == REGIONS - 1 ? null : row(end))
          .build();
      Path store = HRegionFileSystem.createRegionOnFileSystem(conf, fs, directory, info).getStoreDir("m");
      for (int flush = 0; flush < FLUSHES; flush++) {
        try (HFile.Writer writer = newWriter(conf, fs, new Path(store, String.format("%032x", flush)))) {
          for (int number = first + flush; number < end; number += FLUSHES) {
            append(writer, name, row(number), fileName((int) ((long) number * files / rows)));
          }
        }
      }
    }
    if (arguments.length > 4) {
      var mobDir = Files.createDirectories(java.nio.file.Path.of(MobUtils.getMobFamilyPath(conf, name, "m").toUri()));
      for (int number = 0; number < files; number++) {
        var file = mobDir.resolve(fileName(number));
        if (number % LINKS_PER_FILE == 0) {
          newWriter(conf, fs, new Path(file.toUri())).close();
        } else {
          Files.createLink(file, mobDir.resolve(fileName(number - number % LINKS_PER_FILE)));
        }
      }
    }
  }

  private static HFile.Writer newWriter(Configuration conf, FileSystem fs, Path file) throws IOException {
    var context = new HFileContextBuilder()
        .withIncludesTags(true)
        .withDataBlockEncoding(DataBlockEncoding.valueOf(System.getProperty("encoding", "NONE")))
        .withCompression(Algorithm.valueOf(System.getProperty("codec", "NONE")))
        .build();
    return HFile.getWriterFactoryNoCache(conf).withPath(fs, file).withFileContext(context).create();
  }

  private static byte[] row(int number) {
    return Bytes.toBytes(Long.toString(100_000_000_000L + number));
  }

  /** As long as a real name, and as alike in its start. */
  private static String fileName(int number) {
    return "0".repeat(40) + Long.toHexString(number * 0x9e3779b97f4a7c15L | 1L << 63).repeat(2) + "_" + "f".repeat(32);
  }

  private static void append(HFile.Writer writer, TableName table, byte[] row, String file) throws IOException {
    Tag owner = new ArrayBackedTag(TagType.MOB_TABLE_NAME_TAG_TYPE, table.getName());
    for (String qualifier : COLUMNS) {
      Cell cell = new KeyValue(row, FAMILY, Bytes.toBytes(qualifier), Workload.EPOCH, new byte[50]);
      writer.append(MobUtils.createMobRefCell(cell, Bytes.toBytes(file), owner));
    }
  }
}
