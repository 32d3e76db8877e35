//! The shaders that a check takes from a file: containers, a listing, or a test case's listings.

use dxspv::ErrorKind;
use dxspv::unstable::exec::{Listing, Script};
use dxspv::unstable::{Container, decode_text};
use rayon::prelude::*;

use super::fault::Fault;
use super::sample::{OptionSet, Sample};
use crate::batch::formats::baseline::Outcome;
use crate::batch::header::container_of_text;
use crate::batch::inputs::Input;
use crate::batch::panics::guarded;
use crate::batch::scan::{Found, OutOfScope, classify};

pub struct Specimen {
    /// Tells it from the others in its file.
    pub suffix: String,
    pub content: Content,
}

pub enum Content {
    Shader(Box<Sample>),
    Unusable(Fault),
    OutOfScope(OutOfScope),
}

impl Content {
    fn of(found: Found, options: &OptionSet) -> Self {
        match found {
            Found::Shader(container) => Self::Shader(Box::new(Sample::new(container, options))),
            Found::Other(why, _) | Found::Foreign(why) => Self::OutOfScope(why),
            Found::Damaged(error) => Self::Unusable(Fault::refusal(&error)),
        }
    }

    fn of_listing(listing: &[u8], options: &OptionSet) -> Self {
        match guarded(|| container_of_text(listing)) {
            Ok(Ok(container)) => Self::of_container(&container, options),
            Ok(Err(error)) if error.kind() == ErrorKind::LegacyBytecode => {
                Self::OutOfScope(OutOfScope::Legacy)
            }
            Ok(Err(error)) => Self::Unusable(Fault::refusal(&error)),
            Err(panic) => Self::Unusable(Fault::new(Outcome::Crashed, panic)),
        }
    }

    fn of_container(bytes: &[u8], options: &OptionSet) -> Self {
        let found = Container::parse(bytes).map(|container| classify(&container));
        let found = found.unwrap_or_else(|error| Some(Found::Damaged(error)));
        Self::of(found.unwrap_or(Found::Foreign(OutOfScope::NoShader)), options)
    }

    fn refused(message: String) -> Self {
        Self::Unusable(Fault::new(Outcome::Refused, message))
    }
}

/// What `visit` makes of each specimen in a file.
pub fn read<T: Send>(
    input: &Input,
    options: &OptionSet,
    visit: impl Fn(Specimen) -> Option<T> + Sync,
) -> Vec<T> {
    let whole = |content| visit(Specimen { suffix: String::new(), content });
    let extension = input.path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension == "asm" {
        let content = input.bytes().map(|text| Content::of_listing(&text, options));
        return whole(content.unwrap_or_else(Content::refused)).into_iter().collect();
    }
    if extension == "case" {
        let text = input.bytes().map(|bytes| std::sync::Arc::<str>::from(decode_text(&bytes)));
        let case = text.map_err(Content::refused).and_then(|text| {
            match guarded(|| Script::parse(&text)) {
                Ok(Ok(case)) => Ok((text, case.listings)),
                Ok(Err(error)) => Err(Content::Unusable(Fault::refusal(&error))),
                Err(panic) => Err(Content::Unusable(Fault::new(Outcome::Crashed, panic))),
            }
        });
        let (text, listings) = match case {
            Ok(case) => case,
            Err(content) => return whole(content).into_iter().collect(),
        };
        let specimen = |(index, listing): (usize, Listing)| Specimen {
            suffix: format!("#{}-{}", index + 1, listing.stage),
            content: match Content::of_container(&listing.container, options) {
                Content::Shader(sample) => Content::Shader(Box::new(sample.in_case(
                    (text.clone(), index),
                    &listing,
                    options,
                ))),
                other => other,
            },
        };
        return listings.into_par_iter().enumerate().map(specimen).filter_map(&visit).collect();
    }
    let (mut results, ending) = input.search(|place, found| {
        let content = match found {
            // In a corpus, a file of this name is meant to be a shader.
            Found::Foreign(OutOfScope::NoShader) if extension == "dxbc" || extension == "cso" => {
                Content::refused("this is no DXBC shader".into())
            }
            found => Content::of(found, options),
        };
        visit(Specimen { suffix: place.suffix(), content })
    });
    results.extend(ending.err().and_then(|cause| whole(Content::refused(cause))));
    results
}
