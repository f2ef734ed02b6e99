use hadoop_io::wire::{Cursor, Fields, WireError, write_varint, write_vlong};
use proptest::prelude::*;

#[test]
fn vlongs_are_what_hadoop_writes() {
    let vectors: [(i64, &[u8]); 7] = [
        (127, b"\x7f"),
        (128, b"\x8f\x80"),
        (65536, b"\x8d\x01\0\0"),
        (-1, b"\xff"),
        (-112, b"\x90"),
        (-113, b"\x87\x70"),
        (-257, b"\x86\x01\0"),
    ];
    for (value, bytes) in vectors {
        let mut written = Vec::new();
        write_vlong(&mut written, value);
        assert_eq!(written, bytes);
        assert_eq!(Cursor::new(bytes).vlong(), Ok(value));
    }
}

#[test]
fn impossible_input_is_named() {
    assert_eq!(Cursor::new(&[0x80; 11]).varint(), Err(WireError::Overlong));
    assert_eq!(Fields::new(b"\x0a\xff\xff\xff\xff\x7f").next_field(), Err(WireError::Truncated));
    assert_eq!(Fields::new(b"\0\0").next_field(), Err(WireError::BadField));
}

proptest! {
    #[test]
    fn integers_round_trip(values in prop::collection::vec((any::<i64>(), 0..64_u32), 0..20)) {
        let values: Vec<_> = values.into_iter().map(|(bits, shift)| bits >> shift).collect();
        let mut bytes = Vec::new();
        for &value in &values {
            write_varint(&mut bytes, value as u64);
            write_vlong(&mut bytes, value);
        }
        let mut cursor = Cursor::new(&bytes);
        for value in values {
            prop_assert_eq!(cursor.varint(), Ok(value as u64));
            prop_assert_eq!(cursor.vlong(), Ok(value));
        }
        prop_assert!(cursor.is_empty());
    }
}
