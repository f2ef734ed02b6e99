<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>howdah</groupId>
  <artifactId>exporter</artifactId>
  <version>0</version>
  <dependencies>
    <dependency><groupId>de.m3y.hadoop.hdfs.hfsa</groupId><artifactId>hfsa-lib</artifactId><version>1.3.12</version></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>simpleclient_common</artifactId><version>0.16.0</version></dependency>
  </dependencies>
</project>
