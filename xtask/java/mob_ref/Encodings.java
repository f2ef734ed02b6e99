import java.io.IOException;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Writes the same awkward cells to DIRECTORY/encodings/SHAPE/ENCODING, in each block encoding. */
public final class Encodings {
  private static final long[] TIMES = {Long.MIN_VALUE, -300, -1, 0, 1, 255, 256, 1L << 40, (1L << 40) + 1, Long.MAX_VALUE};
  private static final long[] SEQUENCES = {0, 1, 127, 128, 1L << 33, Long.MAX_VALUE};
  private static final KeyValue.Type[] KINDS = {KeyValue.Type.Put, KeyValue.Type.Put, KeyValue.Type.Delete};

  public static void main(String[] arguments) throws IOException {
    Configuration conf = HBaseConfiguration.create();
    FileSystem local = FileSystem.getLocal(conf).getRaw();
    List<KeyValue> cells = cells();
    for (String shape : List.of("bare", "tags-sequences", "compressed-tags", "compressed-tags-sequences")) {
      for (DataBlockEncoding encoding : DataBlockEncoding.values()) {
        var format = new HFileContextBuilder()
            .withDataBlockEncoding(encoding)
            .withCompression(Algorithm.GZ)
            .withIncludesTags(shape.contains("tags"))
            .withCompressTags(shape.contains("compressed"))
            .withIncludesMvcc(shape.contains("sequences"));
        Path file = new Path(arguments[0], "encodings/" + shape + "/" + encoding);
        try (HFile.Writer writer =
            HFile.getWriterFactoryNoCache(conf).withPath(local, file).withFileContext(format.build()).create()) {
          for (KeyValue cell : cells) writer.append(cell);
        }
      }
    }
  }

  /** Lengths lie on both sides of each step in their encodings, and keys and values repeat. */
  private static List<KeyValue> cells() {
    Random random = new Random(1);
    List<KeyValue> cells = new ArrayList<>();
    for (int number = 0; number < 400; number++) {
      KeyValue cell = new KeyValue(
          text(random, 1, 2, 255, 256, 257), Bytes.toBytes("family"), text(random, 0, 1, 2, 130),
          TIMES[random.nextInt(TIMES.length)], KINDS[random.nextInt(KINDS.length)], text(random, 0, 1, 127, 128),
          tags(random, number));
      cell.setSequenceId(SEQUENCES[random.nextInt(SEQUENCES.length)]);
      cells.add(cell);
    }
    cells.sort(CellComparator.getInstance());
    return cells;
  }

  /** More different tags than the dictionary holds, one of over 32 KiB, and some that lack even a type. */
  private static byte[] tags(Random random, int number) {
    byte[] tags = {};
    for (int left = number == 0 ? 1 : random.nextInt(5); left > 0; left--) {
      int length = number == 0 ? 40_000 : random.nextInt(30) == 0 ? 0 : 2;
      byte[] tag = Arrays.copyOf(new byte[] {100, (byte) random.nextInt(200)}, length);
      tags = Bytes.add(tags, Bytes.toBytes((short) length), tag);
    }
    return tags;
  }

  private static byte[] text(Random random, int... lengths) {
    int length = lengths[random.nextInt(lengths.length)];
    return Bytes.toBytes(length == 0 ? "" : "a".repeat(length - 1) + (random.nextBoolean() ? "a" : "b"));
  }
}
