use fsimage::{Browser, Context, StoragePolicy, summarize};

use crate::{fixture, listing, open};

#[test]
fn an_inode_has_what_the_namenode_was_given() {
    let browser =
        Browser::load(&open(fixture("tour/bzip2.img")).unwrap(), &Context::new()).unwrap();
    let nodes = ["/warehouse", "/warehouse/sales/report.csv", "/tmp/latest", "/logs/current.log"];
    let nodes = nodes.map(|path| browser.look_up(path).unwrap());
    let [warehouse, report, link, log] = nodes.each_ref().map(|node| node.inode());

    assert_eq!((warehouse.name_quota(), warehouse.space_quota()), (Some(1000), Some(1 << 40)));
    assert_eq!(
        warehouse.type_quotas().map(|quota| (quota.storage_type, quota.bytes)).collect::<Vec<_>>(),
        [("SSD", 1 << 30)]
    );
    assert_eq!(report.blocks().map(|block| block.size).collect::<Vec<_>>(), [4242]);
    assert_eq!(
        report.acl().map(|entry| entry.to_string()).collect::<Vec<_>>(),
        ["user:web:rw-", "group::r--"]
    );
    let origin = report.xattrs().find(|xattr| xattr.name == "origin").unwrap();
    assert_eq!((origin.namespace, origin.value), ("USER", &b"ledger & <sales>"[..]));
    assert_eq!(report.own_storage_policy(), StoragePolicy::from_name("ALL_SSD"));
    assert_eq!(link.symlink_target(), Some(&b"/warehouse/sales"[..]));
    assert_eq!(log.writer().unwrap().1, "127.0.0.1");
}

#[test]
fn a_block_that_the_namenode_has_freed_takes_no_space() {
    let xml = String::from_utf8(fixture("tour/image.xml")).unwrap();
    let bytes =
        |xml: String| summarize(&open(xml).unwrap(), &Context::new()).unwrap().snapshot_only.bytes;
    let freed = xml.replace("<numBytes>8000<", "<numBytes>9223372036854775807<");
    assert_eq!(bytes(freed), bytes(xml) - 8000);
}

#[test]
fn a_dump_as_an_editor_saves_it_gives_the_same_tree() {
    let xml = String::from_utf8(fixture("random/image.xml")).unwrap();
    let saved = xml
        .replace("<inode>", "\n  <!-- next -->\n  <inode>\n    ")
        .replace("<name></name>", "<name/>");
    let saved = format!("\u{feff}{}\r\n", saved.replace('\n', "\r\n"));
    assert_eq!(
        listing(&open(saved).unwrap(), 1).unwrap(),
        listing(&open(xml).unwrap(), 1).unwrap()
    );
}
