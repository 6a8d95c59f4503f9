//! The tests that a JVM has listed, and what each may run beside. `runner/Constraints.java` is
//! the other side.

use super::ids::class_of;

/// Tests that their framework starts together, such as those of one class or one suite.
#[derive(Debug, Default)]
pub(super) struct TestGroup {
    /// The class that a JVM must leave out for these tests not to run. If it is empty, they need
    /// each other.
    pub starting_class: String,
    pub tests: Vec<ListedTest>,
}

impl TestGroup {
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        self.tests.iter().map(|test| &test.id)
    }
}

#[derive(Debug, Default)]
pub(super) struct ListedTest {
    /// Without the module.
    pub id: String,
    /// A name for its Spring context; empty if it has none.
    pub context: String,
    /// How many tests its framework would run at once.
    pub threads: usize,
    /// It may run while other methods of its class do.
    pub leaves_class: bool,
    /// Nothing else runs while it does.
    pub is_isolated: bool,
    /// Tests of different turns never run at once. Empty if it may run beside any turn.
    pub turn: String,
    /// Tests of one strand run one after another. Empty for none.
    pub strand: String,
    pub read_resources: Vec<String>,
    pub written_resources: Vec<String>,
}

impl ListedTest {
    /// Until more is known, it runs beside no other test.
    pub fn new(id: &str) -> Self {
        Self {
            id: id.into(),
            threads: 1,
            turn: class_of(id).into(),
            ..Self::default()
        }
    }
}

/// Takes in one record of a listing. `None` if it makes no sense.
pub(super) fn read(groups: &mut Vec<TestGroup>, fields: &[&str]) -> Option<()> {
    if let ["group", starting_class] = *fields {
        groups.push(TestGroup {
            starting_class: starting_class.into(),
            tests: Vec::new(),
        });
        return Some(());
    }
    let tests = &mut groups.last_mut()?.tests;
    match *fields {
        ["member", id, context] => tests.push(ListedTest {
            context: context.into(),
            ..ListedTest::new(id)
        }),
        ["constraints", threads, leaves, is_isolated, turn, strand] => {
            let test = tests.last_mut()?;
            test.threads = threads.parse().ok()?;
            test.leaves_class = leaves.parse().ok()?;
            test.is_isolated = is_isolated.parse().ok()?;
            test.turn = turn.into();
            test.strand = strand.into();
        }
        ["reads", resource] => tests.last_mut()?.read_resources.push(resource.into()),
        ["writes", resource] => tests.last_mut()?.written_resources.push(resource.into()),
        _ => return None,
    }
    Some(())
}
