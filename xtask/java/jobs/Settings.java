// Prints NAME, a tab and the value of each setting, as Hadoop reads the FILEs.

import org.apache.hadoop.conf.Configuration;

void main(String[] files) throws Exception {
  var conf = new Configuration(false);
  for (String file : files) conf.addResource(new File(file).toURI().toURL());
  var sorted = new TreeMap<String, String>();
  conf.forEach(setting -> sorted.put(setting.getKey(), conf.getTrimmed(setting.getKey())));
  sorted.forEach((name, value) -> IO.println(name + "\t" + value));
}
