use super::*;
use crate::project::jvm::ids::class_of;

const THREADS: Allowance = Allowance {
    jvms: 4,
    parts_classes: false,
    parts_methods: true,
    is_builds_own: false,
};

/// A test that may run beside any other, but for what `change` says.
fn test(id: &str, change: impl Fn(&mut ListedTest)) -> ListedTest {
    let mut test = ListedTest::new(id);
    test.turn.clear();
    test.leaves_class = true;
    change(&mut test);
    test
}

fn free(id: &str) -> ListedTest {
    test(id, |_| {})
}

/// What each JVM runs, as in `A#a | A#b, then B#c`. Each test took `seconds`, or else a minute.
fn schedule(tests: Vec<ListedTest>, allowance: Allowance, seconds: &[(&str, f64)]) -> String {
    let mut forking = Forking::default();
    let mut groups: BTreeMap<String, TestGroup> = BTreeMap::new();
    for test in tests {
        let recorded = seconds.iter().find(|(id, _)| test.id.starts_with(id));
        let recorded = recorded.map_or(60.0, |(_, seconds)| *seconds);
        forking
            .recorded_seconds
            .insert(format!(":{}", test.id), recorded);
        let class = class_of(&test.id).to_owned();
        let group = groups.entry(class.clone()).or_default();
        group.starting_class = class;
        group.tests.push(test);
    }
    let (classes, groups): (Vec<String>, Vec<TestGroup>) = groups.into_iter().unzip();

    let ids_of = |assignment: &Assignment| {
        let mut ids: Vec<String> = groups.iter().flat_map(TestGroup::ids).cloned().collect();
        ids.retain(|id| assignment.classes.iter().any(|it| it == class_of(id)));
        ids.retain(|id| !assignment.skipped_ids.contains(id));
        ids.join(" ")
    };
    let launch = JvmLaunch::default();
    let stages = stages(&launch, &classes, &groups, allowance, &forking);
    let jvms_of = |stage: &Stage| Vec::from_iter(stage.iter().map(ids_of)).join(" | ");
    Vec::from_iter(stages.iter().map(jvms_of)).join(", then ")
}

#[test]
fn only_slow_classes_are_parted_and_quick_tests_get_one_jvm() {
    let tests = || ["A#a", "A#b", "B#a", "B#b"].map(free).into();
    let quick_b = [("B", 5.0)];
    assert_eq!(schedule(tests(), THREADS, &quick_b), "A#a | A#b | B#a B#b");
    assert_eq!(schedule(tests(), THREADS, &[("", 0.05)]), "A#a A#b B#a B#b");
    assert_eq!(schedule(Vec::new(), THREADS, &[]), "");
}

#[test]
fn a_written_resource_or_a_context_keeps_tests_in_one_jvm() {
    let tests = vec![
        test("A#a", |it| it.written_resources = vec!["db".into()]),
        test("B#a", |it| it.read_resources = vec!["db".into()]),
        test("C#a", |it| it.context = "one".into()),
        test("D#a", |it| it.context = "one".into()),
        test("E#a", |it| it.read_resources = vec!["file".into()]),
        test("F#a", |it| it.read_resources = vec!["file".into()]),
        test("G#a", |it| it.is_isolated = true),
    ];
    let expected = "C#a D#a | A#a B#a | E#a | F#a, then G#a";
    assert_eq!(
        schedule(tests, THREADS, &[("E", 99.0), ("F", 99.0)]),
        expected
    );
}

#[test]
fn classes_that_take_turns_never_overlap_unless_the_build_forks() {
    let tests = || {
        let in_turn = |id| test(id, |it| it.turn = class_of(id).into());
        ["A#a", "A#b", "B#a", "C#a"].map(in_turn).into()
    };
    assert_eq!(schedule(tests(), THREADS, &[]), "B#a C#a, then A#a | A#b");

    let forks = Allowance {
        parts_classes: true,
        parts_methods: false,
        ..THREADS
    };
    assert_eq!(schedule(tests(), forks, &[]), "A#a A#b | B#a C#a");
}
