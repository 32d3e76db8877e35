//! Translates every distinct shader under some paths into a folder, and only what isn't there yet.
//!
//! The folder's content is a function of the inputs, the options and the translator: neither the
//! number of threads nor an earlier run, whole or killed, leaves a trace in it.

mod cache;
mod manifest_files;
mod merge;
mod validation;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::mem;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use dxspv::unstable::pack::{Digest, TRANSLATOR, reflection_line};
use dxspv::unstable::{Container, Validator, ignores_checksum};
use dxspv::{Error, Options, Translation};
use rayon::prelude::*;

use super::error::Result;
use super::formats::manifest::{
    MODULES, Manifest, Outputs, REFLECTIONS, Settings, Shard, Source, Survey,
};
use super::guard::Folder;
use super::inputs::{self, Listed, Sighting};
use super::panics::{explain, with_translator};
use super::printable::{name_of, path_text, place_text};
use super::scan::{Found, OutOfScope, Place, stage_name};
use super::selection::Selection;
use super::subject::set_subject;
use super::summary::{Problem, Summary};
use super::tree::{Tree, TreeItem};
use cache::Cache;
pub use cache::Destination;
pub use merge::merge;

/// What to convert, and how.
pub struct Conversion {
    pub paths: Vec<PathBuf>,
    pub selection: Selection,
    pub options: Options,
    /// The options of single shaders, by the checksum in their header.
    pub overrides: BTreeMap<Digest, Options>,
    pub shard: Option<Shard>,
    pub destination: Destination,
    /// A folder for the modules under the names of their sources.
    pub tree: Option<PathBuf>,
    pub validate: bool,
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
        let (module, json) = (translation.to_bytes(), reflection_line(translation.reflection()));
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
    survey: Mutex<Survey>,
    translated: AtomicUsize,
    unread_files: AtomicUsize,
    files_without_shader: AtomicUsize,
    /// The first failure to write. It ends the run, as the next would fail too.
    obstacle: OnceLock<Error>,
}

impl Conversion {
    /// An error is a run that could not finish. Failing shaders are in the summary.
    pub fn run(&self) -> Result<Summary> {
        inputs::require(&self.paths)?;
        if self.validate {
            self.require_validator()?;
        }
        let tree = self.tree.as_deref().map(|it| Tree::of_modules(it, &self.paths)).transpose()?;
        let cache = Cache::claim(&self.destination, self.shard)?;
        let is_output = |path: &_| cache.has_made(path) || tree.iter().any(|it| it.has_made(path));
        let (listed, earlier) =
            rayon::join(|| inputs::list(&self.paths, &is_output), || cache.earlier());
        let (Listed { files: inputs, gaps }, mut earlier) = (listed?, earlier?);
        let inputs = self.selection.of(inputs);
        if self.destination.prune && !gaps.is_empty() {
            let problems = gaps.iter().map(|(path, why)| {
                (path_text(path), format!("{why}, so nothing is converted and nothing is pruned"))
            });
            return Ok(self.refusal(inputs.len(), problems));
        }
        cache.acquire(&mut earlier)?;
        let mut run = Run {
            conversion: self,
            folder: &cache.folder,
            settings: settings_of(&self.options),
            earlier: products_of(mem::take(&mut earlier.manifests)),
            products: Mutex::new(HashMap::with_capacity(inputs.len())),
            reflections: Mutex::default(),
            survey: Mutex::new(Survey::new(!gaps.is_empty())),
            translated: AtomicUsize::new(0),
            unread_files: AtomicUsize::new(0),
            files_without_shader: AtomicUsize::new(0),
            obstacle: OnceLock::new(),
        };
        let has_stopped = || run.obstacle.get().is_some();
        let sources = inputs::search_all(&inputs, has_stopped, |group| run.visit(group));
        if let Some(error) = run.obstacle.take() {
            return Err(error);
        }
        let (survey, read_all) = (*run.survey.get_mut().unwrap(), *run.unread_files.get_mut() == 0);
        let mut manifest = run.manifest(sources);
        if self.validate {
            let overridden = |source: &Source| self.overrides.get(&source.checksum?);
            let target_of = |source: &_| overridden(source).unwrap_or(&self.options).target();
            validation::validate(&mut manifest.sources, cache.folder.path(), target_of)?;
        }
        manifest.inputs = self.shard.map(|_| survey);
        if let Some(objection) = cache.objection_to_emptying().filter(|_| survey.shaders == 0) {
            let problem = (path_text(&self.destination.folder), objection.to_owned());
            let mut summary = self.refusal(inputs.len(), [problem].into_iter());
            summary.problems.splice(..0, summarize(&manifest).problems);
            return Ok(summary);
        }
        let (written, mut summary) =
            rayon::join(|| cache.write_manifest(&manifest), || summarize(&manifest));
        written?;

        let translated = run.translated.into_inner();
        let unchanged = run.products.into_inner().unwrap().len() - translated;
        summary.counts.insert(0, ("files", inputs.len()));
        summary.counts.extend([("translated", translated), ("unchanged", unchanged)]);
        self.warn_of_idle_overrides(&manifest);
        cache.finish(&manifest, &earlier, read_all, &mut summary)?;
        if let Some(tree) = &tree {
            summary.problems.extend(fill_tree(tree, &manifest, &cache.folder)?);
        }
        Ok(summary)
    }

    /// Before any work, so that its absence costs nothing.
    fn require_validator(&self) -> Result<()> {
        let mut needs = Vec::new();
        for options in self.overrides.values().chain([&self.options]) {
            let need = (options.target(), options.features());
            if !needs.contains(&need) {
                Validator::default().require(options).map_err(validation::unavailable)?;
                needs.push(need);
            }
        }
        Ok(())
    }

    /// The summary of a run that has left the folder and the pack as they were.
    fn refusal(&self, files: usize, problems: impl Iterator<Item = (String, String)>) -> Summary {
        let mut counts = vec![("files", files)];
        counts.extend(["shaders", "modules", "translated", "unchanged"].map(|name| (name, 0)));
        counts.extend(self.destination.prune.then_some(("pruned", 0)));
        let problems = problems.map(|(path, message)| Problem::of_file(path, message));
        Summary { counts, problems: problems.collect(), ..Summary::default() }
    }

    fn warn_of_idle_overrides(&self, manifest: &Manifest) {
        set_subject(name_of(&self.destination.folder));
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
    Settings { options: Digest(options.fingerprint()), ignore_checksum: ignores_checksum(options) }
}

fn products_of(manifests: Vec<Manifest>) -> HashMap<Digest, Product> {
    let mut products = HashMap::new();
    for manifest in manifests {
        products.reserve(manifest.sources.len());
        products.extend(manifest.sources.into_iter().filter_map(|source| {
            let settings = source.settings.unwrap_or(manifest.settings);
            let key = settings.key(&manifest.translator, source.shader?);
            // The validator's word holds only for a run that asks it.
            let error = source.error.clone().filter(|it| !it.starts_with(validation::INVALID));
            Some((key, source.outputs().map(Ok).or(error.map(Err))?))
        }));
    }
    products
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
        let Place { inside, offset, name, is_listing } = sighting.place.clone();
        let source =
            Source { path, inside, offset, name, listing: is_listing, ..Source::default() };
        // What is no shader goes to the first shard, so that the merge has it once.
        let takes_the_rest = self.conversion.shard.is_none_or(|Shard(part, _)| part == 1);
        match &sighting.found {
            Ok(Found::Shader(container)) => self.shader_source(sighting, container, source, tasks),
            Err(message) => {
                // Every shard reports this: the file may be unreadable on its machine alone.
                self.unread_files.fetch_add(1, Ordering::Relaxed);
                Some(Source { error: Some(message.as_str().into()), ..source })
            }
            Ok(Found::Damaged(error)) => {
                let message = explain(error);
                self.survey.lock().unwrap().add_damaged(&message);
                takes_the_rest.then(|| Source { error: Some(message.into()), ..source })
            }
            _ if !takes_the_rest => None,
            Ok(Found::Foreign(OutOfScope::NoShader)) => {
                self.files_without_shader.fetch_add(1, Ordering::Relaxed);
                None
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
        let checksum = Digest(*container.get(4..)?.first_chunk()?);
        let overridden = self.conversion.overrides.get(&checksum);
        let settings = overridden.map(settings_of);
        self.survey.lock().unwrap().add(shader, settings);
        if self.conversion.shard.is_some_and(|shard| !shard.has(shader)) {
            return None;
        }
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
        let stage = Container::parse(container).ok().map(|it| stage_name(&it).into());
        Some(Source { stage, checksum, shader, settings, module: Some(key), ..source })
    }

    /// The earlier product, if its files are still there.
    fn reusable(&self, key: Digest) -> Option<Product> {
        let product = self.earlier.get(&key)?;
        if let Ok(Outputs { size, module_hash, reflection }) = *product {
            let (folder, module) = (self.folder.path(), MODULES.path(key));
            // The size shows what a power cut does. A run that reads the module anyway asks more.
            let Conversion { destination, tree, validate, .. } = self.conversion;
            let is_intact = match destination.pack.is_some() || tree.is_some() || *validate {
                true => cache::read_verified(folder, &module, module_hash).is_ok(),
                false => {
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
        let mut manifest = Manifest::new(TRANSLATOR, self.settings, self.conversion.shard, sources);
        manifest.files_without_shader = *self.files_without_shader.get_mut();
        manifest
    }
}

fn translate(task: &Task) -> Result<Translation, Box<str>> {
    let Sighting { input, place, .. } = task.sighting;
    set_subject(place_text(&path_text(&input.path), &place.inside, place.offset));
    let result = with_translator(|translator| translator.translate(task.container, task.options))?;
    result.map_err(|error| explain(&error).into())
}

/// Copies the modules of a manifest into a tree, and returns what could not be written.
fn fill_tree(tree: &Tree, manifest: &Manifest, cache: &Folder) -> Result<Vec<Problem>> {
    let modules = manifest.sources.iter().filter_map(|source| {
        let item = TreeItem {
            file: &source.path,
            name: source.name.as_deref(),
            is_packed: !source.inside.is_empty(),
            stage: source.stage.as_deref()?,
            shader: source.shader?,
        };
        Some((item, (source.module?, source.module_hash?)))
    });
    let (items, modules): (Vec<_>, Vec<_>) = modules.unzip();
    let files: BTreeMap<_, _> = tree.names(&items).into_iter().zip(modules).collect();
    tree.make()?;
    let problems = files.par_iter().filter_map(|(name, &(key, hash))| {
        let module = cache::read_verified(cache.path(), &MODULES.path(key), hash);
        let error = module.and_then(|module| tree.store(name, &module)).err()?;
        Some(Problem::of_file(path_text(tree.path()), error.to_string()))
    });
    Ok(problems.collect())
}

fn summarize(manifest: &Manifest) -> Summary {
    let mut summary = Summary::default();
    for source in &manifest.sources {
        if let Some(why) = &source.out_of_scope {
            summary.pass_over(why, &source.path, source.compression.as_deref());
        }
        summary.problems.extend(source.error.as_deref().map(|message| Problem {
            path: source.path.to_string(),
            inside: source.inside.clone(),
            offset: source.offset,
            message: message.to_owned(),
        }));
    }
    let shaders = manifest.sources.iter().filter(|source| source.shader.is_some()).count();
    let modules: HashSet<_> = manifest.sources.iter().filter_map(|source| source.module).collect();
    summary.counts = vec![("shaders", shaders), ("modules", modules.len())];
    let listings = manifest.sources.iter().filter(|it| it.listing && it.shader.is_some()).count();
    summary.counts.extend((listings > 0).then_some(("listings", listings)));
    if manifest.files_without_shader > 0 {
        let count = summary.out_of_scope.entry(OutOfScope::NoShader.name().into()).or_default();
        *count = count.saturating_add(manifest.files_without_shader);
    }
    summary.found_nothing = manifest.inputs.map_or(shaders == 0, |seen| seen.shaders == 0);
    summary
}
