//! Encoding, decoding and checking of links.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use crate::experiment::Settings;
use crate::formats::{Link, TableRef};
use crate::view::{self, HandIn, ResultTable};
use crate::wasm::{JsResult, to_js};

/// Returns the URL fragment of an experiment, for the address bar and the autosave.
#[wasm_bindgen(js_name = encodeLink)]
pub fn encode_link(table: Ts<TableRef>, settings: Ts<Settings>) -> JsResult<String> {
    Ok(Link::new(table.to_rust()?, settings.to_rust()?).encode()?)
}

/// Returns the URL fragment of `link` with its release, fingerprint and length.
#[wasm_bindgen(js_name = encodeLinkForSharing)]
pub fn encode_link_for_sharing(link: Ts<Link>) -> JsResult<String> {
    Ok(link.to_rust()?.encode_for_sharing()?)
}

/// Decodes a URL or a fragment of at most [`Link::MAX_LENGTH`] characters.
#[wasm_bindgen(js_name = decodeLink)]
pub fn decode_link(url: &str) -> JsResult<Ts<Link>> {
    to_js(&Link::decode(url)?)
}

/// Decodes a `fragment` of any length that the application itself has stored.
#[wasm_bindgen(js_name = decodeStoredLink)]
pub fn decode_stored_link(fragment: &str) -> JsResult<Ts<Link>> {
    to_js(&Link::decode_stored(fragment)?)
}

/// Returns the length of the longest link that may be offered.
#[wasm_bindgen(js_name = getMaxLinkLength)]
pub fn get_max_link_length() -> usize {
    Link::MAX_SHARED_LENGTH
}

/// Returns a message that states whether `fingerprint` equals that of `link`; `None` if `link` has none.
#[wasm_bindgen(js_name = describeFingerprintMatch)]
pub fn describe_fingerprint_match(link: Ts<Link>, fingerprint: &str) -> JsResult<Option<String>> {
    Ok(view::describe_fingerprint_match(&link.to_rust()?, fingerprint))
}

/// Returns an error message if `actual`, the reference of the file `file_name`, differs from a link's `expected`.
#[wasm_bindgen(js_name = describeFileMismatch)]
pub fn describe_file_mismatch(
    expected: Ts<TableRef>,
    actual: Ts<TableRef>,
    file_name: &str,
) -> JsResult<Option<String>> {
    let result = expected.to_rust()?.check_file(&actual.to_rust()?, file_name);
    Ok(result.err().map(|error| error.to_string()))
}

/// Returns the links in `text`.
#[wasm_bindgen(js_name = extractLinks)]
pub fn extract_links(text: &str) -> Vec<String> {
    view::extract_links(text)
}

/// Returns a row for each of `hand_ins`, with its changes relative to the link `exercise_url`, if there is one.
#[wasm_bindgen(js_name = tabulateHandIns)]
pub fn tabulate_hand_ins(hand_ins: Vec<Ts<HandIn>>, exercise_url: Option<String>) -> JsResult<Ts<ResultTable>> {
    let hand_ins = hand_ins.iter().map(Ts::to_rust).collect::<Result<Vec<_>, _>>()?;
    let exercise = exercise_url.as_deref().map(Link::decode).transpose()?;
    to_js(&view::tabulate_hand_ins(&hand_ins, exercise.as_ref()))
}
