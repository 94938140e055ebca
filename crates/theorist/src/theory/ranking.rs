//! Levels of priority among the defaults.

use foldhash::HashMap;
use palo_core::order::Order;
use palo_files::quoted_list;

use crate::{Semantics, Theory};

/// The defaults of a theory in levels, highest first. Within a level they keep the order in which they were given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ranking {
    /// By default.
    levels: Vec<u32>,
    places: Vec<u32>,
}

/// Why some levels are no ranking of a theory's defaults.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidOrder {
    /// A name, and the theory's defaults.
    #[error("unknown default {0:?}; the defaults are {known}", known = quoted_list(.1))]
    Unknown(String, Vec<String>),
    /// A default is named twice.
    #[error("{0:?} is named twice")]
    Repeated(String),
    /// A level names no default.
    #[error("a level is empty; write them as \"d1 d2 > d3\"")]
    EmptyLevel,
    /// The theory fixes a priority that the levels lack.
    #[error("the theory says prefer {0} > {1}, so {0} must be named at a higher level than {1}")]
    AgainstPrefer(String, String),
}

impl From<&Order> for Ranking {
    /// A level for each default.
    fn from(order: &Order) -> Self {
        let places: Vec<u32> = (0..order.kept().len()).map(|default| order.rank(default)).collect();
        Self { levels: places.clone(), places }
    }
}

impl Ranking {
    /// The level of each default. The paper's rule reads ties from left to right.
    pub(crate) fn under(&self, semantics: Semantics) -> impl Fn(u32) -> u32 {
        let ranks = if semantics == Semantics::Single { &self.places } else { &self.levels };
        move |default| ranks[default as usize]
    }
}

impl Theory {
    /// The file's order, with each default brought forward as far as `prefer` needs.
    pub fn ranking(&self) -> Ranking {
        Ranking::from(&self.orderings.start())
    }

    /// The ranking that levels such as `d1 d2 > d3` give. Defaults that they leave out rank below, one by one.
    pub fn ranking_from(&self, levels: &str) -> Result<Ranking, InvalidOrder> {
        let numbers: HashMap<&str, usize> = self.defaults.iter().map(String::as_str).zip(0..).collect();
        let mut ranks: Vec<Option<(u32, u32)>> = vec![None; self.defaults.len()];
        let mut next = 0;
        for level in levels.split('>') {
            let first = next;
            for name in
                level.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|name| !name.is_empty())
            {
                let unknown = || InvalidOrder::Unknown(name.to_owned(), self.defaults.clone());
                if ranks[*numbers.get(palo_files::composed(name).as_deref().unwrap_or(name)).ok_or_else(unknown)?]
                    .replace((first, next))
                    .is_some()
                {
                    return Err(InvalidOrder::Repeated(name.to_owned()));
                }
                next += 1;
            }
            if next == first {
                return Err(InvalidOrder::EmptyLevel);
            }
        }
        for (&default, rank) in self.orderings.start().kept().iter().zip(next..) {
            ranks[default].get_or_insert((rank, rank));
        }
        let (levels, places): (Vec<u32>, Vec<u32>) = ranks.into_iter().flatten().unzip();
        let after = |higher| self.orderings.precedence().after(higher).iter().map(move |&lower| (higher, lower));
        match (0..levels.len()).flat_map(after).find(|&(higher, lower)| levels[higher] >= levels[lower]) {
            Some((higher, lower)) => {
                Err(InvalidOrder::AgainstPrefer(self.defaults[higher].clone(), self.defaults[lower].clone()))
            }
            None => Ok(Ranking { levels, places }),
        }
    }
}
