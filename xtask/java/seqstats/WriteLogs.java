// Stores the files of JSON lines PART... as importers do, in three directories under URI: `gzip`,
// `codecs` with another codec for each file, and `camus` with SequenceFiles.

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

final String[] OTHER_CODECS = {"bzip2", "snappy", "default"};
final long HOUR_START = 1772359200000L;

void main(String[] arguments) throws Exception {
  Configuration conf = new Configuration();
  conf.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
  // Small blocks, so that even a small file has several.
  conf.setInt("io.seqfile.compress.blocksize", 64 << 10);
  conf.setLong("dfs.blocksize", 1 << 20);
  Path root = new Path(arguments[0]);
  FileSystem storage = FileSystem.get(URI.create(arguments[0]), conf);
  CompressionCodecFactory codecs = new CompressionCodecFactory(conf);

  for (int part = 0; part < arguments.length - 1; part++) {
    java.nio.file.Path source = Paths.get(arguments[part + 1]);
    String name = "part-" + part + ".txt";
    compress(source, storage, new Path(root, "gzip/" + name), codecs.getCodecByName("gzip"));
    CompressionCodec other = codecs.getCodecByName(OTHER_CODECS[part % OTHER_CODECS.length]);
    compress(source, storage, new Path(root, "codecs/" + name), other);
    writeAsCamus(Files.readAllLines(source), part, root, codecs.getCodecByName("snappy"), conf);
  }
}

void compress(
    java.nio.file.Path source, FileSystem storage, Path target, CompressionCodec codec)
    throws Exception {
  Path named = target.suffix(codec.getDefaultExtension());
  try (OutputStream output = codec.createOutputStream(storage.create(named))) {
    Files.copy(source, output);
  }
}

void writeAsCamus(
    List<String> lines, int part, Path root, CompressionCodec codec, Configuration conf)
    throws Exception {
  String name = String.format("webrequest.1.%d.%d.%<d.%d", part, lines.size(), HOUR_START);
  try (SequenceFile.Writer writer =
      SequenceFile.createWriter(
          conf,
          SequenceFile.Writer.file(new Path(root, "camus/" + name)),
          SequenceFile.Writer.keyClass(LongWritable.class),
          SequenceFile.Writer.valueClass(Text.class),
          SequenceFile.Writer.compression(SequenceFile.CompressionType.BLOCK, codec))) {
    for (String line : lines) {
      writer.append(new LongWritable(HOUR_START), new Text(line + "\n"));
    }
  }
}
