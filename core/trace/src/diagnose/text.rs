//! Findings in words, the same in the terminal and on the page.

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource, FluentValue};
use serde::Serialize;
use serde_json::Value;

use super::Finding;
use super::finding::KindName;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Lang {
    #[default]
    En,
    Zh,
}

/// Plain text, without control characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    pub cause: String,
    pub evidence: String,
    pub next: String,
}

impl Finding {
    pub fn explain(&self, lang: Lang) -> Explanation {
        let name = KindName::from(&self.kind);
        let say = |part| lang.say(&format!("{name}{part}"), self);
        Explanation { cause: say(""), evidence: say(".evidence"), next: say(".next") }
    }
}

thread_local! {
    static BUNDLES: [FluentBundle<FluentResource>; 2] = [Lang::En, Lang::Zh].map(Lang::bundle);
}

impl Lang {
    pub(super) fn catalogue(self) -> &'static str {
        match self {
            Self::En => include_str!("../../../../static/diagnosis/en.ftl"),
            Self::Zh => include_str!("../../../../static/diagnosis/zh.ftl"),
        }
    }

    fn bundle(self) -> FluentBundle<FluentResource> {
        let mut bundle = FluentBundle::new(vec![self.to_string().parse().expect("a language")]);
        bundle.set_use_isolating(false);
        let resource = FluentResource::try_new(self.catalogue().into()).expect("tests parse it");
        bundle.add_resource(resource).expect("no message comes twice");
        bundle
    }

    /// The message `id` or `id.attribute`, with the fields of `operands` as its variables.
    pub fn say(self, id: &str, operands: &impl Serialize) -> String {
        let operands = serde_json::to_value(operands).expect("operands are plain data");
        let fields = operands.as_object().into_iter().flatten();
        let arguments: FluentArgs = fields.map(|(name, value)| (name, argument(value))).collect();
        BUNDLES.with(|bundles| {
            let bundle = &bundles[self as usize];
            let pattern = match id.split_once('.') {
                Some((id, part)) => {
                    bundle.get_message(id).and_then(|m| Some(m.get_attribute(part)?.value()))
                }
                None => bundle.get_message(id).and_then(|message| message.value()),
            };
            let pattern = pattern.unwrap_or_else(|| panic!("{self}.ftl lacks {id}"));
            let mut errors = Vec::new();
            let text = bundle.format_pattern(pattern, Some(&arguments), &mut errors);
            debug_assert!(errors.is_empty(), "{self}.ftl, {id}: {errors:?}");
            // The catalogue wraps its lines, and Chinese has no blanks between words.
            text.replace('\n', if self == Self::Zh { "" } else { " " })
        })
    }
}

/// What is absent reads `none`, and a flag `yes` or `no`, for the catalogue to select on.
fn argument(value: &Value) -> FluentValue<'static> {
    match value.as_u64().and_then(|number| u32::try_from(number).ok()) {
        Some(small) => small.into(),
        None => plain(value).into(),
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.into(),
        Value::String(text) => crate::printable(text),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
