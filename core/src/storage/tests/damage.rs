//! What no crash can cause stops the server, and changes nothing.

use proptest::prelude::*;

use super::*;
use crate::codec::log;

fn log_name(zxid: &str) -> Name {
    Name::Log(z(zxid))
}

/// Where the records of these transactions end, in a log that begins with them.
fn end_of(spans: &str) -> u64 {
    let mut bytes = log::HEADER.to_vec();
    zxids(spans).into_iter().for_each(|zxid| log::put_record(&mut bytes, &txn(zxid)));
    bytes.len() as u64
}

fn flip(store: &mut Store<MemoryFiles>, name: Name, offset: u64) {
    let byte = store.bytes(name)[offset as usize];
    store.files.write(name, offset, &[byte ^ 0x10]).unwrap();
}

#[test]
fn any_changed_byte_before_the_last_record_is_damage() {
    // One batch: even there, a changed byte is not how power loss looks.
    let start = store().append("1:1-1:6");
    for offset in 0..end_of("1:1-1:5") {
        let mut store = start.clone();
        flip(&mut store, log_name("1:1"), offset);
        assert!(store.refusal().starts_with("version-2/log.100000001: damaged at byte"));
    }
}

#[test]
fn a_zeroed_sector_is_damage_once_its_batch_was_synced() {
    let mut store = store().append("1:1-1:9").append("1:10");
    store.files.write(log_name("1:1"), 512, &[0; 512]).unwrap();
    assert!(store.refusal().contains("damaged at byte"));
    // Apache's files have no marks, so they never excuse one.
    store.files.write(log_name("1:1"), end_of("1:1-1:10"), &[0; 8]).unwrap();
    assert!(store.refusal().contains("damaged at byte"));
}

#[test]
fn a_last_record_that_is_cut_or_changed_is_trimmed() {
    let (start, name) = (store().append("1:1-1:3"), log_name("1:1"));
    for offset in end_of("1:1-1:2") + 8..end_of("1:1-1:3") {
        let (mut cut, mut changed) = (start.clone(), start.clone());
        cut.files.set_len(name, offset).unwrap();
        flip(&mut changed, name, offset);
        for mut store in [cut, changed] {
            assert_eq!(store.recovered(), zxids("1:1-1:2"));
            assert_eq!(store.repairs()[0], Repair::Trimmed(name, end_of("1:1-1:2")));
        }
    }
}

#[test]
fn a_newest_log_without_records_is_removed() {
    for len in [0, 7, 16, 30] {
        let mut store = store().append("1:1").snapshot("1:1").append("1:2");
        store.files.set_len(log_name("1:2"), len).unwrap();
        assert_eq!(store.recovered(), zxids("1:1"));
        assert_eq!(store.repairs()[0], Repair::RemovedEmpty(log_name("1:2")));
    }
}

#[test]
fn an_older_log_must_be_whole() {
    let mut start = store().append("1:1-1:3");
    start.recovered();
    let start = start.append("2:1");
    let (mut changed, mut emptied) = (start.clone(), start);
    flip(&mut changed, log_name("1:1"), end_of("1:1-1:3") - 5);
    emptied.files.set_len(log_name("1:1"), 0).unwrap();
    for mut store in [changed, emptied] {
        assert!(store.refusal().contains("log.100000001: damaged"));
    }
}

#[test]
fn a_missing_log_or_snapshot_is_named() {
    let mut store = store().append("1:1-1:2").snapshot("1:1-1:2").append("1:3");
    store.files.erase(Name::Snapshot(z("1:2"))).unwrap();
    store.files.erase(log_name("1:1")).unwrap();
    assert!(store.refusal().contains("log.100000003: transactions between 0x0 and 0x100000003"));
    store.files.erase(Name::Snapshot(Zxid::ZERO)).unwrap();
    assert!(store.refusal().contains("log.100000003: no snapshot"));
}

#[test]
fn a_damaged_snapshot_is_passed_over_only_if_the_log_makes_up_for_it() {
    let name = Name::Snapshot(z("1:2"));
    let mut start = store().append("1:1-1:2").snapshot("1:1-1:2").append("1:3");
    for offset in 0..start.bytes(name).len() as u64 {
        let mut store = start.clone();
        flip(&mut store, name, offset);
        assert_eq!(store.recovered(), zxids("1:1-1:3"));
        assert_eq!(store.repairs()[0], Repair::SkippedSnapshot(name));
    }
    for later in ["", "2:1"] {
        let mut store = store().append("1:1").snap("1:2", "1:1-1:2").append(later);
        flip(&mut store, name, 40);
        assert!(store.refusal().starts_with("version-2/snapshot.100000002: damaged"));
    }
}

#[test]
fn epoch_files_that_cannot_be_true_are_refused() {
    let mut store = store().append("3:1");
    store.files.write(Name::AcceptedEpoch, 0, b"2").unwrap();
    assert!(store.refusal().contains("acceptedEpoch: holds 2, but this server has already"));
    store.files.write(Name::AcceptedEpoch, 0, b"x").unwrap();
    assert!(store.refusal().contains("acceptedEpoch: does not hold an epoch"));
}

#[test]
fn an_inspection_leaves_huge_logs_unread() {
    let mut store = store().append("1:1-1:3");
    assert_eq!(inspect(&mut store.files).last_zxid, Some(z("1:3")));
    store.files.set_len(log_name("1:1"), 513 << 20).unwrap();
    assert_eq!(inspect(&mut store.files).last_zxid, None);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn overwritten_files_give_a_prefix_or_an_error(
        file in any::<prop::sample::Index>(),
        offset in 0..600u64,
        bytes in any::<Vec<u8>>(),
    ) {
        let mut store = store().append("1:1-1:2").snapshot("1:1-1:2").append("1:3-1:5");
        let name = file.get(&store.all_bytes()).0;
        store.files.write(name, offset, &bytes).unwrap();
        if let Ok(found) = store.recover(SECRET) {
            prop_assert!(zxids("1:1-1:5").starts_with(&history_of(&found.replayed.database)));
        }
    }
}
