//! A network's predictions and activation contours over the plane of two inputs.

use contour::ContourBuilder;
use serde::{Deserialize, Serialize};

use super::membership::Membership;
use super::projection::{Axis, Projection, set_axis_values};
use crate::dataset::{ColumnData, Dataset};
use crate::math::argmax;
use crate::rules::{Network, Prediction, Shape};

/// Imputation is slow, so the other inputs are imputed on a grid of this resolution and then upsampled.
const IMPUTATION_RESOLUTION: usize = 48;
/// The imputation resolution for a network with more than [`WIDE_INPUT_COUNT`] inputs.
const WIDE_IMPUTATION_RESOLUTION: usize = 12;
const WIDE_INPUT_COUNT: usize = 60;
/// Keeps an upsampling coordinate below the last coarse cell, so that it has a neighbor to interpolate with.
const UPSAMPLING_MARGIN: f64 = 1.001;
/// The number of nodes whose activation a tooltip shows.
const MAX_ACTIVATION_GRIDS: usize = 8;
const SMOOTH_CONTOUR_LEVELS: &[f32] = &[0.2, 0.4, 0.6, 0.8];
/// All contours of a rectangular node coincide.
const CRISP_CONTOUR_LEVELS: &[f32] = &[0.5];

/// A line of equal activation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contour {
    /// The index of the node.
    pub node: usize,
    /// The activation along the line.
    pub level: f32,
    /// Normalized positions, which may lie slightly outside 0 to 1.
    pub points: Vec<[f32; 2]>,
}

/// A network's predictions on a square grid over two inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DecisionGrid {
    /// The x and y inputs; equal for a network with one input.
    pub inputs: [usize; 2],
    /// The rows in the plane of `inputs`.
    pub projection: Projection,
    /// The prediction for each cell, in row-major order from the lower left. The other inputs are imputed from these two.
    pub predictions: Vec<Prediction>,
    /// The contours of the nodes that use either input.
    pub contours: Vec<Contour>,
    /// For each of the first smooth nodes that use either input, its index and its activation in each cell, in percent.
    pub activations: Vec<(usize, Vec<u8>)>,
}

impl DecisionGrid {
    /// The number of cells along each axis.
    pub const RESOLUTION: usize = 144;

    /// The index of the cell at the normalized `position`.
    pub fn cell_index(position: [f32; 2]) -> usize {
        let [x, y] = position.map(|value| ((value * Self::RESOLUTION as f32) as usize).min(Self::RESOLUTION - 1));
        y * Self::RESOLUTION + x
    }

    /// Uses the two most important inputs if `inputs` is `None` or out of range.
    pub(super) fn new(network: &Network, data: &Dataset, inputs: Option<[usize; 2]>) -> Self {
        let valid_inputs = inputs.filter(|inputs| inputs.iter().all(|&input| input < network.inputs.len()));
        let inputs = valid_inputs.unwrap_or_else(|| select_top_inputs(network));
        let y_column = (inputs[0] != inputs[1]).then(|| &data.columns[inputs[1]]);
        let projection = Projection::from_columns(&data.columns[inputs[0]], y_column);
        let columns = create_grid_columns(network, inputs, &projection.axes);
        let (contours, activations) = trace_contours(network, inputs, &columns);
        Self {
            inputs,
            projection,
            predictions: network.predict(&Vec::from_iter(&columns)),
            contours,
            activations,
        }
    }
}

/// Returns one column for each input, with one row for each grid cell. Unused inputs get empty columns.
fn create_grid_columns(network: &Network, inputs: [usize; 2], axes: &[Axis; 2]) -> Vec<ColumnData> {
    let is_wide = network.inputs.len() > WIDE_INPUT_COUNT;
    let resolution = if is_wide {
        WIDE_IMPUTATION_RESOLUTION
    } else {
        IMPUTATION_RESOLUTION
    };
    let mut coarse = Vec::from_iter(
        network
            .inputs
            .iter()
            .map(|input| input.create_missing_column(resolution.pow(2))),
    );
    set_grid_coordinates(&mut coarse, inputs, axes, resolution);
    network.impute(&mut coarse, &[]);
    let mut columns = Vec::from_iter(coarse.iter().enumerate().map(|(input, column)| {
        // `Network::predict` takes the row count from the first column.
        let is_used = input == 0 || network.rule_set.uses_input(input);
        if is_used {
            upsample_column(column, resolution)
        } else {
            column.select_rows(&[])
        }
    }));
    set_grid_coordinates(&mut columns, inputs, axes, DecisionGrid::RESOLUTION);
    columns
}

/// Sets the columns of `inputs` to the cell centers of a grid of the given `resolution`.
fn set_grid_coordinates(columns: &mut [ColumnData], inputs: [usize; 2], axes: &[Axis; 2], resolution: usize) {
    let get_center = |axis: &Axis, index: usize| axis.denormalize((index as f32 + 0.5) / resolution as f32);
    let cells = 0..resolution.pow(2);
    // The x values are set last, so that they take precedence if both axes show one input.
    set_axis_values(
        &mut columns[inputs[1]],
        cells.clone().map(|cell| get_center(&axes[1], cell / resolution)),
    );
    set_axis_values(
        &mut columns[inputs[0]],
        cells.map(|cell| get_center(&axes[0], cell % resolution)),
    );
}

/// Resamples a grid of `coarse_resolution` at the full resolution: bilinearly if numeric, by nearest cell if categorical.
fn upsample_column(column: &ColumnData, coarse_resolution: usize) -> ColumnData {
    let resolution = DecisionGrid::RESOLUTION;
    let to_coarse = |index: usize| {
        let coordinate = (index as f64 + 0.5) * coarse_resolution as f64 / resolution as f64 - 0.5;
        coordinate.clamp(0.0, coarse_resolution as f64 - UPSAMPLING_MARGIN)
    };
    let positions = (0..resolution.pow(2)).map(|cell| (to_coarse(cell % resolution), to_coarse(cell / resolution)));
    let ColumnData::Numeric(numbers) = column else {
        let nearest_cells = positions.map(|(x, y)| y.round() as usize * coarse_resolution + x.round() as usize);
        return column.select_rows(&Vec::from_iter(nearest_cells));
    };
    let interpolate_linearly = |start: f64, end: f64, coordinate: f64| start + (end - start) * coordinate.fract();
    let values = positions.map(|(x, y)| {
        let lower_left = y as usize * coarse_resolution + x as usize;
        let upper_left = lower_left + coarse_resolution;
        let lower = interpolate_linearly(numbers[lower_left], numbers[lower_left + 1], x);
        let upper = interpolate_linearly(numbers[upper_left], numbers[upper_left + 1], x);
        interpolate_linearly(lower, upper, y)
    });
    ColumnData::Numeric(values.collect())
}

fn trace_contours(
    network: &Network,
    inputs: [usize; 2],
    columns: &[ColumnData],
) -> (Vec<Contour>, Vec<(usize, Vec<u8>)>) {
    let mut percentages = Vec::new();
    let resolution = DecisionGrid::RESOLUTION;
    let builder = ContourBuilder::new(resolution, resolution, true);
    let mut contours = Vec::new();
    for (index, node) in network.rule_set.nodes.iter().enumerate() {
        if !node.terms.iter().any(|term| inputs.contains(&term.input)) {
            continue;
        }
        let levels = if node.shape == Shape::Rectangular {
            CRISP_CONTOUR_LEVELS
        } else {
            SMOOTH_CONTOUR_LEVELS
        };
        let activations = network.compute_activations(node, &inputs, columns);
        if node.shape != Shape::Rectangular && percentages.len() < MAX_ACTIVATION_GRIDS {
            percentages.push((
                index,
                activations
                    .iter()
                    .map(|activation| (100.0 * activation).round() as u8)
                    .collect(),
            ));
        }
        for line in builder.lines(&activations, levels).unwrap_or_default() {
            for ring in line.geometry() {
                let points = ring
                    .coords()
                    .map(|point| [point.x / resolution as f32, point.y / resolution as f32]);
                contours.push(Contour {
                    node: index,
                    level: line.threshold(),
                    points: points.collect(),
                });
            }
        }
    }
    (contours, percentages)
}

/// Returns the two inputs along which activations vary most, weighted by each node's support, in ascending order.
fn select_top_inputs(network: &Network) -> [usize; 2] {
    let mut importances = vec![0.0; network.inputs.len()];
    let nodes = network.rule_set.nodes.iter().zip(&network.support);
    for ((node, class_counts), memberships) in nodes.zip(Membership::compute_for_network(network)) {
        let node_weight = 1.0 + class_counts.iter().sum::<u32>() as f32;
        for (term, membership) in node.terms.iter().zip(memberships) {
            let max = membership.activations.iter().copied().fold(0.0, f32::max);
            let min = membership.activations.iter().copied().fold(1.0, f32::min);
            importances[term.input] += (max - min) * node_weight;
        }
    }
    let first = argmax(&importances);
    importances[first] = f32::NEG_INFINITY;
    let second = argmax(&importances);
    [first.min(second), first.max(second)]
}
