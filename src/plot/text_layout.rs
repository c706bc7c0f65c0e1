//! Text widths. They are estimated, because measuring would make the layout depend on a DOM and its fonts.

use crate::text::truncate_text;

/// The size of all text, in CSS pixels.
pub(super) const FONT_SIZE: f32 = 12.0;
/// A lower bound on the width of a character, in CSS pixels.
const MIN_CHAR_WIDTH: f32 = 4.0;

/// Returns a slight overestimate of the width of `text`, in CSS pixels.
pub(super) fn estimate_text_width(text: &str) -> f32 {
    FONT_SIZE * text.chars().map(estimate_char_width).sum::<f32>()
}

/// Returns the approximate advance width of `character`, in em.
fn estimate_char_width(character: char) -> f32 {
    match character {
        'i' | 'l' | 'j' | 'I' | '.' | ',' | ' ' | '(' | ')' | 't' | 'f' | 'r' | ':' => 0.37,
        // The CJK blocks start at U+2E80.
        'm' | 'w' | 'M' | 'W' | '%' | '…' | '\u{2e80}'.. => 1.0,
        _ if character.is_uppercase() => 0.72,
        _ => 0.62,
    }
}

/// Truncates `text` to `max_width` CSS pixels. The ellipsis goes in the middle, because long names often differ only
/// in their suffixes.
pub(super) fn truncate_to_width(text: &str, max_width: f32) -> String {
    let max_length = text.chars().count().min((max_width / MIN_CHAR_WIDTH) as usize).max(1);
    // With no length limit, `truncate_text` only replaces control characters.
    let chars: Vec<char> = truncate_text(text, usize::MAX).chars().collect();
    (1..=max_length)
        .rev()
        .map(|length| {
            let suffix_length = if length < chars.len() { length / 3 } else { 0 };
            let suffix = String::from_iter(&chars[chars.len() - suffix_length..]);
            truncate_text(text, length - suffix_length) + &suffix
        })
        .find(|candidate| estimate_text_width(candidate) <= max_width)
        .unwrap_or_default()
}
