//! Sets of context ids, as sorted lists.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ids(Vec<u32>);

impl std::ops::Deref for Ids {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl FromIterator<u32> for Ids {
    fn from_iter<I: IntoIterator<Item = u32>>(ids: I) -> Self {
        let mut ids: Vec<u32> = ids.into_iter().collect();
        // The stable sort merges runs, and most input is a few sorted runs.
        ids.sort();
        ids.dedup();
        Ids(ids)
    }
}

impl Ids {
    pub fn has(&self, id: u32) -> bool {
        self.binary_search(&id).is_ok()
    }

    pub fn insert(&mut self, id: u32) {
        if let Err(at) = self.binary_search(&id) {
            self.0.insert(at, id);
        }
    }

    pub fn add(&mut self, other: &Ids) {
        *self = self.iter().chain(other.iter()).copied().collect();
    }

    pub fn remove(&mut self, other: &Ids) {
        self.0.retain(|&id| !other.has(id));
    }

    fn shared<'a>(&'a self, other: &'a Ids) -> impl Iterator<Item = u32> {
        let (small, large) = if self.len() < other.len() {
            (self, other)
        } else {
            (other, self)
        };
        small.iter().copied().filter(|&id| large.has(id))
    }

    pub fn common(&self, other: &Ids) -> Ids {
        Ids(self.shared(other).collect())
    }

    pub fn meets(&self, other: &Ids) -> bool {
        self.shared(other).next().is_some()
    }
}
