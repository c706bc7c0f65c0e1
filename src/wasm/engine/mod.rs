//! The bindings of the `engine` module, which the engine worker and the pool workers call.

mod experiment;
mod export;
mod files;
mod hand_ins;
mod job;
mod js_buffer;
mod pool;
mod stepper;
mod throttle;
