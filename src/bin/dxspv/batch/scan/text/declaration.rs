//! The name that source code gives to some data.

/// From the text that ends where the data starts: a declaration in C, C#, Go, Rust and their like,
/// a key in JSON or YAML, or an XML element's `name`.
pub fn name_before(text: &[u8]) -> Option<String> {
    let text: Vec<u8> = text.iter().copied().filter(|&letter| letter != 0).collect();
    let text = String::from_utf8_lossy(&text);
    let code = text.split(['\n', '\r']).map(|line| line.split("//").next().unwrap_or_default());
    let code = code.collect::<Vec<_>>().join("\n");
    let code = code.trim_end_matches(|it: char| it.is_whitespace() || "\"'`{(\\|".contains(it));
    if code.ends_with('>') {
        let (_, element) = code.rsplit_once(" name=\"")?;
        let (name, rest) = element.split_once('"')?;
        return (!rest.contains("</")).then(|| name.to_owned());
    }
    let declared = match code.strip_suffix(':') {
        Some(key) => key.trim_end_matches(['"', '\'']),
        None => match code.rsplit_once('=') {
            Some((left, value)) if !value.contains([';', ',', '}']) => left,
            // C++ needs no `=`.
            _ => code.ends_with(']').then_some(code)?,
        },
    };
    let mut declared = declared.trim_end().rsplit('\n').next()?.replace("::", " ");
    // Rust has the type after the name, and C the length.
    declared.truncate(declared.find(':').unwrap_or(declared.len()));
    while let Some(bracket) = declared.rfind('[').filter(|_| declared.trim_end().ends_with(']')) {
        declared.truncate(bracket);
    }
    let name = declared.trim_end().rsplit(|it: char| !it.is_alphanumeric() && it != '_').next()?;
    (!name.is_empty()).then(|| name.to_owned())
}
