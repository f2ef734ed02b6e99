import java.io.File;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogKey;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogValue;
import org.apache.hadoop.yarn.logaggregation.ContainerLogsRequest;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerContext;
import org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController;

/**
 * Aggregates logs in the indexed format as a NodeManager does, into HDFS. Copies them to the new directory TARGET, with
 * what `yarn logs` prints of each application beside it.
 */
public class IndexedLogs {
  static final YarnConfiguration SETTINGS = new YarnConfiguration();
  static final Path ROOT = new Path(SETTINGS.get("fs.defaultFS"), "/tmp/indexed-logs");
  static final NodeId NODE = NodeId.newInstance("localhost", 8041);

  final LogAggregationIndexedFileController controller = new LogAggregationIndexedFileController();
  final LogAggregationFileControllerContext context;
  final ApplicationId id;
  int containers;

  IndexedLogs(int number, String compression, boolean rolling) throws Exception {
    id = ApplicationId.newInstance(1798913778956L, number);
    SETTINGS.set(YarnConfiguration.NM_REMOTE_APP_LOG_DIR, ROOT.toString());
    SETTINGS.set(YarnConfiguration.NM_LOG_AGG_COMPRESSION_TYPE, compression);
    controller.initialize(new YarnConfiguration(SETTINGS), "IFile");
    var user = UserGroupInformation.getCurrentUser();
    var file = controller.getRemoteNodeLogFileForApp(id, "etl", NODE);
    ROOT.getFileSystem(SETTINGS).mkdirs(file.getParent());
    var rights = new HashMap<>(Map.of(ApplicationAccessType.VIEW_APP, "etl", ApplicationAccessType.MODIFY_APP, " "));
    context = new LogAggregationFileControllerContext(file, null, rolling, 3600, id, rights, NODE, user);
  }

  /** One round of aggregation, for two containers. A NodeManager that dies in it never writes the index. */
  IndexedLogs round(boolean finishes) throws Exception {
    controller.initializeWriter(context);
    for (int count = 0; count < 2; count++) {
      var container = ContainerId.newContainerId(ApplicationAttemptId.newInstance(id, 1), ++containers);
      var local = Files.createTempDirectory("logs");
      var directory = Files.createDirectories(local.resolve(id + "/" + container));
      Files.writeString(directory.resolve("stdout"), ("refined a record in " + containers + "\n").repeat(20));
      Files.writeString(directory.resolve("stderr"), count == 0 ? "" : "oops\n");
      controller.write(new LogKey(container), new LogValue(List.of(local.toString()), container, null));
    }
    if (finishes) {
      controller.postWrite(context);
    }
    controller.closeWriter();
    return this;
  }

  void print(String target) throws Exception {
    var request = new ContainerLogsRequest();
    request.setAppId(id);
    request.setAppOwner("etl");
    request.setBytes(Long.MAX_VALUE);
    try (var output = Files.newOutputStream(new File(target + "." + id.getId() + ".yarn-logs.txt").toPath())) {
      controller.readAggregatedLogs(request, output);
    }
  }

  public static void main(String[] arguments) throws Exception {
    new IndexedLogs(1, "gz", false).round(true).print(arguments[0]);
    new IndexedLogs(2, "none", true).round(true).round(true).round(false).print(arguments[0]);
    ROOT.getFileSystem(SETTINGS).copyToLocalFile(true, ROOT, new Path("file:" + arguments[0]), true);
  }
}
