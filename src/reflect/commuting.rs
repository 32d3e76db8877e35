//! Lists the UAVs whose writes commute.

use crate::analysis::{Accesses, Analysis};
use crate::interface::Reflection;

impl Reflection {
    #[cold]
    pub(super) fn list_commuting_writes(&mut self, analysis: &Analysis) {
        let ranges = analysis.ranges.all.iter();
        let used = ranges.filter(|it| it.accesses != Accesses::None && !it.is_unbound);
        let writes = &mut self.commuting_writes;
        writes.extend(used.clone().filter_map(|info| match info.accesses {
            Accesses::Commuting(write) => Some((info.range.first, write)),
            _ => None,
        }));
        writes.sort_unstable_by_key(|it| it.0);
        writes.dedup_by_key(|it| it.0);
        // A hand-written shader may declare one register twice.
        for info in used {
            if let Ok(at) = writes.binary_search_by_key(&info.range.first, |it| it.0)
                && info.accesses != Accesses::Commuting(writes[at].1)
            {
                writes.remove(at);
            }
        }
    }
}
