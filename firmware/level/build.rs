fn main() -> Result<(), pocketvox::art::Error> {
    let import = pocketvox::art::Import::new().origin([0; 3]).marker_only("spawn").ram_limit(2048);
    import.build("chapel.vox")?.warnings.iter().for_each(|text| println!("cargo::warning={text}"));
    Ok(())
}
