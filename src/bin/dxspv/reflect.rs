//! `dxspv reflect`: a shader's interface, for people or as JSON.

use std::path::PathBuf;

use dxspv::unstable::json_with_layouts;
use dxspv::{
    Binding, ClassLinkage, ConstantBuffer, Limit, Member, MemberClass, PushConstantSource,
    Reflection, Shader, Statistic, Translator, Varying,
};

use crate::batch::{printable, printable_json};
use crate::failure::Outcome;
use crate::flags::OptionFlags;
use crate::io;
use crate::shader_file::with_shader;

const EXAMPLES: &str = "\
Examples:
  dxspv reflect shader.cso --names
  dxspv reflect shader.cso --json --options host.json | jq .bindings";

/// Show a shader's bindings, signatures, constant buffer layouts and needed Vulkan features and limits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A DXBC container, a listing in fxc's syntax, or any file that holds one shader
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: OptionFlags,
}

pub fn run(Arguments { input, json, flags }: Arguments) -> Outcome {
    let options = flags.options()?;
    let (reflection, shader, linkage) = with_shader(&input, |dxbc| {
        let shader = Shader::decode(dxbc, &options)?;
        Ok((Translator::new().reflect(&shader, &options)?, shader, ClassLinkage::decode(dxbc)))
    })?;
    let buffers = shader.constant_buffers().inspect_err(|error| log::warn!("no layouts: {error}"));
    let (buffers, statistics) = (buffers.unwrap_or_default(), Vec::from_iter(shader.statistics()));
    let linkage = linkage.inspect_err(|error| log::warn!("no class linkage: {error}"));
    let linkage = linkage.unwrap_or_default();
    io::print(if json {
        let text = json_with_layouts(&reflection, &buffers, &statistics, &linkage);
        printable_json(&text).into_owned() + "\n"
    } else {
        describe(&reflection)
            + &describe_linkage(&linkage)
            + &describe_layouts(&buffers, &statistics)
    })
}

type Row = Vec<String>;

fn describe(reflection: &Reflection) -> String {
    let (major, minor) = reflection.shader_model();
    let pushed = reflection.push_constants().iter().map(|range| {
        let source = match range.source() {
            PushConstantSource::ConstantBuffer(register) => register.to_string(),
            PushConstantSource::RasterizerSamples => "rasterizer sample count".to_owned(),
            PushConstantSource::HostValue => "host value".to_owned(),
            PushConstantSource::Address(buffer) => format!("address of {buffer}"),
            PushConstantSource::HeapSize => "heap size".to_owned(),
            _ => "descriptor offset".to_owned(),
        };
        vec![source, format!("offset {}", range.offset()), format!("{} bytes", range.size())]
    });
    let single = |text: &str| vec![text.to_owned()];
    let limit = |(limit, need): (Limit, i64)| vec![limit.to_string(), need.to_string()];
    let sections = [
        ("Stage", stage_rows(reflection)),
        ("Bindings", reflection.bindings().iter().map(binding_row).collect()),
        ("By address", reflection.addressed_buffers().iter().map(address_row).collect()),
        ("Push constants", pushed.collect()),
        ("Inputs", reflection.inputs().iter().map(|input| varying_row('v', input)).collect()),
        ("Outputs", reflection.outputs().iter().map(|output| varying_row('o', output)).collect()),
        ("Features", reflection.features().iter().map(|feature| single(feature.name())).collect()),
        ("Extensions", reflection.extensions().into_iter().map(single).collect()),
        ("Limits", reflection.limits().into_iter().map(limit).collect()),
        ("Warnings", reflection.warnings().map(single).collect()),
    ];
    let mut text = format!("{}_{major}_{minor}\n", reflection.stage());
    for (title, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        text += &format!("\n{title}\n{}", table(rows));
    }
    text
}

fn describe_linkage(linkage: &ClassLinkage) -> String {
    let class = |index: usize| linkage.classes()[index].name();
    let classes = linkage.classes().iter().map(|it| {
        let room =
            [("vectors", it.vectors()), ("textures", it.textures()), ("samplers", it.samplers())];
        let room = room.map(|(what, count)| format!("{what} {count}"));
        [it.name().to_owned()].into_iter().chain(room).collect()
    });
    let variables = linkage.variables().iter().map(|it| {
        let length = if it.elements() > 1 { format!("[{}]", it.elements()) } else { String::new() };
        let places = [
            ("b", it.constant_buffer()),
            ("vector ", it.offset()),
            ("t", it.first_texture()),
            ("s", it.first_sampler()),
        ];
        let places =
            places.map(|(what, at)| at.map(|at| format!("{what}{at}")).unwrap_or_default());
        [it.name().to_owned(), format!("{}{length}", class(it.class()))]
            .into_iter()
            .chain(places)
            .collect()
    });
    let interfaces = linkage.interfaces().iter().map(|it| {
        let tables = it.function_tables().iter().map(|it| format!("{} ft{}", class(it.0), it.1));
        let slots = format!("fp{}[{}]", it.slots().start, it.slots().len());
        vec![slots, it.name().unwrap_or_default().to_owned(), Vec::from_iter(tables).join(", ")]
    });
    let sections: [(_, Vec<Row>); 3] = [
        ("Classes", classes.collect()),
        ("Class instances", variables.collect()),
        ("Interfaces", interfaces.collect()),
    ];
    let filled = sections.iter().filter(|(_, rows)| !rows.is_empty());
    filled.map(|(title, rows)| format!("\n{title}\n{}", table(rows))).collect()
}

fn describe_layouts(buffers: &[ConstantBuffer], statistics: &[(Statistic, u32)]) -> String {
    let mut text = String::new();
    for buffer in buffers {
        let place = buffer.register().map(|register| format!(", {register}")).unwrap_or_default();
        let (kind, name, size) = (buffer.kind().name(), printable(buffer.name()), buffer.size());
        text += &format!("\nLayout of {kind} {name}{place}, size {size}\n");
        let mut rows = Vec::new();
        member_rows(buffer.members(), 0, 0, &mut rows);
        text.extend((!rows.is_empty()).then(|| table(&rows)));
    }
    let counts = statistics.iter().filter(|(_, count)| *count > 0);
    let rows: Vec<_> =
        counts.map(|(what, count)| vec![what.to_string(), count.to_string()]).collect();
    text.extend((!rows.is_empty()).then(|| format!("\nStatistics\n{}", table(&rows))));
    text
}

/// Offsets count from the buffer's start, as in a listing.
fn member_rows(members: &[Member], start: u32, depth: usize, rows: &mut Vec<Row>) {
    for member in members {
        let offset = start.wrapping_add(member.offset());
        let order = if member.class() == MemberClass::RowMajorMatrix { "row_major " } else { "" };
        let length = Some(member.elements()).filter(|&length| length > 0);
        let length = length.map(|length| format!("[{length}]")).unwrap_or_default();
        rows.push(vec![
            format!("{}{}", "  ".repeat(depth), member.name()),
            format!("{order}{}{length}", member.type_name()),
            format!("offset {offset}"),
            member.size().map(|size| format!("size {size}")).unwrap_or_default(),
            if member.is_used() || depth > 0 { "" } else { "unused" }.to_owned(),
        ]);
        member_rows(member.members(), offset, depth + 1, rows);
    }
}

fn table(rows: &[Row]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
    let line = |row: &Row| {
        let cells = row.iter().zip(&widths).filter(|&(_, &width)| width > 0);
        let line: String = cells.map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("{}\n", printable(line.trim_end()))
    };
    rows.iter().map(line).collect()
}

fn stage_rows(reflection: &Reflection) -> Vec<Row> {
    let number = |value: Option<u32>| value.map(|value| value.to_string());
    let nonzero = |value: u32| number((value != 0).then_some(value));
    let group = reflection.thread_group_size().map(|[x, y, z]| format!("{x} x {y} x {z}"));
    let gather = reflection.gather_offset_range().map(|(least, most)| format!("{least} to {most}"));
    let facts = [
        ("thread group", group),
        ("shared memory bytes", nonzero(reflection.shared_memory_bytes())),
        ("input primitive", reflection.input_primitive().map(|value| value.name().into())),
        ("output topology", reflection.output_topology().map(|value| value.name().into())),
        ("input control points", number(reflection.input_control_points())),
        ("output control points", number(reflection.output_control_points())),
        ("domain", reflection.tess_domain().map(|value| value.name().into())),
        ("partitioning", reflection.tess_partitioning().map(|value| value.name().into())),
        ("tessellator output", reflection.tess_primitive().map(|value| value.name().into())),
        ("interface slots", nonzero(reflection.interface_slots())),
        ("runs", reflection.runs_per_sample().then(|| "for each sample".into())),
        (
            "alpha to coverage",
            reflection.disables_alpha_to_coverage().then(|| "must be off".into()),
        ),
        ("sample count's specialization id", number(reflection.rasterizer_samples_id())),
        ("gather offsets", gather),
    ];
    facts.into_iter().filter_map(|(what, value)| Some(vec![what.to_owned(), value?])).collect()
}

fn binding_row(binding: &Binding) -> Row {
    let count = match binding.descriptor_count() {
        Some(1) => String::new(),
        Some(count) => format!("[{count}]"),
        None => "[]".to_owned(),
    };
    let shape = [
        binding.image().map(|image| image.to_string()),
        binding.is_demoted().then(|| "demoted".to_owned()),
        binding.stride().map(|stride| format!("stride {stride}")),
        binding.size().map(|size| format!("{size} bytes")),
        binding.offset_table().map(|(set, at)| format!("offsets in set {set} binding {at}")),
    ];
    vec![
        binding.source().to_string(),
        format!("set {}", binding.set()),
        format!("binding {}", binding.binding()),
        format!("{}{count}", binding.descriptor_type()),
        shape.into_iter().flatten().collect::<Vec<_>>().join(", "),
        binding.uses().map(|usage| usage.name()).collect::<Vec<_>>().join(", "),
        binding.name().unwrap_or_default().to_owned(),
    ]
}

fn address_row(buffer: &Binding) -> Row {
    let place = match buffer.pushed_address() {
        Some(offset) => format!("pushed at offset {offset}"),
        None => format!("table in set {} binding {}", buffer.set(), buffer.binding()),
    };
    let mut row = binding_row(buffer);
    row.splice(1..4, [place]);
    row
}

fn varying_row(letter: char, varying: &Varying) -> Row {
    let mask = dxspv::unstable::mask_letters(varying.mask());
    let register = varying.register().map(|register| format!("{letter}{register}.{mask}"));
    let semantic = match varying.semantic() {
        "" => String::new(),
        name => format!("{name}{}", varying.semantic_index()),
    };
    let nonzero = |what: &str, value: u32| (value != 0).then(|| format!("{what} {value}"));
    let place = [
        varying.built_in().map(|built_in| built_in.name().to_owned()),
        varying.location().map(|location| format!("location {location}")),
        nonzero("component", varying.component()),
        nonzero("blend index", varying.blend_index()),
        nonzero("stream", varying.stream()),
        varying.is_patch().then(|| "patch".to_owned()),
        varying.capture().map(|at| format!("buffer {} offset {}", at.buffer(), at.offset())),
    ];
    vec![
        register.unwrap_or_default(),
        semantic,
        varying.component_type().to_string(),
        place.into_iter().flatten().collect::<Vec<_>>().join(", "),
    ]
}
