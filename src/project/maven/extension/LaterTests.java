package __firmcov.maven;

import __firmcov.runner.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Names the tests that Failsafe or Surefire would run in a phase that the build didn't reach. */
final class LaterTests {
    private static final String FAILSAFE = "maven-failsafe-plugin";
    private static final Pattern LATER_PHASE =
            Pattern.compile("(prepare-)?package|(pre-|post-)?integration-test|verify");
    /** What Failsafe includes by default. */
    private static final Pattern INTEGRATION_TEST =
            Pattern.compile("(IT[^$]*|[^$]*IT|[^$]*ITCase)\\.class");

    private final Records report;
    private final Set<String> startedExecutions = new HashSet<>();

    LaterTests(Records report) {
        this.report = report;
    }

    static boolean runsTests(String plugin, String goal) {
        return (plugin.equals("maven-surefire-plugin") && goal.equals("test"))
                || (plugin.equals(FAILSAFE) && goal.equals("integration-test"));
    }

    void noteStarted(Reflected project, Reflected mojoExecution) {
        String plugin = mojoExecution.call("getArtifactId").text();
        startedExecutions.add(key(project, plugin, mojoExecution.call("getExecutionId").text()));
    }

    void reportThoseNotStarted(Reflected project) throws IOException {
        for (Reflected plugin : project.call("getBuildPlugins").items()) {
            String name = plugin.call("getArtifactId").text();
            for (Reflected execution : plugin.call("getExecutions").items()) {
                String key = key(project, name, execution.call("getId").text());
                if (isLater(name, execution) && !startedExecutions.contains(key)) {
                    reportLeftOut(project, name, execution);
                }
            }
        }
    }

    private static String key(Reflected project, String plugin, String executionId) {
        return project.call("getId").text() + " " + plugin + " " + executionId;
    }

    private static boolean isLater(String plugin, Reflected execution) {
        String phase = execution.call("getPhase").text();
        boolean isInLaterPhase =
                phase.isEmpty() ? plugin.equals(FAILSAFE) : LATER_PHASE.matcher(phase).matches();
        List<String> goals = execution.call("getGoals").texts();
        return isInLaterPhase && goals.stream().anyMatch(goal -> runsTests(plugin, goal));
    }

    /** Names the execution's own patterns or suite files, or else the classes that it would run. */
    private void reportLeftOut(Reflected project, String plugin, Reflected execution)
            throws IOException {
        List<String> tests = new ArrayList<>();
        for (String parameter : new String[] {"includes", "suiteXmlFiles"}) {
            Reflected list = execution.call("getConfiguration").call("getChild", parameter);
            list.call("getChildren").items().forEach(it -> tests.add(it.call("getValue").text()));
        }
        if (tests.isEmpty() && plugin.equals(FAILSAFE)) {
            tests.addAll(integrationTests(project));
        } else if (tests.isEmpty()) {
            tests.add("execution " + execution.call("getId").text());
        }
        if (tests.isEmpty()) {
            return;
        }

        List<String> fields = new ArrayList<>();
        fields.add("left-out");
        fields.add(project.call("getArtifactId").text());
        fields.add(plugin.equals(FAILSAFE) ? "Failsafe" : "a later execution of Surefire");
        fields.add("verify");
        fields.addAll(tests);
        report.add(fields.toArray());
    }

    private static List<String> integrationTests(Reflected project) throws IOException {
        List<String> classes = new ArrayList<>();
        Path folder = Paths.get(project.call("getBuild").call("getTestOutputDirectory").text());
        if (!Files.isDirectory(folder)) {
            return classes;
        }
        try (Stream<Path> files = Files.walk(folder)) {
            files.filter(file -> INTEGRATION_TEST.matcher(file.getFileName().toString()).matches())
                    .map(file -> folder.relativize(file).toString().replaceAll("\\.class$", ""))
                    .sorted()
                    .forEach(path -> classes.add(path.replace('/', '.')));
        }
        return classes;
    }
}
