//! The flags that several commands share, and the [`Options`] that they make.

use std::path::{Path, PathBuf};

use dxspv::unstable::exec::Vulkan;
use dxspv::{
    BindingLayout, BindingShifts, Device, Error, Feature, Features, Options, Register,
    RegisterClass, RootSignature, RootSignatureVersion, Target, Workaround,
};

use crate::batch::{Pattern, Selection, Summary, options_without_keys};
use crate::failure::{Failure, Outcome, tell};
use crate::io::{self, OutputFile};

/// For the commands that read containers without translating them.
#[derive(clap::Args)]
pub struct ChecksumFlag {
    /// Take containers whose checksum is wrong
    #[arg(long)]
    pub ignore_checksum: bool,
}

impl ChecksumFlag {
    pub fn options(&self) -> Options {
        Options::new().with_ignore_checksum(self.ignore_checksum)
    }
}

/// For the commands that work on many shaders.
#[derive(clap::Args)]
pub struct ThreadFlag {
    /// The number of threads, instead of one for each core
    #[arg(short = 'j', long, visible_alias = "jobs", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl ThreadFlag {
    pub fn start(&self) -> Outcome {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into());
        pool.stack_size(16 << 20).build_global().map_err(Failure::new)
    }
}

/// For the commands that search folders.
#[derive(Clone, clap::Args)]
pub struct SelectionFlags {
    /// Search only the files that match a pattern, such as '*.assets' or 'Content/Shaders'
    #[arg(long, value_name = "GLOB")]
    include: Vec<Pattern>,
    /// Pass over the files and folders that match a pattern
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<Pattern>,
}

impl From<SelectionFlags> for Selection {
    fn from(SelectionFlags { include, exclude }: SelectionFlags) -> Self {
        Self { include, exclude }
    }
}

/// For the commands that fill a folder.
#[derive(clap::Args)]
pub struct BatchFlags {
    /// Also print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: ThreadFlag,
}

impl BatchFlags {
    /// Does the work on the threads, and prints its summary.
    pub fn run(&self, work: impl FnOnce() -> Result<Summary, Error>) -> Outcome {
        self.threads.start()?;
        let json = self.json.then(OutputFile::standard_output).transpose()?;
        let summary = work().map_err(Failure::new)?;
        tell(summary.text());
        json.iter().try_for_each(|output| output.write(summary.json()))?;
        if summary.passed() { Ok(()) } else { Err(Failure::Reported) }
    }
}

/// For the commands that translate.
#[derive(clap::Args)]
#[command(next_help_heading = "Translation")]
pub struct OptionFlags {
    /// Read options from a JSON file; the flags below go over it
    #[arg(long, value_name = "FILE")]
    options: Option<PathBuf>,
    /// Place descriptors by a root signature, given as text or in a container
    #[arg(long, value_name = "FILE")]
    root_signature: Option<PathBuf>,
    /// Translate for a device: radv, moltenvk, webgpu, local (this machine's), or a file from `vulkaninfo --json`
    #[arg(long, value_name = "NAME|FILE")]
    device: Option<PathBuf>,
    /// vulkan1.0, vulkan1.1, vulkan1.2, vulkan1.3 (the default) or vulkan1.4
    #[arg(long)]
    target: Option<Target>,
    /// Make one descriptor of each texture and sampler pair
    #[arg(long)]
    combined_samplers: bool,
    /// Set a multisampled texture's sample count, as t3=4; 1 makes it a plain 2D image
    #[arg(long, value_name = "TEXTURE=COUNT", value_parser = parse_sample_count)]
    sample_count: Vec<(Register, u32)>,
    /// Name variables after the HLSL source's resources and semantics
    #[arg(long)]
    names: bool,
    /// Name the entry point, instead of `main`
    #[arg(long, value_name = "NAME")]
    entry_point: Option<String>,
    /// Turn on a workaround, such as zero-shared-memory
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    workaround: Vec<Workaround>,
    /// Use a device feature that is not assumed, such as shaderFloat16
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    with_feature: Vec<Feature>,
    /// Do without a device feature, such as shaderFloatControls2
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    without_feature: Vec<Feature>,
    /// Bind b# at its number plus N, as DXC's -fvk-b-shift; with any shift, the others are 0
    #[arg(long, value_name = "N")]
    b_shift: Option<u32>,
    /// The same for s#
    #[arg(long, value_name = "N")]
    s_shift: Option<u32>,
    /// The same for t#
    #[arg(long, value_name = "N")]
    t_shift: Option<u32>,
    /// The same for u#
    #[arg(long, value_name = "N")]
    u_shift: Option<u32>,
    /// The same for the counter of u#
    #[arg(long, value_name = "N")]
    counter_shift: Option<u32>,
    #[command(flatten)]
    checksum: ChecksumFlag,
}

impl OptionFlags {
    /// The device, the options file over it, and the other flags over both.
    pub fn options(&self) -> Outcome<Options> {
        let mut options = Options::new();
        if let Some(device) = &self.device {
            options = options.with_device(&read_device(device)?);
        }
        if let Some(path) = &self.options {
            let flags = [("device", &self.device), ("root_signature", &self.root_signature)];
            let replaced = Vec::from_iter(flags.iter().filter(|it| it.1.is_some()).map(|it| it.0));
            options = io::parse(path, |text| options_without_keys(options, text, &replaced))?;
        }
        if let Some(target) = self.target {
            options = options.with_target(target);
        }
        if self.combined_samplers {
            options = options.with_combined_samplers(true);
        }
        if self.names {
            options = options.with_debug_names(true);
        }
        if self.checksum.ignore_checksum {
            options = options.with_ignore_checksum(true);
        }
        if let Some(name) = &self.entry_point {
            options = options.with_entry_point(name);
        }
        if let Some(path) = &self.root_signature {
            let signature = io::parse(path, |bytes| match io::is_text(bytes) {
                true => RootSignature::from_text(bytes, RootSignatureVersion::V1_2),
                false => RootSignature::from_bytes(bytes, &options),
            })?;
            options = options.with_root_signature(&signature);
        }
        if let Some(shifts) = self.shifts() {
            options = options.with_layout(BindingLayout::Shifted(shifts));
        }
        for &(texture, count) in &self.sample_count {
            options = options.with_sample_count(texture, count);
        }
        for &workaround in &self.workaround {
            options = options.with_workaround(workaround, true);
        }
        let features = self.with_feature.iter().copied().fold(options.features(), Features::with);
        let kept = features.iter().filter(|feature| !self.without_feature.contains(feature));
        Ok(options.with_features(kept.collect()))
    }

    fn shifts(&self) -> Option<BindingShifts> {
        let classes = [
            (RegisterClass::ConstantBuffer, self.b_shift),
            (RegisterClass::Sampler, self.s_shift),
            (RegisterClass::Resource, self.t_shift),
            (RegisterClass::Uav, self.u_shift),
        ];
        let mut shifts = self.counter_shift.map(|shift| BindingShifts::new().with_counters(shift));
        for (class, shift) in classes {
            if let Some(shift) = shift {
                shifts = Some(shifts.unwrap_or_default().with_class(class, shift));
            }
        }
        shifts
    }
}

/// A built-in name goes before a file, which `./radv` would reach.
fn read_device(path: &Path) -> Outcome<Device> {
    let name = path.to_string_lossy();
    if name.eq_ignore_ascii_case("local") {
        let needs = |reason| Failure::new(format_args!("--device local needs Vulkan: {reason}"));
        return Ok(Vulkan::without_validation().map_err(needs)?.device().clone());
    }
    let is_word = name.chars().all(char::is_alphanumeric);
    match name.parse() {
        Ok(device) => Ok(device),
        Err(error) if is_word && !path.exists() => Err(Failure::Usage(format!(
            "{error} or local, or give a file from `vulkaninfo --json`"
        ))),
        Err(_) => io::parse(path, |text| Device::from_vulkaninfo(text)),
    }
}

fn parse_sample_count(text: &str) -> Result<(Register, u32), String> {
    let (texture, count) = text.split_once('=').ok_or("write it as t3=4")?;
    let texture: Register = texture.parse().map_err(|error| format!("{error}"))?;
    if texture.class() != RegisterClass::Resource {
        return Err(format!("{texture} is no texture; only a t# has a sample count"));
    }
    let count = count.trim().parse().map_err(|_| format!("{count:?} is no sample count"))?;
    Ok((texture, count))
}
