//! Valid chunks whose record sections are damaged one field at a time.

use pocketvox::{Block, Fixed, PaletteChunk};

use super::io::written;
use super::{Dice, Outcome, vch1};

pub fn decode(data: &[u8]) -> Outcome {
    let mut dice = Dice::new(data);
    let mut chunk = PaletteChunk::<Block, 3, Fixed<64>>::uniform(dice.value());
    chunk.set([1, 2, 0], dice.value()).unwrap();
    let mut file = written(|pipe| chunk.write_vch1(pipe));

    // Each field is an offset and a length.
    let (start, count) = (file.len(), dice.below(6));
    let mut fields =
        vec![(7, 1), (20, 4), (start, 4), (start + 4, 2), (start + 6, 2), (start + 8, 4)];
    file.extend(b"BMD1\x01\0\0\0".iter().chain(&(count as u32).to_le_bytes()));
    for _ in 0..count {
        let payload = dice.payload();
        fields.extend([(file.len(), 4), (file.len() + 6, 2)]);
        file.extend((dice.below(27) as u32).to_le_bytes());
        file.extend(
            [dice.below(3) as u16, payload.len() as u16].map(u16::to_le_bytes).as_flattened(),
        );
        file.extend(payload);
    }
    let section_len = (file.len() - start) as u32;
    file[7] = 1;
    file[20..24].copy_from_slice(&section_len.to_le_bytes());
    file.extend(dice.payload());

    for _ in 0..dice.below(3) {
        let (at, len) = dice.pick(&fields);
        let old = vch1::number(&mut &file[at..], len as u64).unwrap() as u32;
        let near = old.wrapping_add_signed(dice.between(-9, 9));
        let choices = [near, near, 0, 27, old.wrapping_add(1 << 16), 1 << 29, u32::MAX, dice.any()];
        file[at..at + len].copy_from_slice(&dice.pick(&choices).to_le_bytes()[..len]);
    }
    if dice.below(4) == 3 {
        file.truncate(start + dice.below(file.len() - start));
    }
    vch1::check::<3>(&file)
}
