// Prints the records below URI as a MapReduce job gets them, in splits small enough to need the sync marks.

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

void main(String[] arguments) throws Exception {
  Job job = Job.getInstance();
  SequenceFileInputFormat.addInputPath(job, new Path(arguments[0]));
  SequenceFileInputFormat.setMaxInputSplitSize(job, 150_000);
  var format = new SequenceFileInputFormat<Text, Text>();
  var task = new TaskAttemptContextImpl(job.getConfiguration(), new TaskAttemptID());
  StringBuilder lines = new StringBuilder();
  for (InputSplit split : format.getSplits(job)) {
    try (RecordReader<Text, Text> records = format.createRecordReader(split, task)) {
      records.initialize(split, task);
      while (records.nextKeyValue()) {
        lines.append(records.getCurrentKey() + "\t" + records.getCurrentValue() + "\n");
      }
    }
  }
  System.out.write(lines.toString().getBytes(StandardCharsets.UTF_8));
  System.out.flush();
}
