//! Pieces that every page uses: icons, fields and the three kinds of counter.

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;
use zabscope_node::{Epoch, Round, Zxid};

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Back,
    Forward,
    Skip,
    Play,
    Pause,
    Branch,
    Bolt,
    Search,
    Crown,
    Arrow,
    Eye,
    Check,
    Close,
    More,
    Theme,
    Logo,
    Link,
    Undo,
    Redo,
    Lanes,
}

pub fn icon(icon: Icon) -> Html {
    let path = match icon {
        Icon::Back => "M10 3 5 8l5 5",
        Icon::Forward => "m6 3 5 5-5 5",
        Icon::Skip => "m3 3 5 5-5 5M8.5 3l5 5-5 5",
        Icon::Play => "M4.5 3.5v9L12 8zM6 6v4l3-2z",
        Icon::Pause => "M5 3v10M11 3v10",
        Icon::Branch => "M4.5 2v12M12 3c0 5-7.5 3-7.5 8",
        Icon::Bolt => "M9 1.5 3 9h4.5L7 14.5 13 7H8.5z",
        Icon::Search => "M11 7a4 4 0 1 1-8 0 4 4 0 0 1 8 0m-1 3 3.5 3.5",
        Icon::Crown => "M2.5 12.5v-8l3 3L8 3.5l2.5 4 3-3v8z",
        Icon::Arrow => "M2.5 8h11M9 3.5 13.5 8 9 12.5",
        Icon::Eye => "M1.5 8C5 2.5 11 2.5 14.5 8 11 13.5 5 13.5 1.5 8M8 7.5v1",
        Icon::Check => "m3 8.5 3.5 3.5L13 4",
        Icon::Close => "m4 4 8 8m0-8-8 8",
        Icon::More => "M3 8h.2M7.9 8h.2M12.8 8h.2",
        Icon::Theme => "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M10 3v10M12 4v8",
        Icon::Link => {
            "M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1"
        }
        Icon::Undo => "M5.5 3 2.5 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
        Icon::Redo => "m10.5 3 3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9",
        Icon::Lanes => "M2 4h12M2 12h12M5 4l5 8",
        Icon::Logo => "M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1M5.4 5.4h5.2l-5.2 5.2h5.2",
    };
    html!(<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg>)
}

/// The round lives in memory: a pill.
pub fn round(round: Round) -> Html {
    html!(<span class="counter round">{round.to_string()}</span>)
}

/// The accepted epoch is a promise: an outlined square.
pub fn accepted(epoch: Epoch) -> Html {
    html!(<span class="counter accepted" title={t!("counters-accepted")}>{epoch_text(epoch)}</span>)
}

/// The current epoch has its history behind it: a filled square.
pub fn epoch(epoch: Epoch) -> Html {
    html!(<span class="counter epoch" title={t!("counters-current")}>{epoch_text(epoch)}</span>)
}

/// An observer's blank vote has no epoch.
fn epoch_text(epoch: Epoch) -> String {
    if epoch.0 < 0 { "–".to_owned() } else { epoch.to_string() }
}

pub fn zxid(zxid: Zxid) -> Html {
    let text = if zxid < Zxid::ZERO { "–".to_owned() } else { zxid.to_string() };
    html!(<span class="zxid" title={format!("{zxid:#x}")}>{text}</span>)
}

/// A drop-down list of values with their labels.
pub fn select<T: Clone + PartialEq + 'static>(
    label: String,
    options: impl IntoIterator<Item = (T, String)>,
    chosen: &T,
    on_choose: Callback<T>,
) -> Html {
    let (values, labels): (Vec<T>, Vec<String>) = options.into_iter().unzip();
    let index = values.iter().position(|value| value == chosen);
    let on_choose = on_choose.reform(move |index: usize| values[index].clone());
    html!(<Select {label} {labels} {index} {on_choose} />)
}

#[derive(Properties, PartialEq)]
struct SelectProps {
    label: String,
    labels: Vec<String>,
    index: Option<usize>,
    on_choose: Callback<usize>,
}

#[function_component]
fn Select(SelectProps { label, labels, index, on_choose }: &SelectProps) -> Html {
    let node = use_node_ref();
    // Once the user has chosen, the browser ignores the `selected` attribute.
    use_effect({
        let (node, index) = (node.clone(), index.map_or(-1, |index| index as i32));
        move || _ = node.cast::<HtmlSelectElement>().map(|it| it.set_selected_index(index))
    });
    let onchange = on_choose.reform(|event: Event| {
        event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize
    });
    // On a closed list these keys would choose at once, so they open it instead.
    let onkeydown = |event: KeyboardEvent| {
        let list = event.target_dyn_into::<HtmlSelectElement>();
        let is_open = |list: &HtmlSelectElement| list.matches(":open").unwrap_or(false);
        if let Some(list) = list.filter(|list| !is_open(list))
            && matches!(&*event.key(), "ArrowUp" | "ArrowDown")
            && crate::browser::call(&list, "showPicker").is_ok()
        {
            event.prevent_default();
        }
    };
    html! {
        <select ref={node} aria-label={label.clone()} {onchange} {onkeydown}>
            {for labels.iter().map(|label| html!(<option>{label}</option>))}
        </select>
    }
}

pub fn checkbox(label: String, checked: bool, on_toggle: Callback<()>) -> Html {
    html! {
        <label class="check">
            <input type="checkbox" {checked} onchange={on_toggle.reform(drop)} />{label}
        </label>
    }
}

/// What has been typed into the input that fired the event.
pub fn typed(event: impl TargetCast) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// Generously, how wide this text is at a font size. Laying it out to know would cost a frame.
pub fn text_width(text: &str, font_size: f32) -> f32 {
    let ems = text.chars().map(|c| match c {
        ' ' | ':' | '·' | '.' | 'i' | 'l' | 't' | 'f' | 'r' => 0.4,
        'A'..='Z' => 0.75,
        '\u{2e80}'.. => 1.0,
        _ => 0.64,
    });
    ems.sum::<f32>() * font_size
}

/// The title of something that stands in for the Why panel, with its way back.
pub fn panel_heading(title: String, on_close: Callback<()>) -> Html {
    html! {
        <header class="panel-heading">
            <h2>{title}</h2>
            <button class="square" data-action="close" aria-label={t!("app-close")}
                onclick={on_close.reform(drop)}>{icon(Icon::Close)}</button>
        </header>
    }
}

/// A message at the top of the page, until it is dismissed.
pub fn notice(content: Html, on_close: Callback<()>) -> Html {
    html! {
        <div class="notice" role="alert">
            <div>{content}</div>
            <button class="square" aria-label={t!("app-close")} onclick={on_close.reform(drop)}>
                {icon(Icon::Close)}
            </button>
        </div>
    }
}

/// Ignores the second half of a double click, for a button that appears under the pointer.
pub fn single_click(on_click: Callback<MouseEvent>) -> Callback<MouseEvent> {
    Callback::from(move |event: MouseEvent| {
        if event.detail() <= 1 {
            on_click.emit(event);
        }
    })
}

/// For a button that another takes the place of, which a double click would then press too.
pub fn on_first_click(callback: Callback<()>) -> Callback<MouseEvent> {
    single_click(callback.reform(drop))
}

/// Keeps the second half of a double click from a control that the first half has uncovered.
pub fn guard_double_clicks() -> EventListener {
    let mut first = None;
    let before_all = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
    EventListener::new_with_options(&window(), "click", before_all, move |click| {
        let control =
            click.target_dyn_into::<Element>().and_then(|it| it.closest("[data-action]").ok()?);
        let action = control.and_then(|it| it.get_attribute("data-action"));
        if click.dyn_ref::<MouseEvent>().is_none_or(|click| click.detail() < 2) {
            first = action;
        } else if action.is_some() && action != first {
            click.stop_propagation();
            click.prevent_default();
        }
    })
}
