//! A simulation of Sommer & Golz's balance test, whose recordings are not public.
//!
//! A force plate records the postural sway of each subject, once sober and once after alcohol. Each axis is the sum of a
//! slow and a fast damped oscillator, both AR(2) processes. Alcohol increases their amplitudes and lowers the frequency
//! of the fast one, by an effect size that varies between subjects and between segments.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::ops::Range;

use super::settings::GeneratorParams;
use crate::math::random::{Rng, Seed};

/// Number of subjects, as in the paper.
const SUBJECT_COUNT: usize = 21;
/// Samples per second.
const SAMPLE_RATE_HZ: f64 = 90.0;
/// Length of one 5-second segment.
const SAMPLES_PER_SEGMENT: usize = 450;
/// One segment for each subject and condition.
const MIN_SEGMENTS: usize = 2 * SUBJECT_COUNT;
/// The samples of more segments would exceed the row limit of a table.
const MAX_SEGMENTS: usize = 4000;
/// Factor by which positions are multiplied before they are rounded to integers.
const OUTPUT_SCALE: f64 = 1000.0;

/// Standard deviation of the logarithm of the sway amplitude between subjects.
const LOG_AMPLITUDE_STD_DEV: f64 = 0.12;
/// Standard deviation of the logarithm of the oscillator frequencies between subjects.
const LOG_FREQUENCY_STD_DEV: f64 = 0.05;
/// Range of a subject's mean effect size after alcohol.
const ALCOHOL_EFFECT_RANGE: Range<f64> = 0.6..1.4;
/// Standard deviation of the effect size between segments at full overlap.
const EFFECT_STD_DEV_PER_OVERLAP: f64 = 0.9;

/// The slow sway and the fast corrections.
const OSCILLATORS: [OscillatorParams; 2] = [
    OscillatorParams {
        frequency_hz: 0.5,
        frequency_drop_per_effect: 0.0,
        pole_radius: 0.97,
        noise_std_dev: 0.010,
        log_gain_per_effect: 0.30,
    },
    OscillatorParams {
        frequency_hz: 3.0,
        frequency_drop_per_effect: 0.5,
        pole_radius: 0.93,
        noise_std_dev: 0.030,
        log_gain_per_effect: 0.12,
    },
];

/// An oscillator of the average sober subject, and its dependence on the effect size.
struct OscillatorParams {
    frequency_hz: f64,
    frequency_drop_per_effect: f64,
    /// The factor by which a free oscillation decays in one sample.
    pole_radius: f64,
    noise_std_dev: f64,
    log_gain_per_effect: f64,
}

/// A subject's deviation from the average.
struct Subject {
    log_amplitude: f64,
    log_frequency: f64,
    alcohol_effect: f64,
}

impl Subject {
    fn from_rng(rng: &mut Rng) -> Self {
        Self {
            log_amplitude: LOG_AMPLITUDE_STD_DEV * rng.sample_standard_normal(),
            log_frequency: LOG_FREQUENCY_STD_DEV * rng.sample_standard_normal(),
            alcohol_effect: rng.sample_uniform_range(ALCOHOL_EFFECT_RANGE.start, ALCOHOL_EFFECT_RANGE.end),
        }
    }
}

/// The process `x[t] = lag1_coefficient * x[t - 1] + lag2_coefficient * x[t - 2] + noise`.
struct Ar2Process {
    lag1_coefficient: f64,
    lag2_coefficient: f64,
    noise_std_dev: f64,
}

/// The last two values of an [`Ar2Process`].
#[derive(Clone, Copy, Default)]
struct Ar2State {
    lag1: f64,
    lag2: f64,
}

impl Ar2Process {
    fn new(params: &OscillatorParams, subject: &Subject, effect_size: f64) -> Self {
        let frequency_hz = params.frequency_hz - params.frequency_drop_per_effect * effect_size;
        let pole_angle = TAU * frequency_hz * libm::exp(subject.log_frequency) / SAMPLE_RATE_HZ;
        let log_gain = subject.log_amplitude + params.log_gain_per_effect * effect_size;
        Self {
            lag1_coefficient: 2.0 * params.pole_radius * libm::cos(pole_angle),
            lag2_coefficient: -(params.pole_radius * params.pole_radius),
            noise_std_dev: params.noise_std_dev * libm::exp(log_gain),
        }
    }

    /// Returns the next value and shifts it into `state`.
    fn sample_value(&self, state: &mut Ar2State, rng: &mut Rng) -> f64 {
        let noise = self.noise_std_dev * rng.sample_standard_normal();
        let value = self.lag1_coefficient * state.lag1 + self.lag2_coefficient * state.lag2 + noise;
        state.lag2 = state.lag1;
        state.lag1 = value;
        value
    }
}

/// Advances the oscillators of one axis by one sample and returns their scaled sum.
fn sample_position(processes: &[Ar2Process; 2], states: &mut [Ar2State; 2], rng: &mut Rng) -> i32 {
    let slow_component = processes[0].sample_value(&mut states[0], rng);
    let fast_component = processes[1].sample_value(&mut states[1], rng);
    ((slow_component + fast_component) * OUTPUT_SCALE).round() as i32
}

/// Generates the recordings as CSV with one line for each sample. `params.row_count` is the number of segments, which
/// become rows after feature extraction.
pub fn generate_balance_test(params: GeneratorParams, seed: Seed) -> String {
    let mut csv = String::from("subject,recording,x,y,condition\n");
    let segments_per_condition = params.row_count.clamp(MIN_SEGMENTS, MAX_SEGMENTS) / 2;
    for subject_id in 1..=SUBJECT_COUNT {
        let mut rng = seed.derive_indexed(subject_id).to_rng();
        let subject = Subject::from_rng(&mut rng);
        // The first subjects get the remainder, one segment each.
        let segment_count = (segments_per_condition + SUBJECT_COUNT - subject_id) / SUBJECT_COUNT;
        for (condition, mean_effect) in [("sober", 0.0), ("alcohol", subject.alcohol_effect)] {
            let mut x_states = [Ar2State::default(); 2];
            let mut y_states = [Ar2State::default(); 2];
            for _ in 0..segment_count {
                let effect_size =
                    mean_effect + EFFECT_STD_DEV_PER_OVERLAP * params.overlap * rng.sample_standard_normal();
                let processes = OSCILLATORS.map(|oscillator| Ar2Process::new(&oscillator, &subject, effect_size));
                for _ in 0..SAMPLES_PER_SEGMENT {
                    let x = sample_position(&processes, &mut x_states, &mut rng);
                    let y = sample_position(&processes, &mut y_states, &mut rng);
                    writeln!(csv, "s{subject_id},s{subject_id} {condition},{x},{y},{condition}")
                        .expect("writing to a `String` is infallible");
                }
            }
        }
    }
    csv
}
