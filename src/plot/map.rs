//! A self-organizing map. The maps of a scene use the same color and size scales, so that they can be compared.

use plotters::style::Color;

use super::cluster_overlay::{MAX_OUTLINE_WIDTH, draw_clusters};
use super::figure::{Figure, Pick};
use super::geometry::{Point, is_click, is_in_rectangle};
use super::legend::{Legend, LegendSymbol, draw_pie_chart};
use super::map_layout::MapLayout;
use super::map_view::MapView;
use super::markers::create_marker_polygon;
use super::painter::Painter;
use super::style::{Theme, UNSELECTED_OPACITY, sample_colormap};
use super::text_layout::truncate_to_width;
use super::tooltip::format_class_counts;
use crate::map::{Lattice, MapClusters, Som, SomLabeling};
use crate::math::find_min_max;
use crate::text::{format_count, format_integer, format_with_scale};
use crate::view::Scene;

// Lengths whose names end in `_FRACTION` are fractions of the unit spacing. All others are in CSS pixels.

/// Insets of the polygon of a unit that is colored by the colormap, and of any other unit.
const COLORMAP_INSET_FRACTION: f32 = 0.02;
const UNIT_INSET_FRACTION: f32 = 0.03;
/// With a smaller unit spacing, units are filled with their class color and have no markers.
const MIN_SPACING_FOR_MARKERS: f32 = 6.0;
/// Opacity of the class color behind a marker.
const UNIT_BACKGROUND_OPACITY: f32 = 0.2;
/// The radius of a unit's symbol is `MIN_RADIUS_FRACTION + RADIUS_RANGE_FRACTION * sqrt(hit count / max hit count)`.
const MIN_RADIUS_FRACTION: f32 = 0.14;
const RADIUS_RANGE_FRACTION: f32 = 0.26;
const MIN_PIE_RADIUS_FRACTION: f32 = 0.3;
/// The ratio of a marker's nominal radius to the symbol radius. Keeps triangles inside their units.
const MARKER_RADIUS_FACTOR: f32 = 0.85;

/// The border width of an empty unit is the unit spacing divided by this, up to [`MAX_EMPTY_BORDER_WIDTH`].
const EMPTY_BORDER_DIVISOR: f32 = 12.0;
const MAX_EMPTY_BORDER_WIDTH: f32 = 1.0;
/// The width of the class boundary is the unit spacing divided by this, clamped to the two bounds below.
const BOUNDARY_WIDTH_DIVISOR: f32 = 11.0;
const MIN_BOUNDARY_WIDTH: f32 = 0.5;
const MAX_BOUNDARY_WIDTH: f32 = 1.5;
const BOUNDARY_OPACITY: f64 = 0.45;
/// Opacity of a cluster's color in a unit with rows, and in an empty one.
const CLUSTER_OPACITY: f32 = 0.75;
const EMPTY_CLUSTER_OPACITY: f32 = 0.25;

/// The colorbar title gets the figure width minus `COLORBAR_RESERVED_WIDTH`, clamped to the two bounds below.
const COLORBAR_RESERVED_WIDTH: f32 = 230.0;
const MIN_COLORBAR_TITLE_WIDTH: f32 = 60.0;
const MAX_COLORBAR_TITLE_WIDTH: f32 = 170.0;
/// A lower bound on the value range relative to its maximum. Limits the digits in the colorbar labels.
const MIN_RELATIVE_RANGE: f64 = 1e-9;

pub(super) struct MapFigure<'a> {
    scene: &'a Scene,
    som: &'a Som,
    labeling: &'a SomLabeling,
    view: MapView,
    /// The clusters, if they are those of `som`.
    clusters: Option<&'a MapClusters>,
    /// The result of [`MapView::compute_unit_values`] for `som`.
    unit_values: Vec<f64>,
    /// The minimum and maximum unit value over all maps of the scene.
    value_range: [f64; 2],
    layout: MapLayout,
    legend: Legend,
    theme: Theme,
}

impl<'a> MapFigure<'a> {
    /// Returns `None` if `scene` lacks the map or the data for `view`.
    pub fn new(scene: &'a Scene, is_kept_only: bool, view: MapView, width: f32, theme: Theme) -> Option<Self> {
        // The map of all rows precedes the map of the kept rows.
        let map_index = if is_kept_only { 1 } else { 0 };
        let som = scene.maps.get(map_index)?;
        let labeling = scene.labelings.get(map_index)?;
        let mut values_by_map: Vec<Vec<f64>> = (0..scene.maps.len())
            .map(|index| view.compute_unit_values(scene, index))
            .collect::<Option<_>>()?;
        let value_range = find_min_max(values_by_map.iter().flatten().copied());
        let layout = MapLayout::new(som.lattice, width, theme);
        let clusters = scene
            .clusters
            .as_ref()
            .filter(|_| !is_kept_only)
            .map(|report| &report.partition);
        let mut legend = create_legend(scene, view, value_range, layout.area.legend_top(), width, theme);
        if clusters.is_some() && matches!(view, MapView::Classes | MapView::Clusters) {
            legend.add_entry(
                LegendSymbol::Line {
                    color: theme.foreground.to_rgba(),
                    width: MAX_OUTLINE_WIDTH,
                },
                "cluster",
            );
        }
        Some(Self {
            scene,
            som,
            labeling,
            view,
            clusters,
            unit_values: values_by_map.swap_remove(map_index),
            value_range,
            layout,
            legend,
            theme,
        })
    }

    /// Returns, for each unit, whether it is the BMU of a selected row.
    fn compute_selection_mask(&self) -> Vec<bool> {
        let mut is_selected = vec![false; self.som.lattice.unit_count()];
        for &row in &self.scene.selection {
            is_selected[usize::from(self.som.bmu_of_row[row as usize])] = true;
        }
        is_selected
    }

    fn draw_colormap_unit(&self, painter: &mut dyn Painter, unit: usize, opacity: f32) {
        let [min, max] = self.value_range;
        let fraction = if max > min {
            ((self.unit_values[unit] - min) / (max - min)) as f32
        } else {
            0.5
        };
        let polygon = self
            .layout
            .create_unit_polygon(unit, COLORMAP_INSET_FRACTION * self.layout.unit_spacing);
        painter.fill_polygon(&polygon, sample_colormap(fraction).mix(opacity.into()));
    }

    /// Fills `unit` with the color of its majority class. Then draws that class's marker or, if the unit has several
    /// classes, a pie chart, sized by the hit count.
    fn draw_class_unit(&self, painter: &mut dyn Painter, unit: usize, opacity: f32, max_hit_count: f32) {
        let theme = self.theme;
        let spacing = self.layout.unit_spacing;
        let class_counts = &self.labeling.class_counts[unit];
        let majority_class = usize::from(self.labeling.unit_classes[unit]);
        let present_class_count = class_counts.iter().filter(|&&count| count > 0).count();
        let has_markers = spacing >= MIN_SPACING_FOR_MARKERS;
        let color = if present_class_count == 0 || (present_class_count > 1 && !has_markers) {
            theme.muted
        } else {
            theme.class_color(majority_class)
        };
        let polygon = self.layout.create_unit_polygon(unit, UNIT_INSET_FRACTION * spacing);
        if !has_markers {
            painter.fill_polygon(&polygon, theme.blend_with_background(color, opacity));
            return;
        }
        painter.fill_polygon(
            &polygon,
            theme.blend_with_background(color, opacity * UNIT_BACKGROUND_OPACITY),
        );

        let center = self.layout.locate_unit(unit);
        let relative_hit_count = self.labeling.hit_counts[unit] as f32 / max_hit_count;
        let radius = spacing * (MIN_RADIUS_FRACTION + RADIUS_RANGE_FRACTION * relative_hit_count.sqrt());
        if present_class_count == 1 {
            let marker = create_marker_polygon(majority_class, center, MARKER_RADIUS_FACTOR * radius);
            painter.fill_polygon(&marker, theme.blend_with_background(color, opacity));
        } else if present_class_count > 1 {
            draw_pie_chart(
                painter,
                center,
                radius.max(MIN_PIE_RADIUS_FRACTION * spacing),
                class_counts,
                theme,
            );
            // The pie chart is opaque, so a translucent overlay dims it.
            painter.fill_polygon(&polygon, theme.background.mix(f64::from(1.0 - opacity)));
        }
    }

    fn draw_cluster_unit(&self, painter: &mut dyn Painter, unit: usize, cluster: u16, opacity: f32) {
        let fill_opacity = if self.labeling.hit_counts[unit] > 0 {
            CLUSTER_OPACITY
        } else {
            EMPTY_CLUSTER_OPACITY
        };
        let color = self
            .theme
            .blend_with_background(self.theme.class_color(cluster.into()), opacity * fill_opacity);
        painter.fill_polygon(
            &self
                .layout
                .create_unit_polygon(unit, UNIT_INSET_FRACTION * self.layout.unit_spacing),
            color,
        );
    }

    fn draw_empty_unit(&self, painter: &mut dyn Painter, unit: usize, is_selected: bool) {
        let inset = UNIT_INSET_FRACTION * self.layout.unit_spacing;
        let border_width = (self.layout.unit_spacing / EMPTY_BORDER_DIVISOR).min(MAX_EMPTY_BORDER_WIDTH);
        let border_color = if is_selected { self.theme.muted } else { self.theme.grid };
        painter.fill_polygon(&self.layout.create_unit_polygon(unit, inset), border_color.to_rgba());
        let interior = self.layout.create_unit_polygon(unit, inset + border_width);
        painter.fill_polygon(&interior, self.theme.background.to_rgba());
    }

    fn draw_class_boundary(&self, painter: &mut dyn Painter) {
        let color = self.theme.foreground.mix(BOUNDARY_OPACITY);
        let width = (self.layout.unit_spacing / BOUNDARY_WIDTH_DIVISOR).clamp(MIN_BOUNDARY_WIDTH, MAX_BOUNDARY_WIDTH);
        for (unit, neighbor) in self.labeling.find_boundary_edges(self.som) {
            painter.draw_line(&self.layout.locate_shared_edge(unit, neighbor), color, width);
        }
    }
}

fn create_legend(scene: &Scene, view: MapView, [min, max]: [f64; 2], top: f32, width: f32, theme: Theme) -> Legend {
    let class_names = if view == MapView::Classes { scene.classes() } else { &[] };
    let mut legend = Legend::new(class_names, top, width, theme);
    if view == MapView::Classes {
        legend.add_entry(LegendSymbol::Pie, "mixed");
        let boundary_symbol = LegendSymbol::Line {
            color: theme.foreground.mix(BOUNDARY_OPACITY),
            width: MAX_BOUNDARY_WIDTH,
        };
        legend.add_entry(boundary_symbol, "class border");
    } else if view != MapView::Clusters {
        let scale = (max - min).max(max.abs() * MIN_RELATIVE_RANGE);
        let min_label = format_with_scale(min, scale);
        let max_label = format_with_scale(max, scale);
        let title_width = (width - COLORBAR_RESERVED_WIDTH).clamp(MIN_COLORBAR_TITLE_WIDTH, MAX_COLORBAR_TITLE_WIDTH);
        let title = truncate_to_width(&view.format_title(scene), title_width);
        legend.add_entry(LegendSymbol::Colorbar { max_label }, &format!("{title}  {min_label}"));
    }
    if matches!(view, MapView::Classes | MapView::Hits | MapView::Weight) {
        legend.add_entry(LegendSymbol::EmptyUnit, "empty");
    }
    legend
}

impl Figure for MapFigure<'_> {
    fn height(&self) -> f32 {
        self.legend.bottom()
    }

    fn draw(&self, painter: &mut dyn Painter) {
        let max_hit_count = self
            .scene
            .labelings
            .iter()
            .flat_map(|labeling| &labeling.hit_counts)
            .max()
            .map_or(1.0, |&count| count as f32);
        for (unit, is_selected) in self.compute_selection_mask().into_iter().enumerate() {
            let is_dimmed = !is_selected && !self.scene.selection.is_empty();
            let opacity = if is_dimmed { UNSELECTED_OPACITY } else { 1.0 };
            match self.unit_values.get(unit) {
                Some(value) if !value.is_nan() => self.draw_colormap_unit(painter, unit, opacity),
                None if self.view == MapView::Clusters
                    && let Some(clusters) = self.clusters =>
                {
                    self.draw_cluster_unit(painter, unit, clusters.cluster_of_unit[unit], opacity)
                }
                None if self.labeling.hit_counts[unit] > 0 => {
                    self.draw_class_unit(painter, unit, opacity, max_hit_count)
                }
                _ => self.draw_empty_unit(painter, unit, is_selected),
            }
        }
        if self.view == MapView::Classes {
            self.draw_class_boundary(painter);
        }
        if let Some(clusters) = self.clusters {
            draw_clusters(painter, clusters, self.som.lattice, &self.layout, self.theme);
        }
        self.layout.area.draw_axes(painter);
        self.legend.draw(painter);
    }

    fn alt_text(&self) -> String {
        let Lattice { width, height, .. } = self.som.lattice;
        let quality = self.labeling.compute_quality(self.som);
        format!(
            "A {width} by {height} map of {}, coloured by {}, with {} mixed and {} empty cells.",
            format_count(quality.row_count, "row"),
            self.view.format_title(self.scene),
            format_integer(quality.mixed_unit_count),
            format_integer(quality.empty_unit_count)
        )
    }

    fn format_tooltip(&self, point: Point) -> Option<String> {
        let unit = self.layout.find_unit_at(point)?;
        let column_count = self.som.lattice.width;
        let mut lines = vec![format!(
            "column {}, row {}",
            unit % column_count + 1,
            unit / column_count + 1
        )];
        if let Some(report) = self.scene.clusters.as_ref().filter(|_| self.clusters.is_some()) {
            let cluster = usize::from(report.partition.cluster_of_unit[unit]);
            lines.push(format!("cluster {}: {}", cluster + 1, report.clusters[cluster].name));
        }
        // The last lines give the hit count in every view.
        if self.view != MapView::Hits
            && let Some(&value) = self.unit_values.get(unit)
            && !value.is_nan()
        {
            let [min, max] = self.value_range;
            let title = self.view.format_title(self.scene);
            lines.push(format!("{title}: {}", format_with_scale(value, max - min)));
        }
        lines.push(match self.scene.classes() {
            [] => format_count(self.labeling.hit_counts[unit], "row"),
            class_names => format_class_counts(&self.labeling.class_counts[unit], class_names),
        });
        Some(lines.join("\n"))
    }

    fn pick_region(&self, start: Point, end: Point) -> Option<Pick> {
        let som = self.som;
        let clicked_unit = self.layout.find_unit_at(end).filter(|_| is_click(start, end));
        let is_picked: Vec<bool> = (0..som.lattice.unit_count())
            .map(|unit| clicked_unit == Some(unit) || is_in_rectangle(self.layout.locate_unit(unit), start, end))
            .collect();
        let rows = (0..som.bmu_of_row.len())
            .filter(|&row| som.is_training_row[row] && is_picked[usize::from(som.bmu_of_row[row])])
            .map(|row| row as u32);
        Some(Pick::Rows(rows.collect()))
    }
}
