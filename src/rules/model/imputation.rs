//! Imputes each missing value as its expectation under the mixture model, given the row's observed values.

use super::imputer::MixtureComponent;
use super::inputs::Domain;
use super::network::Network;

use crate::dataset::{ColumnData, MISSING};
use crate::math::simd::add_scaled;
use crate::math::{Matrix, argmax, find_true_indices, find_weighted_quantile};

/// Number of observed inputs above which the log-likelihood is tempered, because inputs are correlated.
const MAX_UNTEMPERED_INPUTS: usize = 4;
/// Lower bound on a distribution's parameter before its logarithm is taken.
const MIN_DISTRIBUTION_PARAM: f32 = 1e-9;
/// Lower bound on a component's mass before its logarithm is taken.
const MIN_MASS: f32 = 1e-6;
/// The number of imputations over which class probabilities are averaged.
const IMPUTATION_DRAW_COUNT: usize = 12;

/// The logarithms of one component's `distributions`.
type LogDistributions = Vec<Vec<f32>>;

impl Network {
    /// Imputes every missing value in `columns`, which has one column for each input. The imputation is also conditioned on a
    /// row's class if `labels` has it.
    pub fn impute(&self, columns: &mut [ColumnData], labels: &[u16]) {
        for (row, posterior) in self.compute_posteriors(columns, labels) {
            self.impute_row(columns, row, &posterior);
        }
    }

    /// Returns the class probabilities of each row of `columns`, averaged over draws of its missing values.
    pub fn predict_with_multiple_imputation(&self, columns: &[ColumnData], labels: &[u16]) -> Matrix {
        let rows = Vec::from_iter(0..columns[0].row_count());
        let mut average = Matrix::zeros(rows.len(), self.classes.len());
        let posteriors = self.compute_posteriors(columns, labels);
        for draw in 0..IMPUTATION_DRAW_COUNT {
            // Evenly spaced quantiles of the components replace random draws.
            let fraction = (draw as f64 + 0.5) / IMPUTATION_DRAW_COUNT as f64;
            let mut completed = columns.to_vec();
            for (row, posterior) in &posteriors {
                let index = find_weighted_quantile(&posterior.responsibilities, fraction);
                let component = Posterior {
                    components: &posterior.components[index..=index],
                    responsibilities: vec![1.0],
                };
                self.impute_row(&mut completed, *row, &component);
            }
            let probabilities = self.predict_probabilities(&Vec::from_iter(&completed), &rows);
            for (sum, row_probabilities) in average.rows_mut().zip(probabilities.rows()) {
                add_scaled(sum, row_probabilities, 1.0 / IMPUTATION_DRAW_COUNT as f32);
            }
        }
        average
    }

    /// Sets each missing value of `row` to its mean or its mode under `posterior`.
    fn impute_row(&self, columns: &mut [ColumnData], row: usize, posterior: &Posterior) {
        for (input, column) in columns
            .iter_mut()
            .enumerate()
            .filter(|(_, column)| column.is_missing(row))
        {
            match (column, &self.inputs[input].domain) {
                (ColumnData::Numeric(values), Domain::Number { scale, .. }) => {
                    let mean = posterior.compute_expectation(|component| component.distributions[input][0]);
                    values[row] = scale.unstandardize(mean);
                }
                (ColumnData::Categorical(column), _) => {
                    let level_probabilities = (0..column.levels.len())
                        .map(|level| posterior.compute_expectation(|component| component.distributions[input][level]));
                    column.codes[row] = argmax(level_probabilities) as u16;
                }
                _ => {}
            }
        }
    }

    /// Returns each row that has a missing value, with its posterior. Returns no row if the imputer is empty.
    fn compute_posteriors(&self, columns: &[ColumnData], labels: &[u16]) -> Vec<(usize, Posterior<'_>)> {
        let components = &self.imputer.components;
        let log_distributions: Vec<LogDistributions> = components.iter().map(compute_log_distributions).collect();
        let is_incomplete =
            |&row: &usize| !components.is_empty() && columns.iter().any(|column| column.is_missing(row));
        let posteriors = (0..columns[0].row_count()).filter(is_incomplete).map(|row| {
            let label = labels.get(row).copied().unwrap_or(MISSING);
            (row, self.compute_posterior(columns, row, label, &log_distributions))
        });
        posteriors.collect()
    }

    /// Returns the posterior over the components, given the observed values of `row` and any non-missing `label`.
    fn compute_posterior(
        &self,
        columns: &[ColumnData],
        row: usize,
        label: u16,
        log_distributions: &[LogDistributions],
    ) -> Posterior<'_> {
        let components = &self.imputer.components;
        let observed_inputs = find_true_indices(columns.iter().map(|column| !column.is_missing(row)));
        let inverse_temperature =
            (MAX_UNTEMPERED_INPUTS as f32 / observed_inputs.len().max(MAX_UNTEMPERED_INPUTS) as f32).sqrt();
        let mut logits = Vec::with_capacity(components.len());
        for (component, log_params) in components.iter().zip(log_distributions) {
            let log_likelihoods = observed_inputs.iter().map(|&input| {
                compute_log_likelihood(
                    &columns[input],
                    row,
                    &self.inputs[input].domain,
                    &component.distributions[input],
                    &log_params[input],
                )
            });
            let prior_mass = match component.class_masses.get(usize::from(label)) {
                Some(&class_mass) => class_mass,
                None => component.total_mass(),
            };
            logits.push(libm::logf(prior_mass.max(MIN_MASS)) + inverse_temperature * log_likelihoods.sum::<f32>());
        }
        Posterior {
            components,
            responsibilities: compute_softmax(&logits),
        }
    }
}

/// The posterior distribution over the mixture components for one row.
struct Posterior<'a> {
    components: &'a [MixtureComponent],
    responsibilities: Vec<f32>,
}

impl Posterior<'_> {
    fn compute_expectation(&self, statistic: impl Fn(&MixtureComponent) -> f32) -> f32 {
        let components = self.components.iter().zip(&self.responsibilities);
        components
            .map(|(component, responsibility)| responsibility * statistic(component))
            .sum()
    }
}

fn compute_log_distributions(component: &MixtureComponent) -> LogDistributions {
    component
        .distributions
        .iter()
        .map(|params| {
            params
                .iter()
                .map(|param| libm::logf(param.max(MIN_DISTRIBUTION_PARAM)))
                .collect()
        })
        .collect()
}

/// Returns the log-likelihood, up to a constant, of the value in `row` under the distribution with `params`.
fn compute_log_likelihood(column: &ColumnData, row: usize, domain: &Domain, params: &[f32], log_params: &[f32]) -> f32 {
    match (column, domain, params) {
        (ColumnData::Numeric(values), Domain::Number { scale, .. }, &[mean, std_dev]) => {
            let z_score = (scale.standardize(values[row]) - mean) / std_dev;
            let log_std_dev = log_params[1];
            -0.5 * z_score * z_score - log_std_dev
        }
        (ColumnData::Categorical(column), ..) => log_params[usize::from(column.codes[row])],
        _ => 0.0,
    }
}

fn compute_softmax(logits: &[f32]) -> Vec<f32> {
    let max_logit = logits.iter().copied().fold(f32::MIN, f32::max);
    let exponentials: Vec<f32> = logits.iter().map(|logit| libm::expf(logit - max_logit)).collect();
    let total: f32 = exponentials.iter().sum();
    exponentials.iter().map(|exponential| exponential / total).collect()
}
