import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.nio.file.Files;
import java.security.Key;
import java.util.Arrays;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.io.crypto.Encryption;
import org.apache.hadoop.hbase.io.crypto.KeyProvider;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Writes store files to DIRECTORY that are sound, but that a reader cannot read without HBase's settings. */
public final class UnsupportedFiles {
  public static void main(String[] arguments) throws IOException {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.crypto.keyprovider", ZeroKey.class.getName());
    conf.set("hbase.crypto.master.key.name", "hbase");
    Encryption.Context encryption = Encryption.newContext(conf).setCipher(Encryption.getCipher(conf, "AES"));
    encryption.setKey(new ZeroKey().getKey(""));
    write(conf, new Path(arguments[0], "encrypted.hfile"), new HFileContextBuilder().withEncryptionContext(encryption));

    byte[][] samples = new byte[1000][];
    Arrays.setAll(samples, number -> Bytes.toBytes("the value of row " + number));
    byte[] room = new byte[1024];
    byte[] dictionary = Arrays.copyOf(room, (int) Zstd.trainFromBuffer(samples, room));
    conf.set("hbase.io.compress.zstd.dictionary", "file:" + Files.write(Files.createTempFile("zstd", ""), dictionary));
    write(conf, new Path(arguments[0], "dictionary.hfile"), new HFileContextBuilder().withCompression(Algorithm.ZSTD));
  }

  private static void write(Configuration conf, Path file, HFileContextBuilder format) throws IOException {
    FileSystem local = FileSystem.getLocal(conf).getRaw();
    try (HFile.Writer writer =
        HFile.getWriterFactoryNoCache(conf).withPath(local, file).withFileContext(format.build()).create()) {
      writer.append(new KeyValue(Workload.row(0), Bytes.toBytes("m"), Bytes.toBytes("q"), Bytes.toBytes("value")));
    }
  }

  /** Has the same key of zeros under every name. */
  public static final class ZeroKey implements KeyProvider {
    public void init(String parameters) {}

    public Key getKey(String alias) {
      return new SecretKeySpec(new byte[16], "AES");
    }

    public Key[] getKeys(String[] aliases) {
      return Arrays.stream(aliases).map(this::getKey).toArray(Key[]::new);
    }
  }
}
