import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.mob.MobUtils;

/**
 * Counts the MOB references in the store files under a local TABLE_DIR, with HBase's reader on all
 * cores. It merges no files and looks for none, so no job built on that reader can be faster.
 */
public final class CountReferences {
  public static void main(String[] arguments) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    FileSystem fs = FileSystem.getLocal(conf).getRawFileSystem();
    try (var all = Files.walk(java.nio.file.Path.of(arguments[0]))) {
      var files = all.filter(file -> file.getParent().endsWith("m")).toList();
      System.out.println(files.parallelStream().mapToLong(file -> count(conf, fs, new Path(file.toUri()))).sum());
    }
  }

  private static long count(Configuration conf, FileSystem fs, Path file) {
    try (HFile.Reader reader = HFile.createReader(fs, file, CacheConfig.DISABLED, true, conf);
        HFileScanner scanner = reader.getScanner(conf, false, false)) {
      long count = 0;
      for (boolean hasCell = scanner.seekTo(); hasCell; hasCell = scanner.next()) {
        count += MobUtils.isMobReferenceCell(scanner.getCell()) ? 1 : 0;
      }
      return count;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
