//! One row for each server: its log from sync onward, its ballot box before.

use yew::prelude::*;
use zabscope_node::{Decision, Phase, ServerId, Share, Span, State, SyncMode, Tally, Zxid};
use zabscope_trace::timeline::{Card, LogGrid, SyncProgress, Write};

use super::card;
use super::floor::{Floor, Height, Rows, Shape, is_small};
use super::log::{self, Dress};
use super::timer::Countdown;
use super::tree::Stakes;
use crate::screen::props::Style;
use crate::screen::view::View;

/// The widths of a row's parts, in ems. The style sheet gets them from here.
const IDENTITY: f32 = 15.6;
const ONE_LINE_IDENTITY: f32 = 25.5;
const PRESENTED_IDENTITY: f32 = 12.4;
const PHONE_IDENTITY: f32 = 7.4;
const TREE: f32 = 11.5;
const LABELLED_CELL: f32 = 7.2;
/// The row's padding, and the gaps between its parts.
const SPACING: f32 = 3.2;
const FEWEST_COLUMNS: usize = 5;

struct Table<'a> {
    view: &'a View<'a>,
    floor: &'a Floor,
    rows: Rows,
    grid: LogGrid,
    stakes: Option<Stakes>,
    labels: bool,
    /// Whether even the fewest cells overlap. A real server's are then left out.
    is_cramped: bool,
    leader: Option<ServerId>,
}

/// The rows, and the key to their cells.
pub fn rows(view: &View, floor: &Floor) -> (Html, Html) {
    let Shape::Rows(rows) = floor.shape else { return Default::default() };
    let (scene, settings) = (&view.scene, &view.settings);
    let has_tree_column = rows.is_wide && rows.height > Height::One;
    let most_znodes = match rows.height {
        Height::Four if has_tree_column => 3,
        Height::Three | Height::Two if has_tree_column => 2,
        _ => 1,
    };
    let stakes = Stakes::of(view, most_znodes).filter(|_| rows.height > Height::One);
    let identity = match rows.height {
        _ if settings.is_narrow() => PHONE_IDENTITY,
        Height::One => ONE_LINE_IDENTITY,
        _ if view.props.style == Style::Plain && !settings.is_presenting() => 11.5,
        _ if settings.is_presenting() => PRESENTED_IDENTITY,
        _ => IDENTITY,
    };
    let tree = if has_tree_column && view.is_about_data() { TREE } else { 0.0 };
    let width = floor.seats.values().next().map_or(0.0, |seat| seat.size.width);
    let room = width / floor.font - identity - tree - SPACING;
    let labels = view.data().is_some()
        && !is_small(view)
        && rows.height >= Height::Three
        && room >= 3.0 * LABELLED_CELL;
    let zxids = scene.cards.values().filter_map(|card| card.status.last_zxid);
    // One more for the plus sign of a cell that is on its way, or the dots of a fold.
    let characters = zxids.map(|zxid| zxid.to_string().len()).max().unwrap_or(3) + 1;
    let plain_cell = (characters as f32 * 0.62 + 1.3) * floor.small_font / floor.font;
    let cell = if labels { LABELLED_CELL } else { plain_cell };
    // Labels and a real server's long zxids make wide cells.
    let fewest = if labels || view.props.is_real() { 3 } else { FEWEST_COLUMNS };
    let columns = ((room / cell) as usize).max(fewest);
    let grid = scene.log_grid(columns, view.actor(), &view.props.guidance.points_at);
    let cell = if labels {
        (room / grid.columns.len().max(1) as f32).clamp(cell, 1.35 * cell)
    } else {
        cell
    };
    let leader = scene.leaders().first().map(|card| card.id);
    let style = format!(
        "--columns:{};--cell:{cell:.2}rem;--identity:{identity}rem;--tree:{tree}rem",
        grid.columns.len().max(1)
    );
    let is_cramped = view.props.is_real() && room < 0.8 * cell * grid.columns.len() as f32;
    let table = Table { view, floor, rows, grid, stakes, labels, is_cramped, leader };
    let legend = (!settings.is_presenting()).then(|| log::legend(&table.grid, table.shows_logs()));
    (scene.cards.values().map(|card| table.row(card, &style)).collect(), legend.unwrap_or_default())
}

impl Table<'_> {
    fn shows_logs(&self) -> bool {
        let view = self.view;
        let is_due = view.scene.phase >= Phase::Sync || view.options.pinned.is_some();
        (is_due || self.stakes.is_some()) && !self.is_cramped
    }

    fn row(&self, card: &Card, style: &str) -> Html {
        let (view, height) = (self.view, self.rows.height);
        let (is_absent, looking) = (card::is_absent(card), card.state() == Some(State::Looking));
        // A real server's last report says nothing certain of its disk.
        let is_known =
            !is_absent || (!view.props.is_real() && card.status.last_zxid > Some(Zxid::ZERO));
        let charts = view.props.slots.charts.as_ref().filter(|_| height > Height::One && !looking);
        let shows_log = self.shows_logs()
            && (charts.is_none() || height >= Height::Three)
            && is_known
            && self.grid.rows.contains_key(&card.id)
            && !(looking && height == Height::One);
        let is_leader = self.leader == Some(card.id);
        let pending = self.pending_write(card);
        let is_about_sync = charts.is_none()
            && (view.scene.phase == Phase::Sync || (view.data().is_none() && pending.is_none()));
        let y = |id: ServerId| self.floor.seats[&id].centre.y;
        let dress = Dress {
            labels: self.labels,
            epochs: is_leader && height == Height::Four && is_about_sync && self.rows.has_gutter,
            window: is_leader
                && height >= Height::Two
                && is_about_sync
                && view.props.style != Style::Plain,
            to_leader: card
                .leader()
                .or(self.leader)
                .filter(|id| self.floor.seats.contains_key(id))
                .map_or(0.0, y)
                - y(card.id),
        };
        let has_status_line = height >= Height::Three && !view.settings.is_narrow();
        let (status, tags) = match has_status_line {
            true => (outcome(view, card, true), Html::default()),
            false => (Html::default(), outcome(view, card, false)),
        };
        let tree = self.stakes.as_ref().filter(|_| is_known).map(|stakes| stakes.tree(view, card));
        let (beside, below) = if self.rows.is_wide { (tree, None) } else { (None, tree) };
        let content = html! {<>
            {card::tags(view, card, tags)}
            <div class="identity">
                {card::heading(view, card)}
                if is_known { {card::counters(view, card)} }
                <div class="status">{status}{card::note(view, card)}</div>
            </div>
            <div class="history">
                if shows_log { {log::cells(view, card, &self.grid, dress)} }
                <div class="under">
                    if is_absent || (height == Height::One && (shows_log || (self.is_cramped && !looking))) {
                    } else if charts.is_some() && (shows_log || height < Height::Four) {
                    } else if looking || !shows_log {
                        <div class="standing">{card::vote(view, card)}{card::progress(view, card)}</div>
                    } else if let Some(write) = pending {
                        {acks(view, write)}
                    } else if let Some(sync) = card.sync.as_ref().filter(|_| self.tells_story(card)) {
                        <p class="story">{story(sync)}</p>
                    }
                    {below}
                </div>
                {charts.map(|charts| charts.emit(card.id))}
            </div>
            {beside}
        </>};
        card::frame(view, card, classes!("row"), self.floor.seats[&card.id], style, content)
    }

    fn tells_story(&self, card: &Card) -> bool {
        let is_current = card.sync.as_ref().is_some_and(|sync| !sync.outdated);
        is_current && self.view.scene.phase == Phase::Sync && self.rows.has_gutter
    }

    /// The proposal whose ACKs this leader is counting, or has just counted enough of.
    fn pending_write(&self, card: &Card) -> Option<&Write> {
        let view = self.view;
        let was_open = |write: &Write| {
            let mut decided = view.step.iter().flat_map(|step| &step.record.decisions);
            decided.any(|it| *it == Decision::Committed { zxid: write.zxid })
        };
        let epoch = card.status.current_epoch.filter(|_| card.is_serving());
        let mut own =
            view.scene.writes().filter(|it| it.leader == card.id && Some(it.zxid.epoch()) == epoch);
        own.find(|write| !write.committed || was_open(write))
    }
}

fn acks(view: &View, write: &Write) -> Html {
    let was = view.before().and_then(|scene| scene.write(write.zxid));
    let slot = |id: &ServerId| match write.acks.contains(id) {
        true if was.is_some_and(|was| !was.acks.contains(id)) => {
            html!(<span key={format!("{}-{id}", view.now)} class="slot agrees drops">{id.to_string()}</span>)
        }
        true => html!(<span class="slot agrees">{id.to_string()}</span>),
        false => html!(<span class="slot empty" />),
    };
    let count = match write.tally {
        Some(tally) if tally.is_quorum() => {
            html!(<b key={view.now} class="enough">{t!("card-quorum")}</b>)
        }
        tally => tally.map(card::shortfall).unwrap_or_default(),
    };
    html! {
        <p class="acks">
            <span>{t!("row-acks", zxid = write.zxid)}</span>
            <span class="slots">{for write.voters.iter().map(slot)}</span>
            <span class="count needs">{count}</span>
        </p>
    }
}

fn story(sync: &SyncProgress) -> String {
    let count = Span::total(sync.proposals());
    let had = sync.had;
    match sync.mode {
        SyncMode::Diff if had == sync.zxid => t!("row-diff-empty"),
        SyncMode::Diff => t!("row-diff", had, zxid = sync.zxid),
        SyncMode::Trunc => t!("row-trunc", had, count),
        SyncMode::Snap if had == Zxid::ZERO => t!("row-snap-empty"),
        SyncMode::Snap => t!("row-snap", had),
    }
}

/// How far a server has come, and what it waits for. Without `has_room`, only what is unusual.
fn outcome(view: &View, card: &Card, has_room: bool) -> Html {
    let badge = |mode: SyncMode, prefix: &str| {
        let class = classes!("mode", mode.to_string().to_lowercase());
        html!(<span {class} data-sync={mode.to_string()}>{format!("{prefix}{mode}")}</span>)
    };
    let is_about_sync =
        view.scene.phase == Phase::Sync || view.data().is_none() || !card.is_serving();
    let sync = card.sync.as_ref().filter(|sync| !sync.outdated && is_about_sync);
    let countdown = Countdown::of(view, card).filter(|it| {
        it.is_pressing(view) || (has_room && card.is_serving() && !view.props.is_real())
    });
    let words = match (
        card.state(),
        view.scene.quorum().and(card.status.tally).map(Tally::weakest),
        card.status.phase,
    ) {
        (None | Some(State::Looking), ..) => None,
        (Some(State::Leading), Some(Share { have, need, .. }), phase)
            if has_room || !card.is_serving() || is_about_sync =>
        {
            let count = if phase == Some(Phase::Discovery) {
                t!("row-heard", have)
            } else {
                t!("row-in-sync", have)
            };
            Some(html!(<>{count}<span class="needs">{t!("row-needs", need)}</span></>))
        }
        (.., Some(Phase::Broadcast)) if sync.is_none() && (countdown.is_some() || !has_room) => {
            None
        }
        (.., phase) => phase.map(|phase| card::phase_name(phase).into()),
    };
    html! {<>
        if let Some(sync) = sync {
            {badge(sync.mode, "")}
            if sync.mode == SyncMode::Trunc && !sync.proposals().is_empty() { {badge(SyncMode::Diff, "+ ")} }
        }
        if let Some(words) = &words { <span class="outcome">{words.clone()}</span> }
        {countdown.filter(|it| words.is_none() || it.is_pressing(view)).map(|it| it.view(has_room && words.is_none()))}
    </>}
}
