//! Rate limiting of progress reports and previews.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// `performance.now()`, which also exists in workers.
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn get_time_ms() -> f64;
}

/// Allows at most one event in each interval. The first interval starts at construction.
pub(super) struct Throttle {
    interval_ms: f64,
    last_event_ms: f64,
}

impl Throttle {
    pub fn new(interval_ms: f64) -> Self {
        Self {
            interval_ms,
            last_event_ms: get_time_ms(),
        }
    }

    /// Returns whether the interval has elapsed and, if so, starts the next one.
    pub fn try_acquire(&mut self) -> bool {
        let now_ms = get_time_ms();
        let has_elapsed = now_ms - self.last_event_ms >= self.interval_ms;
        if has_elapsed {
            self.last_event_ms = now_ms;
        }
        has_elapsed
    }
}
