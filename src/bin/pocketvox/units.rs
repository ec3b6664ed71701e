//! Numbers as people type and read them.

use pocketvox::{Pos, Region};

pub(crate) fn parse_size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = match unit.trim().to_ascii_lowercase().as_str() {
        "" | "b" => 1.0,
        "k" | "kib" => 1024.0,
        "m" | "mib" => 1024.0 * 1024.0,
        "kb" => 1e3,
        "mb" => 1e6,
        _ => return Err("the unit must be B, KiB, MiB, kB (1,000) or MB".to_owned()),
    };
    match number.trim().replace('_', "").parse::<f64>() {
        Ok(number) if number >= 0.0 => Ok((number * scale) as u64),
        _ => Err("expected a size such as 98304, 96KiB or 1.5MiB".to_owned()),
    }
}

pub(crate) fn parse_identity(text: &str) -> Result<u32, String> {
    u32::from_str_radix(text.trim_start_matches("0x"), 16)
        .map_err(|_| "expected up to 8 hex digits".to_owned())
}

pub(crate) fn parse_position(text: &str) -> Result<Pos, String> {
    let numbers: Option<Vec<_>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    let pos = numbers.and_then(|numbers| numbers.try_into().ok());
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
