//! Outlines from coordinates. JSON's are read straight from their text: they are most of a file.

use wideberth_core::{Coord, MAX_RADIUS_M, Outline, Space};

use super::collector::Collector;
use super::json::Json;
use super::{ReadFault, ReadResult, Remedy};

/// `at`, if it lies in `space`.
#[inline]
pub(super) fn checked(at: Coord, space: Space) -> ReadResult<Coord> {
    if space.holds(at) { Ok(at) } else { Err(out_of_range(at, space)) }
}

#[cold]
fn out_of_range(Coord { x, y }: Coord, space: Space) -> ReadFault {
    if space == Space::Planar || !(x + y).is_finite() {
        return format!("the position {x:?},{y:?} is out of range").into();
    }
    let may_be_swapped = space.holds(Coord::new(y, x)) && y.abs() <= 180.0;
    let remedy = if may_be_swapped { Remedy::SwapOrPlanar } else { Remedy::ConvertOrPlanar };
    ReadFault(format!("{x:?},{y:?} is not a longitude and latitude"), Some(remedy))
}

/// The polygon of a shell and its holes, each without a repeat of its first point.
pub(super) fn polygon(mut shell: Vec<Coord>, mut holes: Vec<Vec<Coord>>) -> ReadResult<Outline> {
    for ring in holes.iter_mut().chain([&mut shell]) {
        if ring.len() > 1 && ring.first() == ring.last() {
            ring.pop();
        }
    }
    if shell.len() < 3 {
        return Err("a polygon has fewer than three corners".into());
    }
    holes.retain(|hole| hole.len() >= 3);
    Ok(Outline::Polygon { shell, holes })
}

/// The polygon whose shell is the first of `rings`.
pub(super) fn of_rings(mut rings: Vec<Vec<Coord>>) -> ReadResult<Outline> {
    let holes = rings.split_off(rings.len().min(1));
    polygon(rings.pop().unwrap_or_default(), holes)
}

/// The area inside `line`, if it ends where it starts: many maps draw a zone that way. Else the line.
pub(super) fn enclosed_by(mut line: Vec<Coord>) -> Result<Outline, Vec<Coord>> {
    if line.len() < 4 || line.first() != line.last() {
        return Err(line);
    }
    line.pop();
    Ok(Outline::Polygon { shell: line, holes: Vec::new() })
}

pub(super) fn circle(centre: Coord, radius_m: Option<f64>) -> ReadResult<Outline> {
    match radius_m {
        Some(radius_m) if radius_m > 0.0 && radius_m <= MAX_RADIUS_M => {
            Ok(Outline::Circle { centre, radius_m })
        }
        _ => Err("a circle's radius is not a length above 0 and up to 5,000 km".into()),
    }
}

/// A place in well-formed JSON that should be nested lists of numbers.
pub(super) struct Cursor<'a, 'c, 'o> {
    rest: &'a [u8],
    out: &'c mut Collector<'o>,
}

impl<'a, 'c, 'o> Cursor<'a, 'c, 'o> {
    pub fn new(coordinates: &Json<'a>, out: &'c mut Collector<'o>) -> ReadResult<Self> {
        match coordinates {
            Json::Coordinates(text) => Ok(Self { rest: text.as_bytes(), out }),
            _ => Err("its coordinates are missing".into()),
        }
    }

    pub fn polygon(&mut self) -> ReadResult<Outline> {
        let mut rings = Vec::with_capacity(1);
        self.each(|cursor| cursor.line().map(|ring| rings.push(ring)))?;
        of_rings(rings)
    }

    pub fn line(&mut self) -> ReadResult<Vec<Coord>> {
        let mut line = Vec::with_capacity(8);
        self.each(|cursor| cursor.numbers().map(|at| line.push(at)))?;
        if line.len() > 32 {
            line.shrink_to_fit();
        }
        self.out.line(line)
    }

    pub fn circle(&mut self, radius_m: Option<f64>) -> ReadResult<Outline> {
        self.out.reserve_part()?;
        circle(self.position()?, radius_m)
    }

    pub fn position(&mut self) -> ReadResult<Coord> {
        self.numbers().and_then(|at| self.out.position(at))
    }

    #[inline]
    fn numbers(&mut self) -> ReadResult<Coord> {
        self.expect(b'[')?;
        let x = self.number()?;
        self.expect(b',')?;
        let y = self.number()?;
        while self.take(b',') {
            // An altitude says nothing of a zone's limits.
            match self.rest.trim_ascii_start().strip_prefix(b"null") {
                Some(rest) => self.rest = rest,
                None => _ = self.number()?,
            }
        }
        self.expect(b']')?;
        self.out.reserve_vertices(1)?;
        Ok(Coord::new(x, y))
    }

    /// Calls `read` at each item of a list.
    #[inline]
    pub fn each(&mut self, mut read: impl FnMut(&mut Self) -> ReadResult<()>) -> ReadResult<()> {
        self.expect(b'[')?;
        while !self.take(b']') {
            read(self)?;
            self.take(b',');
        }
        Ok(())
    }

    #[inline]
    fn number(&mut self) -> ReadResult<f64> {
        let is_quoted = self.take(b'"');
        let (number, length) = fast_float2::parse_partial(self.rest).map_err(|_| self.fault())?;
        self.rest = &self.rest[length..];
        if is_quoted {
            self.expect(b'"')?;
        }
        Ok(number)
    }

    #[inline]
    fn take(&mut self, byte: u8) -> bool {
        loop {
            match self.rest {
                [first, rest @ ..] if *first == byte => {
                    self.rest = rest;
                    return true;
                }
                [..=b' ', rest @ ..] => self.rest = rest,
                _ => return false,
            }
        }
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> ReadResult<()> {
        if self.take(byte) { Ok(()) } else { Err(self.fault()) }
    }

    #[cold]
    fn fault(&self) -> ReadFault {
        let next = String::from_utf8_lossy(&self.rest[..self.rest.len().min(30)]);
        let next = next.split_whitespace().collect::<String>();
        format!("its coordinates are not the lists of numbers that its type needs, at `{next}`")
            .into()
    }
}
