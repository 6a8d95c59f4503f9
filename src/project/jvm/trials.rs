//! Trials of planted faults: which JVM runs each test, and how many work at once.

use std::collections::{BTreeMap, HashMap};

use super::allowance::Allowance;
use super::ids::{class_of, outermost_class_of, without_module};
use super::launch::JvmLaunch;
use super::trial_jvm::TrialJvm;
use crate::error::Result;
use crate::project::runs::TestPlan;
use crate::project::trials::{Tester, Testers, Trial, TrialResult};
use crate::sandbox::Sandbox;

/// Each module has a JVM of its own. A tester keeps those that it has used last.
const MOST_JVMS_OF_A_TESTER: usize = 3;

pub(super) struct JvmTesters<'a> {
    pub sandbox: &'a Sandbox,
    pub launches: &'a [JvmLaunch],
    pub plan: &'a TestPlan<'a>,
    pub restore: &'a (dyn Fn() -> Result<()> + Sync),
}

impl Testers for JvmTesters<'_> {
    /// Two JVMs may meet at a port or a file, so there is one unless the build or the user says so.
    fn count(&self) -> usize {
        let forking = self.plan.forking;
        let of_launch = |launch: &JvmLaunch| {
            let allowed = Allowance::of(launch, forking, 1).jvms;
            let is_bound = launch.needs_one_jvm() || launch.uses_surefires_fork_number();
            match forking.forks.or(forking.jobs) {
                Some(asked) if !is_bound && !forking.keeps_to_builds_forks() => asked,
                _ => allowed,
            }
        };
        self.launches.iter().map(of_launch).min().unwrap_or(1)
    }

    fn share_processes(&self) -> bool {
        true
    }

    fn start(&self, number: usize) -> Result<Box<dyn Tester + '_>> {
        Ok(Box::new(JvmTester {
            testers: self,
            fork_number: number + 1,
            jvms: Vec::new(),
            failed_routes: HashMap::new(),
            fault_from_start: None,
        }))
    }

    fn restore_output(&self) -> Result<()> {
        (self.restore)()
    }
}

/// A way to run a test.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Route {
    home: Home,
    /// It is started from another class than its own, such as a suite.
    needs_all_classes: bool,
}

/// Which tests may share a JVM.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Home {
    launch: usize,
    /// Where the build gives each class a JVM of its own.
    class: Option<String>,
}

struct KeptJvm {
    home: Home,
    /// Among those of its tester.
    number: usize,
    jvm: TrialJvm,
}

struct JvmTester<'t> {
    testers: &'t JvmTesters<'t>,
    fork_number: usize,
    /// The last to be used comes last.
    jvms: Vec<KeptJvm>,
    /// By test, how many of its routes have not led to it.
    failed_routes: HashMap<String, usize>,
    fault_from_start: Option<u32>,
}

impl Tester for JvmTester<'_> {
    fn run(&mut self, trial: &Trial<'_>) -> Result<Vec<TrialResult>> {
        let mut results: Vec<TrialResult> = Vec::new();
        let mut waiting = trial.tests.to_vec();
        while !waiting.is_empty() {
            let mut by_route: BTreeMap<Route, Vec<&str>> = BTreeMap::new();
            for test in waiting.drain(..) {
                if let Some(route) = self.route_to(test) {
                    by_route.entry(route).or_default().push(test);
                }
            }
            for (route, mut tests) in by_route {
                let found = self.run_by(&route, trial, &tests)?;
                tests.retain(|test| found.iter().all(|result| result.test != *test));
                // Only a sound run shows that a route is wrong.
                let is_sound = found.iter().all(|result| !result.has_lost_hits);
                if trial.fault.is_none() && is_sound {
                    for test in &tests {
                        *self.failed_routes.entry((*test).into()).or_default() += 1;
                    }
                    waiting.extend(tests);
                }
                results.extend(found);
            }
        }
        Ok(results)
    }

    fn has_run(&self, test: &str) -> bool {
        self.jvms.iter().any(|kept| kept.jvm.tests.contains(test))
    }

    fn renew(&mut self, fault: Option<u32>) {
        self.jvms.clear();
        self.fault_from_start = fault;
    }
}

impl JvmTester<'_> {
    /// A test's id doesn't tell which of its module's launches runs it, or from which class.
    fn route_to(&self, test: &str) -> Option<Route> {
        let mut routes = Vec::new();
        for needs_all_classes in [false, true] {
            for (index, launch) in self.testers.launches.iter().enumerate() {
                let Some(id) = without_module(&launch.module, test) else {
                    continue;
                };
                let own_class = launch.isolates_classes.then(|| outermost_class_of(id));
                let home = Home {
                    launch: index,
                    class: own_class.map(String::from),
                };
                if needs_all_classes || !classes_of(launch, &[id]).is_empty() {
                    routes.push(Route {
                        home,
                        needs_all_classes,
                    });
                }
            }
        }
        let failed = self.failed_routes.get(test).copied().unwrap_or(0);
        routes.into_iter().nth(failed)
    }

    fn run_by(
        &mut self,
        route: &Route,
        trial: &Trial<'_>,
        tests: &[&str],
    ) -> Result<Vec<TrialResult>> {
        let launch = &self.testers.launches[route.home.launch];
        let ids = tests.iter();
        let ids: Vec<&str> = ids
            .filter_map(|test| without_module(&launch.module, test))
            .collect();
        let classes = if route.needs_all_classes {
            launch.classes.clone()
        } else {
            classes_of(launch, &ids)
        };

        let mut kept = self.take_jvm(&route.home)?;
        let results = kept.jvm.run(trial, &classes, &ids)?;
        if kept.jvm.is_fit() {
            self.jvms.push(kept);
        }
        Ok(results)
    }

    fn take_jvm(&mut self, home: &Home) -> Result<KeptJvm> {
        if let Some(index) = self.jvms.iter().position(|kept| kept.home == *home) {
            return Ok(self.jvms.remove(index));
        }
        let JvmTesters { sandbox, plan, .. } = self.testers;
        let launch = &self.testers.launches[home.launch];
        // The build ends such a JVM before it starts the next, which may want the same port.
        if launch.isolates_classes {
            self.jvms.clear();
        } else if self.jvms.len() == MOST_JVMS_OF_A_TESTER {
            self.jvms.remove(0);
        }

        let is_free = |number: &usize| self.jvms.iter().all(|kept| kept.number != *number);
        let number = (0..MOST_JVMS_OF_A_TESTER).find(is_free).unwrap_or(0);
        let name = format!("trials-{}-{number}", self.fork_number);
        let jvm = TrialJvm::start(
            sandbox,
            launch.for_fork(self.fork_number),
            sandbox.scratch.join(name),
            plan.slots,
            self.fault_from_start,
        )?;
        Ok(KeptJvm {
            home: home.clone(),
            number,
            jvm,
        })
    }
}

/// Those of the launch's classes that these tests are written in.
fn classes_of(launch: &JvmLaunch, ids: &[&str]) -> Vec<String> {
    let holds = |class: &str, id: &str| class == class_of(id) || class == outermost_class_of(id);
    let classes = launch.classes.iter();
    let own = classes.filter(|class| ids.iter().any(|id| holds(class, id)));
    own.cloned().collect()
}
