use std::path::PathBuf;

/// Where each product keeps its site files.
#[derive(Clone, Debug, Default)]
pub struct Directories {
    /// `HADOOP_CONF_DIR`, else `HADOOP_HOME/etc/hadoop`.
    pub hadoop: Option<PathBuf>,
    /// `HBASE_CONF_DIR`, else `HBASE_HOME/conf`.
    pub hbase: Option<PathBuf>,
    /// `HIVE_CONF_DIR`, else `HIVE_HOME/conf`.
    pub hive: Option<PathBuf>,
    /// `OOZIE_CONFIG`, else `OOZIE_HOME/conf`.
    pub oozie: Option<PathBuf>,
}

impl Directories {
    /// Those that the environment names, else the packages' own, such as `/etc/hadoop/conf`.
    pub fn from_environment() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let directory = |own, home, below_home, product| {
            let from_home = variable(home).map(|home| PathBuf::from(home).join(below_home));
            let mut usual = from_home.into_iter().chain([format!("/etc/{product}/conf").into()]);
            variable(own).map(PathBuf::from).or_else(|| usual.find(|path| path.is_dir()))
        };
        Self {
            hadoop: directory("HADOOP_CONF_DIR", "HADOOP_HOME", "etc/hadoop", "hadoop"),
            hbase: directory("HBASE_CONF_DIR", "HBASE_HOME", "conf", "hbase"),
            hive: directory("HIVE_CONF_DIR", "HIVE_HOME", "conf", "hive"),
            oozie: directory("OOZIE_CONFIG", "OOZIE_HOME", "conf", "oozie"),
        }
    }

    /// The files of HDFS, YARN and MapReduce, in the order in which they are read.
    pub fn hadoop_files(&self) -> Vec<PathBuf> {
        let names = ["core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml"];
        self.hadoop.iter().flat_map(|folder| names.map(|name| folder.join(name))).collect()
    }

    /// `core-site.xml` from Hadoop's directory and from HBase's, then HBase's `hdfs-site.xml`
    /// and `hbase-site.xml`.
    pub fn hbase_files(&self) -> Vec<PathBuf> {
        let shared = self.hadoop.iter().chain(&self.hbase).map(|dir| dir.join("core-site.xml"));
        let own = ["hdfs-site.xml", "hbase-site.xml"];
        shared.chain(self.hbase.iter().flat_map(|dir| own.map(|name| dir.join(name)))).collect()
    }

    /// Hive's file called `name`, which Hive takes from its own directory, else from Hadoop's.
    pub fn hive_file(&self, name: &str) -> Option<PathBuf> {
        let mut files = self.hive.iter().chain(&self.hadoop).map(|folder| folder.join(name));
        // A file that cannot be looked at is given too, so that reading it tells why.
        files.find(|file| file.try_exists().unwrap_or(true))
    }
}
