//! Counting instructions and painting the stack on a Cortex-M0, in QEMU with `-icount shift=6`.

use core::fmt::Display;
use core::hint::black_box;

use cortex_m::peripheral::{SYST, syst::SystClkSource};

use crate::report;

const PAINT: u32 = 0xC0FF_EE11;
const PAINTED_WORDS: usize = 2048;

/// Starts the counter. A program calls it once, first.
pub fn start() {
    let mut timer = cortex_m::Peripherals::take().expect("this is the first use").SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(0xFF_FFFF);
    timer.enable_counter();
}

pub(crate) fn print(line: core::fmt::Arguments<'_>) {
    semihosting::println!("{line}");
}

/// Ends the program.
pub fn finish() -> ! {
    semihosting::process::exit(0)
}

/// The instructions and the stack bytes that `work` takes. It counts up to 16 million.
#[inline(never)]
pub fn cost(work: &mut dyn FnMut()) -> (u32, usize) {
    let top = cortex_m::register::msp::read() as *mut u32;
    // SAFETY: the words below the stack pointer are free RAM, and no interrupt is enabled.
    (1..=PAINTED_WORDS).for_each(|depth| unsafe { top.sub(depth).write_volatile(PAINT) });
    let start = SYST::get_current();
    black_box(work)();
    let ticks = start.wrapping_sub(SYST::get_current()) & 0xFF_FFFF;
    // SAFETY: as above.
    let deepest =
        (1..=PAINTED_WORDS).rfind(|&depth| unsafe { top.sub(depth).read_volatile() } != PAINT);
    // SysTick moves 1.024 times for each instruction.
    ((u64::from(ticks) * 1000 / 1024) as u32, 4 * deepest.unwrap_or(0))
}

/// Reports the peak stack of a call that must succeed.
pub fn stack<T, E>(name: impl Display, mut call: impl FnMut() -> Result<T, E>) {
    let (mut succeeded, harness) = (false, cost(&mut || black_box(())).1);
    let peak = cost(&mut || succeeded = black_box(&call()).is_ok()).1;
    report("stack", &name, (peak - harness) as u32);
    assert!(succeeded, "{name}");
}

/// Reports the instructions of a call, and then the stack of a second one.
pub fn both<T, E>(name: impl Display, mut call: impl FnMut() -> Result<T, E>) {
    report("instructions", &name, cost(&mut || _ = black_box(&call())).0);
    stack(name, call);
}

/// The mean instructions of a call on each item, less those of a loop of empty calls.
pub fn mean_of<T>(items: &[T], call: &mut dyn FnMut(&T) -> u32) -> u32 {
    let run = |call: &mut dyn FnMut(&T) -> u32| {
        let call = black_box(call);
        cost(&mut || items.iter().for_each(|item| _ = black_box(call(item)))).0
    };
    (run(call) - run(&mut |_| 0)).div_ceil(items.len() as u32)
}

/// Reports [`mean_of`].
pub fn mean<T>(name: impl Display, items: &[T], call: &mut dyn FnMut(&T) -> u32) {
    report("instructions", name, mean_of(items, call));
}
