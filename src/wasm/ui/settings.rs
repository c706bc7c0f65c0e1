//! Defaults and consequences of settings.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use crate::experiment::{PhaseNode, Settings, TableTraits};
use crate::formats::TableRef;
use crate::view::ResolvedSettings;
use crate::wasm::{JsResult, to_js};

/// Exclusive upper bound of a generated seed. Six digits can be read aloud in a classroom.
const SEED_BOUND: u32 = 1_000_000;

/// Returns the settings with which `table` opens.
#[wasm_bindgen(js_name = getDefaultSettings)]
pub fn get_default_settings(table: Ts<TableRef>) -> JsResult<Ts<Settings>> {
    to_js(&table.to_rust()?.default_settings()?)
}

#[wasm_bindgen(js_name = resolveSettings)]
pub fn resolve_settings(settings: Ts<Settings>) -> JsResult<Ts<ResolvedSettings>> {
    to_js(&ResolvedSettings::new(&settings.to_rust()?))
}

/// Returns the phases in execution order. `is_generated` is true if the table's rows depend on the seed.
#[wasm_bindgen(js_name = describePhases)]
pub fn describe_phases(settings: Ts<Settings>, is_generated: bool, is_labeled: bool) -> JsResult<Vec<Ts<PhaseNode>>> {
    settings
        .to_rust()?
        .describe_phases(TableTraits {
            is_generated,
            is_labeled,
        })
        .iter()
        .map(to_js)
        .collect()
}

/// Whether changing from `settings` to `next_settings` can change the rows or classes that the overrides refer to.
#[wasm_bindgen(js_name = invalidatesOverrides)]
pub fn invalidates_overrides(settings: Ts<Settings>, next_settings: Ts<Settings>) -> JsResult<bool> {
    Ok(settings.to_rust()?.invalidates_overrides(&next_settings.to_rust()?))
}

/// Returns a seed from the browser's random number generator.
#[wasm_bindgen(js_name = generateSeed)]
pub fn generate_seed() -> JsResult<u32> {
    let random_value = getrandom::u32().map_err(|error| JsError::new(&error.to_string()))?;
    Ok(random_value % SEED_BOUND)
}
