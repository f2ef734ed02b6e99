// Prints the work directories in URI and in /tmp, and then moves URI, if it exists, to LOCAL.

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;

void main(String[] arguments) throws Exception {
  Configuration conf = new Configuration();
  Path source = new Path(arguments[0]);
  FileSystem hdfs = source.getFileSystem(conf);
  for (Path parent : new Path[] {source, new Path("/tmp")}) {
    for (FileStatus left : hdfs.globStatus(new Path(parent, ".howdah-*"))) {
      IO.println(left.getPath());
    }
  }
  if (hdfs.exists(source)) {
    FileSystem local = FileSystem.getLocal(conf).getRawFileSystem();
    FileUtil.copy(hdfs, source, local, new Path(arguments[1]), true, conf);
  }
}
