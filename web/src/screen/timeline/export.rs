//! The lanes as an SVG file that needs no style sheet.

use gloo::utils::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, XmlSerializer};

/// Written as attributes, which slide programs understand better than CSS.
const PROPERTIES: [&str; 11] = [
    "fill",
    "stroke",
    "stroke-width",
    "stroke-dasharray",
    "stroke-linecap",
    "opacity",
    "font-family",
    "font-size",
    "font-weight",
    "text-anchor",
    "fill-opacity",
];

pub fn download() -> Result<(), JsValue> {
    let Some(lanes) = document().query_selector("svg.lanes")? else { return Ok(()) };
    let copy: Element = lanes.clone_node_with_deep(true)?.unchecked_into();
    let (originals, copies) = (lanes.query_selector_all("*")?, copy.query_selector_all("*")?);
    for index in 0..originals.length() {
        let Some((original, copy)) = originals.get(index).zip(copies.get(index)) else { continue };
        let Some(style) = window().get_computed_style(original.unchecked_ref())? else { continue };
        let copy: Element = copy.unchecked_into();
        for property in PROPERTIES {
            copy.set_attribute(property, &style.get_property_value(property)?)?;
        }
    }
    let text = XmlSerializer::new()?.serialize_to_string(&copy)?;
    crate::browser::download("timeline.svg", "image/svg+xml", &text)
}
