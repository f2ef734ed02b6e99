import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.DatanodeReportType;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.io.erasurecode.ErasureCodeConstants;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/**
 * The name service "ha" in one JVM: DIRECTORY FIRST_PORT DATANODES. The two NameNodes take the first
 * ports and the DataNodes the next. It answers each line of tab-separated words with a line, and
 * ends with its input.
 */
public class HaCluster {
  static final StateChangeRequestInfo BY_HAND = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
  static final Configuration conf = new HdfsConfiguration();
  static final NameNode[] nameNodes = new NameNode[2];
  static final List<FSDataOutputStream> openFiles = new ArrayList<>();
  static DataNode[] dataNodes;
  static String directory;
  static int firstPort;

  public static void main(String[] arguments) {
    int status = 0;
    try {
      directory = arguments[0];
      firstPort = Integer.parseInt(arguments[1]);
      dataNodes = new DataNode[Integer.parseInt(arguments[2])];
      start();
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
      for (String line; (line = input.readLine()) != null; ) {
        System.out.println(obey(line.split("\t")));
      }
    } catch (Throwable error) {
      error.printStackTrace();
      status = 1;
    }
    Runtime.getRuntime().halt(status);
  }

  static void start() throws Exception {
    DefaultMetricsSystem.setMiniClusterMode(true);
    String settings = """
        fs.defaultFS=hdfs://ha dfs.nameservices=ha dfs.ha.namenodes.ha=0,1
        dfs.client.failover.proxy.provider.ha=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider
        dfs.client.failover.sleep.base.millis=50 dfs.client.max.block.acquire.failures=1 dfs.client.retry.window.base=100
        dfs.client.block.write.locateFollowingBlock.initial.delay.ms=20 dfs.client.block.write.locateFollowingBlock.retries=12
        ipc.client.connect.retry.interval=200 dfs.heartbeat.interval=1 dfs.replication=2 dfs.blocksize=1m
        dfs.ha.standby.checkpoints=false dfs.ha.log-roll.period=-1 dfs.ha.tail-edits.period=1
        dfs.namenode.redundancy.considerLoad=false dfs.namenode.edits.noeditlogchannelflush=true
        dfs.namenode.resource.du.reserved=0 dfs.datanode.scan.period.hours=-1 dfs.ls.limit=10
        dfs.datanode.hostname=127.0.0.2
        """;
    for (String setting : settings.split("\\s+")) {
      conf.set(setting.split("=")[0], setting.split("=")[1]);
    }
    conf.set("dfs.namenode.shared.edits.dir", "file://" + directory + "/edits");
    for (int id = 0; id < 2; id++) {
      conf.set("dfs.namenode.rpc-address.ha." + id, "127.0.0.1:" + (firstPort + id));
      conf.set("dfs.namenode.http-address.ha." + id, "127.0.0.1:" + (firstPort + 2 + dataNodes.length + id));
    }
    NameNode.format(nameNodeConf(0));
    FileUtils.copyDirectory(new File(directory, "name0"), new File(directory, "name1"));
    startServer(0);
    startServer(1);
    nameNodes[0].getRpcServer().transitionToActive(BY_HAND);
    for (int id = 0; id < dataNodes.length; id++) {
      startServer(2 + id);
    }
    settle();
    hdfs().addErasureCodingPolicies(
        new ErasureCodingPolicy[] {new ErasureCodingPolicy(ErasureCodeConstants.RS_3_2_SCHEMA, 4096)});
  }

  static String obey(String[] words) throws Exception {
    FileSystem local = FileSystem.getLocal(conf).getRawFileSystem();
    switch (words[0]) {
      case "stop" -> stopServer(Integer.parseInt(words[1]));
      case "start" -> startServer(Integer.parseInt(words[1]));
      case "activate" -> activate(Integer.parseInt(words[1]));
      case "settle" -> settle();
      case "put" -> FileUtil.copy(local, new Path(words[1]), hdfs(), new Path(words[2]), false, conf);
      case "get" -> {
        if (hdfs().exists(new Path(words[1]))) {
          get(new Path(words[1]), new File(words[2]));
        }
      }
      case "policy" -> {
        hdfs().mkdirs(new Path(words[1]));
        hdfs().enableErasureCodingPolicy(words[2]);
        hdfs().setErasureCodingPolicy(new Path(words[1]), words[2]);
      }
      case "quota" -> {
        hdfs().mkdirs(new Path(words[1]));
        hdfs().setQuota(new Path(words[1]), Long.parseLong(words[2]), Long.parseLong(words[3]));
      }
      case "put-without-closing" -> {
        FSDataOutputStream file = hdfs().create(new Path(words[2]));
        file.write(Files.readAllBytes(new File(words[1]).toPath()));
        file.hflush();
        openFiles.add(file);
      }
      case "close" -> openFiles.remove(0).close();
      case "first-holder" -> {
        int port = hdfs().getClient().getLocatedBlocks(words[1], 0).get(0).getLocations()[0].getXferPort();
        return String.valueOf(port - firstPort);
      }
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "done";
  }

  /** What a killed writer left under a hidden name may have no readable block, and is copied as empty. */
  static void get(Path from, File to) throws Exception {
    if (hdfs().getFileStatus(from).isDirectory()) {
      to.mkdirs();
      for (var entry : hdfs().listStatus(from)) {
        get(entry.getPath(), new File(to, entry.getPath().getName()));
      }
    } else if (hdfs().isFileClosed(from)) {
      FileUtils.copyInputStreamToFile(hdfs().open(from), to);
    } else {
      to.createNewFile();
    }
  }

  static DistributedFileSystem hdfs() throws Exception {
    return (DistributedFileSystem) FileSystem.get(conf);
  }

  static Configuration nameNodeConf(int id) {
    Configuration own = new Configuration(conf);
    own.set("dfs.ha.namenode.id", String.valueOf(id));
    own.set("dfs.namenode.name.dir", "file://" + directory + "/name" + id);
    return own;
  }

  static void startServer(int server) throws Exception {
    if (server < 2) {
      nameNodes[server] = NameNode.createNameNode(new String[0], nameNodeConf(server));
      return;
    }
    Configuration own = new Configuration(conf);
    own.set("dfs.datanode.address", "127.0.0.1:" + (firstPort + server));
    own.set("dfs.datanode.data.dir", "file://" + directory + "/data" + server);
    dataNodes[server - 2] = DataNode.createDataNode(new String[0], own);
  }

  static void stopServer(int server) {
    if (server < 2) {
      nameNodes[server].stop();
      nameNodes[server].join();
      nameNodes[server] = null;
    } else {
      dataNodes[server - 2].shutdown();
    }
  }

  static void activate(int id) throws Exception {
    if (nameNodes[1 - id] != null) {
      nameNodes[1 - id].getRpcServer().transitionToStandby(BY_HAND);
    }
    await(() -> !nameNodes[id].isInSafeMode());
    nameNodes[id].getRpcServer().transitionToActive(BY_HAND);
  }

  /** Waits until every server knows every other. */
  static void settle() throws Exception {
    await(() -> IntStream.range(0, dataNodes.length).allMatch(id -> dataNodes[id].isDatanodeFullyStarted()));
    for (NameNode nameNode : nameNodes) {
      var manager = nameNode.getNamesystem().getBlockManager().getDatanodeManager();
      await(() -> {
        var live = manager.getDatanodeListForReport(DatanodeReportType.LIVE);
        return live.stream().filter(node -> node.getRemaining() > 0).count() == dataNodes.length
            && !nameNode.isInSafeMode();
      });
    }
  }

  static void await(Callable<Boolean> condition) throws Exception {
    for (int tries = 0; !condition.call(); tries++) {
      if (tries == 6000) {
        throw new IllegalStateException("the cluster did not settle");
      }
      Thread.sleep(20);
    }
  }
}
