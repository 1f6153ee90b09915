//! GeoTIFF: a band of heights and perhaps a mask, north up, in degrees or on a grid.

use std::error::Error;

use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;
use wideberth_core::{Height, Point};

use super::bytes::{ReadSeek, TileBytes};
use super::lzw;
use super::projection::{Projection, wrap};
use super::tile::{Encoding, Tile, TileId, height_or_void};

pub(super) type Tiff = Decoder<Box<dyn ReadSeek>>;
type Fallible<T> = Result<T, Box<dyn Error>>;

const CONVERT: &str = "hint: convert it: gdalwarp -t_srs EPSG:4326 -co TILED=YES IN.tif OUT.tif";
const MERGE_MASK: &str = "hint: turn the mask into voids: gdalwarp -dstnodata -9999 IN.tif OUT.tif";
/// A mask follows its image or the overviews.
const MAX_IMAGES: usize = 32;
/// The most samples in a strip or tile, which is unpacked as one.
const MAX_BLOCK_SAMPLES: u64 = 32 << 20;
/// Finer tiles than this would make each piece of a leg cover too many samples.
const MIN_STEP_M: f64 = 0.05;
const GDAL_METADATA: u16 = 42112;
const LZW: u16 = 5;

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTION: u16 = 3074;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;
const USER_DEFINED: u16 = 32767;

/// The GeoTIFF keys that are whole numbers.
struct Keys(Vec<u16>);

impl Keys {
    fn get(&self, key: u16) -> Option<u16> {
        let mut entries = self.0.as_chunks::<4>().0.iter().skip(1);
        entries.find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3])
    }
}

pub(super) fn open(name: &str, source: TileBytes) -> Result<Tile, String> {
    describe(name, source).map_err(|error| error.to_string())
}

fn describe(name: &str, source: TileBytes) -> Fallible<Tile> {
    let mut tiff = Decoder::new(source.open()?.0)?;
    match tiff.colortype()? {
        ColorType::Gray(8 | 16 | 32 | 64) => {}
        ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } => {
            if tiff.find_tag_unsigned(Tag::PlanarConfiguration)? == Some(2_u16) {
                return Err(format!("its two bands are stored apart\n{MERGE_MASK}").into());
            }
        }
        _ => return Err("this is a picture, not a band of heights".into()),
    }
    let compression = tiff.find_tag_unsigned(Tag::Compression)?;
    if !matches!(compression, None | Some(1 | LZW | 8 | 32946 | 32773 | 50000)) {
        return Err(format!(
            "only LZW, Deflate, ZSTD and PackBits compression are read\n{CONVERT}"
        )
        .into());
    }
    let keys = tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?;
    let keys = Keys(keys.ok_or("this TIFF does not say where on earth it lies")?);
    let projection = projection(&keys)?;
    let (mut origin, step) = placement(&mut tiff)?;
    if keys.get(RASTER_TYPE) != Some(2) {
        // The pixels are areas, and the file gives the first one's corner.
        origin = origin + step / 2.0;
    }
    let is_usable = |step: f64| (MIN_STEP_M..1e6).contains(&(step.abs() * projection.unit_m()));
    if !(is_usable(step.x) && is_usable(step.y) && origin.length() < 1e8) {
        return Err("its cells must be between 5 cm and 1,000 km wide, and on the earth".into());
    }
    let (size, block) = (tiff.dimensions()?, tiff.chunk_dimensions());
    // A file of one strip may give it any number of rows.
    let block = (block.0, block.1.min(size.1));
    if !(1..=MAX_BLOCK_SAMPLES).contains(&(u64::from(block.0) * u64::from(block.1))) {
        return Err(format!("its strips or tiles are too large to unpack\n{CONVERT}").into());
    }
    if projection == Projection::Geographic {
        // Some sets count longitudes from 0 to 360.
        let middle = origin.x + step.x * f64::from(size.0) / 2.0;
        origin.x += wrap(middle) - middle;
    }
    let encoding = encoding(&mut tiff, &keys)?;
    if has_mask_image(tiff) {
        return Err(format!("its mask is an image of its own\n{MERGE_MASK}").into());
    }
    Ok(Tile {
        id: TileId::next(),
        name: name.into(),
        encoding,
        source,
        projection,
        origin,
        step,
        size: [size.0 as usize, size.1 as usize],
        block: [block.0 as usize, block.1 as usize],
    })
}

/// Whether an image after the first is a mask, which would hide voids that read as heights.
fn has_mask_image(mut tiff: Tiff) -> bool {
    const IS_MASK: u32 = 4;
    let mut kinds = (0..MAX_IMAGES).map_while(|_| {
        (tiff.more_images() && tiff.next_image().is_ok())
            .then(|| tiff.get_tag_u32(Tag::NewSubfileType).unwrap_or_default())
    });
    kinds.any(|kind| kind & IS_MASK != 0)
}

fn projection(keys: &Keys) -> Fallible<Projection> {
    let datum = keys.get(GEOGRAPHIC_SYSTEM);
    let is_projected = keys.get(MODEL_TYPE) != Some(2);
    let code = match (keys.get(PROJECTED_SYSTEM), keys.get(PROJECTION)) {
        _ if !is_projected => datum,
        (None | Some(USER_DEFINED), Some(utm @ (16001..=16060 | 16101..=16160))) => {
            datum.and_then(Projection::from_epsg).map(|_| utm + 16600)
        }
        (code, _) => code,
    };
    let unit_m = keys.get(LINEAR_UNIT).filter(|_| is_projected).map(|unit| match unit {
        9001 => 1.0,
        9002 | 9003 => Height::FOOT_M,
        _ => f64::NAN,
    });
    let fits = |it: &Projection| {
        is_projected != (*it == Projection::Geographic)
            && unit_m.is_none_or(|unit_m| (unit_m - it.unit_m()).abs() < 1e-5)
    };
    // GeoTIFF's codes for ellipsoids, and EPSG's for systems of three dimensions.
    let is_3d = |code| matches!(code, 4883..=5033 | 6319 | 6667 | 7843 | 7912 | 9755);
    let is_ellipsoidal = datum.is_some_and(is_3d) || keys.get(VERTICAL_SYSTEM).is_some_and(is_3d);
    match code.and_then(Projection::from_epsg).filter(fits) {
        _ if is_ellipsoidal => Err("its heights are above the ellipsoid, not the sea".into()),
        Some(projection) => Ok(projection),
        None => {
            let code = code.filter(|code| *code != USER_DEFINED);
            let system = code.map_or("a custom one".into(), |code| format!("EPSG:{code}"));
            Err(format!("its coordinate system, {system}, is not WGS84 or a known grid\n{CONVERT}")
                .into())
        }
    }
}

/// The place of the raster's point (0, 0), and the step to the next column and row.
fn placement(tiff: &mut Tiff) -> Fallible<(Point, Point)> {
    let mut numbers = |tag| -> Fallible<Vec<f64>> {
        Ok(tiff.find_tag(tag)?.map(|value| value.into_f64_vec()).transpose()?.unwrap_or_default())
    };
    let (scale, tie) = (numbers(Tag::ModelPixelScaleTag)?, numbers(Tag::ModelTiepointTag)?);
    match (&scale[..], &tie[..], &numbers(Tag::ModelTransformationTag)?[..]) {
        (&[across, down, ..], &[column, row, _, x, y, _], _) => {
            Ok((Point::new(x - column * across, y + row * down), Point::new(across, -down)))
        }
        (_, _, &[across, 0.0, _, x, 0.0, up, _, y, ..]) => {
            Ok((Point::new(x, y), Point::new(across, up)))
        }
        _ => Err(format!("its grid is rotated, or has no origin and scale\n{CONVERT}").into()),
    }
}

fn encoding(tiff: &mut Tiff, keys: &Keys) -> Fallible<Encoding> {
    let mut text = |tag| tiff.find_tag(tag)?.map(|value| value.into_string()).transpose();
    let number = |what: &str, text: Option<&str>, default: f64| match text {
        None => Ok(default),
        Some(text) => text.trim().parse().map_err(|_| format!("its {what} is not a number")),
    };
    let void = number("nodata value", text(Tag::GdalNodata)?.as_deref(), f64::NAN)?;
    let metadata = text(Tag::from_u16_exhaustive(GDAL_METADATA))?;
    let metadata = roxmltree::Document::parse(metadata.as_deref().unwrap_or("<none/>"))?;
    let item = |role| metadata.descendants().find(|it| it.attribute("role") == Some(role))?.text();
    let named_feet = item("unittype").is_some_and(|unit| {
        let unit = unit.to_lowercase();
        ["ft", "foot", "feet"].iter().any(|word| unit.contains(word))
    });
    let unit_m = match (keys.get(VERTICAL_UNIT), keys.get(VERTICAL_SYSTEM)) {
        // The survey foot differs by 2 cm on the highest mountain.
        (Some(9002 | 9003), _) | (_, Some(5702 | 6360 | 8228)) => Height::FOOT_M,
        _ if named_feet => Height::FOOT_M,
        (None | Some(9001), _) => 1.0,
        (Some(unit), _) => {
            return Err(format!("its unit of height, EPSG:{unit}, is unknown").into());
        }
    };
    let scale = number("scale", item("scale"), 1.0)? * unit_m;
    Ok(Encoding::GeoTiff { void, scale, offset: number("offset", item("offset"), 0.0)? * unit_m })
}

/// The samples of strip or tile `index`, row by row.
pub(super) fn read_block(
    tiff: &mut Tiff,
    index: usize,
    [void, scale, offset]: [f64; 3],
) -> Fallible<Vec<f32>> {
    // The nodata text is often too short for an f64, so values are compared as f32.
    let height = |value: f64| match value as f32 == void as f32 {
        true => f32::NAN,
        false => height_or_void(value * scale + offset),
    };
    let (index, has_mask) = (index.try_into()?, !matches!(tiff.colortype()?, ColorType::Gray(_)));
    let is_cut = tiff.chunk_data_dimensions(index).0 < tiff.chunk_dimensions().0;
    let is_lzw = tiff.find_tag_unsigned(Tag::Compression)? == Some(LZW);
    match if is_cut && is_lzw && !has_mask {
        lzw::read_tile(tiff, index)?
    } else {
        tiff.read_chunk(index)?
    } {
        DecodingResult::U8(values) => heights(&values, has_mask, height),
        DecodingResult::I8(values) => heights(&values, has_mask, height),
        DecodingResult::U16(values) => heights(&values, has_mask, height),
        DecodingResult::I16(values) => heights(&values, has_mask, height),
        DecodingResult::U32(values) => heights(&values, has_mask, height),
        DecodingResult::I32(values) => heights(&values, has_mask, height),
        DecodingResult::F16(values) => heights(&values, has_mask, height),
        DecodingResult::F32(values) => heights(&values, has_mask, height),
        DecodingResult::F64(values) => heights(&values, has_mask, height),
        DecodingResult::U64(_) | DecodingResult::I64(_) => {
            Err("64-bit whole numbers are not read".into())
        }
    }
}

/// The `height` of each of `values`. With a mask, every second value says if the one before counts.
fn heights<T: Into<f64> + Copy>(
    values: &[T],
    has_mask: bool,
    height: impl Fn(f64) -> f32,
) -> Fallible<Vec<f32>> {
    if !has_mask {
        return Ok(values.iter().map(|&value| height(value.into())).collect());
    }
    let masked = |&[value, mask]: &[T; 2]| match mask.into() {
        0.0 => Ok(f32::NAN),
        1.0 | 255.0 | 32_767.0 | 65_535.0 => Ok(height(value.into())),
        _ => Err("its second band is not a mask".into()),
    };
    values.as_chunks().0.iter().map(masked).collect()
}
