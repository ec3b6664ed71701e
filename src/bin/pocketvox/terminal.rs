//! Keeping the names of files and objects from steering the terminal.

use serde::Serialize;

use crate::failure::Failure;

/// Control characters, line breaks, and the marks that reorder text.
fn steers(sign: char) -> bool {
    sign.is_control() || matches!(sign, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, escape: fn(char) -> String) -> String {
    text.chars().map(|sign| if steers(sign) { escape(sign) } else { sign.into() }).collect()
}

/// One line that shows every character.
pub(crate) fn printable(text: &str) -> String {
    escaped(text, |sign| sign.escape_default().collect())
}

/// One line of JSON. Its own rules escape only the first 32 control characters.
pub(crate) fn json(value: &impl Serialize) -> Result<String, Failure> {
    let text = serde_json::to_string(value).map_err(Failure::new)?;
    Ok(escaped(&text, |sign| format!("\\u{:04x}", u32::from(sign))))
}
