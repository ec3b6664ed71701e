//! The tables of right answers in the folder that `POCKETVOX_CORPUS` names.

use std::collections::HashMap;
use std::path::PathBuf;

pub type Row = HashMap<String, String>;

pub fn corpus(folder: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("POCKETVOX_CORPUS").expect("POCKETVOX_CORPUS names the corpus"))
        .join(folder)
}

pub fn manifest(folder: &str, name: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(corpus(folder).join(name)).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let columns = lines.next().unwrap();
    let rows: Vec<Row> = lines.map(|values| columns.clone().zip(values).collect()).collect();
    assert!(!rows.is_empty());
    rows
}
