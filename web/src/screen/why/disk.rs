//! The Disk tab: a server's files as the real storage code wrote them, and what still waits for the disk.

use yew::prelude::*;
use zabscope_node::storage::listing::{Content, Listed, LogEnd, LogRecord};
use zabscope_node::{DiskOp, Membership, Txn};
use zabscope_sim::Inside;

use super::choices;
use crate::explain::entry_name;
use crate::screen::view::View;

/// Of a long log or queue, only this many entries are listed.
const MOST_LISTED: usize = 6;

pub fn tab(view: &View, inside: Inside) -> Html {
    let Some((id, list)) = choices::server(view) else { return Html::default() };
    let (files, queue) = (inside.files(id), Vec::from_iter(inside.disk_queue(id)));
    html! {<>
        <p class="choice">{list}<small>{"version-2/"}</small></p>
        if !queue.is_empty() {
            <section class="queue">
                <h3>{t!("disk-queue")}</h3>
                <ul>
                    {for queue.iter().take(MOST_LISTED).map(|op| html!(<li>{operation(inside, op)}</li>))}
                    if queue.len() > MOST_LISTED { <li>{t!("disk-more", count = queue.len() - MOST_LISTED)}</li> }
                </ul>
            </section>
        }
        if files.is_empty() { <p class="small">{t!("disk-empty")}</p> }
        <ul class="files">{for files.iter().map(|listed| file(inside, listed))}</ul>
    </>}
}

fn transaction(inside: Inside, txn: &Txn) -> Html {
    html!(<><b>{txn.zxid.to_string()}</b>{" "}{entry_name(&inside.describe(txn))}</>)
}

fn operation(inside: Inside, op: &DiskOp) -> Html {
    match op {
        DiskOp::Append(txn) => transaction(inside, txn),
        DiskOp::AcceptedEpoch(epoch) => format!("acceptedEpoch = {epoch}").into(),
        DiskOp::CurrentEpoch(epoch) => format!("currentEpoch = {epoch}").into(),
        DiskOp::Truncate(zxid) => t!("disk-truncate", zxid).into(),
        DiskOp::Install(zxid, _) | DiskOp::Snapshot(zxid, _) => t!("row-snapshot", zxid).into(),
        DiskOp::Shared(_) => "sessionSecret".into(),
        DiskOp::Known(_) => "manifest".into(),
        DiskOp::Membership(Membership { next: Some(_), .. }) => "zoo.cfg.dynamic.next".into(),
        DiskOp::Membership(lists) => format!("zoo.cfg.dynamic.{:x}", lists.active.version).into(),
        DiskOp::Emptied => "lostData".into(),
    }
}

fn file(inside: Inside, Listed { name, bytes, is_synced, content }: &Listed) -> Html {
    let record = |record: &LogRecord| {
        html! {
            <li class={classes!((!record.is_synced).then_some("unsynced"))}>
                <span>{transaction(inside, &record.txn)}</span>
                <small>{if record.is_synced { t!("disk-offset", offset = record.offset) } else { t!("disk-unsynced") }}</small>
            </li>
        }
    };
    html! {
        <li data-file={name.to_string()}>
            <p class={classes!((!is_synced).then_some("unsynced"))}>
                <span>
                    {name.to_string()}
                    if let Content::Epoch(epoch) = content { {" = "}<b>{epoch.map_or("?".to_owned(), |it| it.to_string())}</b> }
                </span>
                <small>{t!("disk-size", bytes, synced = is_synced)}</small>
            </p>
            if let Content::Log(records, end) = content {
                <ul>
                    if records.len() > MOST_LISTED { <li><small>{t!("disk-more", count = records.len() - MOST_LISTED)}</small></li> }
                    {for records[records.len().saturating_sub(MOST_LISTED)..].iter().map(record)}
                    {match *end {
                        LogEnd::Clean => Html::default(),
                        LogEnd::Torn(offset) => html!(<li class="unsynced">{t!("disk-torn", offset)}</li>),
                        LogEnd::Damaged(offset) => html!(<li class="unsynced">{t!("disk-damaged", offset)}</li>),
                    }}
                </ul>
            }
        </li>
    }
}
