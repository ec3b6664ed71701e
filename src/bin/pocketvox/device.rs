//! The machines that `budget --device` knows: those of `docs/c.md`, and the Nintendo 64.

/// Each is also known by the name that the report prints.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Device {
    #[value(alias = "Game Boy Advance")]
    Gba,
    #[value(aliases = ["nds", "Nintendo DS"])]
    Ds,
    #[value(alias = "Nintendo 64")]
    N64,
    Playdate,
    Rp2040,
    Rp2350,
    #[value(alias = "esp32c3")]
    Esp32C3,
    #[value(alias = "esp32c6")]
    Esp32C6,
    #[value(alias = "esp32p4")]
    Esp32P4,
}

impl Device {
    /// The RAM is the machine's own, without any that a board or a cartridge adds.
    pub(crate) const fn name_and_kib(self) -> (&'static str, u64) {
        match self {
            Self::Gba => ("Game Boy Advance", 256 + 32),
            Self::Ds => ("Nintendo DS", 4 * 1024),
            Self::N64 => ("Nintendo 64", 4 * 1024),
            Self::Playdate => ("Playdate", 16 * 1024),
            Self::Rp2040 => ("RP2040", 264),
            Self::Rp2350 => ("RP2350", 520),
            Self::Esp32C3 => ("ESP32-C3", 400),
            Self::Esp32C6 => ("ESP32-C6", 512),
            Self::Esp32P4 => ("ESP32-P4", 768),
        }
    }
}
