//! A module as text that has no id numbers, so that a small change gives a small difference.
//!
//! Constants and simple types are spelled out where they are used, and decorations follow what they
//! decorate. Every other id is named after its interface or its opcode, and counted within that name.

use std::collections::HashMap;

use dxspv::unstable::spirv_text;

/// An instruction in `spirv-dis`'s words.
struct Line<'a> {
    id: Option<&'a str>,
    opcode: &'a str,
    /// With the result's type first, if it has one.
    operands: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn parse(line: &'a str) -> Self {
        let (id, rest) = line.split_once(" = ").map_or((None, line), |(id, rest)| (Some(id), rest));
        let mut words = rest.split(' ');
        let opcode = words.next().unwrap().strip_prefix("Op").unwrap();
        Self { id, opcode, operands: words.collect() }
    }

    fn is_decoration(&self) -> bool {
        matches!(self.opcode, "Decorate" | "MemberDecorate" | "Name" | "MemberName")
    }
}

#[derive(Default)]
struct Names<'a> {
    by_id: HashMap<&'a str, String>,
    uses_of_stem: HashMap<String, usize>,
    decorations: HashMap<&'a str, Vec<String>>,
}

impl<'a> Names<'a> {
    /// The name of an id. Any other word stays.
    fn of(&self, word: &'a str) -> &str {
        if word.starts_with('%') { &self.by_id[word] } else { word }
    }

    fn list(&self, words: &[&'a str], separator: &str) -> String {
        words.iter().map(|word| self.of(word)).collect::<Vec<_>>().join(separator)
    }

    fn note_decoration(&mut self, line: &Line<'a>) {
        let words = line.operands[1..].join(" ");
        let text = match line.opcode {
            "Decorate" => words,
            "Name" => format!("Name {words}"),
            _ => format!("member {words}"),
        };
        self.decorations.entry(line.operands[0]).or_default().push(text);
    }

    /// The whole definition of a constant or a simple type.
    fn spelled_out(&self, line: &Line<'a>) -> Option<String> {
        Some(match (line.opcode, &line.operands[..]) {
            ("TypeVoid" | "TypeBool" | "TypeSampler", _) => line.opcode[4..].to_lowercase(),
            ("TypeInt", [bits, "0"]) => format!("u{bits}"),
            ("TypeInt", [bits, _]) => format!("i{bits}"),
            ("TypeFloat", [bits]) => format!("f{bits}"),
            ("TypeVector", [lane, count]) => format!("{}x{count}", self.of(lane)),
            ("TypeArray", [item, length]) => format!("[{};{}]", self.of(item), self.of(length)),
            ("TypeRuntimeArray", [item]) => format!("[{}]", self.of(item)),
            ("TypeStruct", members) => format!("{{{}}}", self.list(members, ",")),
            ("TypePointer", [class, item]) => format!("{class}<{}>", self.of(item)),
            ("TypeSampledImage", [image]) => format!("sampled<{}>", self.of(image)),
            ("TypeFunction", [result, parameters @ ..]) => {
                format!("fn({})->{}", self.list(parameters, ","), self.of(result))
            }
            ("ConstantTrue" | "ConstantFalse", _) => line.opcode[8..].to_lowercase(),
            ("ConstantNull", [kind]) => format!("null<{}>", self.of(kind)),
            ("ConstantComposite", [_, parts @ ..]) => format!("({})", self.list(parts, ",")),
            ("Constant", [kind, value]) => match self.of(kind) {
                "u32" => {
                    let bits: u32 = value.parse().unwrap();
                    if bits > 0xffff { format!("{bits:#x}") } else { bits.to_string() }
                }
                "f32" => value.to_string(),
                kind => format!("{value}_{kind}"),
            },
            _ => return None,
        })
    }

    /// A variable is named after its place in the interface.
    fn variable_stem(&self, id: &str, class: &str) -> String {
        let decorations = self.decorations.get(id).map_or(&[][..], Vec::as_slice);
        let find = |name| decorations.iter().find_map(|text| text.strip_prefix(name));
        if let Some(built_in) = find("BuiltIn ") {
            format!("{class}_{built_in}")
        } else if let Some(location) = find("Location ") {
            format!("{class}{location}")
        } else if let (Some(set), Some(binding)) = (find("DescriptorSet "), find("Binding ")) {
            format!("set{set}_binding{binding}")
        } else {
            class.to_owned()
        }
    }

    fn numbered(&mut self, id: &str, line: &Line<'a>) -> String {
        let stem = match line.opcode {
            "Variable" => self.variable_stem(id, line.operands[1]),
            "ExtInst" => line.operands[2].to_owned(),
            "ExtInstImport" => "import".to_owned(),
            "Function" => "function".to_owned(),
            "AccessChain" => "Pointer".to_owned(),
            opcode => opcode.trim_start_matches("Type").trim_start_matches("Composite").to_owned(),
        };
        let uses = self.uses_of_stem.entry(stem.clone()).or_default();
        *uses += 1;
        if *uses == 1 { format!("%{stem}") } else { format!("%{stem}.{uses}") }
    }
}

pub fn text(words: &[u32]) -> String {
    let disassembly = spirv_text(words).unwrap();
    let lines = disassembly.lines().filter(|line| !line.starts_with(';')).map(Line::parse);
    let (decorations, mut lines): (Vec<_>, Vec<_>) = lines.partition(Line::is_decoration);
    let mut names = Names::default();
    decorations.iter().for_each(|line| names.note_decoration(line));

    let all_lines = lines.len();
    lines.retain(|line| {
        let Some(id) = line.id else { return true };
        let spelled = names.spelled_out(line).filter(|_| !names.decorations.contains_key(id));
        let needs_a_line = spelled.is_none();
        let name = spelled.unwrap_or_else(|| names.numbered(id, line));
        names.by_id.insert(id, name);
        needs_a_line
    });

    let [_, minor, major, _] = words[1].to_le_bytes();
    let hidden = all_lines - lines.len();
    let mut text = format!("; SPIR-V {major}.{minor}, {hidden} types and constants in place\n");
    let mut is_in_function = false;
    for line in &lines {
        is_in_function |= line.opcode == "Function";
        text += match line.opcode {
            "Function" => "\n",
            "Label" | "FunctionEnd" => "",
            _ if is_in_function => "    ",
            _ => "",
        };
        if let Some(id) = line.id {
            text += &format!("{} = ", names.of(id));
        }
        text += format!("Op{} {}", line.opcode, names.list(&line.operands, " ")).trim_end();
        if let Some(decorations) = line.id.and_then(|id| names.decorations.get(id)) {
            text += &format!("  ; {}", decorations.join(", "));
        }
        text += "\n";
    }
    text
}
