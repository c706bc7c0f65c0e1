//! A network's result in words. Held-out figures lead wherever there are any.

use crate::evaluate::{ClassificationReport, CvScore, ValidatedNetwork};
use crate::math::sort_by_f64_key;
use crate::rules::Network;
use crate::text::{format_count, format_percent, join_list, quote_text, select_plural};

/// Recalls are listed if the largest class is more than this many times the size of the smallest.
const MIN_UNEQUAL_SIZE_RATIO: usize = 2;
/// The number of recalls that are listed, lowest first.
const MAX_LISTED_RECALLS: usize = 6;
const MAX_LISTED_COLUMNS: usize = 5;
/// A column matters if shuffling it costs at least this much accuracy.
const MIN_IMPORTANCE: f64 = 0.005;

/// States the network's size and how well it predicts, in one sentence.
pub(super) fn describe_result(ValidatedNetwork { fitted, score, .. }: &ValidatedNetwork, is_labeled: bool) -> String {
    let network = &fitted.network;
    let rule_set = &network.rule_set;
    let node_count = rule_set.nodes.len();
    let get_name = |class: u16| quote_text(&network.classes[usize::from(class)]);
    if node_count == 0 {
        return match network.explained_class {
            Some(class) => format!("No rule finds {} clearly more often than chance.", get_name(class)),
            None => format!(
                "No rule does clearly better than always saying {}.",
                get_name(rule_set.default_class)
            ),
        };
    }
    let noun = if rule_set.is_crisp() { "rule" } else { "node" };
    let size = format!(
        "{} with {}",
        format_count(node_count, noun),
        format_count(rule_set.term_count(), "condition")
    );
    let select_verb = |singular, plural| select_plural(node_count, singular, plural);
    match (score, network.explained_class) {
        (Some(score), Some(class)) => format!(
            "{size} {} {}.",
            select_verb("catches", "catch"),
            describe_catch(&score.metrics, class.into(), &get_name(class))
        ),
        (Some(score), None) => format!(
            "{size} {} right for {} of held-out rows; always guessing the commonest class gets {}.",
            select_verb("is", "are"),
            format_percent(score.metrics.accuracy),
            format_percent(score.baseline_accuracy)
        ),
        (None, _) if is_labeled => format!(
            "{size} {} {} of the table's rows. There is no held-out score, and new rows may do worse.",
            select_verb("fits", "fit"),
            format_percent(compute_support_accuracy(network))
        ),
        (None, _) => format!(
            "{size} {} {}, and {} {} of the rows in the right one.",
            select_verb("describes", "describe"),
            format_count(network.classes.len(), "cluster"),
            select_verb("puts", "put"),
            format_percent(compute_support_accuracy(network))
        ),
    }
}

/// States the held-out recall and precision of `class`, and its base rate.
fn describe_catch(metrics: &ClassificationReport, class: usize, class_name: &str) -> String {
    let true_positive_count = metrics.counts[class][class] as f64;
    let class_size = metrics.counts[class].iter().sum::<usize>().max(1) as f64;
    let selected_count = metrics.counts.iter().map(|counts| counts[class]).sum::<usize>().max(1) as f64;
    format!(
        "{} of the held-out {class_name} rows. Of the rows caught, {} are {class_name}, against {} overall",
        format_percent(true_positive_count / class_size),
        format_percent(true_positive_count / selected_count),
        format_percent(class_size / metrics.row_count() as f64)
    )
}

fn compute_support_accuracy(network: &Network) -> f64 {
    let supports = network.support.iter().enumerate();
    let correct_count: u32 = supports
        .map(|(node, counts)| counts[usize::from(network.rule_set.node_class(node))])
        .sum();
    f64::from(correct_count) / network.compute_class_sizes().iter().sum::<usize>() as f64
}

/// Returns the sentences on recalls and on columns that apply.
pub(super) fn describe_details(network: &Network, score: &CvScore, is_balanced: bool) -> Vec<String> {
    [
        describe_recalls(network, &score.metrics),
        describe_importances(network, &score.importances, is_balanced),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn describe_recalls(network: &Network, metrics: &ClassificationReport) -> Option<String> {
    let class_sizes = network.compute_class_sizes();
    let min_size = class_sizes.iter().filter(|&&size| size > 0).min()?;
    if network.explained_class.is_some()
        || network.rule_set.nodes.is_empty()
        || *class_sizes.iter().max()? <= MIN_UNEQUAL_SIZE_RATIO * min_size
    {
        return None;
    }
    let classes = network.classes.iter().zip(&metrics.recalls);
    let mut recalls = Vec::from_iter(classes.filter_map(|(name, &recall)| Some((name, recall?))));
    sort_by_f64_key(&mut recalls, |&(_, recall)| recall);
    let heading = if recalls.len() > MAX_LISTED_RECALLS {
        "Lowest held-out recalls"
    } else {
        "Held-out recall"
    };
    let items = recalls
        .iter()
        .take(MAX_LISTED_RECALLS)
        .map(|&(name, recall)| format!("{} of {}", format_percent(recall), quote_text(name)));
    Some(format!("{heading}: {}.", join_list(items, "and")))
}

fn describe_importances(network: &Network, importances: &[f64], is_balanced: bool) -> Option<String> {
    let metric = if is_balanced { "balanced accuracy" } else { "accuracy" };
    let inputs = network.inputs.iter().zip(importances);
    let mut ranking = Vec::from_iter(inputs.filter(|&(_, &importance)| importance >= MIN_IMPORTANCE));
    sort_by_f64_key(&mut ranking, |&(_, importance)| -importance);
    let items = ranking
        .iter()
        .take(MAX_LISTED_COLUMNS)
        .map(|&(input, importance)| format!("{} {:.1}", quote_text(&input.name), 100.0 * importance));
    (!ranking.is_empty()).then(|| {
        format!(
            "Columns that matter, in points of held-out {metric} lost when shuffled: {}.",
            join_list(items, "and")
        )
    })
}
