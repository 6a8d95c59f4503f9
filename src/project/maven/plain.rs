//! Reads the modules from POMs that keep to Maven's conventions, which saves one start of Maven.

use std::fs;
use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::files::relative;
use crate::project::jvm::Module;

/// Elements that may move the sources, or change the modules or their encoding.
const UNUSUAL: [&str; 10] = [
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

/// `None` if only Maven can tell.
pub(super) fn modules(root: &Path) -> Option<Vec<Module>> {
    let mut modules = Vec::new();
    (!root.join(".mvn").exists()).then(|| add(root, "", None, &mut modules))??;
    Some(modules)
}

fn add(root: &Path, folder: &str, above: Option<&Module>, modules: &mut Vec<Module>) -> Option<()> {
    let values = values_of(
        &fs::read_to_string(root.join(folder).join("pom.xml")).ok()?,
        &UNUSUAL,
    )?;
    let all = |path: &'static str| {
        values
            .iter()
            .filter(move |(at, _)| at == path)
            .map(|(_, value)| value.as_str())
    };
    let parent = match all("project/parent/artifactId").next() {
        Some(name) => Some(above.filter(|above| above.name == name)?),
        None => None,
    };
    let (name, encoding) = (
        all("project/artifactId").next()?,
        all("project/properties/project.build.sourceEncoding").next(),
    );
    let within = |path: &str| relative(root, Path::new(folder).join(path));
    let module = Module {
        name: name.into(),
        roots: within("src/main/java")
            .filter(|_| all("project/packaging").next() != Some("pom"))
            .into_iter()
            .collect(),
        encoding: encoding
            .map(String::from)
            .or_else(|| parent?.encoding.clone()),
        generated: within("target"),
        output: within("target/classes"),
    };
    let is_computed = [name, encoding.unwrap_or_default()]
        .iter()
        .any(|value| value.contains('$'));
    if is_computed
        || modules
            .iter()
            .any(|known| known.generated == module.generated)
    {
        return None;
    }
    modules.push(module.clone());
    all("project/modules/module")
        .try_for_each(|child| add(root, &within(child)?, Some(&module), modules))
}

/// The name of the module in `folder`.
pub(in crate::project) fn module_name(folder: &Path) -> Option<String> {
    let values = values_of(
        &String::from_utf8_lossy(&fs::read(folder.join("pom.xml")).ok()?),
        &[],
    )?;
    values
        .into_iter()
        .find(|(at, _)| at == "project/artifactId")
        .map(|(_, name)| name)
}

/// Each text with the path of its element. Given `unusual` elements, it gives up at those and at escaped text.
fn values_of(pom: &str, unusual: &[&str]) -> Option<Vec<(String, String)>> {
    let (mut reader, mut path, mut values) = (Reader::from_str(pom), Vec::new(), Vec::new());
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag)
                if unusual.contains(&tag.local_name().as_ref()) =>
            {
                return None;
            }
            Event::Start(tag) => path.push(tag.local_name().as_ref().to_owned()),
            Event::End(_) => drop(path.pop()),
            Event::Text(text) if !text.trim().is_empty() => {
                values.push((path.join("/"), text.trim().to_owned()))
            }
            Event::CData(_) | Event::GeneralRef(_) if path.len() <= 3 && !unusual.is_empty() => {
                return None;
            }
            Event::Eof => return path.is_empty().then_some(values),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(top: &str, core: &str) -> Option<Vec<Module>> {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("lib")).unwrap();
        let top = format!(
            "<project><artifactId>all</artifactId><packaging>pom</packaging><modules><module>lib</module></modules>
             <properties><project.build.sourceEncoding>Cp1252</project.build.sourceEncoding></properties>{top}</project>"
        );
        fs::write(root.path().join("pom.xml"), top).unwrap();
        fs::write(
            root.path().join("lib/pom.xml"),
            format!("<project><artifactId>core</artifactId>{core}</project>"),
        )
        .unwrap();
        modules(root.path())
    }

    #[test]
    fn a_module_inherits_the_encoding_of_its_parent_only() {
        let core = read("", "<parent><artifactId>all</artifactId></parent>")
            .unwrap()
            .pop()
            .unwrap();
        assert_eq!(
            (core.name.as_str(), core.encoding.as_deref()),
            ("core", Some("Cp1252"))
        );
        assert_eq!(Vec::from_iter(core.roots), ["lib/src/main/java"]);
        assert_eq!(read("", "").unwrap()[1].encoding, None);
    }

    #[test]
    fn what_may_move_the_sources_is_left_to_maven() {
        assert_eq!(read("<profiles/>", ""), None);
        assert_eq!(
            read("", "<parent><artifactId>elsewhere</artifactId></parent>"),
            None
        );
        assert_eq!(
            read("", "<build><sourceDirectory>src</sourceDirectory></build>"),
            None
        );
        assert_eq!(
            read(
                "",
                "<properties><project.build.sourceEncoding>${e}</project.build.sourceEncoding></properties>"
            ),
            None
        );
        assert_eq!(read("", "<modules><module>..</module></modules>"), None);
    }
}
