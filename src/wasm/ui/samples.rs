//! The sample catalog and the paint editor.

use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::experiment::{SAMPLES, Sample, Settings};
use crate::synthetic::{GeneratorParams, Painting};
use crate::wasm::{JsResult, to_js};

#[wasm_bindgen(js_name = listSamples)]
pub fn list_samples() -> JsResult<Vec<Ts<Sample>>> {
    SAMPLES.iter().map(to_js).collect()
}

#[wasm_bindgen(js_name = isSimulated)]
pub fn is_simulated(sample_name: &str) -> JsResult<bool> {
    Ok(Sample::find(sample_name)?.is_simulated())
}

/// Returns the parameters of the sample's generator under `settings`; `None` if it has no generator.
#[wasm_bindgen(js_name = getGeneratorParams)]
pub fn get_generator_params(sample_name: &str, settings: Ts<Settings>) -> JsResult<Option<Ts<GeneratorParams>>> {
    let params = Sample::find(sample_name)?.resolve_generator_params(&settings.to_rust()?)?;
    params.as_ref().map(to_js).transpose()
}

/// A [`Painting`] as the editor shows it.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PaintingView {
    /// The encoded points.
    points: String,
    /// The number of classes that have points.
    class_count: usize,
    /// The names of those classes and of the next one.
    brush_names: Vec<&'static str>,
}

/// Decodes `points`; `None` selects the default painting.
#[wasm_bindgen(js_name = parsePainting)]
pub fn parse_painting(points: Option<String>) -> JsResult<Ts<PaintingView>> {
    let painting = Painting::parse(points.as_deref())?;
    let class_count = painting.class_count();
    let brush_names = Painting::CLASS_NAMES.into_iter().take(class_count + 1).collect();
    to_js(&PaintingView {
        points: painting.encode(),
        class_count,
        brush_names,
    })
}

/// Returns the encoded `points` after adding points of `class_index` at (`x`, `y`) or, if it is `None`, erasing there.
#[wasm_bindgen(js_name = applyBrush)]
pub fn apply_brush(points: &str, x: f32, y: f32, class_index: Option<u8>) -> JsResult<String> {
    let mut painting = Painting::parse(Some(points))?;
    match class_index {
        Some(class_index) => painting.add_points([x, y], class_index),
        None => painting.erase_points([x, y]),
    }
    Ok(painting.encode())
}
