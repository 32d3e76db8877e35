//! The cache against a stack of maps. It may forget, but never finds what is out of scope.

use std::collections::{HashMap, HashSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::{Cache, Key};

/// A kind and four words.
type Words = [u32; 5];

fn key([kind, words @ ..]: Words) -> Key {
    Key::new(kind, words)
}

#[derive(Clone, Debug)]
enum Action {
    Remember(Index),
    Open,
    Close,
    OutermostOnly(bool),
    Reset(usize),
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        20 => any::<Index>().prop_map(Action::Remember),
        5 => Just(Action::Open),
        5 => Just(Action::Close),
        4 => any::<bool>().prop_map(Action::OutermostOnly),
        1 => (0..10u32).prop_map(|log| Action::Reset((1 << log) - 1)),
    ]
}

#[derive(Default)]
struct Scope {
    /// A key has several values if it was forgotten and made again.
    values: HashMap<Words, Vec<usize>>,
    /// The keys that nothing can have pushed out.
    kept: HashSet<Words>,
}

proptest! {
    #[test]
    fn the_cache_finds_only_what_is_in_scope_and_forgets_only_when_crowded(
        keys in vec(prop::array::uniform5(0..3u32), 1..60),
        actions in vec(action(), 0..120),
    ) {
        let mut cache = Cache::default();
        cache.reset(0);
        let (mut scopes, mut hidden) = (vec![Scope::default()], false);
        for (value, action) in actions.into_iter().enumerate() {
            match action {
                Action::Remember(index) => {
                    let words = *index.get(&keys);
                    let Err(vacancy) = cache.find(key(words)) else { continue };
                    cache.insert(vacancy, key(words), value);
                    // A key has four places, and those of hidden entries count as free.
                    let count = scopes.iter().flat_map(|it| it.values.values().flatten()).count();
                    let depth = if hidden { 0 } else { scopes.len() - 1 };
                    let at_risk = if count >= 4 { 0 } else { depth + 1 };
                    scopes[at_risk..].iter_mut().for_each(|scope| scope.kept.clear());
                    scopes[depth].values.entry(words).or_default().push(value);
                    scopes[depth].kept.insert(words);
                }
                Action::Open if !hidden && scopes.len() < 16 => {
                    cache.open_scope();
                    scopes.push(Scope::default());
                }
                Action::Close if !hidden && scopes.len() > 1 => {
                    cache.close_scope();
                    scopes.pop();
                }
                Action::Open | Action::Close => {}
                Action::OutermostOnly(on) => {
                    prop_assert_eq!(cache.set_outermost_only(on), hidden || scopes.len() == 1);
                    hidden = on;
                }
                Action::Reset(values) => {
                    cache.reset(values);
                    (scopes, hidden) = (vec![Scope::default()], false);
                }
            }
            let visible = &scopes[..if hidden { 1 } else { scopes.len() }];
            for words in &keys {
                let mut values = visible.iter().filter_map(|it| it.values.get(words)).flatten();
                match cache.find(key(*words)) {
                    Ok(found) => prop_assert!(values.any(|it| *it == found), "stale {words:?}"),
                    Err(_) => prop_assert!(
                        !visible.iter().any(|scope| scope.kept.contains(words)),
                        "lost {words:?}"
                    ),
                }
            }
        }
    }

    #[test]
    fn the_cache_grows_to_hold_nearly_all_that_it_made_room_for(
        keys in prop::collection::hash_set(any::<Words>(), 100..128),
    ) {
        let mut cache = Cache::default();
        cache.reset(0);
        cache.reset(keys.len());
        for &words in &keys {
            let vacancy = cache.find(key(words)).expect_err("the key is new");
            cache.insert(vacancy, key(words), words);
        }
        let lost = keys.iter().filter(|&&it| cache.find(key(it)).ok() != Some(it)).count();
        prop_assert!(lost <= keys.len() / 10, "lost {lost}");
    }
}
