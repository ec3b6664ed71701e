//! Every read, write and seek of every stream fails in turn.

use pocketvox::codec::{RecordHead, RecordTotals, VwrHeader, VwrReader, VwrWriter};
use pocketvox::embedded_io::{ErrorKind, ErrorType, Read, Write};
use pocketvox::save;
use pocketvox::world::{Air, Scratch, Step};
use pocketvox::{Block, Chunk10, Error, Fixed, PaletteChunk, StreamError, World};

use crate::codec::{GOLDEN, write_world};
use crate::models::io::{FAULT, Pipe, written};
use crate::models::{Value, vwr};

/// Runs `call` once for each of its stream's calls, with that one failing.
fn fail_each_call<T>(
    bytes: &[u8],
    mut call: impl FnMut(&mut Pipe) -> Result<T, StreamError<ErrorKind>>,
) {
    for failing in 0.. {
        let mut pipe = Pipe { failing_call: Some(failing), splits: vec![9], ..Pipe::new(bytes) };
        let error = call(&mut pipe).err();
        if pipe.calls <= failing {
            return assert!(error.is_none() && failing > 3);
        }
        assert_eq!((error, pipe.calls), (Some(StreamError::Io(FAULT)), failing + 1));
    }
}

#[test]
fn a_chunk_is_as_if_new_after_a_failed_read() {
    let mut chunk = PaletteChunk::<Block, 3, Fixed<64>, Fixed<64>>::uniform(Block::nth(1));
    fail_each_call(GOLDEN, |pipe| {
        let mut records = chunk.read_vch1_cells(pipe)?;
        while records.next_record()?.is_some() {
            records.read_payload(&mut [0])?;
        }
        Ok(())
    });
    fail_each_call(GOLDEN, |pipe| chunk.read_vch1(pipe).inspect_err(|_| assert!(chunk.is_blank())));
    fail_each_call(&[], |pipe| chunk.write_vch1(pipe));
}

/// Repeats a failed call, as a caller might after a time-out. That must not pass for a success.
fn retried(mut call: impl FnMut() -> Result<(), StreamError<ErrorKind>>) -> bool {
    let failed = call().is_err();
    if failed {
        assert_eq!(call(), Err(Error::Aborted.into()));
    }
    failed
}

#[test]
fn a_writer_that_has_failed_cannot_finish_a_garbled_file() {
    let mut failures = [0, 0];
    for failing in 0..100 {
        let pipe = || Pipe { failing_call: Some(failing), splits: vec![5], ..Pipe::default() };
        let totals = RecordTotals { count: 1, payload_bytes: 12 };
        if let Ok(mut writer) = Chunk10::new().write_vch1_cells(pipe(), totals) {
            let head = RecordHead { pos: [0; 3], kind: 0, len: 12 };
            let failed =
                retried(|| writer.begin_record(head)) | retried(|| writer.write_payload(&[7; 12]));
            assert_eq!(writer.finish(), if failed { Err(Error::Aborted) } else { Ok(()) });
            failures[0] += usize::from(failed);
        }
        if let Ok(mut writer) = VwrWriter::new(pipe(), VwrHeader::new(1)) {
            let chunk = Chunk10::uniform(Block::nth(1));
            let failed = retried(|| writer.write_row(Some(chunk.vch1_len())))
                | retried(|| writer.write_chunk(&chunk));
            assert_eq!(writer.finish(), if failed { Err(Error::Aborted) } else { Ok(()) });
            failures[1] += usize::from(failed);
        }
    }
    assert!(failures[0] == 5 && failures[1] > 30, "{failures:?}");
}

#[test]
fn a_load_in_steps_of_no_chunks_still_ends() {
    let (file, mut seen, scratch) = (written(write_world), [0], &mut Scratch::new());
    let mut world = World::new(Air::new(), Fixed::<512>::new());
    let mut reader = VwrReader::open(Pipe::new(&file), &mut seen).unwrap();
    let done = (1..100).find(|_| world.load_vwr(&mut reader, 0, scratch) == Ok(Step::Done));
    assert_eq!(done, Some(8));
}

#[test]
fn a_world_is_its_base_after_a_failed_load() {
    let (file, scratch) = (written(write_world), &mut Scratch::new());
    let mut world = World::new(Air::new(), Fixed::<512>::new());
    fail_each_call(&[], write_world);
    fail_each_call(&file, |pipe| {
        let loaded = world.load_vwr(&mut VwrReader::open(pipe, &mut [0])?, 8, scratch);
        loaded
            .inspect_err(|_| assert_eq!((world.solids().count(), world.records().count()), (0, 0)))
    });
    let header = vwr::load(&mut world, &file).unwrap();
    fail_each_call(&[], |pipe| world.write_vwr(header, pipe, scratch));
    fail_each_call(&[], |pipe| world.write_vch1([1; 3], pipe, scratch));
}

#[test]
fn a_save_passes_every_stream_error_through() {
    let (mut world, scratch) = (crate::frozen::world::<Block>(), &mut Scratch::new());
    let file = written(|pipe| save::write(&world, b"state", pipe, scratch));
    fail_each_call(&[], |pipe| save::write(&world, b"state", pipe, scratch));
    fail_each_call(&[], |pipe| save::write_changes(&world, [0; 3], pipe, scratch));
    fail_each_call(&file, |pipe| save::read_state(pipe, &mut [0; 5]).map(drop));
    fail_each_call(&file, |pipe| {
        save::load(&mut world, pipe, scratch)
            .inspect_err(|_| assert_eq!(world.used_bytes(), pocketvox::budget::EMPTY_WORLD))
    });
}

#[test]
fn streams_that_break_their_contract_cause_no_panic() {
    struct Lying(usize);

    impl ErrorType for Lying {
        type Error = ErrorKind;
    }

    impl Read for Lying {
        fn read(&mut self, _: &mut [u8]) -> Result<usize, ErrorKind> {
            Ok(self.0)
        }
    }

    impl Write for Lying {
        fn write(&mut self, _: &[u8]) -> Result<usize, ErrorKind> {
            Ok(self.0)
        }

        fn flush(&mut self) -> Result<(), ErrorKind> {
            Ok(())
        }
    }

    assert_eq!(
        [0, usize::MAX].map(|count| Chunk10::new().write_vch1(Lying(count))),
        [Err(Error::WriteZero.into()), Ok(())]
    );
    assert!(matches!(
        Chunk10::new().read_vch1(Lying(usize::MAX)),
        Err(StreamError::Refused(Error::Format(_)))
    ));
    assert_eq!(
        Chunk10::new().write_vch1(&mut [0; 9][..]).map_err(Error::from),
        Err(Error::WriteZero)
    );
}
