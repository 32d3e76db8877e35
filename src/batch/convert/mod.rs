//! Translates every distinct shader under some paths into a folder, and only what isn't there yet.
//!
//! The folder's content is a function of the inputs, the options and the translator: neither the
//! number of threads nor an earlier run, whole or killed, leaves a trace in it.

mod cache;
mod manifest;
mod merge;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use rayon::prelude::*;

use super::folder::Folder;
use super::guard::{explain, with_translator};
use super::inputs::{self, Sighting, path_text, place_text};
use super::scan::Found;
use super::subject::set_subject;
use super::summary::{Problem, Summary};
use crate::error::{Error, ErrorKind, Result};
use crate::options::Options;
use crate::pack::{Digest, TRANSLATOR};
use crate::translator::Translation;
use manifest::{MODULES, Outputs, REFLECTIONS, Settings, Source};
pub use manifest::{Manifest, Shard};
pub use merge::merge;

/// Where a conversion or a merge goes.
pub struct Destination {
    pub folder: PathBuf,
    pub pack: Option<PathBuf>,
    pub prune: bool,
}

impl Destination {
    /// What follows the manifest.
    fn finish(
        &self,
        folder: &Folder,
        manifest: &Manifest,
        may_prune: bool,
        summary: &mut Summary,
    ) -> Result<()> {
        let pruned = cache::tidy(folder, manifest, self.prune && may_prune)?;
        summary.counts.extend(self.prune.then_some(("pruned", pruned)));
        self.pack.iter().try_for_each(|path| cache::write_pack(folder, manifest, path))
    }
}

/// What to convert, and how.
pub struct Conversion {
    pub paths: Vec<PathBuf>,
    pub options: Options,
    /// The options of single shaders, by the checksum in their header.
    pub overrides: BTreeMap<Digest, Options>,
    pub shard: Option<Shard>,
    pub destination: Destination,
}

/// A translation's files, or why there are none.
type Product = Result<Outputs, Box<str>>;

/// A shader that no other thread will see to.
struct Task<'a> {
    key: Digest,
    container: &'a [u8],
    options: &'a Options,
    sighting: &'a Sighting<'a>,
}

/// A translation on its way to the folder.
struct Unsaved {
    module: Vec<u8>,
    json: Vec<u8>,
    outputs: Outputs,
}

impl Unsaved {
    fn new(translation: Translation) -> Self {
        let (module, json) = (translation.to_bytes(), translation.reflection().to_json_line());
        let (module_hash, reflection) = (Digest::of(&module), Digest::of(&json));
        Self {
            outputs: Outputs { size: module.len() as u32, module_hash, reflection },
            module,
            json,
        }
    }
}

/// The state that the threads share.
struct Run<'a> {
    conversion: &'a Conversion,
    folder: &'a Folder,
    settings: Settings,
    /// From the manifests that were there, by key.
    earlier: HashMap<Digest, Product>,
    /// By key. `None` while a thread is at it.
    products: Mutex<HashMap<Digest, Option<Product>>>,
    /// The reflections that this run has written, or found intact.
    reflections: Mutex<HashSet<Digest>>,
    translated: AtomicUsize,
    unread_files: AtomicUsize,
    /// The first failure to write. It ends the run, as the next would fail too.
    obstacle: OnceLock<Error>,
}

impl Conversion {
    /// An error is a run that could not finish. Failing shaders are in the summary.
    pub fn run(&self) -> Result<Summary> {
        inputs::require(&self.paths)?;
        let folder = Folder::acquire(&self.destination.folder)?;
        let pack_name = self.destination.pack.as_deref().and_then(Path::file_name);
        let pack = self.destination.pack.as_ref().and_then(|path| path.canonicalize().ok());
        let is_output = |path: &Path, is_folder| {
            folder.owns(path, is_folder, cache::is_output)
                || path.file_name() == pack_name && path.canonicalize().ok() == pack
        };
        let (inputs, earlier) = rayon::join(
            || inputs::list(&self.paths, &is_output),
            || earlier_products(&folder.path),
        );
        let inputs = inputs?;
        let mut run = Run {
            conversion: self,
            folder: &folder,
            settings: settings_of(&self.options),
            earlier: earlier?,
            products: Mutex::new(HashMap::with_capacity(inputs.len())),
            reflections: Mutex::default(),
            translated: AtomicUsize::new(0),
            unread_files: AtomicUsize::new(0),
            obstacle: OnceLock::new(),
        };
        let has_stopped = || run.obstacle.get().is_some();
        let sources = inputs::search_all(&inputs, has_stopped, |group| run.visit(group));
        if let Some(error) = run.obstacle.take() {
            return Err(error);
        }
        let manifest = run.manifest(sources);
        let (written, mut summary) =
            rayon::join(|| cache::write_manifest(&folder, &manifest), || summarize(&manifest));
        written?;

        let translated = run.translated.into_inner();
        let unchanged = run.products.into_inner().unwrap().len() - translated;
        summary.counts.insert(0, ("files", inputs.len()));
        summary.counts.extend([("translated", translated), ("unchanged", unchanged)]);
        let read_all = run.unread_files.into_inner() == 0;
        self.warn(&manifest, read_all);
        self.destination.finish(&folder, &manifest, read_all, &mut summary)?;
        Ok(summary)
    }

    fn warn(&self, manifest: &Manifest, read_all: bool) {
        set_subject(place_text(&path_text(&self.destination.folder), 0));
        if self.destination.prune && !read_all {
            log::warn!("nothing is pruned, because some inputs could not be read");
        }
        let overridden = manifest.sources.iter().filter(|source| source.settings.is_some());
        let used: HashSet<_> = overridden.filter_map(|source| source.checksum).collect();
        for checksum in
            self.overrides.keys().filter(|one| self.shard.is_none() && !used.contains(one))
        {
            log::warn!("no shader has the checksum {checksum}, for which there is an override");
        }
    }
}

fn settings_of(options: &Options) -> Settings {
    Settings { options: Digest(options.fingerprint()), ignore_checksum: options.ignore_checksum }
}

fn earlier_products(folder: &Path) -> Result<HashMap<Digest, Product>> {
    let mut products = HashMap::new();
    for path in manifest::paths_in(folder)? {
        let manifest = match Manifest::read(&path) {
            Err(error) if error.kind() == ErrorKind::Malformed => {
                set_subject(place_text(&path_text(folder), 0));
                log::warn!("translating everything again: {error}");
                continue;
            }
            other => other?,
        };
        products.reserve(manifest.sources.len());
        products.extend(manifest.sources.into_iter().filter_map(|source| {
            let settings = source.settings.unwrap_or(manifest.settings);
            let key = settings.key(&manifest.translator, source.shader?);
            Some((key, source.outputs().map(Ok).or(source.error.map(Err))?))
        }));
    }
    Ok(products)
}

impl Run<'_> {
    /// Sees to the products. Sources get them later, as another thread may still be at one.
    fn visit(&self, group: &[Sighting]) -> Vec<Source> {
        if self.obstacle.get().is_some() {
            return Vec::new();
        }
        let (mut sources, mut tasks) = (Vec::with_capacity(group.len()), Vec::new());
        sources.extend(group.iter().filter_map(|sighting| self.source(sighting, &mut tasks)));
        let mut products = Vec::with_capacity(tasks.len());
        tasks.retain(|task| {
            self.reusable(task.key)
                .map(|product| products.push((task.key, Some(product))))
                .is_none()
        });
        self.translated.fetch_add(tasks.len(), Ordering::Relaxed);
        let translations: Vec<_> = tasks.iter().map(translate).collect();
        let unsaved: Vec<_> = translations.into_iter().map(|one| one.map(Unsaved::new)).collect();
        for (task, unsaved) in tasks.iter().zip(unsaved) {
            if let Ok(unsaved) = &unsaved
                && let Err(error) = self.save(task.key, unsaved)
            {
                self.obstacle.get_or_init(|| error);
                break;
            }
            products.push((task.key, Some(unsaved.map(|saved| saved.outputs))));
        }
        self.products.lock().unwrap().extend(products);
        sources
    }

    /// The line in this shard's manifest. A shader that is seen for the first time adds a task.
    fn source<'a>(&'a self, sighting: &'a Sighting, tasks: &mut Vec<Task<'a>>) -> Option<Source> {
        let path = path_text(&sighting.input.path).into();
        let source = Source { path, offset: sighting.offset, ..Source::default() };
        // What is no shader goes to the first shard, so that the merge has it once.
        let takes_the_rest = self.conversion.shard.is_none_or(|Shard(part, _)| part == 1);
        match &sighting.found {
            Ok(Found::Shader(container)) => self.shader_source(sighting, container, source, tasks),
            Err(message) => {
                // Every shard reports this: the file may be unreadable on its machine alone.
                self.unread_files.fetch_add(1, Ordering::Relaxed);
                Some(Source { error: Some(message.as_str().into()), ..source })
            }
            _ if !takes_the_rest => None,
            Ok(Found::Damaged(error)) => {
                Some(Source { error: Some(explain(error).into()), ..source })
            }
            Ok(Found::Other(why, _) | Found::Foreign(why)) => Some(Source {
                out_of_scope: Some(why.name().into()),
                compression: why.compression().map(Into::into),
                ..source
            }),
        }
    }

    fn shader_source<'a>(
        &'a self,
        sighting: &'a Sighting,
        container: &'a [u8],
        source: Source,
        tasks: &mut Vec<Task<'a>>,
    ) -> Option<Source> {
        let shader = Digest::of(container);
        if self.conversion.shard.is_some_and(|shard| !shard.has(shader)) {
            return None;
        }
        let checksum = Digest(*container.get(4..)?.first_chunk()?);
        let overridden = self.conversion.overrides.get(&checksum);
        let settings = overridden.map(settings_of);
        let key = settings.unwrap_or(self.settings).key(TRANSLATOR, shader);
        let mut is_first = false;
        self.products.lock().unwrap().entry(key).or_insert_with(|| {
            is_first = true;
            None
        });
        if is_first {
            let options = overridden.unwrap_or(&self.conversion.options);
            tasks.push(Task { key, container, options, sighting });
        }
        let (checksum, shader) = (Some(checksum), Some(shader));
        Some(Source { checksum, shader, settings, module: Some(key), ..source })
    }

    /// The earlier product, if its files are still there.
    fn reusable(&self, key: Digest) -> Option<Product> {
        let product = self.earlier.get(&key)?;
        if let Ok(Outputs { size, module_hash, reflection }) = *product {
            let (folder, module) = (&self.folder.path, MODULES.path(key));
            // The size shows what a power cut does. A pack reads the module anyway, so asks more.
            let is_intact = match self.conversion.destination.pack {
                Some(_) => cache::read_verified(folder, &module, module_hash).is_ok(),
                None => {
                    fs::metadata(folder.join(module)).is_ok_and(|it| it.len() == u64::from(size))
                }
            };
            if !is_intact {
                return None;
            }
            if !self.reflections.lock().unwrap().contains(&reflection) {
                cache::read_verified(folder, &REFLECTIONS.path(reflection), reflection).ok()?;
                self.reflections.lock().unwrap().insert(reflection);
            }
        }
        Some(product.clone())
    }

    fn save(&self, key: Digest, Unsaved { module, json, outputs }: &Unsaved) -> Result<()> {
        self.folder.store(&MODULES.path(key), module)?;
        if self.reflections.lock().unwrap().insert(outputs.reflection) {
            self.folder.store_if_different(&REFLECTIONS.path(outputs.reflection), json)?;
        }
        Ok(())
    }

    /// Gives each source its product.
    fn manifest(&mut self, mut sources: Vec<Source>) -> Manifest {
        let products = self.products.get_mut().unwrap();
        sources.par_iter_mut().for_each(|source| {
            match source.module.and_then(|key| products.get(&key)?.as_ref()) {
                Some(Ok(outputs)) => {
                    source.size = Some(outputs.size);
                    source.module_hash = Some(outputs.module_hash);
                    source.reflection = Some(outputs.reflection);
                }
                Some(Err(message)) => (source.module, source.error) = (None, Some(message.clone())),
                None => {}
            }
        });
        Manifest::new(TRANSLATOR, self.settings, self.conversion.shard, sources)
    }
}

fn translate(task: &Task) -> Result<Translation, Box<str>> {
    set_subject(place_text(&path_text(&task.sighting.input.path), task.sighting.offset));
    let result = with_translator(|translator| translator.translate(task.container, task.options))?;
    result.map_err(|error| explain(&error).into())
}

fn summarize(manifest: &Manifest) -> Summary {
    let mut summary = Summary::default();
    for source in &manifest.sources {
        if let Some(why) = &source.out_of_scope {
            summary.pass_over(why, &source.path, source.compression.as_deref());
        }
        summary.problems.extend(source.error.as_deref().map(|message| Problem {
            path: source.path.to_string(),
            offset: source.offset,
            message: message.to_owned(),
        }));
    }
    let shaders = manifest.sources.iter().filter(|source| source.shader.is_some()).count();
    let modules: HashSet<_> = manifest.sources.iter().filter_map(|source| source.module).collect();
    summary.counts = vec![("shaders", shaders), ("modules", modules.len())];
    summary
}
