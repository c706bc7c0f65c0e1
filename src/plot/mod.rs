//! Figures. Each is laid out for a width in CSS pixels, and can then be drawn on any plotters backend or hit-tested.
//! To add a figure, implement [`Figure`] in a new file and add a variant to [`FigureSpec`].

mod cluster_overlay;
mod decision_regions;
mod error_curve;
mod error_pairs;
mod figure;
mod figure_spec;
mod geometry;
mod histogram;
mod legend;
mod line_chart;
mod map;
mod map_layout;
mod map_view;
mod markers;
mod membership;
mod paint_canvas;
mod painter;
mod plot_area;
mod plotters_painter;
mod raster;
mod report;
mod scatter;
mod style;
mod text_layout;
mod thumbnail;
mod tooltip;
mod training_frame;

pub use figure::{Figure, Pick};
pub use figure_spec::{FigureSpec, list_report_figures};
pub use geometry::Point;
pub use map_view::MapView;
pub use markers::ClassMarker;
pub use plotters_painter::PlottersPainter;
pub use raster::Raster;
pub use report::render_html_report;
pub use style::Theme;
