//! Specifies a figure, lays it out for a scene and renders it as SVG.

use plotters::prelude::{IntoDrawingArea, SVGBackend};
use serde::Deserialize;

use super::decision_regions::DecisionRegionsFigure;
use super::error_curve::ErrorCurveFigure;
use super::error_pairs::ErrorPairChart;
use super::figure::Figure;
use super::histogram::Histogram;
use super::line_chart::LineChart;
use super::map::MapFigure;
use super::map_view::MapView;
use super::membership::MembershipFigure;
use super::paint_canvas::PaintCanvas;
use super::plotters_painter::PlottersPainter;
use super::scatter::ScatterPlot;
use super::style::Theme;
use super::thumbnail::Thumbnail;
use super::training_frame::TrainingFrameFigure;
use crate::synthetic::Painting;
use crate::view::{FrameData, Scene};

/// Minimum layout width, in CSS pixels.
const MIN_WIDTH: f32 = 60.0;
/// SVG user units per CSS pixel. plotters has integer coordinates, so subpixel precision needs a scaled `viewBox`.
const SVG_SCALE: f32 = 8.0;
/// Cancels the factor by which plotters-svg divides every font size.
const SVG_TEXT_SCALE: f32 = 1.24;

/// Identifies a figure and its options.
#[derive(Clone, Debug, Deserialize, tsify::Tsify)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum FigureSpec {
    /// The histogram of the filter's row weights, with the threshold.
    Weights,
    /// The suspected label errors by pair of classes.
    ErrorPairs,
    /// A scatter plot of all rows or, if `kept` is true, of the kept rows.
    Scatter { kept: bool },
    /// A scatter plot in which the rows that are set aside stand out.
    DoubtfulRows,
    /// The SOM of all rows or, if `kept` is true, of the kept rows.
    Map { kept: bool, view: MapView },
    /// The network's decision regions and contours. `rule` is the index of the rule to highlight.
    Regions { rule: Option<usize> },
    /// The membership function of the term with index `term` in the rule with index `rule`.
    Membership { rule: usize, term: usize },
    /// Training and validation accuracy against the node count.
    Growth,
    /// Mean row weight and kept fraction against the prototype count.
    Sweep,
    /// The current frame of the training stepper.
    TrainingFrame,
    /// The histogram of the row weights from the filter runs that the training stepper has finished.
    TrainingWeights,
    /// The error curve with this index in the current frame of the training stepper.
    TrainingCurve { index: usize },
    /// The canvas for painting a data set. `points` is the output of [`Painting::encode`].
    PaintCanvas { points: String },
    /// A small scatter plot without axes.
    Thumbnail,
}

impl FigureSpec {
    /// Lays the figure out for `width` CSS pixels. Returns `None` if `scene` lacks the result that the figure shows.
    pub fn compute_layout<'a>(&self, scene: &'a Scene, width: f32, theme: Theme) -> Option<Box<dyn Figure + 'a>> {
        let width = width.max(MIN_WIDTH);
        Some(match *self {
            Self::Weights => Box::new(Histogram::new(scene, &scene.weights.as_ref()?.weights, width, theme)),
            Self::ErrorPairs => Box::new(ErrorPairChart::new(scene, width, theme)?),
            Self::Scatter { kept } => Box::new(ScatterPlot::from_table(scene, kept, width, theme)?),
            Self::DoubtfulRows => Box::new(ScatterPlot::from_removed_rows(scene, width, theme)),
            Self::Map { kept, view } => Box::new(MapFigure::new(scene, kept, view, width, theme)?),
            Self::Regions { rule } => {
                let grid = scene.decision_grid.as_ref()?;
                let report = scene.rules.as_ref()?;
                Box::new(DecisionRegionsFigure::new(scene, grid, report, rule, width, theme))
            }
            Self::Membership { rule, term } => Box::new(MembershipFigure::new(scene, rule, term, width, theme)?),
            Self::Growth => Box::new(LineChart::from_growth_curve(scene, width, theme)?),
            Self::Sweep => Box::new(LineChart::from_prototype_sweep(scene, width, theme)?),
            Self::TrainingFrame => {
                let frame = scene.training_frame.as_ref()?;
                match &frame.data {
                    FrameData::Network {
                        regions: grid,
                        rules: report,
                    } => Box::new(DecisionRegionsFigure::new(scene, grid, report, None, width, theme)),
                    _ => Box::new(TrainingFrameFigure::new(scene, frame, width, theme)),
                }
            }
            Self::TrainingWeights => {
                let FrameData::Prototypes { weights, .. } = &scene.training_frame.as_ref()?.data else {
                    return None;
                };
                Box::new(Histogram::new(scene, &weights.as_ref()?.weights, width, theme))
            }
            Self::TrainingCurve { index } => Box::new(ErrorCurveFigure::new(
                scene.training_frame.as_ref()?.curves.get(index)?,
                width,
                theme,
            )),
            Self::PaintCanvas { ref points } => {
                let painting = Painting::parse(Some(points)).ok()?;
                Box::new(PaintCanvas::new(painting, width, theme))
            }
            Self::Thumbnail => Box::new(Thumbnail { scene, width, theme }),
        })
    }

    /// Renders the figure as an SVG document in the light theme. Returns `None` if [`Self::compute_layout`] does.
    pub fn render_svg(&self, scene: &Scene, width: f32) -> Option<String> {
        let figure = self.compute_layout(scene, width, Theme::LIGHT)?;
        let width = width.ceil();
        let height = figure.height().ceil();
        let scaled_width = (width * SVG_SCALE) as u32;
        let scaled_height = (height * SVG_SCALE) as u32;
        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, (scaled_width, scaled_height)).into_drawing_area();
            let painter = PlottersPainter {
                area: &area,
                scale: SVG_SCALE,
                text_scale: SVG_TEXT_SCALE,
                draw_bitmap: None,
            };
            painter.paint_figure(&*figure, [width, height], Theme::LIGHT);
            area.present().ok()?;
        }
        let scaled_attributes = format!("width=\"{scaled_width}\" height=\"{scaled_height}\"");
        let display_attributes = format!("width=\"{width}\" height=\"{height}\"");
        Some(svg.replacen(&scaled_attributes, &display_attributes, 1))
    }
}

/// Returns the file stem, title and specification of each figure in the report of `scene`.
pub fn list_report_figures(scene: &Scene) -> Vec<(&'static str, &'static str, FigureSpec)> {
    let view = MapView::select_default(scene);
    vec![
        ("weights", "Weights", FigureSpec::Weights),
        ("label-errors", "Suspected label errors", FigureSpec::ErrorPairs),
        ("rows-all", "All rows", FigureSpec::Scatter { kept: false }),
        ("rows-kept", "Kept rows", FigureSpec::Scatter { kept: true }),
        ("map-all", "Map of all rows", FigureSpec::Map { kept: false, view }),
        ("map-kept", "Map of the kept rows", FigureSpec::Map { kept: true, view }),
        ("regions", "Regions of the rules", FigureSpec::Regions { rule: None }),
        ("growth", "Accuracy against size", FigureSpec::Growth),
        ("prototypes", "What the number of prototypes does", FigureSpec::Sweep),
    ]
}
