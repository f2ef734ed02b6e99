use std::ops::{Bound, RangeBounds};

use regex::bytes::{Regex, RegexBuilder};

use crate::{Entry, Error, InodeType, Result, StoragePolicy};

type Bounds<T> = (Bound<T>, Bound<T>);

/// Tests that an [`Entry`] must all pass. A new filter has none, and each `with_` adds one.
///
/// ```
/// use fsimage::{Filter, NamePattern};
///
/// let small_parquet = Filter::new().with_name(NamePattern::new("*.parquet")?).with_size(..1 << 20);
/// # Ok::<(), fsimage::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Filter {
    tests: Vec<Test>,
}

#[derive(Clone, Debug)]
enum Test {
    User(String),
    Group(String),
    Type(InodeType),
    Size(Bounds<u64>),
    Replication(Bounds<u64>),
    Modified(Bounds<i64>),
    Accessed(Bounds<i64>),
    Name(NamePattern),
    Storage(StoragePolicy),
    ErasureCoding(String),
}

fn bounds<T: Copy>(range: impl RangeBounds<T>) -> Bounds<T> {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

impl Filter {
    /// A filter that everything passes.
    pub fn new() -> Self {
        Self::default()
    }

    fn with(mut self, test: Test) -> Self {
        self.tests.push(test);
        self
    }

    /// Only what this user owns.
    #[must_use]
    pub fn with_user(self, user: impl Into<String>) -> Self {
        self.with(Test::User(user.into()))
    }

    /// Only what belongs to this group.
    #[must_use]
    pub fn with_group(self, group: impl Into<String>) -> Self {
        self.with(Test::Group(group.into()))
    }

    /// Only inodes of this type.
    #[must_use]
    pub fn with_type(self, kind: InodeType) -> Self {
        self.with(Test::Type(kind))
    }

    /// Only files whose length is in this range.
    #[must_use]
    pub fn with_size(self, bytes: impl RangeBounds<u64>) -> Self {
        self.with(Test::Size(bounds(bytes)))
    }

    /// Only files that are not striped, with a replication factor in this range.
    #[must_use]
    pub fn with_replication(self, factors: impl RangeBounds<u64>) -> Self {
        self.with(Test::Replication(bounds(factors)))
    }

    /// Only what was last modified in this range of milliseconds since 1970.
    #[must_use]
    pub fn with_mtime(self, times: impl RangeBounds<i64>) -> Self {
        self.with(Test::Modified(bounds(times)))
    }

    /// Only files and symlinks that were last accessed in this range of milliseconds since 1970.
    #[must_use]
    pub fn with_atime(self, times: impl RangeBounds<i64>) -> Self {
        self.with(Test::Accessed(bounds(times)))
    }

    /// Only names that match.
    #[must_use]
    pub fn with_name(self, pattern: NamePattern) -> Self {
        self.with(Test::Name(pattern))
    }

    /// Only where this storage policy is in force.
    #[must_use]
    pub fn with_storage_policy(self, policy: StoragePolicy) -> Self {
        self.with(Test::Storage(policy))
    }

    /// Only files striped with the policy of this name, and directories that set it.
    #[must_use]
    pub fn with_erasure_coding(self, name: impl Into<String>) -> Self {
        self.with(Test::ErasureCoding(name.into()))
    }

    /// Whether `entry` passes every test.
    #[inline]
    pub fn matches(&self, entry: &Entry<'_>) -> bool {
        let is_file = entry.kind() == InodeType::File;
        self.tests.iter().all(|test| match test {
            Test::User(user) => entry.user() == user,
            Test::Group(group) => entry.group() == group,
            Test::Type(kind) => entry.kind() == *kind,
            Test::Size(sizes) => is_file && sizes.contains(&entry.size()),
            Test::Replication(factors) => {
                is_file
                    && entry.striping().is_none()
                    && factors.contains(&u64::from(entry.replication()))
            }
            Test::Modified(times) => times.contains(&entry.mtime()),
            Test::Accessed(times) => {
                entry.kind() != InodeType::Directory && times.contains(&entry.atime())
            }
            Test::Name(pattern) => pattern.matches(entry.name()),
            Test::Storage(policy) => entry.storage_policy() == *policy,
            Test::ErasureCoding(name) => {
                entry.erasure_coding_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
            }
        })
    }
}

/// A glob for one name, as in `hdfs dfs -find -name`: `*`, `?`, `[a-z]`, `[!a-z]`, `{a,b}` and `\`.
///
/// ```
/// let pattern = fsimage::NamePattern::new("part-[0-9]*.{orc,parquet}")?;
/// assert!(pattern.matches(b"part-00017.orc") && !pattern.matches(b"part-x.orc"));
/// # Ok::<(), fsimage::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NamePattern(Regex);

impl NamePattern {
    /// Compiles a glob.
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] if it is malformed.
    pub fn new(glob: &str) -> Result<Self> {
        Self::compile(glob, false)
    }

    /// Compiles a glob that matches in any letter case.
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] if it is malformed.
    pub fn ignoring_case(glob: &str) -> Result<Self> {
        Self::compile(glob, true)
    }

    /// Whether all of `name` matches.
    pub fn matches(&self, name: &[u8]) -> bool {
        self.0.is_match(name)
    }

    fn compile(glob: &str, ignore_case: bool) -> Result<Self> {
        let (mut pattern, mut letters) = (String::new(), glob.chars().peekable());
        let (mut is_in_set, mut open_braces) = (false, 0);
        while let Some(letter) = letters.next() {
            let literal = |letter: char| regex::escape(letter.encode_utf8(&mut [0; 4]));
            pattern += &match (letter, is_in_set) {
                ('\\', _) => literal(letters.next().unwrap_or('\\')),
                ('*', false) => "(?-u:.)*".into(),
                ('?', false) => ".".into(),
                ('[', false) => {
                    is_in_set = true;
                    letters.next_if(|next| "!^".contains(*next)).map_or("[", |_| "[^").into()
                }
                ('-' | ']', true) => {
                    is_in_set = letter == '-';
                    letter.into()
                }
                ('{', false) => {
                    open_braces += 1;
                    "(?:".into()
                }
                (',', false) if open_braces > 0 => "|".into(),
                ('}', false) if open_braces > 0 => {
                    open_braces -= 1;
                    ")".into()
                }
                _ => literal(letter),
            };
        }
        let mut builder = RegexBuilder::new(&format!("^{pattern}$"));
        let regex = builder.dot_matches_new_line(true).case_insensitive(ignore_case).build();
        regex.map(Self).map_err(|_| {
            Error::BadOption(format!("the pattern {glob} has an unclosed or malformed [ or {{"))
        })
    }
}
