//! The colors of the figures, the report and the web app.

use plotters::style::{Color, RGBAColor, RGBColor};

use crate::limits::MAX_CLASSES;

/// Class colors: the colorblind-safe Okabe-Ito palette, with its yellow darkened for contrast on white, followed by a
/// violet and a brown.
pub(super) const PALETTE: [RGBColor; 9] = [
    RGBColor(10, 122, 191),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(189, 183, 37),
    RGBColor(133, 98, 214),
    RGBColor(147, 110, 70),
];

/// Opacity of the bars and SOM units that are outside a non-empty selection.
pub(super) const UNSELECTED_OPACITY: f32 = 0.25;
/// Opacity of the muted color as the background of a plot area.
pub(super) const PLOT_BACKGROUND_OPACITY: f32 = 0.07;

/// The colors that do not depend on a class.
#[derive(Clone, Copy)]
pub struct Theme {
    pub(super) background: RGBColor,
    pub(super) foreground: RGBColor,
    pub(super) muted: RGBColor,
    pub(super) grid: RGBColor,
}

impl Theme {
    /// Dark text on a light background.
    pub const LIGHT: Self = Self {
        background: RGBColor(255, 255, 255),
        foreground: RGBColor(27, 34, 44),
        muted: RGBColor(89, 99, 113),
        grid: RGBColor(226, 230, 235),
    };
    /// Light text on a dark background.
    pub const DARK: Self = Self {
        background: RGBColor(25, 30, 38),
        foreground: RGBColor(231, 235, 240),
        muted: RGBColor(157, 167, 181),
        grid: RGBColor(48, 56, 68),
    };

    /// Returns declarations of the CSS custom properties `--surface` (the background), `--text` (the foreground),
    /// `--muted` and `--grid`, without a trailing semicolon.
    pub fn to_css_variables(&self) -> String {
        format!(
            "--surface:{};--text:{};--muted:{};--grid:{}",
            format_hex_color(self.background),
            format_hex_color(self.foreground),
            format_hex_color(self.muted),
            format_hex_color(self.grid)
        )
    }

    /// The color of `class`, or the muted color if `class` is the code of a missing label.
    pub(super) fn class_color(&self, class: usize) -> RGBColor {
        if class < MAX_CLASSES {
            PALETTE[class % PALETTE.len()]
        } else {
            self.muted
        }
    }

    /// Returns the opaque color that results from drawing `color` with `opacity` on the background.
    pub(super) fn blend_with_background(&self, color: RGBColor, opacity: f32) -> RGBAColor {
        blend_colors(self.background, color, opacity)
    }
}

/// Interpolates linearly from `start` (`fraction` 0) to `end` (`fraction` 1). The result is opaque.
pub(super) fn blend_colors(start: RGBColor, end: RGBColor, fraction: f32) -> RGBAColor {
    let blend_channel = |a: u8, b: u8| (f32::from(a) + fraction * (f32::from(b) - f32::from(a))).round() as u8;
    RGBColor(
        blend_channel(start.0, end.0),
        blend_channel(start.1, end.1),
        blend_channel(start.2, end.2),
    )
    .to_rgba()
}

/// Returns the Viridis color at `fraction`, which is in [0, 1].
pub(super) fn sample_colormap(fraction: f32) -> RGBAColor {
    let (red, green, blue) = colorous::VIRIDIS.eval_continuous(fraction.into()).as_tuple();
    RGBColor(red, green, blue).to_rgba()
}

/// Formats a color as `#rrggbb`.
pub(super) fn format_hex_color(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn css_variables_list_theme_colors_in_hex() {
        let expected = "--surface:#ffffff;--text:#1b222c;--muted:#596371;--grid:#e2e6eb";
        assert_eq!(Theme::LIGHT.to_css_variables(), expected);
    }
}
