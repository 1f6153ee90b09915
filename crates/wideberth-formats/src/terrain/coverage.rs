//! How much of a window the tiles cover, and the ground that they hold there.

use std::sync::Arc;

use wideberth_core::terrain::{Gap, HeightRange};

use super::map_box::MapBox;
use super::projection::Projection;
use super::sampler::Sampler;
use super::tile::Tile;

/// A window in degrees, with tiles laid over it one by one, the preferred ones first.
pub(super) struct Coverage {
    window: MapBox,
    /// Boxes can be cut from boxes only within one projection, so each has its own account.
    accounts: Vec<Account>,
    /// Bounds on what the tiles hold in the window.
    pub relief: HeightRange,
    /// The first tile that has a void in the window.
    pub void: Option<Arc<Tile>>,
}

struct Account {
    projection: Projection,
    /// The parts of the window for which no tile of this projection has given every value.
    open: Vec<MapBox>,
    is_touched: bool,
}

impl Coverage {
    pub fn new(window: MapBox) -> Self {
        Self { window, accounts: Vec::new(), relief: HeightRange::EMPTY, void: None }
    }

    /// Lays `tiles` over what is still open, and tells whether the whole window now has values.
    pub fn lay(
        &mut self,
        tiles: &[Arc<Tile>],
        neighbours: &[Arc<Tile>],
        sampler: &mut Sampler,
    ) -> Result<bool, Gap> {
        for tile in tiles {
            let Some(index) = self.account_of(tile.projection) else { continue };
            let account = &mut self.accounts[index];
            for &turn in tile.projection.turns() {
                let footprint = tile.footprint().moved_east(turn);
                // Backwards, since what is cut from a part goes to the end.
                for index in (0..account.open.len()).rev() {
                    let Some(covered) = account.open[index].overlap(footprint) else { continue };
                    let cells = tile.cells(covered.moved_east(-turn));
                    let (relief, has_void) = sampler.scan(tile, neighbours, cells)?;
                    self.relief = self.relief.union(relief);
                    account.is_touched = true;
                    if has_void {
                        self.void.get_or_insert_with(|| tile.clone());
                    } else {
                        let part = account.open.swap_remove(index);
                        account.open.extend(part.without(covered));
                    }
                }
                if account.open.is_empty() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// How many projections have a tile in the window.
    pub fn projections(&self) -> usize {
        self.accounts.iter().filter(|account| account.is_touched).count()
    }

    fn account_of(&mut self, projection: Projection) -> Option<usize> {
        self.accounts.iter().position(|account| account.projection == projection).or_else(|| {
            let open = vec![projection.enclose(self.window)?];
            self.accounts.push(Account { projection, open, is_touched: false });
            Some(self.accounts.len() - 1)
        })
    }
}
