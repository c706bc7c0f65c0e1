//! Every result as one self-contained, printable HTML document.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::figure_spec::{FigureSpec, list_report_figures};
use super::style::Theme;
use crate::experiment::{Phase, Settings};
use crate::view::{ResultTable, RulesReport, Scene, describe_row_decisions, describe_settings};

/// The width at which figures are laid out, in CSS pixels.
const FIGURE_WIDTH: f32 = 470.0;
const STYLE_SHEET: &str = include_str!("report.css");

/// Renders the results in `scene` for the table `table_name`, without a comparison or a sweep that is in `stale_phases`.
/// The document has no script and no external resource.
pub fn render_html_report(scene: &Scene, table_name: &str, settings: &Settings, stale_phases: &[Phase]) -> String {
    let has_sweep = !stale_phases.contains(&Phase::Sweep);
    let title = format!("Siftmap report: {table_name}");
    let overview = &scene.table.overview;
    let report = scene.create_report();
    let findings = scene.list_findings(settings);
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width";
            title { (title) }
            style { ":root{" (Theme::LIGHT.to_css_variables()) "}" (PreEscaped(STYLE_SHEET)) }
            h1 { (title) }
            (render_heading("Data", &overview.summary))
            (render_notes(&overview.warnings))
            h2 { "Findings" }
            @if findings.findings.is_empty() { p { "No open findings." } }
            @for finding in &findings.findings {
                p { (finding.message) @if finding.is_fixed { " Reviewed." } }
            }
            @if let Some(filter) = &report.filter {
                (render_heading("Labels", &filter.summary))
                (render_notes(&filter.warnings))
                (render_table(&ResultTable::from_removals(filter, scene.classes())))
            }
            @if let Some(rules) = &report.rules {
                (render_heading("Rules", &rules.summary))
                (render_notes(&rules.details))
                @if let Some(score) = &report.score {
                    p.note { (score.summary) }
                }
                (render_notes(&rules.warnings))
                (render_table(&tabulate_rules(rules)))
                (render_notes(&rules.footnotes))
            }
            @if let Some(map) = &report.map {
                (render_heading("Clusters", &map.summary))
                (render_table(&ResultTable::from_clusters(map)))
                (render_figures(scene, |figure| matches!(figure, FigureSpec::Map { kept, .. } if !kept || map.has_second_map)))
            }
            h2 { "Changes" }
            p { (describe_row_decisions(&scene.statuses)) }
            (render_notes(&findings.column_fixes))
            h2 { "Settings" }
            p { "Siftmap " (env!("CARGO_PKG_VERSION")) ", with " (describe_settings(settings)) "." }
            h2 { "Details" }
            (render_figures(scene, |figure| !matches!(figure, FigureSpec::Map { .. }) && (has_sweep || !matches!(figure, FigureSpec::Sweep))))
            @if let Some(map) = &report.map {
                (render_table(&ResultTable::from_map_quality(map, scene.is_labeled())))
            }
            @if let Some(comparison) = report.comparison.as_ref().filter(|_| !stale_phases.contains(&Phase::Compare)) {
                (render_heading("Did filtering help?", &comparison.summary))
                (render_table(&ResultTable::from_comparison(comparison)))
            }
        }
    };
    document.into_string()
}

fn render_heading(title: &str, summary: &str) -> Markup {
    html! {
        h2 { (title) }
        p.summary { (summary) }
    }
}

fn render_notes(notes: &[String]) -> Markup {
    html! {
        @for note in notes {
            p.note { (note) }
        }
    }
}

fn render_table(table: &ResultTable) -> Markup {
    html! {
        table aria-label=(table.title) {
            tr { @for heading in &table.headings { th { (heading) } } }
            @for row in &table.rows {
                tr { @for cell in row { td { (cell) } } }
            }
        }
    }
}

/// Renders the report's figures that match `predicate` and have a result to show.
fn render_figures(scene: &Scene, predicate: impl Fn(&FigureSpec) -> bool) -> Markup {
    html! {
        @for (_, title, figure) in list_report_figures(scene) {
            @if let Some(svg) = predicate(&figure).then(|| figure.render_svg(scene, FIGURE_WIDTH)).flatten() {
                figure {
                    figcaption { (title) }
                    (PreEscaped(svg))
                }
            }
        }
    }
}

fn tabulate_rules(report: &RulesReport) -> ResultTable {
    let rows = report.rules.iter().zip(1_usize..).map(|(rule, number)| {
        let class = report.classes[rule.class].clone();
        match rule.shape {
            Some(_) => vec![
                number.to_string(),
                rule.conditions.join(" AND "),
                class,
                rule.support_text.clone(),
            ],
            None => vec![String::new(), "ELSE".to_owned(), class, rule.support_text.clone()],
        }
    });
    ResultTable::new("Rules", &["Rule", "If", "Then", "Rows"], rows.collect())
}
