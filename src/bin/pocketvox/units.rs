//! Numbers as people type and read them.

use std::str::FromStr;

use pocketvox::{Pos, Region};

pub(crate) fn parse_size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = match unit.trim().to_ascii_lowercase().as_str() {
        "" | "b" | "bytes" => 1.0,
        "k" | "kib" => 1024.0,
        "m" | "mib" => 1024.0 * 1024.0,
        "kb" => 1e3,
        "mb" => 1e6,
        _ => return Err("the unit must be B, KiB, MiB, kB (1,000) or MB".to_owned()),
    };
    // Elsewhere a comma marks the fraction and a point the thousands, and neither may pass for ours.
    let whole = number.trim().split('.').next().unwrap_or_default();
    if whole.split(',').skip(1).any(|group| group.len() != 3) || whole.starts_with("0,") {
        return Err("a comma stands only between thousands; write a fraction as 1.5MiB".to_owned());
    } else if scale == 1.0 && number.contains('.') {
        return Err("bytes have no fraction; write thousands as 98304 or 98,304".to_owned());
    }
    match number.trim().replace(['_', ','], "").parse::<f64>() {
        Ok(number) if number >= 0.0 => Ok((number * scale) as u64),
        _ => Err("expected a size such as 98304, 96KiB or 1.5MiB".to_owned()),
    }
}

pub(crate) fn parse_identity(text: &str) -> Result<u32, String> {
    let digits = text.trim().to_ascii_lowercase().replace('_', "");
    u32::from_str_radix(digits.trim_start_matches("0x"), 16)
        .map_err(|_| "expected up to 8 hex digits, such as 0x00000abc".to_owned())
}

/// Numbers between commas, bare or in the brackets that the tool prints.
pub(crate) fn parse_list<T: FromStr>(text: &str) -> Option<Vec<T>> {
    let text = text.trim();
    let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    let bare = inside('[', ']').or(inside('(', ')')).unwrap_or(text);
    bare.split(',').map(|number| number.trim().parse().ok()).collect()
}

pub(crate) fn parse_position(text: &str) -> Result<Pos, String> {
    let pos = parse_list(text).and_then(|numbers| numbers.try_into().ok());
    pos.ok_or_else(|| "expected three whole numbers, such as 0,-16,0".to_owned())
}

/// With commas between the thousands.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

pub(crate) fn dimensions(region: Region) -> String {
    let [x, y, z] = region.size();
    format!("{x} × {y} × {z}")
}

pub(crate) fn position([x, y, z]: Pos) -> String {
    format!("({x}, {y}, {z})")
}
