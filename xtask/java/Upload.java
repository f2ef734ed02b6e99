// Copies LOCAL to URI, making its parents. Unlike `dfs -put` it keeps hidden checksum files.

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;

void main(String[] arguments) throws Exception {
  Configuration conf = new Configuration();
  Path target = new Path(arguments[1]);
  FileSystem local = FileSystem.getLocal(conf).getRawFileSystem();
  FileUtil.copy(local, new Path(arguments[0]), target.getFileSystem(conf), target, false, conf);
}
