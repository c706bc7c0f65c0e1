//! Drawing and hit testing of the scene's figures. Coordinates are in the units of [`FigureRequest::width`].

use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use super::canvas::draw_on_canvas;
use super::scene::SceneHandle;
use crate::experiment::{Phase, Settings};
use crate::plot::{self, ClassMarker, Figure, FigureSpec, Pick, Theme};
use crate::view::Scene;
use crate::wasm::{JsResult, to_js};

/// A figure with its width and color scheme.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FigureRequest {
    figure: FigureSpec,
    /// In CSS pixels, before the projector's zoom.
    width: f32,
    is_dark: bool,
}

impl FigureRequest {
    fn theme(&self) -> Theme {
        if self.is_dark { Theme::DARK } else { Theme::LIGHT }
    }

    /// Returns `None` if `scene` lacks the figure's result.
    fn lay_out_figure<'a>(&self, scene: &'a Scene) -> Option<Box<dyn Figure + 'a>> {
        self.figure.compute_layout(scene, self.width, self.theme())
    }
}

/// What a figure has at the pointer's position. One call returns both, so that a pointer move needs one layout.
#[derive(Serialize, Tsify)]
pub struct HitTestResult {
    tooltip: Option<String>,
    /// The threshold, if the pointer is over its handle or drags it.
    threshold: Option<f64>,
}

#[wasm_bindgen]
impl SceneHandle {
    /// Draws a figure and returns its text alternative; `None` if the figure has no result yet.
    #[wasm_bindgen(js_name = drawFigure)]
    pub fn draw_figure(
        &self,
        canvas: &HtmlCanvasElement,
        request: Ts<FigureRequest>,
        pixel_ratio: f32,
    ) -> JsResult<Option<String>> {
        let request = request.to_rust()?;
        let Some(figure) = request.lay_out_figure(&self.scene) else {
            return Ok(None);
        };
        Ok(draw_on_canvas(canvas, &*figure, request.width, pixel_ratio, request.theme()).map(|()| figure.alt_text()))
    }

    /// Returns what is at (`x`, `y`); `None` if the figure has no result yet. There is no tooltip if `is_dragging_threshold`.
    #[wasm_bindgen(js_name = hitTestFigure)]
    pub fn hit_test_figure(
        &self,
        request: Ts<FigureRequest>,
        x: f32,
        y: f32,
        is_dragging_threshold: bool,
    ) -> JsResult<Option<Ts<HitTestResult>>> {
        let Some(figure) = request.to_rust()?.lay_out_figure(&self.scene) else {
            return Ok(None);
        };
        let tooltip = if is_dragging_threshold {
            None
        } else {
            figure.format_tooltip([x, y])
        };
        let threshold = figure.hit_test_threshold([x, y], is_dragging_threshold);
        Ok(Some(to_js(&HitTestResult { tooltip, threshold })?))
    }

    /// Returns what a drag between two points picks. Picked rows become the selection, and are not returned.
    #[wasm_bindgen(js_name = pickRegion)]
    pub fn pick_region(
        &mut self,
        request: Ts<FigureRequest>,
        start_x: f32,
        start_y: f32,
        end_x: f32,
        end_y: f32,
    ) -> JsResult<Option<Ts<Pick>>> {
        let figure = request.to_rust()?.lay_out_figure(&self.scene);
        let mut pick = figure.and_then(|figure| figure.pick_region([start_x, start_y], [end_x, end_y]));
        if let Some(Pick::Rows(rows)) = &mut pick {
            self.scene.selection = std::mem::take(rows);
        }
        pick.as_ref().map(to_js).transpose()
    }

    /// Returns `figure` in the light color scheme; `None` if it has no result yet.
    #[wasm_bindgen(js_name = renderSvg)]
    pub fn render_svg(&self, figure: Ts<FigureSpec>, width: f32) -> JsResult<Option<String>> {
        Ok(figure.to_rust()?.render_svg(&self.scene, width))
    }

    #[wasm_bindgen(js_name = renderHtmlReport)]
    pub fn render_html_report(
        &self,
        table_name: &str,
        settings: Ts<Settings>,
        stale_phases: Vec<Ts<Phase>>,
    ) -> JsResult<String> {
        let stale_phases: Result<Vec<Phase>, _> = stale_phases.iter().map(Ts::to_rust).collect();
        Ok(plot::render_html_report(
            &self.scene,
            table_name,
            &settings.to_rust()?,
            &stale_phases?,
        ))
    }
}

/// Returns the color and the shape with which the figures draw `class_index`.
#[wasm_bindgen(js_name = getClassMarker)]
pub fn get_class_marker(class_index: usize) -> JsResult<Ts<ClassMarker>> {
    to_js(&ClassMarker::from_class(class_index))
}
