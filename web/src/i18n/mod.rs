//! All prose comes from the Fluent catalogues in `static/i18n`.
//!
//! `t!("id", name = value)` gives plain text, and `rich!` HTML in which the catalogue's
//! `**bold**` and `` `code` `` are honoured. `"id.attribute"` names an attribute.

use std::borrow::Cow;
use std::cell::Cell;

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource, FluentValue};
use serde::{Deserialize, Serialize};
use yew::{Html, html};
use zabscope_core::decision::Awaited;
use zabscope_core::{Epoch, Port, Round, ServerId, Span, State, SyncMode, Zxid};

macro_rules! arguments {
    ($($name:ident $(= $value:expr)?),*) => {
        &[$((stringify!($name), $crate::i18n::Argument::value(&arguments!(@ $name $($value)?)))),*]
    };
    (@ $name:ident) => { $name };
    (@ $name:ident $value:expr) => { $value };
}

macro_rules! t {
    ($id:expr $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::i18n::plain($id, arguments!($($name $(= $value)?),*))
    };
}

macro_rules! rich {
    ($id:expr $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::i18n::rich($id, arguments!($($name $(= $value)?),*))
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    En,
    Zh,
}

impl Lang {
    pub const ALL: [Self; 2] = [Self::En, Self::Zh];

    /// From a language tag such as `zh-CN`.
    pub fn from_tag(tag: &str) -> Option<Self> {
        let language = tag.split(['-', '_']).next()?;
        Self::ALL.into_iter().find(|lang| lang.code().eq_ignore_ascii_case(language))
    }

    /// As `?lang=` takes it.
    pub fn code(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Zh => "zh",
        }
    }

    pub fn tag(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Zh => "zh-CN",
        }
    }

    /// Each file's name and text.
    fn catalogues(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::En => include!(concat!(env!("OUT_DIR"), "/i18n-en.rs")),
            Self::Zh => include!(concat!(env!("OUT_DIR"), "/i18n-zh.rs")),
        }
    }

    /// Makes this the language of every message from now on.
    pub fn select(self) {
        SELECTED.set(self);
    }

    pub fn selected() -> Self {
        SELECTED.get()
    }

    fn bundle(self) -> FluentBundle<FluentResource> {
        let mut bundle = FluentBundle::new(vec![self.tag().parse().expect("a valid tag")]);
        bundle.set_use_isolating(false);
        bundle.set_transform(Some(mark_up));
        for (name, text) in self.catalogues() {
            let resource = FluentResource::try_new((*text).to_owned());
            let resource = resource.unwrap_or_else(|(_, errors)| panic!("{name}.ftl: {errors:?}"));
            bundle.add_resource(resource).unwrap_or_else(|errors| panic!("{name}.ftl: {errors:?}"));
        }
        bundle
    }
}

thread_local! {
    static SELECTED: Cell<Lang> = const { Cell::new(Lang::En) };
    static BUNDLES: [FluentBundle<FluentResource>; 2] = Lang::ALL.map(Lang::bundle);
}

// Only the catalogue's own text gets these marks, so asterisks in an argument stay asterisks.
const BOLD: char = '\u{fdd0}';
const CODE: char = '\u{fdd1}';

fn mark_up(text: &str) -> Cow<'_, str> {
    text.replace("**", &BOLD.to_string()).replace('`', &CODE.to_string()).into()
}

pub type Arguments<'a> = &'a [(&'static str, FluentValue<'static>)];

fn lookup(id: &str, arguments: Arguments) -> Option<String> {
    BUNDLES.with(|bundles| {
        let bundle = &bundles[SELECTED.get() as usize];
        let pattern = match id.split_once('.') {
            Some((id, attribute)) => bundle.get_message(id)?.get_attribute(attribute)?.value(),
            None => bundle.get_message(id)?.value()?,
        };
        let arguments = FluentArgs::from_iter(arguments.iter().cloned());
        let mut errors = Vec::new();
        let text = bundle.format_pattern(pattern, Some(&arguments), &mut errors);
        assert!(!cfg!(test) || errors.is_empty(), "message {id}: {errors:?}");
        Some(text.into_owned())
    })
}

fn format(id: &str, arguments: Arguments) -> String {
    let text = lookup(id, arguments);
    assert!(!cfg!(test) || text.is_some(), "no message {id} in {:?}", SELECTED.get());
    text.unwrap_or_else(|| id.to_owned())
}

pub fn has_message(id: &str) -> bool {
    lookup(id, &[]).is_some()
}

pub fn plain(id: &str, arguments: Arguments) -> String {
    format(id, arguments).replace([BOLD, CODE], "")
}

pub fn rich(id: &str, arguments: Arguments) -> Html {
    /// Every second piece lies between two marks.
    fn alternate(text: &str, mark: char, piece: impl Fn(&str, bool) -> Html) -> Html {
        text.split(mark).enumerate().map(|(index, text)| piece(text, index % 2 == 1)).collect()
    }
    alternate(&format(id, arguments), BOLD, |text, bold| {
        let text = alternate(text, CODE, |text, code| match code {
            true => html!(<code>{text}</code>),
            false => text.into(),
        });
        if bold { html!(<strong>{text}</strong>) } else { text }
    })
}

/// What a message can be given.
pub trait Argument {
    fn value(&self) -> FluentValue<'static>;
}

/// A duration in milliseconds, shown with its unit.
#[derive(Clone, Copy)]
pub struct Ms(pub u64);

/// How a server is written everywhere, in any language.
pub fn name(id: ServerId) -> String {
    format!("S{id}")
}

macro_rules! argument {
    ($($type:ty),+ => |$it:ident| $value:expr) => {$(
        impl Argument for $type {
            fn value(&self) -> FluentValue<'static> {
                let $it = self;
                $value.into()
            }
        }
    )+};
}

argument!(u32, u64, usize => |number| *number);
argument!(str, String, Epoch, Round, Zxid, Span, State, SyncMode, Port, Awaited => |it| it.to_string());
argument!(ServerId => |id| name(*id));
argument!(bool => |flag| if *flag { "yes" } else { "no" });
argument!(Ms => |ms| match ms.0 {
    ms @ ..1000 => format!("{ms}\u{a0}ms"),
    ms => format!("{}\u{a0}s", ms as f64 / 1000.0),
});

impl<T: Argument + ?Sized> Argument for &T {
    fn value(&self) -> FluentValue<'static> {
        T::value(self)
    }
}

#[cfg(test)]
pub mod tests;
