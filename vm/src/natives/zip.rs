//! `Deflater` and `Inflater`. Neither keeps anything outside the heap.

use flate2::{Compress, Compression, FlushCompress, Status};
use miniz_oxide::inflate::{
    TINFLStatus,
    core::{DecompressorOxide, decompress_with_limit, inflate_flags},
};
use simd_adler32::{Adler32, adler32};

use super::{OUT_OF_BOUNDS, Table, leaf, span};
use crate::runtime::{Env, Inflation, Outcome, Trap};

pub(super) const TABLE: Table = &[
    ("java/util/zip/Deflater", &[leaf("compress", "([B[BIZZZI)[B", compress)]),
    (
        "java/util/zip/Inflater",
        &[
            leaf("create", "(Z)Ljdk/internal/misc/Opaque;", |env| env.give_opaque(Inflater::new(env.int(0) != 0))),
            leaf("step", "(Ljdk/internal/misc/Opaque;[BII[BII)J", step),
            leaf("preset", "(Ljdk/internal/misc/Opaque;[BII)V", preset),
            leaf("adler", "(Ljdk/internal/misc/Opaque;)I", |env| {
                let adler = env.opaque::<Inflater>(0)?.rest.adler;
                env.give(adler as i32)
            }),
        ],
    ),
];

/// How far back the data may refer.
const WINDOW: usize = 1 << 15;
/// The bit of the second byte of a header (RFC 1950) that announces a dictionary's checksum.
const HAS_DICTIONARY: u8 = 0x20;

/// One block, as a stream of its own that ends on a whole byte. So the next can follow it.
fn compress<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let (window, block) = (env.array::<u8>(0)?, env.array::<u8>(1)?);
    let level = u32::try_from(env.int(2)).map_or(Compression::default(), |level| Compression::new(level.min(9)));
    let [has_header, is_last, has_trailer] = [3, 4, 5].map(|index| env.int(index) != 0);
    let mut output = if has_header { header(level, window) } else { Vec::new() };
    let failed = |error: flate2::CompressError| Trap::raise("java/lang/InternalError", error.to_string());
    let mut deflate = Compress::new(level, false);
    if !window.is_empty() {
        deflate.set_dictionary(window).map_err(failed)?;
    }
    let flush = if is_last { FlushCompress::Finish } else { FlushCompress::Sync };
    loop {
        output.reserve(block.len() + 256);
        let status = deflate.compress_vec(&block[deflate.total_in() as usize..], &mut output, flush).map_err(failed)?;
        if status == Status::StreamEnd || output.len() < output.capacity() {
            break;
        }
    }
    output.extend(has_trailer.then(|| env.int(6).to_be_bytes()).into_iter().flatten());
    env.give_array(&output)
}

fn header(level: Compression, dictionary: &[u8]) -> Vec<u8> {
    let effort = [0, 0, 1, 1, 1, 1, 2, 3, 3, 3][level.level() as usize];
    let word = u16::from_be_bytes([0x78, effort << 6 | if dictionary.is_empty() { 0 } else { HAS_DICTIONARY }]);
    let id = (!dictionary.is_empty()).then(|| adler32(&dictionary).to_be_bytes());
    (word + 31 - word % 31).to_be_bytes().into_iter().chain(id.into_iter().flatten()).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Header,
    DictionaryId,
    AwaitingDictionary,
    Blocks,
    Trailer,
    Finished,
}

#[derive(Clone, Copy)]
struct Stream {
    is_raw: bool,
    phase: Phase,
    /// The bytes so far of the number that the phase reads, and their count.
    number: (u32, u8),
    /// Of the output, or of the dictionary that is awaited.
    adler: u32,
    /// The latest output, up to `end`.
    history: [u8; 2 * WINDOW],
    end: usize,
}

type Inflater = Inflation<Stream>;

impl Inflater {
    fn new(is_raw: bool) -> Self {
        let phase = if is_raw { Phase::Blocks } else { Phase::Header };
        let rest = Stream { is_raw, phase, number: (0, 0), adler: 1, history: [0; 2 * WINDOW], end: 0 };
        Self { decoder: DecompressorOxide::new(), rest }
    }

    /// Takes from `input` until that or the room runs out. Gives how many bytes it has added to the history.
    fn advance(&mut self, input: &mut &[u8], room: usize) -> Result<usize, &'static str> {
        let stream = &mut self.rest;
        stream.read_framing(input)?;
        if stream.phase != Phase::Blocks {
            return Ok(0);
        }
        stream.make_room();
        let flags = inflate_flags::TINFL_FLAG_HAS_MORE_INPUT | inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        let (status, read, written) =
            decompress_with_limit(&mut self.decoder, input, &mut stream.history, stream.end, room, flags);
        *input = &input[read..];
        if !stream.is_raw {
            let mut adler = Adler32::from_checksum(stream.adler);
            adler.write(&stream.history[stream.end..][..written]);
            stream.adler = adler.finish();
        }
        stream.end += written;
        match status {
            TINFLStatus::Done => stream.phase = if stream.is_raw { Phase::Finished } else { Phase::Trailer },
            TINFLStatus::NeedsMoreInput | TINFLStatus::HasMoreOutput => {}
            _ => return Err("invalid compressed data"),
        }
        stream.read_framing(input).map(|()| written)
    }
}

impl Stream {
    fn make_room(&mut self) {
        if self.end == self.history.len() {
            self.history.copy_within(WINDOW.., 0);
            self.end = WINDOW;
        }
    }

    /// The header and the trailer around the blocks.
    fn read_framing(&mut self, input: &mut &[u8]) -> Result<(), &'static str> {
        while matches!(self.phase, Phase::Header | Phase::DictionaryId | Phase::Trailer)
            && let Some(&byte) = input.split_off_first()
        {
            let (number, count) = (self.number.0 << 8 | u32::from(byte), self.number.1 + 1);
            let is_whole = count == if self.phase == Phase::Header { 2 } else { 4 };
            self.number = if is_whole { (0, 0) } else { (number, count) };
            self.phase = match self.phase {
                phase if !is_whole => phase,
                Phase::Header if number % 31 != 0 => return Err("incorrect header check"),
                Phase::Header if number >> 8 & 0xf != 8 => return Err("unknown compression method"),
                Phase::Header if number >> 12 > 7 => return Err("invalid window size"),
                Phase::Header if byte & HAS_DICTIONARY != 0 => Phase::DictionaryId,
                Phase::Header => Phase::Blocks,
                Phase::DictionaryId => {
                    self.adler = number;
                    Phase::AwaitingDictionary
                }
                _ if number != self.adler => return Err("incorrect data check"),
                _ => Phase::Finished,
            };
        }
        Ok(())
    }
}

fn step<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let (source, target) = (span(env.int(2), env.int(3)), span(env.int(5), env.int(6)));
    if source.end > env.array::<u8>(1)?.len() || target.end > env.array::<u8>(4)?.len() {
        return env.throw(OUT_OF_BOUNDS, "");
    }
    let (mut read, mut written) = (0, 0);
    loop {
        env.stop().check()?;
        let (inflater, bytes) = env.opaque_with::<Inflater, u8>(0, 1)?;
        let mut input = &bytes[source.start + read..source.end];
        let advanced = inflater.advance(&mut input, target.len() - written);
        let count = advanced.map_err(|cause| Trap::raise("java/util/zip/DataFormatException", cause))?;
        read = source.len() - input.len();

        let (Inflater { rest: stream, .. }, bytes) = env.opaque_with::<Inflater, u8>(0, 4)?;
        bytes[target.start + written..][..count].copy_from_slice(&stream.history[stream.end - count..stream.end]);
        written += count;
        if count == 0 || written == target.len() {
            let status = match stream.phase {
                Phase::AwaitingDictionary => 1,
                Phase::Finished => 2,
                _ => 0,
            };
            return env.give((status << 62 | (read as u64) << 31 | written as u64) as i64);
        }
    }
}

fn preset<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let range = span(env.int(2), env.int(3));
    let (Inflater { rest: stream, .. }, bytes) = env.opaque_with::<Inflater, u8>(0, 1)?;
    let Some(dictionary) = bytes.get(range) else { return env.throw(OUT_OF_BOUNDS, "") };
    if !stream.is_raw {
        if stream.phase != Phase::AwaitingDictionary || stream.adler != adler32(&dictionary) {
            return env.throw("java/lang/IllegalArgumentException", "the data does not ask for this dictionary");
        }
        (stream.phase, stream.adler) = (Phase::Blocks, 1);
    }
    for &byte in &dictionary[dictionary.len().saturating_sub(WINDOW)..] {
        stream.make_room();
        stream.history[stream.end] = byte;
        stream.end += 1;
    }
    env.done()
}
