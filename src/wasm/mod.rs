//! The JavaScript bindings. Each cargo feature adds those of one WASM module:
//!
//! - `ui` runs on the main thread and is optimized for size. It holds the scene, draws the figures, and handles links and
//!   settings.
//! - `engine` runs in the engine worker and the pool workers and is optimized for speed. It reads tables, trains and exports.
//! - `archives` reads and writes workbooks and projects. The engine worker loads it on first use.
//!
//! Modules do not share memory, so values pass between them as postcard bytes.

#[cfg(feature = "archives")]
mod archives;
#[cfg(feature = "engine")]
mod engine;
#[cfg(any(feature = "ui", feature = "engine"))]
mod file_checks;
#[cfg(feature = "ui")]
mod ui;

type JsResult<T> = Result<T, wasm_bindgen::JsError>;

/// Serializes `value` into a vector of the exact size. Growing one would waste WASM memory, which never shrinks.
#[cfg(any(feature = "engine", feature = "archives"))]
fn serialize(value: &impl serde::Serialize) -> Vec<u8> {
    let bytes = Vec::with_capacity(compute_serialized_size(value));
    postcard::to_extend(value, bytes).expect("writing to a `Vec` cannot fail")
}

#[cfg(any(feature = "engine", feature = "archives"))]
fn compute_serialized_size(value: &impl serde::Serialize) -> usize {
    postcard::experimental::serialized_size(value).expect("every sequence in `value` has a known length")
}

/// Deserializes `bytes` that a module of the same build has serialized.
fn deserialize<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("`bytes` is a serialized `T`")
}

/// Converts `value` to a JavaScript value with its generated TypeScript type.
#[cfg(any(feature = "ui", feature = "engine"))]
fn to_js<T: tsify::Tsify + serde::Serialize>(value: &T) -> JsResult<tsify::Ts<T>> {
    Ok(tsify::Ts::new_unchecked(serde_wasm_bindgen::to_value(value)?))
}
