//! The guide's recipe for an SD card, through `embedded-sdmmc` on a FAT32 volume in RAM.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;

use embedded_sdmmc::{
    Block, BlockCount, BlockDevice, BlockIdx, Mode, TimeSource, Timestamp, VolumeIdx, VolumeManager,
};
use pocketvox::save::{Journal, Status, Stream};

use super::mistakes::{STONE, game, scratch};

const SAVE_LEN: u32 = 8192;

/// FAT32 needs more than 65,524 clusters. Here each is one block.
const CLUSTERS: u32 = 66_000;
const RESERVED_BLOCKS: u32 = 32;
const FAT_BLOCKS: u32 = 520;
const VOLUME_BLOCKS: u32 = RESERVED_BLOCKS + FAT_BLOCKS + CLUSTERS;
/// The partition table, the volume's tables and the root directory lie before it.
const FIRST_FILE_BLOCK: u32 = 1 + RESERVED_BLOCKS + FAT_BLOCKS + 1;

#[derive(Clone, Default)]
struct Card {
    /// The blocks that are not all zeros.
    blocks: RefCell<HashMap<u32, [u8; 512]>>,
    written: RefCell<Vec<u32>>,
    /// The number of the write at which the power is cut, and what that fills its block with.
    cut: Option<(usize, u8)>,
}

impl Card {
    fn formatted() -> Self {
        let card = Self::default();
        let put = |block: u32, at: usize, bytes: &[u8]| {
            let mut blocks = card.blocks.borrow_mut();
            blocks.entry(block).or_insert([0; 512])[at..at + bytes.len()].copy_from_slice(bytes);
        };
        // One partition, from block 1.
        put(0, 450, &[0x0C]);
        put(0, 454, [1, VOLUME_BLOCKS].map(u32::to_le_bytes).as_flattened());
        // The sizes of a block and a cluster, the reserved blocks and one table.
        put(1, 11, &[0, 2, 1, RESERVED_BLOCKS as u8, 0, 1]);
        // The root directory is cluster 2, and the count of free clusters follows this block.
        put(1, 32, [VOLUME_BLOCKS, FAT_BLOCKS, 0, 2, 1].map(u32::to_le_bytes).as_flattened());
        put(2, 0, b"RRaA");
        put(2, 484, b"rrAa");
        put(2, 488, [CLUSTERS - 1, 3].map(u32::to_le_bytes).as_flattened());
        (0..3).for_each(|block| put(block, 510, &[0x55, 0xAA]));
        put(1 + RESERVED_BLOCKS, 0, [0x0FFF_FFFF; 3].map(u32::to_le_bytes).as_flattened());
        card
    }

    fn restarted(&self, cut: Option<(usize, u8)>) -> Self {
        Self { blocks: self.blocks.clone(), written: RefCell::default(), cut }
    }
}

impl BlockDevice for &Card {
    type Error = std::fmt::Error;

    fn read(&self, blocks: &mut [Block], first: BlockIdx) -> Result<(), Self::Error> {
        for (number, block) in (first.0..).zip(blocks) {
            block.contents = *self.blocks.borrow().get(&number).unwrap_or(&[0; 512]);
        }
        Ok(())
    }

    fn write(&self, blocks: &[Block], first: BlockIdx) -> Result<(), Self::Error> {
        for (number, block) in (first.0..).zip(blocks) {
            if let Some((_, fill)) = self.cut.filter(|cut| cut.0 == self.written.borrow().len()) {
                self.blocks.borrow_mut().insert(number, [fill; 512]);
                return Err(std::fmt::Error);
            }
            self.written.borrow_mut().push(number);
            self.blocks.borrow_mut().insert(number, block.contents);
        }
        Ok(())
    }

    fn num_blocks(&self) -> Result<BlockCount, Self::Error> {
        Ok(BlockCount(1 + VOLUME_BLOCKS))
    }
}

struct Clock;

impl TimeSource for Clock {
    fn get_timestamp(&self) -> Timestamp {
        Timestamp::from_calendar(2026, 1, 1, 0, 0, 0).unwrap()
    }
}

/// Loads, and adds a stone and saves until a save fails. Returns the stones at the start and as saved.
fn play(card: &Card, saves: u8) -> [u8; 2] {
    // The power goes off with all of them open.
    let volumes = VolumeManager::new(card, Clock);
    let volume = ManuallyDrop::new(volumes.open_volume(VolumeIdx(0)).unwrap());
    let root = ManuallyDrop::new(volume.open_root_dir().unwrap());
    let file = root.open_file_in_dir("SAVE.BIN", Mode::ReadWriteCreateOrAppend).unwrap();
    let stream = Stream::open(file, SAVE_LEN, 512).unwrap().without_flushes();
    let mut journal = ManuallyDrop::new(Journal::new(stream, 0..SAVE_LEN));

    let (mut world, mut state) = (game(), [0]);
    if journal.load(&mut world, &mut scratch()).unwrap() != Status::Empty {
        journal.read_state(&mut state).unwrap();
    }
    let [found] = state;
    assert_eq!(world.find(world.bounds(), |block| block == STONE).count(), usize::from(found));
    let saved = (found + 1..=found + saves).take_while(|&stones| {
        world.set([stones.into(), 0, 0], STONE).unwrap();
        journal.save(&mut world, &[stones], &mut scratch()).is_ok()
    });
    [found, saved.last().unwrap_or(found)]
}

#[test]
fn saves_write_only_the_files_own_blocks_and_any_of_them_may_be_torn() {
    let start = Card::formatted();
    assert_eq!(play(&start, 3), [0, 3]);
    let uncut = start.restarted(None);
    assert_eq!(play(&uncut, 20), [3, 23]);
    let written = uncut.written.take();
    assert!(written.iter().all(|&block| block >= FIRST_FILE_BLOCK), "{written:?}");

    for cut in (0..written.len()).flat_map(|write| [(write, 0), (write, 0xFF)]) {
        let card = start.restarted(Some(cut));
        let [_, saved] = play(&card, 20);
        assert_eq!(play(&card.restarted(None), 1), [saved, saved + 1], "{cut:?}");
    }
}
