//! The Wire tab: a message's bytes from the real codec, each field beside its hex.

use yew::prelude::*;
use zabscope_node::codec::anatomy::{self, Field};
use zabscope_sim::Inside;
use zabscope_trace::{Envelope, Record, Wire};

use super::choices;
use crate::explain::token_name;
use crate::screen::options::Msg;
use crate::screen::view::View;

/// Of a long field, such as a snapshot, this many bytes are shown until it is clicked, and then
/// this many.
const BYTES_SHOWN: (usize, usize) = (16, 4096);

pub fn tab(view: &View, inside: Inside, record: &Record) -> Html {
    let envelopes = view.delivered().into_iter().chain(&record.sent);
    let is_known = |it: &&Envelope| it.message.is_datagram() || inside.message(it).is_some();
    let messages = Vec::from_iter(envelopes.filter(is_known));
    if messages.is_empty() {
        return html!(<p class="small">{t!("wire-none")}</p>);
    }
    let names = messages.iter().map(|envelope| {
        let message = token_name(envelope, view.is_observer(envelope.from));
        t!("stage-message", message, from = envelope.from, to = envelope.to)
    });
    let (chosen, list) = choices::item(view, t!("wire-message"), names.collect(), 0);
    let envelope = messages[chosen];
    let (anatomy, about) = match (envelope.message, inside.message(envelope)) {
        (Wire::Datagram(it), _) => (anatomy::of_datagram(envelope.from, it), t!("wire-datagram")),
        (wire, Some(message)) => (anatomy::of(message), t!(&format!("wire-{}", wire.port()))),
        (_, None) => return Html::default(),
    };
    let port = envelope.message.port();
    let row = |(index, Field { name, range, value }): (usize, &Field)| {
        let is_picked = view.options.of_step.field == Some(index);
        let bytes = &anatomy.bytes[range.clone()];
        let shown = if is_picked { BYTES_SHOWN.1 } else { BYTES_SHOWN.0 };
        let hex =
            Vec::from_iter(bytes.iter().take(shown).map(|byte| format!("{byte:02x}"))).join(" ");
        let pick = Msg::set(move |options| options.of_step.field = (!is_picked).then_some(index));
        html! {
            <tr data-field={*name}>
                <th scope="row">{*name}if !value.is_empty() { {" "}<b>{value}</b> }</th>
                <td>
                    {hex}
                    if bytes.len() > BYTES_SHOWN.0 {
                        {" "}<button class="link" onclick={view.on(pick)}>{t!("wire-bytes", bytes = bytes.len())}</button>
                    }
                </td>
            </tr>
        }
    };
    html! {<>
        <p class="choice">{list}<small>{t!("wire-size", bytes = anatomy.bytes.len(), port = t!(&format!("port-{port}")))}</small></p>
        <table class="bytes"><tbody>{for anatomy.fields.iter().enumerate().map(row)}</tbody></table>
        <p class="small">{about}</p>
    </>}
}
