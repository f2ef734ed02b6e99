// For each NAME COMMAND, submits an application whose master is that shell command, and prints its id.

import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

void main(String[] arguments) throws Exception {
  try (YarnClient client = YarnClient.createYarnClient()) {
    client.init(new YarnConfiguration());
    client.start();
    for (int index = 0; index < arguments.length; index += 2) {
      var application = client.createApplication().getApplicationSubmissionContext();
      String command = "{ " + arguments[index + 1] + "; } ><LOG_DIR>/stdout 2><LOG_DIR>/stderr";
      application.setApplicationName(arguments[index]);
      application.setMaxAppAttempts(1);
      application.setResource(Resource.newInstance(1024, 1));
      application.setAMContainerSpec(
          ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of(command), null, null, null));
      IO.println(client.submitApplication(application));
    }
  }
}
