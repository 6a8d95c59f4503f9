package __firmcov.maven;

import __firmcov.runner.Records;
import java.io.File;
import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;

/** Reports what each goal of the build depends on. {@code steps.rs} reads the records. */
public final class Steps implements MojoExecutionListener {
    /** Goals whose work doesn't depend on what Java sources or classes hold. */
    private static final Pattern INDIFFERENT_GOAL = Pattern.compile(String.join("|",
            "maven-resources-plugin:(resources|testResources)",
            "maven-surefire-plugin:test",
            "maven-remote-resources-plugin:process",
            "maven-toolchains-plugin:.*",
            "maven-dependency-plugin:properties",
            "build-helper-maven-plugin:(add-(test-)?(re)?source|parse-version)",
            "jacoco-maven-plugin:prepare-agent.*",
            "buildnumber-maven-plugin:.*",
            "git-commit-id-.*:revision",
            "flatten-maven-plugin:flatten"));
    private static final Pattern COMPILING_GOAL =
            Pattern.compile("maven-compiler-plugin:(compile|testCompile)");
    private static final Pattern MANIFEST_GOAL =
            Pattern.compile("maven-bundle-plugin:manifest|bnd-maven-plugin:bnd-process");

    private final Records report;

    /** Maven makes it. */
    public Steps() throws IOException {
        report = new Records(new File(System.getenv("FIRMCOV_REPORT")));
    }

    @Override
    public void beforeMojoExecution(MojoExecutionEvent mavensEvent) {
        Reflected event = new Reflected(mavensEvent);
        synchronized (report) {
            try {
                describeMaven(event.call("getSession").call("getRequest"));
                describeProject(event.call("getProject"));
                describeGoal(event);
            } catch (ReflectiveOperationException | RuntimeException unknownVersion) {
                report.add("always-needs-tool");
            }
            report.flush();
        }
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) {}

    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    private void describeMaven(Reflected request) {
        addInput(request.call("getUserSettingsFile"));
        addInput(request.call("getGlobalSettingsFile"));
        addInput(request.call("getUserToolchainsFile"));
        report.add("input", new File(System.getProperty("user.home"), ".mavenrc"));
        report.add("input", new File(System.getProperty("maven.home"), "lib"));
        report.add("input", new File(System.getProperty("java.home"), "bin/java"));
        if (request.call("isUpdateSnapshots").text().equals("true")) {
            report.add("always-needs-tool");
        }
    }

    private void describeProject(Reflected project) {
        for (Reflected pom = project; pom.value != null; pom = pom.call("getParent")) {
            addInput(pom.call("getFile"));
            boolean isFromRepository = pom.call("getFile").value == null;
            if (isFromRepository && pom.call("getVersion").text().endsWith("SNAPSHOT")) {
                report.add("always-needs-tool");
            }
        }
        for (String list : new String[] {"getResources", "getTestResources"}) {
            project.call(list).items().forEach(resource -> addInput(resource.call("getDirectory")));
        }
        project.call("getBuild").call("getFilters").items().forEach(this::addInput);
        project.call("getCompileSourceRoots").items().forEach(this::addInput);
        project.call("getTestCompileSourceRoots").items().forEach(this::addInput);
    }

    private void describeGoal(Reflected event) throws ReflectiveOperationException {
        Reflected execution = event.call("getExecution");
        addInput(execution.call("getMojoDescriptor").call("getPluginDescriptor").call("getSource"));

        String plugin = execution.call("getArtifactId").text();
        String goal = plugin + ":" + execution.call("getGoal").text();
        if (COMPILING_GOAL.matcher(goal).matches()) {
            new Compilations(report).watch(event.call("getMojo").value);
        } else if (MANIFEST_GOAL.matcher(goal).matches()) {
            Reflected build = event.call("getProject").call("getBuild");
            report.add("bundle-folder", build.call("getOutputDirectory").text());
        } else if (goal.equals("maven-clean-plugin:clean")) {
            report.add("always-needs-tool");
        } else if (!INDIFFERENT_GOAL.matcher(goal).matches()) {
            report.add("edits-need-tool");
        }
    }

    private void addInput(Reflected path) {
        if (path.value != null) {
            report.add("input", new File(path.text()).getAbsolutePath());
        }
    }
}
