//! What the Live page puts into the screen's slots.

use std::collections::BTreeMap;

use yew::prelude::*;
use zabscope_forensics::Insight;
use zabscope_forensics::diagnose::Finding;
use zabscope_trace::DemoCommand;
use zabscope_trace::live::Episode;
use zabscope_trace::timeline::{Card, Position, Scene, Verdict};

use super::console::Console;
use super::sources::{self, Ages, Choice};
use super::watch::Watch;
use super::{LivePage, Msg, Panel, charts, diagnosis, strip};
use crate::browser::now_ms;
use crate::screen::{Action, Guidance, Opened, Screen, Slots, verdict_words};
use crate::topbar::TopBar;
use crate::widgets::{Icon, icon, panel_heading};

fn faults(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| finding.is_root()).count()
}

impl LivePage {
    /// The page that is shown until there is data.
    pub(super) fn welcome(&self) -> Html {
        let heading = match self.progress {
            Some(percent) => t!("live-reading", percent),
            None if self.links.iter().any(|link| link.address.is_some()) => t!("live-dialling"),
            None => t!("live-welcome"),
        };
        html! {<>
            <TopBar />
            <main class="page welcome">
                <h1>{heading}</h1>
                if self.progress.is_none() {
                    {sources::links(&self.links)}
                    <p>{rich!("live-welcome.text")}</p>
                    <Choice addresses={self.addresses()} />
                }
            </main>
        </>}
    }

    fn addresses(&self) -> String {
        Vec::from_iter(self.links.iter().filter_map(|link| link.address.as_deref())).join(", ")
    }

    fn is_live(&self) -> bool {
        !self.links.is_empty()
    }

    pub(super) fn screen(&self, watch: &Watch) -> Html {
        let (start, end) = (watch.timeline().start(), watch.timeline().end());
        let position = self.paused_at.map_or(end, |at| at.clamp(start, end));
        let scene = watch.timeline().scene(position);
        let now = match self.is_live() && self.paused_at.is_none() {
            true => now_ms(),
            false => watch.moment_ms(position),
        };
        let ages = |at: Position| sources::span((now - watch.moment_ms(at)).max(0.0));
        let (findings, notes, instead_of_why) = watch.insight(position, |insight| {
            let findings = insight.notes.findings(&scene);
            let note =
                |card: &Card| (card.id, sources::note(card, insight.sources.get(&card.id), &ages));
            let notes = BTreeMap::from_iter(scene.cards.values().map(note));
            let panel = self.panel(watch, &scene, insight, &findings, &ages);
            (findings, notes, panel)
        });
        let card_note =
            Callback::from(move |card: Card| notes.get(&card.id).cloned().unwrap_or_default());
        let on_act = self.demo.is_some().then(|| {
            let send = self.send.clone();
            Callback::from(move |action| {
                command(action).into_iter().for_each(|it| send.emit(Msg::Command(it)))
            })
        });
        let close = self.send.reform(|()| Msg::Close);
        // Charts and data are of the present, so they go while the user steps through the past.
        let (is_present, watched) = (self.paused_at.is_none(), watch.now(now_ms()));
        let servers = Vec::from_iter(scene.cards.keys().copied());
        let chart = |card: &Card| Some((card.id, charts::of(watch, card, &servers, watched)?));
        let charts =
            BTreeMap::from_iter(scene.cards.values().filter(|_| is_present).filter_map(chart));
        let data = self.demo.as_ref().and_then(|demo| demo.data.clone());
        let console =
            data.clone().map(|data| html!(<Console {data} on_command={self.on_command.clone()} />));
        let guidance = Guidance {
            playback: self.playback,
            is_present: is_present && self.is_live(),
            ..Guidance::default()
        };
        let slots = Slots {
            charts: (!charts.is_empty())
                .then(|| Callback::from(move |id| charts.get(&id).cloned().unwrap_or_default())),
            demo_data: data.filter(|_| is_present),
            badge: self.badge(watch),
            instead_of_why,
            opened: self.panel.map(|panel| Opened { id: panel as usize, close }),
            below_why: html!(<>{console.filter(|_| is_present && self.panel.is_none())}{self.below_why(watch, &findings)}</>),
            tools: self.tools(),
            card_note: Some(card_note),
            ..Slots::default()
        };
        html! {<>
            <TopBar presentable=true>
                <span class="wide-only">{sources::file_button()}</span>
                {self.panel_button(Panel::Sources, "sources", t!("live-sources"))}
                <button data-action="save-recording" onclick={self.send.reform(|_| Msg::Save)}>{t!("live-save")}</button>
            </TopBar>
            {strip::strip(&watch.strip, watched, self.on_seek.clone())}
            <Screen feed={watch.feed.clone()} {position} on_seek={self.on_seek.clone()} {on_act} {guidance} {slots} />
        </>}
    }

    fn panel_button(&self, panel: Panel, name: &'static str, text: String) -> Html {
        html!(<button data-action={name} onclick={self.send.reform(move |_| Msg::Show(panel))}>{text}</button>)
    }

    fn badge(&self, watch: &Watch) -> Html {
        let (class, state) = match self.paused_at {
            _ if self.progress.is_some() => {
                ("reading", t!("live-reading", percent = self.progress.unwrap_or(0)))
            }
            _ if watch.logs.is_some() => ("replay", t!("live-badge-logs")),
            _ if !self.is_live() => ("replay", t!("live-badge-recording")),
            _ if self.links.iter().all(|link| !link.open) => ("lost", t!("live-reconnecting")),
            Some(_) => ("paused", t!("live-paused")),
            None => ("live", t!("live-badge")),
        };
        html!(<span class={classes!("badge", class)} data-live={class}>{state}</span>)
    }

    fn tools(&self) -> Html {
        let write = self.send.reform(|_| Msg::Command(DemoCommand::Write(None)));
        html! {<>
            if self.is_live() {
                <button data-action="freeze-view" onclick={crate::widgets::on_first_click(self.send.reform(|()| Msg::PauseOrResume))}>
                    {if self.paused_at.is_some() { t!("live-resume") } else { t!("live-pause") }}
                </button>
            }
            if self.demo.is_some() { <button data-action="write" onclick={write}>{t!("action-write")}</button> }
        </>}
    }

    /// With no leader, the diagnosis replaces the Why panel, unless the user is stepping.
    fn panel(
        &self,
        watch: &Watch,
        scene: &Scene,
        insight: &Insight,
        findings: &[Finding],
        ages: Ages,
    ) -> Option<Html> {
        let leaderless = !matches!(scene.verdict(), Verdict::Serving { .. });
        let stuck = leaderless && self.paused_at.is_none() && faults(findings) > 0;
        let (title, content) = match self.panel.or(stuck.then_some(Panel::Diagnosis))? {
            Panel::Why => return None,
            Panel::Diagnosis => {
                let findings = crate::explain::findings(findings, self.settings.lang);
                (
                    t!("live-diagnosis"),
                    html!(<>{findings}{diagnosis::matrix(scene, &insight.hearing, ages)}</>),
                )
            }
            Panel::Fork => (t!("live-fork"), diagnosis::fork(scene, insight)),
            Panel::Sources => {
                let (report, links) =
                    (watch.logs.as_ref().map(sources::report), sources::links(&self.links));
                (
                    t!("live-sources"),
                    html!(<>{report}{links}<Choice addresses={self.addresses()} /></>),
                )
            }
        };
        let close = match self.panel {
            Some(Panel::Fork | Panel::Sources) => self.send.reform(|()| Msg::Close),
            _ => self.send.reform(|()| Msg::Show(Panel::Why)),
        };
        Some(html!(<>{panel_heading(title, close)}{content}</>))
    }

    fn below_why(&self, watch: &Watch, findings: &[Finding]) -> Html {
        let count = faults(findings);
        let diagnosis =
            self.panel_button(Panel::Diagnosis, "diagnosis", t!("live-diagnosis-count", count));
        let end = watch.timeline().end();
        let ending = (!self.is_live() && self.paused_at.is_some()).then(|| {
            let timeline = watch.timeline();
            let count = watch.insight(end, |it| faults(&it.notes.findings(timeline.latest())));
            t!("live-ending", verdict = verdict_words(timeline.latest().verdict(), true).0, count)
        });
        let is_kept = |episode: &Episode| episode.from >= watch.timeline().start();
        let episode = watch.episodes.latest().filter(is_kept).filter(|_| self.paused_at.is_none());
        let replay = episode.map(|episode| {
            let what = if episode.is_election { t!("live-was-election") } else { t!("live-was-sync") };
            let ago = sources::span(now_ms() - watch.moment_ms(episode.to));
            html! {
                <p class="episode">
                    <span>{what}if self.is_live() { {t!("live-ago", ago)} }</span>
                    <button class="primary" data-action="replay-slowly" onclick={self.send.reform(move |_| Msg::Replay(episode))}>
                        {icon(Icon::Play)}{t!("live-replay-slowly")}
                    </button>
                </p>
            }
        });
        html! {
            <div class="slot-below">
                {replay}
                if let Some(ending) = ending {
                    <button class="link ending" data-action="ending" onclick={self.on_seek.reform(move |_| end)}>{ending}</button>
                }
                <div class={classes!("buttons", (count > 0).then_some("troubled"))}>
                    {diagnosis}{self.panel_button(Panel::Fork, "try-a-fix", t!("live-fork"))}
                </div>
            </div>
        }
    }
}

fn command(action: Action) -> Vec<DemoCommand> {
    match action {
        Action::Start(id) => vec![DemoCommand::Start(id)],
        Action::AddServer => vec![DemoCommand::Add(None)],
        Action::MakeVoter(id) => vec![DemoCommand::Add(Some(id))],
        Action::Remove(id) => vec![DemoCommand::Remove(id)],
        Action::Write(id) => vec![DemoCommand::Write(Some(id))],
        Action::Fault(fault) => vec![DemoCommand::Fault(fault)],
        Action::Mend(faults) => faults.into_iter().map(DemoCommand::Fault).collect(),
        Action::Read(_) | Action::GcPause(_) | Action::WriteThenCrash(_) | Action::Deliver(_) => {
            Vec::new()
        }
    }
}
