use fsimage::{Browser, Context, Image, InputFile, StoragePolicy, summarize};

use crate::{Dump, ROOT, fixture, listing, open};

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

/// Many buffers of files with their own owners, some of whose end tags are only text.
fn long_dump() -> String {
    let mut dump = Dump::default();
    for id in 1..=8000 {
        let name = match id % 1500 {
            0 => format!("{id}<![CDATA[</inode>]]>"),
            1 => format!("{id}<!-- </inode></INodeSection> --><?note </inode> ?>"),
            _ => format!("{id}!?"),
        };
        dump.inode(id, &name, Some(id));
    }
    let xml = dump.inode(ROOT, "", None).list(ROOT, 1..=8000).xml();
    xml.split("etl:")
        .zip(0..)
        .map(|(part, number)| format!("{part}u{}", number / 30))
        .collect::<Vec<_>>()
        .join(":")
}

#[test]
fn a_long_dump_gives_the_same_image_and_the_same_error_on_any_threads() {
    let open = |xml: &str, threads| {
        let file = InputFile::from_bytes("image", xml.as_bytes().to_vec());
        Image::from_file(file, &Context::new().with_threads(threads))
    };
    let xml = long_dump();
    let [one, many] = [1, 4].map(|threads| {
        let image = open(&xml, threads).unwrap();
        let users = summarize(&image, &Context::new()).unwrap().users;
        (listing(&image, 1).unwrap(), users, image.size())
    });
    assert!(one == many);
    assert_eq!(
        one.0[1498..1501],
        [("/1499!?".into(), 1499), ("/1500</inode>".into(), 1500), ("/1501".into(), 1501)]
    );
    assert_eq!((one.0.len(), one.1["u100"].bytes), (8001, (3001..=3030).sum()));

    let damaged = xml.replace("<id>4000<", "<id>4oo0<").replace("<id>7000<", "<id><");
    let start = damaged.find("4oo0").unwrap();
    let end = start + damaged[start..].find("</inode>").unwrap() + "</inode>".len();
    for threads in [1, 4] {
        let error = open(&damaged, threads).unwrap_err().to_string();
        let cause = format!(r#"<id> cannot hold "4oo0", in the XML before byte {end}"#);
        assert!(error.ends_with(&cause), "{error}");
    }
}
