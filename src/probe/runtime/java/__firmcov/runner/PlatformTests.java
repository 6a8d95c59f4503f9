package __firmcov.runner;

import __firmcov.runner.Journal.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and 6, and any other engine of the JUnit Platform. It keeps to what version 1.0 had. */
final class PlatformTests implements Framework {
    private static final String[] PARALLEL_ENGINES = {"junit.jupiter", "junit.vintage", "cucumber"};

    private final Plan plan;
    private final Journal journal;
    private final Launcher launcher;
    private final Set<String> vintageClasses = new HashSet<>();

    PlatformTests(Plan plan, Journal journal) throws ReflectiveOperationException {
        this.plan = plan;
        this.journal = journal;
        String sessionType = "org.junit.platform.launcher.LauncherSession";
        if (Main.isPresent(sessionType)) {
            // One session for the whole JVM, as the build tools have it.
            Object session = LauncherFactory.class.getMethod("openSession").invoke(null);
            launcher = (Launcher) Class.forName(sessionType).getMethod("getLauncher").invoke(session);
            Main.closeAtEnd((AutoCloseable) session);
        } else {
            launcher = LauncherFactory.create();
        }
    }

    @Override
    public void run(List<String> classes) {
        Run run = new Run(null);
        launcher.execute(request(classes, run), run);
    }

    @Override
    public List<Case> discover(String className) {
        Run run = new Run(null);
        launcher.discover(request(Collections.singletonList(className), run));
        if (run.cases.keySet().stream().anyMatch(key -> key.startsWith("[engine:junit-vintage]"))) {
            vintageClasses.add(className);
        }
        return new ArrayList<>(run.cases.values());
    }

    @Override
    public void runInOrder(String className, List<String> ids) throws Exception {
        if (vintageClasses.contains(className)) {
            // That engine leaves the order to JUnit 4, whatever its descriptors say.
            Main.load("JUnit4Tests", plan, journal).runInOrder(className, ids);
        } else {
            Run run = new Run(ids);
            launcher.execute(request(Collections.singletonList(className), run), run);
        }
    }

    private LauncherDiscoveryRequest request(List<String> classes, Run run) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        classes.forEach(name -> request.selectors(DiscoverySelectors.selectClass(name)));
        request.configurationParameters(plan.pairs("parameter"));
        for (String engine : PARALLEL_ENGINES) {
            request.configurationParameter(engine + ".execution.parallel.enabled", "false");
        }
        if (plan.has("include-engine")) {
            request.filters(EngineFilter.includeEngines(plan.all("include-engine")));
        }
        if (plan.has("exclude-engine")) {
            request.filters(EngineFilter.excludeEngines(plan.all("exclude-engine")));
        }
        if (plan.has("include-group")) {
            request.filters(TagFilter.includeTags(plan.all("include-group")));
        }
        if (plan.has("exclude-group")) {
            request.filters(TagFilter.excludeTags(plan.all("exclude-group")));
        }
        return request.filters(run).build();
    }

    /** The test that a leaf of the discovered tree stands for; null for an empty container. */
    private static Case caseOf(TestDescriptor leaf) {
        String key = leaf.getUniqueId().toString();
        String className = null;
        for (TestDescriptor at = leaf; at != null && className == null; at = at.getParent().orElse(null)) {
            TestSource source = at.getSource().orElse(null);
            if (source instanceof MethodSource) {
                MethodSource method = (MethodSource) source;
                return new Case(method.getClassName(), Case.bare(method.getMethodName()), key);
            } else if (source instanceof ClassSource) {
                className = ((ClassSource) source).getClassName();
            } else if (at.isRoot()) {
                className = at.getUniqueId().getEngineId().orElse("");
            }
        }
        boolean runs = leaf.isTest() || leaf.mayRegisterTests();
        return runs && !leaf.isRoot() ? new Case(className, Case.bare(leaf.getLegacyReportingName()), key) : null;
    }

    /** One discovery, which it filters and sorts, and the execution after it. */
    private final class Run implements PostDiscoveryFilter, TestExecutionListener {
        /** By unique id. */
        final Map<String, Case> cases = new LinkedHashMap<>();
        private final Map<String, List<Case>> casesWithin = new HashMap<>();
        private final Map<String, String> parents = new HashMap<>();
        private final Map<String, Integer> running = new HashMap<>();
        private final Set<TestDescriptor> sortedEngines = new HashSet<>();
        private final Map<String, Integer> ranks;

        Run(List<String> order) {
            ranks = order == null ? null : new HashMap<>();
            for (int rank = 0; order != null && rank < order.size(); rank++) {
                ranks.put(order.get(rank), rank);
            }
        }

        @Override
        public FilterResult apply(TestDescriptor descriptor) {
            Case test = descriptor.getChildren().isEmpty() ? caseOf(descriptor) : null;
            if (test == null) {
                return FilterResult.included(null);
            }
            if (!plan.selects(test) || (ranks != null && !ranks.containsKey(test.id))) {
                return FilterResult.excluded(null);
            }
            cases.put(test.key, test);
            for (TestDescriptor at = descriptor; at != null; at = at.getParent().orElse(null)) {
                casesWithin.computeIfAbsent(at.getUniqueId().toString(), key -> new ArrayList<>()).add(test);
                if (ranks != null && at.isRoot() && sortedEngines.add(at)) {
                    sort(at);
                }
            }
            return FilterResult.included(null);
        }

        /** Engines run children in the order of the tree. Returns the lowest rank in it. */
        private int sort(TestDescriptor parent) {
            List<TestDescriptor> children = new ArrayList<>(parent.getChildren());
            if (children.isEmpty()) {
                Case test = caseOf(parent);
                return ranks.getOrDefault(test == null ? null : test.id, Integer.MAX_VALUE);
            }
            Map<TestDescriptor, Integer> lowest = new HashMap<>();
            children.forEach(child -> lowest.put(child, sort(child)));
            children.sort(Comparator.comparing(lowest::get));
            children.forEach(parent::removeChild);
            children.forEach(parent::addChild);
            return lowest.get(children.get(0));
        }

        /** For what was registered while running, those of the nearest thing above it that was discovered. */
        private List<Case> casesOf(TestIdentifier identifier) {
            parents.put(identifier.getUniqueId(), identifier.getParentId().orElse(null));
            for (String at = identifier.getUniqueId(); at != null; at = parents.get(at)) {
                List<Case> within = casesWithin.get(at);
                if (within == null && at.contains("[class-template-invocation:")) {
                    within = casesWithin.get(at.replaceAll("/\\[class-template-invocation:#\\d+\\]", ""));
                }
                if (within != null) {
                    return within;
                }
            }
            return Collections.emptyList();
        }

        @Override
        public synchronized void executionStarted(TestIdentifier identifier) {
            List<Case> tests = casesOf(identifier);
            if (identifier.isTest() && !tests.isEmpty()) {
                running.put(identifier.getUniqueId(), journal.begin(tests.get(0)));
            } else if (identifier.getParentId().isPresent()) {
                running.put(identifier.getUniqueId(), enter(identifier, tests));
            }
        }

        @Override
        public synchronized void executionSkipped(TestIdentifier identifier, String reason) {
            if (identifier.isTest()) {
                casesOf(identifier).forEach(test -> journal.end(journal.begin(test), Outcome.SKIPPED));
            } else {
                journal.leave(enter(identifier, casesOf(identifier)), Outcome.SKIPPED);
            }
        }

        @Override
        public synchronized void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
            Outcome outcome = outcomeOf(result);
            List<Case> tests = casesOf(identifier);
            Integer handle = running.remove(identifier.getUniqueId());
            if (handle != null && identifier.isTest() && !tests.isEmpty()) {
                journal.end(handle, outcome);
            } else if (handle != null) {
                journal.leave(handle, outcome);
            } else if (outcome != Outcome.PASSED) {
                journal.leave(enter(identifier, tests), outcome);
            }
        }

        private int enter(TestIdentifier container, List<Case> tests) {
            return journal.enter(journal.fixture(container.getLegacyReportingName(), tests));
        }

        private Outcome outcomeOf(TestExecutionResult result) {
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                return Outcome.failed(result.getThrowable().orElse(null));
            }
            return result.getStatus() == TestExecutionResult.Status.ABORTED ? Outcome.SKIPPED : Outcome.PASSED;
        }
    }
}
