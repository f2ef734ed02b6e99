// An application master that runs a worker, which prints LINES lines, and then reports success.

import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

void main(String[] arguments) throws Exception {
  String work = "yes 'refined a record' | head -n " + arguments[0] + " ><LOG_DIR>/stdout;"
      + " printf 'not UTF-8: \\377, no line feed' ><LOG_DIR>/stderr";
  var conf = new YarnConfiguration();
  try (var manager = AMRMClient.createAMRMClient(); var nodes = NMClient.createNMClient()) {
    manager.init(conf);
    manager.start();
    nodes.init(conf);
    nodes.start();
    manager.registerApplicationMaster("", 0, "");
    manager.addContainerRequest(
        new AMRMClient.ContainerRequest(Resource.newInstance(1024, 1), null, null, Priority.newInstance(0)));
    for (boolean isDone = false; !isDone; Thread.sleep(200)) {
      var news = manager.allocate(0);
      for (Container worker : news.getAllocatedContainers()) {
        nodes.startContainer(
            worker, ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of(work), null, null, null));
      }
      isDone = !news.getCompletedContainersStatuses().isEmpty();
    }
    IO.println("the worker is done");
    manager.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
  }
}
