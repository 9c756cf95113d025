//! Reads the library's imports, and holds them to the layers of `ARCHITECTURE.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// What every layer may use. These use only each other.
const PLUMBING: [&str; 7] = [
    "error",
    "files",
    "hash",
    "interrupt",
    "names",
    "statistics",
    "units",
];

/// The layers that a layer may use.
fn may_use(layer: &str) -> &'static str {
    match layer {
        "work" => "",
        "device" => "work",
        "hardware" | "trace" | "kernel" => "device work",
        "prediction" => "hardware device work",
        "analytic" | "sim" => "prediction hardware device work",
        "input" => "trace kernel device work",
        "runtime" => "hardware kernel device work",
        "study" => "runtime input analytic sim prediction hardware trace kernel device work",
        "report" => "study runtime input analytic sim prediction hardware trace kernel device work",
        "cli" => "report study runtime input sim prediction hardware trace kernel device work",
        _ if PLUMBING.contains(&layer) => "",
        _ => panic!("`{layer}` is in no layer; add it here and to ARCHITECTURE.md"),
    }
}

/// A path from the crate's root, such as `["sim", "l2"]`.
type Name = Vec<String>;

/// One source file, less its tests.
#[derive(Default)]
struct Module {
    children: Vec<String>,
    defined: BTreeSet<String>,
    /// The paths that its `use` items bind to each name, and those that it passes on whole.
    bound: BTreeMap<String, Name>,
    globs: Vec<Name>,
    /// The paths that it uses itself, and does not only pass on.
    used: Vec<Name>,
}

fn is_test(attributes: &[Attribute]) -> bool {
    let lists = attributes
        .iter()
        .filter_map(|one| one.meta.require_list().ok());
    lists
        .into_iter()
        .any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

impl Module {
    fn import(&mut self, tree: &UseTree, mut path: Name, is_used: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path, is_used);
            }
            UseTree::Group(group) => {
                let import = |tree| self.import(tree, path.clone(), is_used);
                return group.items.iter().for_each(import);
            }
            UseTree::Glob(_) => {
                let paths = if is_used {
                    &mut self.used
                } else {
                    &mut self.globs
                };
                return paths.push(path);
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((name != "self").then(|| name.to_string()));
        self.used.extend(is_used.then(|| path.clone()));
        let alias = alias.unwrap_or_else(|| path[path.len() - 1].clone());
        self.bound.insert(alias, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Mod(module) if is_test(&module.attrs) => return,
            Item::Mod(module) if module.content.is_none() => {
                return self.children.push(module.ident.to_string());
            }
            Item::Use(import) => {
                let is_used = matches!(import.vis, Visibility::Inherited);
                return self.import(&import.tree, Vec::new(), is_used);
            }
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.defined.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let steps = path.segments.iter().map(|step| step.ident.to_string());
        self.used.push(steps.collect());
        visit::visit_path(self, path);
    }
}

#[derive(Default)]
struct Library(BTreeMap<Name, Module>);

impl Library {
    fn read(source: &Path) -> Self {
        let (mut library, mut pending) = (Self::default(), vec![Name::new()]);
        while let Some(name) = pending.pop() {
            let stem = source.join(PathBuf::from_iter(&name));
            let files = [
                stem.with_extension("rs"),
                stem.join("mod.rs"),
                stem.join("lib.rs"),
            ];
            let text = files
                .iter()
                .find_map(|file| std::fs::read_to_string(file).ok());
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&text.unwrap()).unwrap());
            let children = module.children.iter().cloned();
            pending.extend(children.map(|child| [name.clone(), vec![child]].concat()));
            library.0.insert(name, module);
        }
        library
    }

    /// The file that defines what a path means in the file `from`; `None` for another crate's.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<Name> {
        let Some((first, rest)) = path.split_first() else {
            return Some(from.to_vec());
        };
        let module = &self.0[from];
        match first.as_str() {
            "crate" => return self.within(&[], rest),
            "self" => return self.within(from, rest),
            "super" => return self.within(&from[..from.len() - 1], rest),
            _ if module.children.contains(first) && !rest.is_empty() => {
                return self.within(&[from, &path[..1]].concat(), rest);
            }
            _ => {}
        }
        let bound = module.bound.get(first).filter(|bound| bound[0] != *first)?;
        self.resolve(from, &[bound, rest].concat())
    }

    /// As `resolve`, for a path that is known to lead into the file `at`.
    fn within(&self, at: &[String], path: &[String]) -> Option<Name> {
        let module = &self.0[at];
        let Some(first) = path.first() else {
            return Some(at.to_vec());
        };
        if module.children.contains(first) {
            return self.within(&[at, &path[..1]].concat(), &path[1..]);
        }
        if module.bound.contains_key(first) || first == "super" {
            return self.resolve(at, path);
        }
        let globbed =
            module
                .globs
                .iter()
                .filter_map(|glob| match module.children.contains(&glob[0]) {
                    true => self.within(at, glob),
                    false => self.resolve(at, glob),
                });
        let mut defining = globbed.filter(|file| self.0[file].defined.contains(first));
        // What no item defines comes from a macro in this file.
        Some(defining.next().unwrap_or(at.to_vec()))
    }

    /// Each file, with the other files that it uses.
    fn arrows(&self) -> BTreeMap<&Name, BTreeSet<Name>> {
        let targets = |(name, module): (&Name, &Module)| {
            let used = module
                .used
                .iter()
                .filter_map(|path| self.resolve(name, path));
            used.filter(|target| target != name).collect()
        };
        self.0.iter().map(|file| (file.0, targets(file))).collect()
    }

    /// A sentence for each arrow between layers that is not allowed, and for each circle.
    fn faults(&self) -> Vec<String> {
        let (arrows, mut faults) = (self.arrows(), Vec::new());
        for (from, targets) in &arrows {
            for to in targets {
                let is_allowed = |(user, used): (&String, &String)| {
                    let mut allowed = may_use(user).split(' ').chain(PLUMBING);
                    user == used || allowed.any(|layer| layer == used)
                };
                let arrow = format!("{} uses {}", from.join("/"), to.join("/"));
                if !from.first().zip(to.first()).is_none_or(is_allowed) {
                    faults.push(format!("{arrow}, which its layer may not"));
                } else if reaches(&arrows, to, from) {
                    faults.push(format!("{arrow}, which leads back to it"));
                }
            }
        }
        faults
    }
}

fn reaches(arrows: &BTreeMap<&Name, BTreeSet<Name>>, from: &Name, goal: &Name) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
    while let Some(file) = pending.pop() {
        pending.extend(arrows[file].iter().filter(|&next| seen.insert(next)));
    }
    seen.contains(goal)
}

#[test]
fn imports_go_down_the_layers_and_never_round() {
    let faults = Library::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).faults();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_forbidden_arrow_and_a_circle_are_found_through_re_exports() {
    let source = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("lib.rs", "mod analytic; mod sim; pub use analytic::Timing;"),
        ("analytic.rs", "pub struct Timing;"),
        (
            "sim/mod.rs",
            "mod l1; mod l2; pub use l1::*; fn run(_: crate::Timing) {}",
        ),
        ("sim/l1.rs", "use super::l2::{self}; pub struct L1(l2::L2);"),
        (
            "sim/l2.rs",
            "pub struct L2(super::L1); #[cfg(test)] mod tests { use crate::Timing; }",
        ),
    ] {
        let path = source.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    assert_eq!(
        Library::read(source.path()).faults(),
        [
            "sim uses analytic, which its layer may not",
            "sim/l1 uses sim/l2, which leads back to it",
            "sim/l2 uses sim/l1, which leads back to it",
        ]
    );
}
