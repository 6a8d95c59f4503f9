//! Where each function's slots lie in the runtime's memory.
//!
//! A sandbox remembers this from run to run. A function then keeps its address, and so its probed
//! text, whatever happens to the others, and the compiler's cache keeps what it built of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::coverage::Hits;

/// The book starts anew when more addresses are idle than are in use, and more than this.
const TOLERATED_IDLE: u32 = 4_096;

/// What one function asks for.
pub(crate) struct Request {
    /// Unique in the project.
    pub key: String,
    /// Where its slots begin in the measurement.
    pub first_slot: u32,
    pub slots: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Allotment {
    address: u32,
    room: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct AddressBook {
    /// By the key of a function.
    allotments: BTreeMap<String, Allotment>,
}

impl AddressBook {
    /// The address for each request. Functions that aren't among them are forgotten.
    pub fn assign(&mut self, requests: &[Request]) -> Vec<u32> {
        let mut kept = BTreeMap::new();
        for request in requests {
            let allotment = self.allotments.get(&request.key);
            if let Some(&allotment) = allotment.filter(|allotment| allotment.room >= request.slots)
            {
                kept.insert(request.key.clone(), allotment);
            }
        }
        self.allotments = kept;
        let needed: u32 = requests.iter().map(|request| request.slots).sum();
        let mut end = self.end();
        if end > 2 * needed + TOLERATED_IDLE {
            self.allotments.clear();
            end = 0;
        }

        let mut addresses = Vec::new();
        for request in requests {
            let fresh = Allotment {
                address: end,
                room: request.slots,
            };
            let allotment = self.allotments.entry(request.key.clone()).or_insert(fresh);
            end = end.max(allotment.address + allotment.room);
            addresses.push(allotment.address);
        }
        addresses
    }

    fn end(&self) -> u32 {
        let ends = self
            .allotments
            .values()
            .map(|allotment| allotment.address.saturating_add(allotment.room));
        ends.max().unwrap_or(0)
    }
}

/// Turns the addresses that a runtime recorded into slots.
#[derive(Clone, Default)]
pub(crate) struct AddressMap {
    slot_at: Vec<Option<u32>>,
    /// As after a first run: each address is its slot.
    is_identity: bool,
}

impl AddressMap {
    /// `addresses` lie beside `requests`.
    pub fn new(requests: &[Request], addresses: &[u32]) -> Self {
        let mut slot_at = Vec::new();
        for (request, &address) in requests.iter().zip(addresses) {
            let end = (address + request.slots) as usize;
            slot_at.resize(slot_at.len().max(end), None);
            for index in 0..request.slots {
                slot_at[(address + index) as usize] = Some(request.first_slot + index);
            }
        }
        let is_identity = slot_at
            .iter()
            .zip(0..)
            .all(|(&slot, address)| slot == Some(address));
        Self {
            slot_at,
            is_identity,
        }
    }

    /// How many addresses the runtime must have room for.
    pub fn size(&self) -> u32 {
        self.slot_at.len() as u32
    }

    /// By slot.
    pub fn addresses(&self) -> BTreeMap<u32, u32> {
        let slots = self.slot_at.iter().zip(0..);
        slots
            .filter_map(|(slot, address)| Some(((*slot)?, address)))
            .collect()
    }

    pub fn translate(&self, hits: &mut Hits) {
        hits.remove_range(self.size()..);
        if self.is_identity {
            return;
        }
        let mut slots: Vec<u32> = hits
            .iter()
            .filter_map(|address| self.slot_at[address as usize])
            .collect();
        slots.sort_unstable();
        *hits = slots.into_iter().collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn requests(functions: &[(&str, u32)]) -> Vec<Request> {
        let mut requests: Vec<Request> = Vec::new();
        for &(key, slots) in functions {
            let first_slot = requests
                .last()
                .map_or(0, |last| last.first_slot + last.slots);
            requests.push(Request {
                key: key.into(),
                first_slot,
                slots,
            });
        }
        requests
    }

    #[test]
    fn only_a_function_that_grew_or_is_new_moves() {
        let mut book = AddressBook::default();
        assert_eq!(
            book.assign(&requests(&[("a", 2), ("b", 3), ("c", 1)])),
            [0, 2, 5]
        );
        let later = requests(&[("new", 1), ("a", 4), ("b", 2), ("c", 1)]);
        let addresses = book.assign(&later);
        assert_eq!(addresses, [6, 7, 2, 5]);

        // Address 0 is idle now, 3 is the second slot of `b`, and 6 is that of `new`.
        let mut hits = Hits::from([0, 3, 6, 99]);
        AddressMap::new(&later, &addresses).translate(&mut hits);
        assert_eq!(hits, Hits::from([0, 6]));
    }

    #[test]
    fn idle_addresses_do_not_pile_up() {
        let mut book = AddressBook::default();
        book.assign(&requests(&[("huge", 100_000), ("small", 1)]));
        assert_eq!(book.assign(&requests(&[("small", 1)])), [0]);
    }
}
