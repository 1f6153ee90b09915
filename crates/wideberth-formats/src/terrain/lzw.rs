//! LZW tiles at the right edge of a TIFF, which `tiff` 0.11 often fails to unpack
//! (<https://github.com/image-rs/image-tiff/issues/395>).

use std::error::Error;
use std::io::Read;

use tiff::decoder::DecodingResult;
use tiff::tags::{ByteOrder, Tag};

use super::geotiff::Tiff;

/// The samples of tile `index`, without those that lie past the image's edge.
pub(super) fn read_tile(tiff: &mut Tiff, index: u32) -> Result<DecodingResult, Box<dyn Error>> {
    let mut entry = |tag| -> Result<u64, Box<dyn Error>> {
        Ok(*tiff.get_tag_u64_vec(tag)?.get(index as usize).ok_or("a tile is missing")?)
    };
    let (offset, length) = (entry(Tag::TileOffsets)?, entry(Tag::TileByteCounts)?);
    let predictor = tiff.find_tag_unsigned(Tag::Predictor)?.unwrap_or(1_u16);
    let size = usize::from(tiff.colortype()?.bit_depth() / 8);
    let width = tiff.chunk_dimensions().0 as usize;
    let (columns, rows) = tiff.chunk_data_dimensions(index);
    let is_big_endian = tiff.byte_order() == ByteOrder::BigEndian;

    let mut packed = Vec::new();
    tiff.goto_offset_u64(offset)?;
    tiff.inner().take(length).read_to_end(&mut packed)?;
    let mut bytes = vec![0; width * size * rows as usize];
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let (mut read, mut written) = (0, 0);
    while written < bytes.len() {
        let step = decoder.decode_bytes(&packed[read..], &mut bytes[written..]);
        (read, written) = (read + step.consumed_in, written + step.consumed_out);
        if written < bytes.len()
            && (step.status.is_err() || step.consumed_in + step.consumed_out == 0)
        {
            return Err("a tile is damaged".into());
        }
    }

    let mut samples = DecodingResult::U8(Vec::new());
    samples.resize_to(&tiff.image_chunk_buffer_layout(index)?, &Default::default())?;
    let mut buffer = samples.as_buffer(0);
    let lines = buffer.as_bytes_mut().chunks_mut(columns as usize * size);
    for (line, row) in lines.zip(bytes.chunks_mut(width * size)) {
        if predictor == 3 {
            // Bytes are differences, and the row holds all first bytes, then all second bytes.
            (1..row.len()).for_each(|at| row[at] = row[at].wrapping_add(row[at - 1]));
        }
        let mut previous = 0_u64;
        for (column, sample) in line.chunks_mut(size).enumerate() {
            let byte = |rank| match predictor {
                3 => row[rank * width + column],
                _ if is_big_endian => row[column * size + rank],
                _ => row[column * size + size - 1 - rank],
            };
            let value = (0..size).fold(0, |value, rank| value << 8 | u64::from(byte(rank)));
            previous = if predictor == 2 { previous.wrapping_add(value) } else { value };
            sample.copy_from_slice(&previous.to_le_bytes()[..size]);
            if cfg!(target_endian = "big") {
                sample.reverse();
            }
        }
    }
    Ok(samples)
}
