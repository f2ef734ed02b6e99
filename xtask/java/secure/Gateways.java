// Runs one of HBase's gateways for each argument, `API NAME=VALUE...`, until standard input ends.
// An empty value unsets a setting. It prints the port of each once that listens.

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.thrift.ThriftServer;

void main(String[] arguments) throws Exception {
  Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
    failure.printStackTrace();
    if (thread.getName().equals("main") || thread.getName().equals("gateway")) {
      Runtime.getRuntime().halt(1);
    }
  });
  logInEveryThread();
  for (String argument : arguments) {
    IO.println(start(argument.split(" ")));
  }
  System.in.readAllBytes();
  Runtime.getRuntime().halt(0);
}

/** On Java 25 a gateway's workers do not inherit its login, which they need to accept a ticket. */
void logInEveryThread() throws IOException {
  Path login = Files.createTempFile("gateways", ".jaas");
  Files.writeString(login, """
      com.sun.security.jgss.krb5.accept {
        com.sun.security.auth.module.Krb5LoginModule required
          isInitiator=false storeKey=true useKeyTab=true principal="*" keyTab="%s";
      };
      """.formatted(HBaseConfiguration.create().get("hbase.thrift.keytab.file")));
  System.setProperty("java.security.auth.login.config", login.toString());
  System.setProperty("javax.security.auth.useSubjectCredsOnly", "false");
}

int start(String[] words) throws Exception {
  Configuration conf = HBaseConfiguration.create();
  ThriftServer server = words[0].equals("1")
      ? new ThriftServer(conf) {{ configure(this.conf, words); }}
      : new org.apache.hadoop.hbase.thrift2.ThriftServer(conf) {{ configure(this.conf, words); }};
  InetAddress loopback = InetAddress.getLoopbackAddress();
  int port;
  try (ServerSocket free = new ServerSocket(0, 1, loopback)) {
    port = free.getLocalPort();
  }
  new Thread(() -> {
    try {
      throw new IllegalStateException("it ended with " + server.run(new String[] {"-p", "" + port}));
    } catch (Exception failure) {
      throw new IllegalStateException(failure);
    }
  }, "gateway").start();
  while (true) {
    try (Socket listening = new Socket(loopback, port)) {
      return port;
    } catch (IOException notYet) {
      Thread.sleep(100);
    }
  }
}

/** A gateway reads the site files again as it is made, so this must come after that. */
void configure(Configuration conf, String[] words) {
  for (int i = 1; i < words.length; i++) {
    String[] pair = words[i].split("=", 2);
    if (pair[1].isEmpty()) {
      conf.unset(pair[0]);
    } else {
      conf.set(pair[0], pair[1]);
    }
  }
}
