//! Reads the modules from POMs that keep to Maven's conventions, which saves one start of Maven.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::files::relative;
use crate::project::jvm::Module;

/// Elements that may move the sources, or change the modules or their encoding.
const UNUSUAL_ELEMENTS: [&str; 10] = [
    "profiles",
    "subprojects",
    "sources",
    "sourceDirectory",
    "compileSourceRoots",
    "directory",
    "outputDirectory",
    "encoding",
    "extensions",
    "relativePath",
];
/// How deep the elements lie that are read here.
const DEEPEST_READ: usize = 3;

/// `None` if only Maven can tell.
pub(super) fn modules(root: &Path) -> Option<Vec<Module>> {
    if root.join(".mvn").exists() {
        return None;
    }
    let mut modules = Vec::new();
    add_modules(root, "", None, &mut modules)?;
    Some(modules)
}

/// The name of the module in `folder`.
pub(in crate::project) fn module_name(folder: &Path) -> Option<String> {
    let pom = Pom::read(folder)?;
    pom.first("project/artifactId").map(String::from)
}

/// Adds the module in `folder`, which `aggregator` lists, and those that it lists in turn.
fn add_modules(
    root: &Path,
    folder: &str,
    aggregator: Option<&Module>,
    modules: &mut Vec<Module>,
) -> Option<()> {
    let pom = Pom::read(&root.join(folder))?;
    let name = pom.first("project/artifactId")?;
    let mut encoding = pom.first("project/properties/project.build.sourceEncoding");
    if let Some(parent_name) = pom.first("project/parent/artifactId") {
        let parent = aggregator.filter(|aggregator| aggregator.name == parent_name)?;
        encoding = encoding.or(parent.encoding.as_deref());
    }
    let uses_property = name.contains('$') || encoding.is_some_and(|it| it.contains('$'));
    if pom.is_unusual || uses_property {
        return None;
    }

    let folder = Path::new(folder);
    let mut source_folders = BTreeSet::new();
    if pom.first("project/packaging") != Some("pom") {
        source_folders.extend(relative(root, folder.join("src/main/java")));
    }
    let module = Module {
        name: name.into(),
        alias: None,
        source_folders,
        encoding: encoding.map(String::from),
        build_folder: relative(root, folder.join("target")),
        classes_folder: relative(root, folder.join("target/classes")),
    };
    // The modules list each other in a circle.
    if modules.contains(&module) {
        return None;
    }

    modules.push(module.clone());
    for child in pom.all("project/modules/module") {
        let child_folder = relative(root, folder.join(child))?;
        add_modules(root, &child_folder, Some(&module), modules)?;
    }
    Some(())
}

#[derive(Default)]
struct Pom {
    texts: Vec<ElementText>,
    /// It has one of the [`UNUSUAL_ELEMENTS`], or escaped text where it matters.
    is_unusual: bool,
}

struct ElementText {
    /// As in `project/parent/artifactId`.
    path: String,
    text: String,
}

impl Pom {
    /// `None` if there is none, or if it isn't well-formed.
    fn read(folder: &Path) -> Option<Self> {
        let bytes = fs::read(folder.join("pom.xml")).ok()?;
        let xml = String::from_utf8_lossy(&bytes);
        let mut reader = Reader::from_str(&xml);
        reader.config_mut().expand_empty_elements = true;

        let mut pom = Self::default();
        let mut path = Vec::new();
        loop {
            match reader.read_event().ok()? {
                Event::Start(tag) => {
                    pom.is_unusual |= UNUSUAL_ELEMENTS.contains(&tag.local_name().as_ref());
                    path.push(tag.local_name().as_ref().to_owned());
                }
                Event::End(_) => {
                    path.pop();
                }
                Event::Text(text) if !text.trim().is_empty() => pom.texts.push(ElementText {
                    path: path.join("/"),
                    text: text.trim().to_owned(),
                }),
                Event::CData(_) | Event::GeneralRef(_) => {
                    pom.is_unusual |= path.len() <= DEEPEST_READ;
                }
                Event::Eof => return path.is_empty().then_some(pom),
                _ => {}
            }
        }
    }

    fn all(&self, path: &'static str) -> impl Iterator<Item = &str> {
        let elements = self.texts.iter().filter(move |it| it.path == path);
        elements.map(|element| element.text.as_str())
    }

    fn first(&self, path: &'static str) -> Option<&str> {
        self.all(path).next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The modules of a project `all` that lists a module `core`, with more XML in each.
    fn read(in_all: &str, in_core: &str) -> Option<Vec<Module>> {
        let root = tempfile::tempdir().unwrap();
        let all = format!(
            "<project><artifactId>all</artifactId><packaging>pom</packaging>
             <modules><module>lib</module></modules>{}{in_all}</project>",
            encoding("Cp1252")
        );
        let core = format!("<project><artifactId>core</artifactId>{in_core}</project>");
        fs::create_dir(root.path().join("lib")).unwrap();
        fs::write(root.path().join("pom.xml"), all).unwrap();
        fs::write(root.path().join("lib/pom.xml"), core).unwrap();
        modules(root.path())
    }

    fn encoding(name: &str) -> String {
        let key = "project.build.sourceEncoding";
        format!("<properties><{key}>{name}</{key}></properties>")
    }

    #[test]
    fn a_module_inherits_the_encoding_of_its_parent_only() {
        let modules = read("", "<parent><artifactId>all</artifactId></parent>").unwrap();
        let core = &modules[1];
        assert_eq!(core.name, "core");
        assert_eq!(core.encoding.as_deref(), Some("Cp1252"));
        assert_eq!(Vec::from_iter(&core.source_folders), ["lib/src/main/java"]);

        assert_eq!(read("", "").unwrap()[1].encoding, None);
    }

    #[test]
    fn what_may_move_the_sources_is_left_to_maven() {
        assert_eq!(read("<profiles/>", ""), None);
        for in_core in [
            "<parent><artifactId>elsewhere</artifactId></parent>",
            "<build><sourceDirectory>src</sourceDirectory></build>",
            "<modules><module>..</module></modules>",
            &encoding("${e}"),
        ] {
            assert_eq!(read("", in_core), None, "{in_core}");
        }
    }
}
