use std::fmt;

use foldhash::HashSet;
use howdah_core::Context;

use super::index::Index;
use super::past::{Children, Past};
use super::{SNAPSHOTS, components, no_such_path};
use crate::error::{Decoded, Fault};
use crate::image::Tables;
use crate::inode::ROOT_ID;
use crate::message::{Encode, Message};
use crate::tree::{MAX_PATH, Place, for_each_child, path_too_long};
use crate::{Entry, Error, Image, Inode, InodeType, Result, StoragePolicy};

/// Looks up and lists paths, in the live tree and under any `DIR/.snapshot/NAME`.
///
/// It holds about 25 bytes an inode, and the diffs of the snapshots once one is entered. It reads
/// each inode when that is asked for. To visit a large part of the live tree, a
/// [`Subtree`](crate::Subtree) is quicker.
///
/// ```
/// # let context = fsimage::Context::new();
/// # let location = fsimage::Location::local("../../fixtures/fsimage/tour/plain.img");
/// # let image = fsimage::Image::open(&location, &context)?;
/// let browser = fsimage::Browser::load(&image, &context)?;
/// let before = browser.look_up("/project/.snapshot/before")?;
/// for child in browser.children(&before)? {
///     child.with_entry(|entry| println!("{} had {} bytes", entry.path(), entry.size()));
/// }
/// # Ok::<(), fsimage::Error>(())
/// ```
pub struct Browser {
    image: Image,
    index: Index,
    past: Past,
}

/// A path that a [`Browser`] has found.
#[derive(Clone)]
pub struct Node<'a> {
    tables: &'a Tables,
    path: Vec<u8>,
    record: Vec<u8>,
    parent_id: Option<u64>,
    inherited: Option<StoragePolicy>,
    view: View,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum View {
    Live,
    /// The `.snapshot` of a directory.
    Snapshots,
    Snapshot(u64),
}

impl Node<'_> {
    /// Its full path.
    pub fn path(&self) -> &[u8] {
        &self.path
    }

    /// Its inode. In a snapshot, the name, attributes and blocks are those that it had then.
    pub fn inode(&self) -> Inode<'_> {
        let mut inode = Inode::blank(self.tables);
        // It was decoded once when the node was made.
        let _ = inode.decode(&self.record);
        inode
    }

    /// Lends it as an [`Entry`].
    pub fn with_entry<T>(&self, visit: impl FnOnce(&Entry<'_>) -> T) -> T {
        let place = Place::Walked {
            path: &self.path,
            parent_id: self.parent_id,
            inherited: self.inherited,
        };
        visit(&Entry { inode: &self.inode(), place })
    }
}

impl Browser {
    /// Notes where each inode is, and checks that every one that a directory lists is there.
    ///
    /// # Errors
    ///
    /// [`Error::Damaged`] if the image is cut short or contradicts itself.
    pub fn load(image: &Image, context: &Context) -> Result<Self> {
        Ok(Self {
            image: image.clone(),
            index: Index::build(image, context)?,
            past: Past::read(image)?,
        })
    }

    /// See [`Namespace::unreachable_inodes`](crate::Namespace::unreachable_inodes).
    pub fn unreachable_inodes(&self) -> u64 {
        self.index.unreachable
    }

    /// What is at `path`. Symlinks are not followed.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchPath`] if nothing is there, or [`Error::Damaged`].
    pub fn look_up(&self, path: impl AsRef<[u8]>) -> Result<Node<'_>> {
        let root = self.index.inode(ROOT_ID).and_then(|record| self.node(None, record, View::Live));
        let mut node = root.map_err(|fault| self.locate(fault, b"/"))?;
        for name in components(path.as_ref()) {
            let child = self.child(&node, name).map_err(|fault| self.locate(fault, &node.path))?;
            node = child.ok_or_else(|| no_such_path(&self.image, path.as_ref()))?;
        }
        Ok(node)
    }

    /// The children of a directory, or the snapshots in a `.snapshot`, sorted by name.
    ///
    /// # Errors
    ///
    /// [`Error::Damaged`] if a child or a snapshot cannot be decoded.
    pub fn children(&self, parent: &Node<'_>) -> Result<Vec<Node<'_>>> {
        let mut children = self.list(parent).map_err(|fault| self.locate(fault, &parent.path))?;
        children.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(children)
    }

    /// Visits `top` and all below it, each directory before its children and those by name.
    ///
    /// # Errors
    ///
    /// The first error of `visit`, or [`Error::Damaged`].
    pub fn walk(
        &self,
        top: &Node<'_>,
        mut visit: impl FnMut(&Entry<'_>) -> Result<()>,
        context: &Context,
    ) -> Result<()> {
        // The live tree is known to be a tree, but damaged diffs could lead anywhere.
        let mut seen = HashSet::default();
        let mut waiting = vec![top.clone()];
        while let Some(node) = waiting.pop() {
            let (id, kind) =
                node.with_entry(|entry| visit(entry).map(|()| (entry.id(), entry.kind())))?;
            if kind == InodeType::Directory {
                if node.view != View::Live && !seen.insert((id, node.view)) {
                    return Err(self.locate(
                        Fault::damage(format!("a snapshot holds directory {id} twice")),
                        &node.path,
                    ));
                }
                context.check_cancelled()?;
                waiting.extend(self.children(&node)?.into_iter().rev());
            }
        }
        Ok(())
    }

    /// Fails unless every inode that a snapshot needs is stored.
    pub(crate) fn check_snapshots(&self) -> Result<()> {
        let missing = self.past.for_each_mentioned(|id| self.index.address_of(id).map(drop));
        missing.map_err(|fault| fault.locate(self.image.name(), "the snapshots"))
    }

    fn locate(&self, fault: Fault, path: &[u8]) -> Error {
        fault.locate(self.image.name(), String::from_utf8_lossy(path))
    }

    fn node(
        &self,
        parent: Option<(&Node<'_>, &Inode<'_>)>,
        record: Vec<u8>,
        view: View,
    ) -> Decoded<Node<'_>> {
        let mut inode = Inode::blank(&self.image.tables);
        inode.decode(&record)?;
        let path = match parent {
            Some((node, _)) if node.path.len() > MAX_PATH => {
                return Err(path_too_long(&self.image).into());
            }
            Some((node, _)) => [node.path.trim_suffix(b"/"), inode.name()].join(&b'/'),
            None => b"/".to_vec(),
        };
        let inherited = parent.and_then(|(node, inode)| match node.view {
            View::Snapshots => node.inherited,
            _ if view == View::Snapshots => node.inherited,
            _ => inode.own_storage_policy().or(node.inherited),
        });
        let parent_id = parent.map(|(_, inode)| inode.id());
        Ok(Node { tables: &self.image.tables, path, record, parent_id, inherited, view })
    }

    fn child(&self, parent: &Node<'_>, name: &[u8]) -> Decoded<Option<Node<'_>>> {
        let directory = parent.inode();
        if parent.view != View::Live {
            return Ok(self.list(parent)?.into_iter().find(|child| child.inode().name() == name));
        }
        if name == SNAPSHOTS {
            return self.snapshot_directory(parent, &directory);
        }
        // A NameNode keeps both kinds of children sorted by their names as signed bytes.
        let mut sorted = [Vec::new(), Vec::new()];
        let list = self.index.list(directory.id())?;
        for_each_child(&list, &self.past.references, |id, is_reference| {
            sorted[usize::from(is_reference)].push(id)
        })?;
        for mut ids in sorted.iter().map(Vec::as_slice) {
            while let Some(&id) = ids.get(ids.len() / 2) {
                let record = self.index.inode(id)?;
                let signed = |name: &[u8]| name.iter().map(|&byte| byte as i8).collect::<Vec<_>>();
                ids = match signed(name).cmp(&signed(Message::parse(&record)?.bytes(3))) {
                    std::cmp::Ordering::Less => &ids[..ids.len() / 2],
                    std::cmp::Ordering::Greater => &ids[ids.len() / 2 + 1..],
                    std::cmp::Ordering::Equal => {
                        return self.node(Some((parent, &directory)), record, View::Live).map(Some);
                    }
                };
            }
        }
        // A dump may have been edited, and absence must be certain.
        Ok(self.list(parent)?.into_iter().find(|child| child.inode().name() == name))
    }

    fn snapshot_directory(
        &self,
        parent: &Node<'_>,
        directory: &Inode<'_>,
    ) -> Decoded<Option<Node<'_>>> {
        let snapshots = &self.past.snapshots;
        if !snapshots.directories.contains(&directory.id()) {
            return Ok(None);
        }
        if snapshots.all.iter().any(|snapshot| snapshot.root.is_empty()) {
            let reason = "this dump does not name its snapshots, so they cannot be browsed; use the binary image";
            return Err(Error::unsupported(self.image.name(), reason).into());
        }
        // Of two values of a field, the later one counts.
        let mut record = parent.record.clone();
        record.put_bytes(3, SNAPSHOTS);
        self.node(Some((parent, directory)), record, View::Snapshots).map(Some)
    }

    fn list(&self, parent: &Node<'_>) -> Decoded<Vec<Node<'_>>> {
        let directory = parent.inode();
        let node = |record, view| self.node(Some((parent, &directory)), record, view);
        let mut ids = Vec::new();
        for_each_child(&self.index.list(directory.id())?, &self.past.references, |id, _| {
            ids.push(id)
        })?;
        match parent.view {
            _ if directory.kind() != InodeType::Directory => Ok(Vec::new()),
            View::Live => {
                ids.into_iter().map(|id| node(self.index.inode(id)?, View::Live)).collect()
            }
            View::Snapshots => {
                let snapshots = self.past.snapshots_of(directory.id());
                snapshots
                    .map(|snapshot| node(snapshot.root.clone(), View::Snapshot(snapshot.id)))
                    .collect()
            }
            View::Snapshot(snapshot) => {
                let record_of = |id| self.index.inode(id);
                let named =
                    |record: Vec<u8>| Ok((Message::parse(&record)?.bytes(3).to_vec(), record));
                let children = ids.into_iter().map(|id| named(record_of(id)?));
                let mut children = children.collect::<Decoded<Children>>()?;
                self.past.rewind_children(directory.id(), snapshot, &mut children, record_of)?;
                let rewound = |(name, record): (Vec<u8>, Vec<u8>)| {
                    self.past.rewind_record(&record, &name, snapshot)
                };
                children.into_iter().map(|child| node(rewound(child)?, parent.view)).collect()
            }
        }
    }
}

impl fmt::Debug for Browser {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Browser").field(&self.image.name()).finish()
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_entry(|entry| entry.fmt(formatter))
    }
}
