package de.m3y.prometheus.exporter.fsimage;

import io.prometheus.client.exporter.common.TextFormat;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;

/** Writes what the exporter serves for the image in DIRECTORY to FILE, sorted and without the series about itself. */
public class Scrape {
  public static void main(String[] arguments) throws Exception {
    var settings = new Config();
    settings.setFsImagePath(arguments[0]);
    settings.setPaths(Set.of("/kept", "/tiers", "/tiers/fast", "/striped"));
    settings.setSkipFileDistributionForPathStats(true);
    var text = new StringWriter();
    TextFormat.write004(text, Collections.enumeration(new FsImageCollector(settings).collect()));
    var ofItself = "#.*|fsimage_(scrape|load|compute)_.*|\\w+_created\\b.*";
    var lines = text.toString().lines().filter(line -> !line.matches(ofItself));
    Files.write(Path.of(arguments[1]), lines.sorted().toList());
    System.exit(0);
  }
}
