//! A sparkline of one membership function, shown next to its rule.

use plotters::style::{Color, RGBColor};

use super::figure::Figure;
use super::geometry::Point;
use super::painter::{Painter, TextAnchor};
use super::style::{PLOT_BACKGROUND_OPACITY, Theme};
use super::text_layout::truncate_to_width;
use super::tooltip::MAX_AXIS_TITLE_LENGTH;
use crate::math::argmax;
use crate::text::truncate_text;
use crate::view::{Membership, Scene};

// All lengths are in CSS pixels.

const HEIGHT: f32 = 62.0;
/// The y coordinates of the title, of activations 1 and 0, and of the x labels.
const TITLE_Y: f32 = 7.0;
const PLOT_TOP: f32 = 18.0;
const PLOT_BOTTOM: f32 = 46.0;
const LABEL_Y: f32 = 55.0;
/// Minimum distance from each x label to the horizontal center.
const LABEL_PADDING: f32 = 3.0;

const CURVE_WIDTH: f32 = 1.5;
const CURVE_FILL_OPACITY: f32 = 0.3;
/// The edges of a bar, as fractions of the width per category.
const BAR_LEFT: f32 = 0.1;
const BAR_RIGHT: f32 = 0.9;
/// Lower activations are drawn as this one, so that every category has a visible bar.
const MIN_BAR_ACTIVATION: f32 = 0.04;

pub(super) struct MembershipFigure<'a> {
    membership: &'a Membership,
    color: RGBColor,
    width: f32,
    theme: Theme,
}

impl<'a> MembershipFigure<'a> {
    /// Returns `None` if `scene` has no rules, or if `rule_index` or `term_index` is out of range.
    pub fn new(scene: &'a Scene, rule_index: usize, term_index: usize, width: f32, theme: Theme) -> Option<Self> {
        let rule = scene.rules.as_ref()?.rules.get(rule_index)?;
        Some(Self {
            membership: scene.memberships.get(rule_index)?.get(term_index)?,
            color: theme.class_color(rule.class),
            width,
            theme,
        })
    }

    fn is_numeric(&self) -> bool {
        self.membership.axis.category_names.is_empty()
    }

    /// Formats the input value at which the activation with `index` was evaluated.
    fn format_input_value(&self, index: usize) -> String {
        let Membership { axis, activations } = self.membership;
        let value = if self.is_numeric() {
            axis.denormalize(index as f32 / (activations.len() - 1) as f32)
        } else {
            index as f64
        };
        axis.format_value(value)
    }

    fn to_pixels(&self, normalized_x: f32, activation: f32) -> Point {
        [
            normalized_x * self.width,
            PLOT_BOTTOM - activation.min(1.0) * (PLOT_BOTTOM - PLOT_TOP),
        ]
    }

    fn draw_curve(&self, painter: &mut dyn Painter) {
        let activations = &self.membership.activations;
        let interval_count = activations.len() as f32 - 1.0;
        let curve: Vec<Point> = activations
            .iter()
            .enumerate()
            .map(|(index, &activation)| self.to_pixels(index as f32 / interval_count, activation))
            .collect();
        let baseline = [self.to_pixels(1.0, 0.0), self.to_pixels(0.0, 0.0)];
        let fill_color = self.theme.blend_with_background(self.color, CURVE_FILL_OPACITY);
        painter.fill_polygon(&[&curve[..], &baseline].concat(), fill_color);
        painter.draw_line(&curve, self.color.to_rgba(), CURVE_WIDTH);
    }

    fn draw_bars(&self, painter: &mut dyn Painter) {
        let activations = &self.membership.activations;
        let bar_count = activations.len() as f32;
        for (index, &activation) in activations.iter().enumerate() {
            painter.fill_rectangle(
                self.to_pixels(
                    (index as f32 + BAR_LEFT) / bar_count,
                    activation.max(MIN_BAR_ACTIVATION),
                ),
                self.to_pixels((index as f32 + BAR_RIGHT) / bar_count, 0.0),
                self.color.to_rgba(),
            );
        }
    }

    fn draw_x_label(&self, painter: &mut dyn Painter, index: usize, x: f32, anchor: TextAnchor) {
        let label = truncate_to_width(&self.format_input_value(index), self.width / 2.0 - LABEL_PADDING);
        painter.draw_text(&label, [x, LABEL_Y], anchor, self.theme.muted);
    }
}

impl Figure for MembershipFigure<'_> {
    fn height(&self) -> f32 {
        HEIGHT
    }

    fn draw(&self, painter: &mut dyn Painter) {
        let Membership { axis, activations } = self.membership;
        let title = truncate_to_width(&axis.title, self.width);
        painter.draw_text(&title, [0.0, TITLE_Y], TextAnchor::Start, self.theme.foreground);
        let background = self
            .theme
            .blend_with_background(self.theme.muted, PLOT_BACKGROUND_OPACITY);
        painter.fill_rectangle([0.0, PLOT_TOP], [self.width, PLOT_BOTTOM], background);
        if self.is_numeric() {
            self.draw_curve(painter);
        } else {
            self.draw_bars(painter);
        }
        self.draw_x_label(painter, 0, 0.0, TextAnchor::Start);
        self.draw_x_label(painter, activations.len() - 1, self.width, TextAnchor::End);
    }

    fn alt_text(&self) -> String {
        let Membership { axis, activations } = self.membership;
        let peak_value = self.format_input_value(argmax(activations));
        format!("Membership along {}, first at its highest at {peak_value}.", axis.title)
    }

    fn format_tooltip(&self, [x, _]: Point) -> Option<String> {
        let Membership { axis, activations } = self.membership;
        let index = ((x / self.width * activations.len() as f32) as usize).min(activations.len() - 1);
        Some(format!(
            "{}: {}\nmembership {:.2}",
            truncate_text(&axis.title, MAX_AXIS_TITLE_LENGTH),
            self.format_input_value(index),
            activations[index]
        ))
    }
}
