import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.mob.MobConstants;
import org.apache.hadoop.hbase.mob.mapreduce.MobRefReporter;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.util.ToolRunner;
import org.apache.log4j.*;
import org.apache.log4j.spi.LoggingEvent;

/** What HBase itself says about a table. */
public final class Answers {
  private static final Set<String> FRAMEWORK_COUNTERS = Set.of("Map input records", "Reduce output records");

  /** DIRECTORY TABLE FAMILY runs just the job; DIRECTORY TABLE... with `-all` first does all. */
  public static void main(String[] arguments) throws Exception {
    if (!arguments[0].equals("-all")) {
      runJob(HBaseConfiguration.create(), Path.of(arguments[0]), arguments[1], arguments[2]);
      return;
    }
    try (HBase hbase = new HBase()) {
      for (String table : Arrays.asList(arguments).subList(2, arguments.length)) {
        write(hbase, Path.of(arguments[1]), TableName.valueOf(table));
      }
    }
  }

  /** Writes the job's output for each MOB family, a live scan, and the rows that do not read. */
  static void write(HBase hbase, Path answers, TableName name) throws Exception {
    Path directory = Files.createDirectories(answers.resolve(name.getNameAsString().replace(':', '=')));
    for (ColumnFamilyDescriptor family : hbase.admin.getDescriptor(name).getColumnFamilies()) {
      if (family.isMobEnabled()) {
        runJob(hbase.conf, directory.resolve(family.getNameAsString()), name.toString(), family.getNameAsString());
      }
    }
    List<String> cells = new ArrayList<>();
    for (Result row : scan(hbase, name)) {
      for (Cell cell : row.rawCells()) {
        cells.add(line(cell));
      }
    }
    Files.write(directory.resolve("cells.tsv"), cells);
    Files.write(directory.resolve("unreadable-rows.txt"), unreadableRows(hbase, name));
    String snapshot = Workload.snapshotName(name, "final");
    if (hbase.admin.listSnapshots().stream().anyMatch(found -> found.getName().equals(snapshot))) {
      Files.writeString(directory.resolve("snapshot.txt"), snapshot + "\n");
    }
  }

  static String line(Cell cell) {
    return String.join("\t",
        Bytes.toStringBinary(CellUtil.cloneRow(cell)),
        Bytes.toStringBinary(CellUtil.makeColumn(CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell))),
        Long.toString(cell.getTimestamp()),
        Bytes.toStringBinary(CellUtil.cloneValue(cell)));
  }

  /** All visible versions, with references left as they are. */
  static List<Result> scan(HBase hbase, TableName name) throws IOException {
    Scan scan = new Scan().readAllVersions().setAttribute(MobConstants.MOB_SCAN_RAW, Bytes.toBytes(true));
    List<Result> rows = new ArrayList<>();
    try (Table table = hbase.connection.getTable(name); ResultScanner scanner = table.getScanner(scan)) {
      scanner.forEach(rows::add);
    }
    return rows;
  }

  /** The rows, in Base64, whose `Get` fails or comes back wrong. */
  static List<String> unreadableRows(HBase hbase, TableName name) throws IOException {
    Configuration impatient = new Configuration(hbase.conf);
    impatient.setInt("hbase.client.retries.number", 1);
    List<String> unreadable = new ArrayList<>();
    try (Connection connection = ConnectionFactory.createConnection(impatient); Table table = connection.getTable(name)) {
      for (Result row : scan(hbase, name)) {
        if (!readsWhole(table, row)) {
          unreadable.add(Base64.getEncoder().encodeToString(row.getRow()));
        }
      }
    }
    return unreadable;
  }

  private static boolean readsWhole(Table table, Result row) {
    try {
      Cell[] cells = table.get(new Get(row.getRow()).readAllVersions().setCacheBlocks(false)).rawCells();
      return cells.length == row.size() && Arrays.stream(cells).allMatch(Answers::isRight);
    } catch (IOException failure) {
      return false;
    }
  }

  private static boolean isRight(Cell cell) {
    byte[] right = HBase.value(CellUtil.cloneRow(cell), CellUtil.cloneQualifier(cell), cell.getTimestamp(), cell.getValueLength());
    return right.length > 0 && CellUtil.matchingValue(cell, right);
  }

  /** Runs the real MobRefReporter, and keeps `part-r-00000` and, from its log, `_counters.tsv`. */
  private static void runJob(Configuration base, Path directory, String table, String family) throws Exception {
    Configuration conf = new Configuration(base);
    conf.setInt("mapreduce.client.completion.pollinterval", 50);
    conf.setInt("mapreduce.client.progressmonitor.pollinterval", 50);
    List<String> counters = listenForCounters();
    Path scratch = Files.createTempDirectory("job");
    Path output = scratch.resolve("output");
    int code = ToolRunner.run(conf, new MobRefReporter(), new String[] {output.toUri().toString(), table, family});
    if (code != 0) {
      throw new IOException("MobRefReporter gave " + code + " for " + table);
    }
    Files.move(output.resolve("part-r-00000"), Files.createDirectories(directory).resolve("part-r-00000"));
    Files.write(directory.resolve("_counters.tsv"), counters);
    FileUtil.fullyDelete(scratch.toFile());
  }

  /** The job does not hand out its counters, but logs them. Its own groups are in capitals. */
  private static List<String> listenForCounters() {
    List<String> counters = new ArrayList<>();
    Logger log = Logger.getLogger(Job.class);
    log.setLevel(Level.INFO);
    log.setAdditivity(false);
    log.removeAllAppenders();
    log.addAppender(new WriterAppender() {
      @Override
      public void append(LoggingEvent event) {
        String group = "";
        for (String line : event.getRenderedMessage().lines().filter(line -> line.startsWith("\t")).toList()) {
          String[] counter = line.trim().split("=");
          if (counter.length == 1) {
            group = counter[0];
          } else if (group.equals(group.toUpperCase()) || FRAMEWORK_COUNTERS.contains(counter[0])) {
            counters.add(String.join("\t", group, counter[0], counter[1]));
          }
        }
      }
    });
    return counters;
  }
}
