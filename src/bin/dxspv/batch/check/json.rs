//! A check's result as one object for scripts.

use serde_json::{Value, json};

use super::report::Report;
use crate::batch::printable::printable_json;

const VERSION: u32 = 1;

impl Report {
    pub fn json(&self) -> String {
        let mut object = json!({
            "version": VERSION,
            "ok": self.passed(),
            "validated": self.setup.steps.validates,
            "notes": self.hints(),
            "groups": self.groups_as_json(),
            "changes": self.changes_as_json(),
        });
        for (name, count, _) in self.totals() {
            object[name] = count.into();
        }
        for (title, reasons) in self.gaps() {
            object[title.replace(' ', "_")] = json!(reasons);
        }
        for (label, name) in self.tools() {
            object[label] = name.into();
        }
        if self.setup.steps.measures {
            self.add_statistics(&mut object);
        }
        printable_json(&format!("{object:#}\n")).into_owned()
    }

    fn groups_as_json(&self) -> Value {
        let groups = self.groups().into_iter().map(|group| {
            let smallest = &self.shaders[group.members[0]];
            json!({
                "outcome": group.fault.outcome.name(),
                "cause": group.fault.cause,
                "count": group.members.len(),
                "smallest": smallest.place,
                "message": group.fault.message,
                "reduced": smallest.reduced.as_ref().and_then(|listing| listing.as_ref().ok()),
                "names": Vec::from_iter(group.members.iter().map(|&index| &self.shaders[index].name)),
            })
        });
        groups.collect()
    }

    fn changes_as_json(&self) -> Value {
        let changed = self.shaders.iter().filter_map(|shader| {
            Some(json!({
                "name": shader.name,
                "change": shader.change?.name(),
                "outcome": shader.record.outcome.name(),
                "size": shader.sizes()[1],
                "earlier_size": shader.sizes()[0],
                "earlier_name": shader.earlier.as_ref().and_then(|it| it.other_name.as_ref()),
                "diff": shader.diff.as_ref().map(|diff| &diff.text),
            }))
        });
        let missing = self.missing().iter().map(|name| json!({"name": name, "change": "missing"}));
        changed.chain(missing).collect()
    }

    fn add_statistics(&self, object: &mut Value) {
        let totals = self.statistics().into_iter().map(|total| {
            let figures = json!({
                "total": total.all,
                "shared": total.shared,
                "before": total.before,
                "after": total.after,
                "helped": total.helped,
                "hurt": total.hurt,
            });
            (total.name, figures)
        });
        object["statistics"] = totals.collect();
        for (title, shaders) in self.helped_and_hurt() {
            let entries = shaders.into_iter().map(|(shader, before, after)| {
                json!({"name": shader.name, "before": before, "after": after})
            });
            object[title] = entries.collect();
        }
        let limits = self.limits.iter().map(|limit| {
            json!({"statistic": limit.total.name, "percent": limit.percent, "ok": limit.holds})
        });
        object["thresholds"] = limits.collect();
    }
}
