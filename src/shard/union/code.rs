//! The files, elements, cases and sites of two builds.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::Hash;
use std::mem;

use crate::coverage::{
    Case, Elements, Engine, Guard, MeasuredFile, Measurement, Point, Presence, Site, Slots, Variant,
};

/// `variants` are of the same rules as those of `whole`.
pub(super) fn add_code(whole: &mut Measurement, files: Vec<MeasuredFile>, variants: Vec<Variant>) {
    let paths = whole.files.iter().chain(&files).map(|it| it.path.clone());
    let paths = Vec::from_iter(paths.collect::<BTreeSet<String>>());
    let mut known = Aligned::new(
        mem::take(&mut whole.files),
        mem::take(&mut whole.variants),
        &paths,
    );
    let mut added = Aligned::new(files, variants, &paths);

    for (variant, other) in known.variants.iter_mut().zip(&mut added.variants) {
        let rewritten = variant.files.keys().chain(other.files.keys());
        for file in rewritten.copied().collect::<BTreeSet<usize>>() {
            let mut elements = take_elements(variant, &known.files, file);
            add_elements(&mut elements, take_elements(other, &added.files, file));
            variant.files.insert(file, elements);
        }
        add_sites(&mut variant.sites, mem::take(&mut other.sites));
        if other.engine == Engine::Rerun {
            variant.engine = Engine::Rerun;
        }
    }
    whole.variants = known.variants;

    for pair in known.files.into_iter().zip(added.files) {
        whole.files.extend(match pair {
            (Some(file), Some(other)) => Some(united_file(file, other)),
            (file, other) => file.or(other),
        });
    }
}

/// One build's code, with each file at the index that it has in the union.
struct Aligned {
    files: Vec<Option<MeasuredFile>>,
    variants: Vec<Variant>,
}

impl Aligned {
    fn new(files: Vec<MeasuredFile>, mut variants: Vec<Variant>, paths: &[String]) -> Self {
        let mut aligned = vec![None; paths.len()];
        let mut new_indices = Vec::new();
        for file in files {
            let index = paths.partition_point(|path| *path < file.path);
            aligned[index] = Some(file);
            new_indices.push(index);
        }
        for variant in &mut variants {
            for (file, elements) in mem::take(&mut variant.files) {
                variant.files.insert(new_indices[file], elements);
            }
            for site in &mut variant.sites {
                site.file = new_indices[site.file];
            }
        }
        Self {
            files: aligned,
            variants,
        }
    }
}

/// A file that the rule left alone counts as in the original.
fn take_elements(variant: &mut Variant, files: &[Option<MeasuredFile>], file: usize) -> Elements {
    let as_written = || Some(files[file].as_ref()?.elements.clone());
    let rewritten = variant.files.remove(&file);
    rewritten.or_else(as_written).unwrap_or_default()
}

fn united_file(mut file: MeasuredFile, other: MeasuredFile) -> MeasuredFile {
    unite(
        &mut file.functions,
        other.functions,
        |it| it.place,
        |_, _| {},
    );
    file.functions.sort_by_key(|function| function.place.start);
    add_elements(&mut file.elements, other.elements);
    if let (Some(cases), Some(more)) = (&mut file.cases, other.cases) {
        add_cases(cases, more);
    }
    file
}

/// Joins each of `more` with the known item of the same key, or else adds it. The copies that a
/// rule makes share a key, and stand in the same order in both builds.
fn unite<Item, Key: Hash + Eq>(
    known: &mut Vec<Item>,
    more: Vec<Item>,
    key: impl Fn(&Item) -> Key,
    join: impl Fn(&mut Item, Item),
) {
    let mut unjoined: HashMap<Key, VecDeque<usize>> = HashMap::new();
    for (index, item) in known.iter().enumerate() {
        unjoined.entry(key(item)).or_default().push_back(index);
    }
    for item in more {
        match unjoined.get_mut(&key(&item)).and_then(VecDeque::pop_front) {
            Some(index) => join(&mut known[index], item),
            None => known.push(item),
        }
    }
}

fn add_slots(known: &mut Slots, more: Slots) {
    known.0.extend(more.0);
}

fn add_elements(known: &mut Elements, more: Elements) {
    add_points(&mut known.statements, more.statements);
    add_points(&mut known.arms, more.arms);
    let key = |guard: &Guard| (guard.place, guard.conditions.clone());
    unite(&mut known.guards, more.guards, key, |guard, other| {
        unite(
            &mut guard.vectors,
            other.vectors,
            |vector| (vector.evaluated, vector.values),
            |vector, other| add_slots(&mut vector.slots, other.slots),
        );
    });
    known.guards.sort_by_key(|guard| guard.place.start);
}

fn add_points(known: &mut Vec<Point>, more: Vec<Point>) {
    let join = |point: &mut Point, other: Point| add_slots(&mut point.slots, other.slots);
    unite(known, more, |point| point.place, join);
    known.sort_by_key(|point| point.place.start);
}

fn add_sites(known: &mut Vec<Site>, more: Vec<Site>) {
    let join = |site: &mut Site, other: Site| add_cases(&mut site.cases, other.cases);
    unite(known, more, |site| (site.file, site.place), join);
    known.sort_by_key(|site| (site.file, site.place.start));
}

fn add_cases(known: &mut Vec<Case>, more: Vec<Case>) {
    unite(known, more, |it| (it.place, it.kind.clone()), join_cases);
    known.sort_by_key(|case| case.place.start);
}

fn join_cases(case: &mut Case, other: Case) {
    add_slots(&mut case.tried, other.tried);
    add_slots(&mut case.reached, other.reached);
    for (slots, more) in case.plainly.iter_mut().zip(other.plainly) {
        add_slots(slots, more);
    }
    match (&mut case.presence, other.presence) {
        (Presence::Unless(slots), Presence::Unless(more))
        | (Presence::If(slots), Presence::If(more)) => add_slots(slots, more),
        _ => case.presence = Presence::Certain,
    }
    if other.doubt.is_none() {
        case.doubt = None;
    }
}
