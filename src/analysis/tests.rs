//! The stack of sets against plain sets of slots and components.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::sets::{Set, Sets};

type Model = BTreeSet<(usize, u8)>;

fn components(slot: usize, mask: u8) -> Model {
    (0..4).filter(|at| mask >> at & 1 != 0).map(|at| (slot, at)).collect()
}

fn common(sets: &Sets, a: Set, b: Set) -> Vec<(usize, u8)> {
    let mut found = Vec::new();
    sets.for_each_common(a, b, |slot, mask| {
        assert!((1..16).contains(&mask));
        found.extend(components(slot, mask));
    });
    found
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Add,
    Take,
    Cover,
    Unite,
    Assign,
    Clear,
    FillBelow,
    PushEmpty,
    PushCopy,
    Pop,
}

/// An action, two sets, a slot and a mask.
fn step() -> impl Strategy<Value = (Action, [Index; 3], u8)> {
    use Action::*;
    // `cover` takes its short way only if nothing but these comes between two calls.
    let usual = prop::sample::select(&[Add, Take, Cover][..]);
    let rare = &[Unite, Assign, Clear, FillBelow, PushEmpty, PushCopy, Pop][..];
    (prop_oneof![2 => usual, 1 => prop::sample::select(rare)], any::<[Index; 3]>(), 0..16u8)
}

proptest! {
    #[test]
    fn sets_agree_with_plain_sets(
        rounds in vec((prop_oneof![1..4usize, 1..110usize], vec(step(), 0..80)), 1..3),
    ) {
        let mut sets = Sets::default();
        for (slots, steps) in rounds {
            sets.reset(slots);
            let (mut handles, mut models) = (vec![Sets::FIRST], vec![Model::new()]);
            // Callers add nothing to the set that they last covered.
            let mut covered = None;
            for (action, [a, b, slot], mask) in steps {
                let (a, b, slot) = (a.index(models.len()), b.index(models.len()), slot.index(slots));
                match action {
                    Action::Add | Action::Unite | Action::FillBelow if covered == Some(a) => {}
                    Action::Cover | Action::Pop if a == 0 => {}
                    Action::Add => {
                        sets.add(handles[a], slot, mask);
                        models[a].extend(components(slot, mask));
                    }
                    Action::Take => {
                        let taken = components(slot, sets.take(slot, mask));
                        sets.note_taken(slot);
                        prop_assert_eq!(&taken, &(&models[0] & &components(slot, mask)));
                        models[0] = &models[0] - &taken;
                    }
                    Action::Cover => {
                        sets.cover(handles[a]);
                        (models[0], covered) = (&models[0] | &models[a], Some(a));
                    }
                    Action::Unite if a == b => {}
                    Action::Unite => {
                        sets.unite(handles[a], handles[b]);
                        models[a] = &models[a] | &models[b];
                    }
                    Action::Assign => {
                        sets.assign(handles[a], handles[b]);
                        (models[a], covered) = (models[b].clone(), None);
                    }
                    Action::Clear => {
                        sets.clear(handles[a]);
                        (models[a], covered) = (Model::new(), None);
                    }
                    Action::FillBelow => {
                        sets.fill_below(handles[a], slot);
                        models[a].extend((0..slot).flat_map(|slot| components(slot, 0xf)));
                    }
                    Action::PushEmpty => {
                        handles.push(sets.push_empty());
                        models.push(Model::new());
                    }
                    Action::PushCopy => {
                        handles.push(sets.push_copy(handles[a]));
                        models.push(models[a].clone());
                    }
                    Action::Pop => {
                        sets.pop(handles[a]);
                        handles.truncate(a);
                        models.truncate(a);
                        covered = None;
                    }
                }
                for (a, b) in (0..models.len()).map(|at| (at, at)).chain([(0, models.len() - 1)]) {
                    let expected = Vec::from_iter(models[a].intersection(&models[b]).copied());
                    prop_assert_eq!(common(&sets, handles[a], handles[b]), expected, "{:?}", action);
                }
            }
        }
    }
}
