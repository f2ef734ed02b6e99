// Writes the same records into DIRECTORY under each compression that needs no native library.

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.util.ReflectionUtils;

void main(String[] arguments) throws Exception {
  Configuration conf = new Configuration();
  conf.setInt("io.seqfile.compress.blocksize", 1500);
  write(conf, arguments[0] + "/none.seq", Writer.compression(CompressionType.NONE));
  for (String name : new String[] {"Default", "Gzip", "BZip2", "Snappy", "Lz4"}) {
    Class<?> type = Class.forName("org.apache.hadoop.io.compress." + name + "Codec");
    CompressionCodec codec = (CompressionCodec) ReflectionUtils.newInstance(type, conf);
    write(conf, arguments[0] + "/record-" + name + ".seq", Writer.compression(CompressionType.RECORD, codec));
    write(conf, arguments[0] + "/block-" + name + ".seq", Writer.compression(CompressionType.BLOCK, codec));
  }
}

void write(Configuration conf, String path, Writer.Option compression) throws Exception {
  SequenceFile.Metadata metadata = new SequenceFile.Metadata();
  metadata.set(new Text("origin"), new Text("fixture"));
  try (var stream = new FSDataOutputStream(Files.newOutputStream(Paths.get(path)), null);
      Writer writer = SequenceFile.createWriter(conf, Writer.stream(stream), compression,
          Writer.keyClass(Text.class), Writer.valueClass(Text.class), Writer.metadata(metadata))) {
    for (int number = 0; number < 40; number++) {
      writer.append(new Text("key-" + number), new Text("v\u00e4lue ".repeat(number)));
      if (number % 9 == 8) {
        writer.sync();
      }
    }
  }
}
