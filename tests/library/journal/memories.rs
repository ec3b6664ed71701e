//! Journals on streams, files and NOR drivers.

use super::*;

/// A file on a card that moves a few bytes a call, and cannot seek past its end.
#[derive(Default)]
struct Card {
    bytes: Vec<u8>,
    position: usize,
    /// Every address that was written.
    written: Vec<usize>,
}

impl ErrorType for Card {
    type Error = ErrorKind;
}

impl Read for Card {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let count = buffer.len().min(7).min(self.bytes.len() - self.position);
        buffer[..count].copy_from_slice(&self.bytes[self.position..][..count]);
        self.position += count;
        Ok(count)
    }
}

impl Write for Card {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let end = self.position + bytes.len().min(11);
        self.bytes.resize(self.bytes.len().max(end), 0);
        self.bytes[self.position..end].copy_from_slice(&bytes[..end - self.position]);
        self.written.extend(self.position..end);
        Ok(end - std::mem::replace(&mut self.position, end))
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

impl Seek for Card {
    fn seek(&mut self, to: SeekFrom) -> Result<u64, ErrorKind> {
        self.position = match to {
            SeekFrom::Start(at) if at as usize <= self.bytes.len() => at as usize,
            SeekFrom::End(0) => self.bytes.len(),
            _ => return Err(ErrorKind::InvalidInput),
        };
        Ok(self.position as u64)
    }
}

fn count_up<S: Storage>(storage: S, count: u16) -> Result<S, StreamError<S::Error>> {
    let (range, mut buffer, scratch) =
        (0..storage.geometry().capacity, [0; 512], &mut Scratch::new());
    let (mut journal, mut world) = (Journal::new(storage, range), world(&mut buffer));
    if journal.load(&mut world, scratch)? != Status::Empty {
        assert_eq!(world.get(corner(HOME.min)), Some(Block::nth(count - 1)));
    }
    assert_eq!(journal.scan()?, if count == 10 { Status::Empty } else { Status::Good });
    world.set(corner(HOME.min), Block::nth(count))?;
    journal.save(&mut world, &[], scratch)?;
    Ok(journal.into_storage())
}

#[test]
fn a_stream_is_never_written_in_the_block_of_its_last_commit() {
    let (mut card, mut last_block) = (Card::default(), usize::MAX);
    for count in 10..20 {
        let stream = Stream::open(&mut card, 3072, 512).unwrap();
        count_up(stream, count).unwrap().into_inner();
        assert!(card.bytes.len() == 3072 && card.written.iter().all(|at| at / 512 != last_block));
        last_block = std::mem::take(&mut card.written).last().unwrap() / 512;
    }
}

#[cfg(feature = "std")]
#[test]
fn a_file_keeps_its_journal_between_openings() {
    let path = std::env::temp_dir().join(format!("pocketvox-journal-{}", std::process::id()));
    for count in 10..16 {
        count_up(save::File::open(&path, 4 * 4096).unwrap(), count).unwrap();
    }
    std::fs::remove_file(path).unwrap();
}

#[cfg(feature = "embedded-storage")]
#[test]
fn a_nor_driver_packs_its_commits_by_the_word() {
    let mut flash = Flash::new(NOR);
    for count in 10..20 {
        let memory =
            save::Ecc(save::Nor(models::flash::driver::Driver(&mut flash)), |_: &Fault| false);
        assert_eq!(count_up(memory, count).unwrap().tear_size(), 16);
    }
}
