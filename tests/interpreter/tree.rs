//! A listing as a tree, from which parts can be cut to shrink a failure.

#[derive(Clone, Debug)]
pub enum Node {
    /// One or more instructions that stand or fall together.
    Line(String),
    /// A construct: each of its fixed texts is followed by a block.
    Nest(Vec<(String, Vec<Node>)>),
}

pub fn listing(block: &[Node]) -> String {
    let text = |node: &Node| match node {
        Node::Line(line) => format!("{line}\n"),
        Node::Nest(parts) => {
            parts.iter().map(|(head, block)| format!("{head}\n{}", listing(block))).collect()
        }
    };
    block.iter().map(text).collect()
}

/// Every block that is one step smaller: without a node, or with a part of a construct in its place.
fn reductions(block: &[Node]) -> Vec<Vec<Node>> {
    let mut all = Vec::new();
    for (at, node) in block.iter().enumerate() {
        let replaced = |nodes: &[Node]| [&block[..at], nodes, &block[at + 1..]].concat();
        all.push(replaced(&[]));
        let Node::Nest(parts) = node else { continue };
        for (part, (_, inner)) in
            parts.iter().enumerate().filter(|(_, (_, inner))| !inner.is_empty())
        {
            all.push(replaced(inner));
            for smaller in reductions(inner) {
                let mut parts = parts.clone();
                parts[part].1 = smaller;
                all.push(replaced(&[Node::Nest(parts)]));
            }
        }
    }
    all
}

/// Cuts until no further cut leaves a listing that `still_fails`.
pub fn shrink(mut block: Vec<Node>, mut still_fails: impl FnMut(&str) -> bool) -> Vec<Node> {
    // Going on from the last success spares most retries of cuts that were just refused.
    let mut start = 0;
    loop {
        let mut smaller = reductions(&block);
        let mut order = (start..smaller.len()).chain(0..start.min(smaller.len()));
        let Some(found) = order.find(|&at| still_fails(&listing(&smaller[at]))) else {
            return block;
        };
        (block, start) = (smaller.swap_remove(found), found);
    }
}
