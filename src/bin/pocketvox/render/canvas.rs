//! Pixels, and the PNG that they become.

use std::io::Write;

/// From 0 to 255.
pub(super) type Rgb = [f32; 3];

pub(super) const BACKGROUND: Rgb = [24.0, 28.0, 38.0];

pub(super) struct Canvas {
    pub(super) width: usize,
    pub(super) pixels: Vec<Rgb>,
}

impl Canvas {
    pub(super) fn new(width: usize, height: usize) -> Self {
        Self { width, pixels: vec![BACKGROUND; width * height] }
    }

    pub(super) fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    pub(super) fn fill(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        colour: Rgb,
    ) {
        for row in self.pixels.chunks_mut(self.width).skip(top).take(height) {
            row.iter_mut().skip(left).take(width).for_each(|pixel| *pixel = colour);
        }
    }

    /// Half the size, each pixel the mean of four, which smooths the edges.
    pub(super) fn halved(&self) -> Self {
        let mut half = Self::new(self.width / 2, self.height() / 2);
        for (index, pixel) in half.pixels.iter_mut().enumerate() {
            let first = 2 * (index / half.width * self.width + index % half.width);
            let four = [0, 1, self.width, self.width + 1].map(|step| self.pixels[first + step]);
            *pixel = [0, 1, 2]
                .map(|channel| four.iter().map(|colour| colour[channel]).sum::<f32>() / 4.0);
        }
        half
    }

    pub(super) fn write_png(&self, sink: impl Write) -> Result<(), png::EncodingError> {
        let mut encoder = png::Encoder::new(sink, self.width as u32, self.height() as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::High);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(
            &self
                .pixels
                .as_flattened()
                .iter()
                .map(|channel| channel.round() as u8)
                .collect::<Vec<_>>(),
        )?;
        writer.finish()
    }
}
