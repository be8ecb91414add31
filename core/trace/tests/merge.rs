//! Merging servers' streams into causal order.

use proptest::prelude::*;
use zabscope_node::{ServerId, Time, Zxid};
use zabscope_trace::timeline::{Fate, Timeline};
use zabscope_trace::{Cause, Envelope, Fault, Merger, Record, Wire, merge};

/// Servers 0 to 2 pass messages: each hop is a record that sends and one that receives.
/// Records are a millisecond apart, on clocks that are off by `skews`.
fn conversation(hops: &[(i64, i64)], skews: [i64; 3]) -> Vec<Record> {
    let mut records = Vec::new();
    for (&(from, to), n) in hops.iter().zip(0..) {
        let (from, to, message) = (ServerId(from), ServerId(to), Wire::Ack(Zxid(n)));
        let envelope = Envelope { from, to, connection: 7, ordinal: n as u64, message };
        let record = |server: ServerId, offset, cause| Record {
            seq: (2 * n + offset) as u64,
            wall_ms: Some(2 * n + offset + skews[server.0 as usize]),
            ..Record::bare(Some(server), Time(0), cause)
        };
        records.push(Record { sent: vec![envelope.clone()], ..record(from, 1, Cause::Disk) });
        records.push(record(to, 2, Cause::Received(envelope)));
    }
    records
}

fn by_server(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by_key(|record| record.server);
    records
}

fn timeline(records: Vec<Record>) -> Timeline {
    let mut timeline = Timeline::new(Default::default());
    timeline.extend(records);
    timeline
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_message_is_sent_before_it_is_received_whatever_the_clocks(
        hops in prop::collection::vec((0..3i64, 1..3i64).prop_map(|(a, by)| (a, (a + by) % 3)), 1..60),
        skews in [-600_000..600_000i64, -600_000..600_000, -600_000..600_000],
        behind_nat: bool,
    ) {
        let mut records = by_server(conversation(&hops, skews));
        for record in records.iter_mut().filter(|_| behind_nat) {
            record.sent.iter_mut().for_each(|envelope| envelope.connection = 8);
        }
        let merged = merge(records.clone());
        prop_assert_eq!(by_server(merged.clone()), records);
        for step in timeline(merged).steps() {
            let received = matches!(step.record.cause, Cause::Received(_));
            prop_assert_eq!(step.origin.map(|origin| origin.inferred), received.then_some(behind_nat));
            prop_assert!(step.fates.iter().all(|fate| matches!(fate, Fate::Arrived(_))));
        }
    }
}

#[test]
fn true_clocks_give_the_true_order() {
    let records = conversation(&[(2, 1), (0, 2), (0, 1), (1, 0)], [0; 3]);
    assert_eq!(merge(by_server(records.clone())), records);
}

#[test]
fn what_comes_again_after_a_reconnect_is_merged_once() {
    let mut records = conversation(&[(0, 1), (1, 0)], [0; 3]);
    let crash = Record::bare(None, Time(0), Cause::Fault(Fault::Crash(ServerId(1))));
    records.push(Record { wall_ms: Some(9), ..crash });
    assert_eq!(merge([records.clone(), records.clone()].concat()), records);
}

#[test]
fn a_restarted_server_counts_from_one_again() {
    let first = conversation(&[(0, 1)], [0; 3]).remove(0);
    let again = Record { boot: 1, ..first.clone() };
    assert_eq!(merge([first, again]).len(), 2);
}

#[test]
fn a_receipt_waits_for_a_late_record_of_its_sending() {
    let records = conversation(&[(0, 1), (0, 1)], [0; 3]);
    let mut merger = Merger::default();
    [0, 1, 3].into_iter().for_each(|index| merger.push(records[index].clone(), 0));
    assert_eq!(merger.take(200), records[..2]);
    merger.push(records[2].clone(), 200);
    assert_eq!(merger.take(300), records[2..]);
    assert!(!merger.is_holding());
}

#[test]
fn a_receipt_whose_sending_fell_into_a_gap_is_shown_unpaired() {
    let mut records = conversation(&[(0, 1), (0, 1)], [0; 3]);
    records[2] = Record { cause: Cause::Gap { lost: 1 }, sent: Vec::new(), ..records[2].clone() };
    let mut merger = Merger::default();
    records.iter().for_each(|record| merger.push(record.clone(), 0));
    let merged = merger.take(1000);
    assert_eq!(merged, records);
    assert_eq!(timeline(merged).step(4).unwrap().origin, None);
}

#[test]
fn a_server_that_skips_transactions_has_none_in_flight_to_it() {
    let (from, to) = (ServerId(0), ServerId(1));
    let of_receiver = |ms: u64, cause| Record {
        status: Some(Default::default()),
        ..Record::bare(Some(to), Time(ms * 1000), cause)
    };
    let mut sends =
        conversation(&[(0, 1); 3], [0; 3]).into_iter().filter(|it| it.server == Some(from));
    let mut timeline = timeline(vec![of_receiver(0, Cause::Disk)]);
    let mut in_flight_after = |record| {
        timeline.push(record);
        timeline.latest().in_flight().count()
    };
    assert_eq!(in_flight_after(sends.next().unwrap()), 1);
    assert_eq!(in_flight_after(of_receiver(1000, Cause::Gap { lost: 9 })), 0);
    assert_eq!(in_flight_after(sends.next().unwrap()), 0);
    assert_eq!(in_flight_after(of_receiver(2000, Cause::Gap { lost: 9 })), 0);
    assert_eq!(in_flight_after(of_receiver(4000, Cause::Disk)), 0);
    assert_eq!(in_flight_after(sends.next().unwrap()), 1);
}
