//! The classes in a compiler's output folder, and what other code can see of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cafebabe::attributes::{AttributeData, AttributeInfo};
use cafebabe::constant_pool::ConstantPoolItem;
use cafebabe::{ClassFile, FieldAccessFlags, MethodAccessFlags, ParseOptions};
use walkdir::WalkDir;

use super::runtime_placement::PACKAGE;

pub(super) struct Class {
    pub file: PathBuf,
    /// Such as `a.b.Outer$Inner`.
    pub name: String,
    /// The folder of its package and the name of its source, such as `a/b/Outer.java`.
    pub source: PathBuf,
    /// It is anonymous, or is declared within a method.
    pub is_local: bool,
    bytes: Vec<u8>,
}

/// By name, without descriptors and the probe runtime. `None` if one can't be read, or doesn't
/// name its source.
pub(super) fn classes_in(folder: &Path) -> Option<Vec<Class>> {
    let mut classes = Vec::new();
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    // A multi-release build has further output folders in `META-INF`.
    let entries = walk.filter_entry(|entry| {
        entry.depth() != 1 || (entry.file_name() != PACKAGE && entry.file_name() != "META-INF")
    });
    for entry in entries {
        let file = entry.ok()?.into_path();
        let name = file.file_name()?.as_encoded_bytes();
        if name.ends_with(b".class") && !name.ends_with(b"-info.class") {
            classes.push(Class::read(file)?);
        }
    }
    Some(classes)
}

impl Class {
    fn read(file: PathBuf) -> Option<Self> {
        let bytes = fs::read(&file).ok()?;
        let class = parse(&bytes)?;
        let mut source = None;
        let mut is_local = false;
        for attribute in &class.attributes {
            match &attribute.data {
                AttributeData::SourceFile(name) => {
                    source = Some(Path::new(&*class.this_class).with_file_name(&**name));
                }
                AttributeData::EnclosingMethod { .. } => is_local = true,
                _ => {}
            }
        }
        let name = class.this_class.replace('/', ".");
        Some(Self {
            file,
            name,
            source: source?,
            is_local,
            bytes,
        })
    }

    /// All that the compilation of another source may depend on: the declarations, with their
    /// constants and annotations. Synthetic members, such as accessors and lambdas, are used only
    /// by classes of the same source.
    pub fn declarations(&self) -> Vec<String> {
        let class = self.parsed();
        let head = (class.access_flags, &class.super_class, &class.interfaces);
        let mut declarations = vec![format!("{} {head:?}", self.name)];
        let mut add = |declaration: String, attributes: &[AttributeInfo]| {
            declarations.push(declaration);
            for attribute in attributes {
                declarations.extend(declared_by(&attribute.data, &class.this_class));
            }
        };

        add(String::new(), &class.attributes);
        for field in &class.fields {
            if !field.access_flags.contains(FieldAccessFlags::SYNTHETIC) {
                let head = (field.access_flags, &field.name, &field.descriptor);
                add(format!("{head:?}"), &field.attributes);
            }
        }
        for method in &class.methods {
            let is_synthetic = method.access_flags.contains(MethodAccessFlags::SYNTHETIC);
            if !is_synthetic && method.name != "<clinit>" {
                let head = (method.access_flags, &method.name, &method.descriptor);
                add(format!("{head:?}"), &method.attributes);
            }
        }
        declarations
    }

    /// The packages of the classes that its code names.
    pub fn used_packages(&self) -> BTreeSet<String> {
        let class = self.parsed();
        let mut descriptors = String::new();
        for item in class.constantpool_iter() {
            match item {
                ConstantPoolItem::ClassInfo(name) if name.starts_with('[') => descriptors += &name,
                ConstantPoolItem::ClassInfo(name) => descriptors += &format!("L{name};"),
                ConstantPoolItem::NameAndType(member) => descriptors += &member.descriptor,
                ConstantPoolItem::MethodType(descriptor) => descriptors += &descriptor,
                _ => {}
            }
        }

        // A descriptor spells a class as in `Ljava/util/List;`.
        let mut packages = BTreeSet::new();
        for part in descriptors.split(';') {
            if let Some((_, name)) = part.split_once('L')
                && let Some((package, _)) = name.rsplit_once('/')
            {
                packages.insert(package.to_owned());
            }
        }
        packages
    }

    fn parsed(&self) -> ClassFile<'_> {
        parse(&self.bytes).expect("it has been parsed before")
    }
}

fn parse(bytes: &[u8]) -> Option<ClassFile<'_>> {
    let mut options = ParseOptions::default();
    options.parse_bytecode(false);
    cafebabe::parse_class_with_options(bytes, &options).ok()
}

/// `None` for an attribute that changes with the bodies of methods.
fn declared_by(attribute: &AttributeData, class_name: &str) -> Option<String> {
    match attribute {
        AttributeData::Code(_)
        | AttributeData::BootstrapMethods(_)
        | AttributeData::NestMembers(_) => None,
        // It lists each nested class that the code names. The class's own entry has its modifiers.
        AttributeData::InnerClasses(entries) => {
            let own = entries
                .iter()
                .find(|it| it.inner_class_info == class_name)?;
            Some(format!("{own:?}"))
        }
        _ => Some(format!("{attribute:?}")),
    }
}
