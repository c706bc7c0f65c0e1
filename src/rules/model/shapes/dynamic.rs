//! The forward and backward passes of a smooth node over a batch, behind an object-safe trait.

use std::array::from_fn;

use bytemuck::cast_slice_mut;

use super::half_max_interval::HalfMaxInterval;
use super::transfer_function::{
    Accumulators, MAX_SHARED_PARAMS, MAX_TERM_PARAMS, Regularization, TermParams, TransferFunction,
};
use crate::math::simd::{F32x4, horizontal_sum, splat};
use crate::rules::model::inputs::{InputBatch, LANE_COUNT};
use crate::rules::model::node::{Condition, Node};

/// The backward pass skips a SIMD chunk in which no upstream gradient exceeds this magnitude.
const UPSTREAM_GRADIENT_THRESHOLD: f32 = 3e-4;

/// The result of a forward pass, with the intermediate values that the backward pass needs.
pub(crate) struct ForwardCache {
    pub log_activations: Vec<F32x4>,
    accumulators: Vec<Accumulators>,
    category_logits: Vec<F32x4>,
}

/// The object-safe form of [`TransferFunction`].
pub(crate) trait DynTransferFunction: Sync {
    /// The names of the shared parameters, then those of a term's parameters.
    fn param_names(&self) -> [&'static [&'static str]; 2];
    /// See [`TransferFunction::REGULARIZATION`].
    fn regularization(&self) -> Regularization;
    /// See [`TransferFunction::IS_SEPARABLE`].
    fn is_separable(&self) -> bool;
    /// See [`TransferFunction::compute_initial_width_factor`].
    fn compute_width_factor(&self, input_count: f32) -> f32;
    /// See [`TransferFunction::compute_initial_params`].
    fn create_initial_params(&self, intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>);
    /// Computes the log-activation of `node` on each row of `batch`.
    fn forward(&self, node: &Node, batch: &InputBatch) -> ForwardCache;
    /// Appends to `gradient` the loss gradient of the shared parameters and then of each term's parameters.
    /// `upstream_gradient` is the loss gradient of each row's log-activation.
    fn backward(
        &self,
        node: &Node,
        batch: &InputBatch,
        cache: &ForwardCache,
        upstream_gradient: &[F32x4],
        gradient: &mut Vec<f32>,
    );
}

impl<F: TransferFunction> DynTransferFunction for F {
    fn param_names(&self) -> [&'static [&'static str]; 2] {
        [F::SHARED_PARAM_NAMES, F::TERM_PARAM_NAMES]
    }

    fn regularization(&self) -> Regularization {
        F::REGULARIZATION
    }

    fn is_separable(&self) -> bool {
        F::IS_SEPARABLE
    }

    fn compute_width_factor(&self, input_count: f32) -> f32 {
        F::compute_initial_width_factor(input_count)
    }

    fn create_initial_params(&self, intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>) {
        F::compute_initial_params(intervals)
    }

    fn forward(&self, node: &Node, batch: &InputBatch) -> ForwardCache {
        let initial_accumulators: Accumulators =
            from_fn(|index| F::INITIAL_ACCUMULATORS.get(index).copied().map_or(F32x4::ZERO, splat));
        let mut accumulators = vec![initial_accumulators; batch.chunk_count()];
        let category_logits = compute_category_logits(node, batch);

        let numeric_terms = collect_numeric_terms(node, batch);
        let (term_pairs, remainder) = numeric_terms.as_chunks();
        for pair in term_pairs {
            accumulate_terms::<F, 2>(&mut accumulators, pair, node.norm);
        }
        if let Some(last_term) = remainder.first_chunk() {
            accumulate_terms::<F, 1>(&mut accumulators, last_term, node.norm);
        }

        let log_activations = accumulators
            .iter()
            .zip(&category_logits)
            .map(|(&chunk, &logit)| F::compute_output(chunk, logit, &node.shared_params, node.norm).log_activation)
            .collect();
        ForwardCache {
            log_activations,
            accumulators,
            category_logits,
        }
    }

    fn backward(
        &self,
        node: &Node,
        batch: &InputBatch,
        cache: &ForwardCache,
        upstream_gradient: &[F32x4],
        gradient: &mut Vec<f32>,
    ) {
        let active_chunks = find_active_chunks(upstream_gradient);
        let mut d_shared_params = [F32x4::ZERO; MAX_SHARED_PARAMS];
        let mut d_category_logits = Vec::with_capacity(active_chunks.len());
        // One pass computes all three gradients, because `compute_output` is expensive.
        let d_accumulators: Vec<Accumulators> = active_chunks
            .iter()
            .map(|&chunk_index| {
                let upstream = upstream_gradient[chunk_index];
                let output = F::compute_output(
                    cache.accumulators[chunk_index],
                    cache.category_logits[chunk_index],
                    &node.shared_params,
                    node.norm,
                );
                for (index, d_param) in d_shared_params[..F::SHARED_PARAM_NAMES.len()].iter_mut().enumerate() {
                    *d_param += upstream * output.d_shared_params[index];
                }
                d_category_logits.push(upstream * output.d_category_logit);
                [upstream * output.d_accumulators[0], upstream * output.d_accumulators[1]]
            })
            .collect();
        gradient.extend(
            d_shared_params
                .into_iter()
                .take(F::SHARED_PARAM_NAMES.len())
                .map(horizontal_sum),
        );

        let numeric_terms = collect_numeric_terms(node, batch);
        let (term_pairs, remainder) = numeric_terms.as_chunks();
        let (single_terms, _) = remainder.as_chunks();
        let pair_gradients = term_pairs
            .iter()
            .flat_map(|pair| compute_term_gradients::<F, 2>(&active_chunks, &d_accumulators, pair, node.norm));
        let single_gradients = single_terms
            .iter()
            .flat_map(|term| compute_term_gradients::<F, 1>(&active_chunks, &d_accumulators, term, node.norm));
        let mut numeric_gradients = pair_gradients.chain(single_gradients);
        for term in &node.terms {
            if let Condition::CategoryWeights(weights) = &term.condition {
                let offset = gradient.len();
                gradient.resize(offset + weights.len(), 0.0);
                let codes = batch.columns[term.input].codes();
                add_category_gradient(&active_chunks, &d_category_logits, codes, &mut gradient[offset..]);
            } else if let Some(term_gradient) = numeric_gradients.next() {
                gradient.extend_from_slice(&term_gradient[..F::TERM_PARAM_NAMES.len()]);
            }
        }
    }
}

/// A numeric term's standardized input values and its parameters.
struct NumericTerm<'a> {
    values: &'a [F32x4],
    params: &'a [f32],
}

fn collect_numeric_terms<'a>(node: &'a Node, batch: &'a InputBatch) -> Vec<NumericTerm<'a>> {
    let mut numeric_terms = Vec::with_capacity(node.terms.len());
    for term in &node.terms {
        if let Condition::Smooth(params) = &term.condition {
            let values = batch.columns[term.input].standardized();
            numeric_terms.push(NumericTerm { values, params });
        }
    }
    numeric_terms
}

/// Returns the sum of each row's category weights.
fn compute_category_logits(node: &Node, batch: &InputBatch) -> Vec<F32x4> {
    let mut logits = vec![F32x4::ZERO; batch.chunk_count()];
    for term in &node.terms {
        if let Condition::CategoryWeights(weights) = &term.condition {
            let weights = weights.as_slice();
            let codes = batch.columns[term.input].codes();
            for (logit, &code) in cast_slice_mut::<_, f32>(&mut logits).iter_mut().zip(codes) {
                *logit += weights[usize::from(code)];
            }
        }
    }
    logits
}

/// Returns the indices of the chunks with a non-negligible gradient. Most rows are far from the decision boundary and
/// have none. The loop is branchless, because that condition is unpredictable.
fn find_active_chunks(upstream_gradient: &[F32x4]) -> Vec<usize> {
    let mut active_chunks = vec![0; upstream_gradient.len()];
    let mut active_count = 0;
    for (chunk_index, upstream) in upstream_gradient.iter().enumerate() {
        active_chunks[active_count] = chunk_index;
        active_count += usize::from(upstream.abs().simd_gt(splat(UPSTREAM_GRADIENT_THRESHOLD)).any());
    }
    active_chunks.truncate(active_count);
    active_chunks
}

/// Adds each active row's `d_category_logits` to the entry of `d_weights` for the row's code.
fn add_category_gradient(active_chunks: &[usize], d_category_logits: &[F32x4], codes: &[u16], d_weights: &mut [f32]) {
    for (&chunk_index, d_chunk) in active_chunks.iter().zip(d_category_logits) {
        for (&code, d_logit) in codes[LANE_COUNT * chunk_index..].iter().zip(d_chunk.to_array()) {
            d_weights[usize::from(code)] += d_logit;
        }
    }
}

#[inline(always)]
fn broadcast_params<F: TransferFunction>(params: &[f32]) -> TermParams {
    from_fn(|index| {
        if index < F::TERM_PARAM_NAMES.len() {
            splat(params[index])
        } else {
            F32x4::ZERO
        }
    })
}

/// Updates `accumulators` with `terms`. Processing several terms at once amortizes the accumulators' loads and stores.
#[inline(never)]
fn accumulate_terms<F: TransferFunction, const TERM_COUNT: usize>(
    accumulators: &mut [Accumulators],
    terms: &[NumericTerm; TERM_COUNT],
    norm: f32,
) {
    // Slicing to a common length removes the bounds checks from the loop.
    let terms: [_; TERM_COUNT] = from_fn(|term_index| {
        let term = &terms[term_index];
        (&term.values[..accumulators.len()], broadcast_params::<F>(term.params))
    });
    for (chunk_index, chunk) in accumulators.iter_mut().enumerate() {
        let updated = terms.iter().fold(*chunk, |chunk, &(values, params)| {
            F::accumulate_term(chunk, values[chunk_index], params, norm)
        });
        chunk[..F::INITIAL_ACCUMULATORS.len()].copy_from_slice(&updated[..F::INITIAL_ACCUMULATORS.len()]);
    }
}

/// Returns the gradient of each of `terms`. `d_accumulators` has one entry for each of `active_chunks`.
#[inline(never)]
fn compute_term_gradients<F: TransferFunction, const TERM_COUNT: usize>(
    active_chunks: &[usize],
    d_accumulators: &[Accumulators],
    terms: &[NumericTerm; TERM_COUNT],
    norm: f32,
) -> [[f32; MAX_TERM_PARAMS]; TERM_COUNT] {
    // Slicing to a common length lets the terms share one bounds check.
    let values: [_; TERM_COUNT] = from_fn(|term_index| &terms[term_index].values[..terms[0].values.len()]);
    let params: [_; TERM_COUNT] = from_fn(|term_index| broadcast_params::<F>(terms[term_index].params));
    // Folding by value keeps the sums in registers.
    let initial_sums = [[F32x4::ZERO; MAX_TERM_PARAMS]; TERM_COUNT];
    let sums = active_chunks
        .iter()
        .zip(d_accumulators)
        .fold(initial_sums, |sums, (&chunk_index, &d_chunk)| {
            from_fn(|term_index| {
                let x = values[term_index][chunk_index];
                let summands = F::compute_gradient_summands(x, params[term_index], d_chunk, norm);
                from_fn(|sum_index| {
                    if sum_index < F::GRADIENT_SUM_COUNT {
                        sums[term_index][sum_index] + summands[sum_index]
                    } else {
                        F32x4::ZERO
                    }
                })
            })
        });
    from_fn(|term_index| {
        let totals = from_fn(|sum_index| horizontal_sum(sums[term_index][sum_index]));
        F::finalize_gradient(totals, terms[term_index].params)
    })
}
