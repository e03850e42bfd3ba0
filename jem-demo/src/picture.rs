//! The visible part of a frame.

use std::path::Path;

use crate::{Error, files::write_whole};

/// The sixteen colours as 0xRRGGBB, after Philip Timmermann's Colodore measurements.
pub const PALETTE: [u32; 16] = [
    0x000000, 0xFFFFFF, 0x813338, 0x75CEC8, 0x8E3C97, 0x56AC4D, 0x2E2C9B, 0xEDF171, 0x8E5029, 0x553800, 0xC46C71,
    0x4A4A4A, 0x7B7B7B, 0xA9FF9F, 0x706DEB, 0xB2B2B2,
];

const CYCLES_PER_LINE: usize = 63;
const FIRST_LINE: usize = 16;
const FIRST_CYCLE: usize = 13;

/// What a monitor shows. The 320 by 200 window has its corner at (32, 35).
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    /// Indexes into [`PALETTE`], row by row.
    pub pixels: Vec<u8>,
}

impl Picture {
    /// The width in pixels.
    pub const WIDTH: usize = 384;
    /// The height in pixels.
    pub const HEIGHT: usize = 272;

    /// Unpacks the VIC's output, which has eight pixels for each cycle of the frame.
    pub(crate) fn crop(screen: &[i32]) -> Self {
        let lines = screen.chunks(CYCLES_PER_LINE).skip(FIRST_LINE).take(Self::HEIGHT);
        let cycles = lines.flat_map(|line| &line[FIRST_CYCLE..][..Self::WIDTH / 8]);
        Self { pixels: cycles.flat_map(|eight| eight.to_be_bytes()).flat_map(|two| [two >> 4, two & 0xF]).collect() }
    }

    /// Writes a PNG file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let mut encoded = Vec::new();
        let mut encoder = png::Encoder::new(&mut encoded, Self::WIDTH as u32, Self::HEIGHT as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(
            PALETTE.iter().flat_map(|colour| colour.to_be_bytes().into_iter().skip(1)).collect::<Vec<_>>(),
        );
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.pixels));
        written.map_err(|error| Error::io(path)(error.into()))?;
        write_whole(path, &encoded)
    }
}
