import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.fs.permission.PermissionStatus;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfoContiguous;
import org.apache.hadoop.hdfs.server.namenode.FSDirectory;
import org.apache.hadoop.hdfs.server.namenode.FSNamesystem;
import org.apache.hadoop.hdfs.server.namenode.INode;
import org.apache.hadoop.hdfs.server.namenode.INodeDirectory;
import org.apache.hadoop.hdfs.server.namenode.INodeFile;
import org.apache.hadoop.hdfs.server.namenode.INodesInPath;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.server.namenode.snapshot.SnapshotManager;

/**
 * Has the NameNode's own code save a warehouse of FILES files into DIR, as plain.img (with
 * sub-sections), whole.img (without) and zlib.img (compressed, without). With a SHAPE after them,
 * which is deep, flat or snapshots, it saves only plain.img.
 *
 * <p>As on a cluster that has run for years, ids are sparse and pass 2^32, so the image is not in
 * the order of its ids.
 */
public class LargeImage {
  static final long BLOCK_SIZE = 128 << 20;
  static final Random random = new Random(1);
  static FSDirectory namespace;
  static long lastInode = 16385;
  static long lastBlock = 1 << 30;
  static long now = 1_600_000_000_000L;

  public static void main(String[] arguments) throws Exception {
    Path output = Path.of(arguments[0]);
    Path nameDirectory = output.resolve("name");
    Configuration conf = new HdfsConfiguration();
    conf.set("dfs.namenode.name.dir", nameDirectory.toUri().toString());
    conf.setBoolean("dfs.image.parallel.load", true);
    conf.setInt("dfs.image.parallel.inode.threshold", 1000);
    NameNode.format(conf);
    NameNode.initMetrics(conf, org.apache.hadoop.hdfs.server.common.HdfsServerConstants.NamenodeRole.NAMENODE);
    Method load = FSNamesystem.class.getDeclaredMethod("loadFromDisk", Configuration.class);
    load.setAccessible(true);
    FSNamesystem system = (FSNamesystem) load.invoke(null, conf);
    namespace = system.getFSDirectory();
    long files = Long.parseLong(arguments[1]);
    switch (arguments.length > 2 ? arguments[2] : "") {
      case "deep" -> fillDeep(files);
      case "flat" -> fillFlat(files);
      case "snapshots" -> fillSnapshots(system, files);
      default -> fill(files);
    }
    namespace.resetLastInodeIdWithoutChecking(lastInode);

    save(system, nameDirectory, output.resolve("plain.img"));
    if (arguments.length == 2) {
      conf.setInt("dfs.image.parallel.inode.threshold", Integer.MAX_VALUE);
      save(system, nameDirectory, output.resolve("whole.img"));
      conf.setBoolean("dfs.image.compress", true);
      save(system, nameDirectory, output.resolve("zlib.img"));
    }
    FileUtil.fullyDelete(nameDirectory.toFile());
    System.exit(0);
  }

  static void save(FSNamesystem system, Path nameDirectory, Path target) throws Exception {
    system.getFSImage().saveNamespace(system);
    long transaction = system.getFSImage().getMostRecentCheckpointTxId();
    Files.move(nameDirectory.resolve(String.format("current/fsimage_%019d", transaction)), target);
  }

  static void fill(long files) {
    INodeDirectory warehouse = directory(namespace.getRoot(), "warehouse", owner(0, 0755));
    for (int database = 0; files > 0; database++) {
      PermissionStatus folders = owner(database, 0750), data = owner(database, 0640);
      INodeDirectory tables = directory(warehouse, "team_" + database + ".db", folders);
      for (int table = 0; table < 20 && files > 0; table++) {
        INodeDirectory days = directory(tables, "events_" + table, folders);
        lastInode += random.nextInt(4_000_000);
        short replication = (short) (random.nextInt(8) == 0 ? 2 : 3);
        for (int day = random.nextInt(500); day > 0 && files > 0; day--) {
          INodeDirectory parts = directory(days, "day=" + java.time.LocalDate.ofEpochDay(19_000 - day), folders);
          String job = String.format("-%08x-c000.parquet", random.nextInt());
          now += random.nextInt(300_000);
          int count = random.nextInt(1000) == 0 ? 1000 : 1 + random.nextInt(11);
          for (int part = 0; part < count && files > 0; part++, files--) {
            file(parts, "part-" + String.valueOf(100_000 + part).substring(1) + job, data, replication);
          }
        }
      }
    }
  }

  /** Chains of a hundred directories, with a file in each. */
  static void fillDeep(long files) {
    for (int chain = 0; files > 0; chain++) {
      INodeDirectory parent = directory(namespace.getRoot(), "chain-" + (1_000_000 + chain), owner(chain, 0750));
      for (int level = 0; level < 100 && files > 0; level++, files--) {
        parent = directory(parent, "d" + level, owner(chain, 0750));
        file(parent, "data", owner(chain, 0640), (short) 3);
      }
    }
  }

  /** Directories of a million files, which is as many as a NameNode allows by default. */
  static void fillFlat(long files) {
    for (int number = 0; files > 0; number++) {
      INodeDirectory parent = directory(namespace.getRoot(), "spool-" + number, owner(number, 0750));
      for (int part = 0; part < 1_000_000 && files > 0; part++, files--) {
        file(parent, "message-" + (10_000_000 + part), owner(part, 0640), (short) 3);
      }
    }
  }

  /** The warehouse, with 50 snapshots. After each, one file in a hundred is deleted and one is touched. */
  static void fillSnapshots(FSNamesystem system, long files) throws Exception {
    fill(files);
    List<INodeFile> live = new ArrayList<>();
    namespace.getINodeMap().getMapIterator().forEachRemaining(inode -> {
      if (inode.isFile()) {
        live.add(inode.asFile());
      }
    });
    Collections.shuffle(live, random);
    Iterator<INodeFile> next = live.iterator();
    SnapshotManager manager = system.getSnapshotManager();
    manager.setSnapshottable("/warehouse", false);
    for (int snapshot = 0; snapshot < 50; snapshot++) {
      INodesInPath path = namespace.getINodesInPath("/warehouse", FSDirectory.DirOp.WRITE);
      manager.createSnapshot(null, path, "/warehouse", "day-" + snapshot, now);
      for (long count = 0; count < files / 100; count++) {
        INodeFile deleted = next.next();
        deleted.recordModification(snapshot);
        deleted.getParent().removeChild(deleted, snapshot);
        deleted.getFileWithSnapshotFeature().deleteCurrentFile();
        next.next().setModificationTime(now, snapshot);
      }
    }
  }

  static PermissionStatus owner(int number, int mode) {
    return new PermissionStatus("etl" + number % 200, "team" + number % 20, new FsPermission((short) mode));
  }

  static INodeDirectory directory(INodeDirectory parent, String name, PermissionStatus owner) {
    return add(parent, new INodeDirectory(nextInode(), name.getBytes(StandardCharsets.UTF_8), owner, now));
  }

  static void file(INodeDirectory parent, String name, PermissionStatus owner, short replication) {
    long size = random.nextInt(50) == 0 ? 0 : (long) Math.pow(2, 8 + 21 * random.nextDouble());
    BlockInfo[] blocks = new BlockInfo[(int) ((size + BLOCK_SIZE - 1) / BLOCK_SIZE)];
    for (int index = 0; index < blocks.length; index++) {
      long length = Math.min(BLOCK_SIZE, size - index * BLOCK_SIZE);
      Block block = new Block(++lastBlock, length, lastBlock - (1 << 30) + 1000);
      blocks[index] = new BlockInfoContiguous(block, replication);
    }
    long modified = now + random.nextInt(90_000);
    long accessed = modified + (random.nextBoolean() ? 0 : 1000L * random.nextInt(30_000_000));
    byte[] bytes = name.getBytes(StandardCharsets.UTF_8);
    add(parent, new INodeFile(nextInode(), bytes, owner, modified, accessed, blocks, replication, BLOCK_SIZE));
  }

  /** Temporary files that are long gone took the ids between. */
  static long nextInode() {
    return lastInode += 1 + random.nextInt(3);
  }

  static <T extends INode> T add(INodeDirectory parent, T inode) {
    parent.addChild(inode);
    namespace.addToInodeMap(inode);
    return inode;
  }
}
