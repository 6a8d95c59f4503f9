package __firmcov.maven;

import __firmcov.runner.Records;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.apache.maven.eventspy.EventSpy;

/**
 * Fits a Maven build to probed sources, and reports its modules and its test JVMs.
 *
 * <p>It works on the effective model in memory, so parents and profiles are seen, and no POM is
 * edited. {@code description.rs} reads the report.
 */
public final class Spy implements EventSpy {
    private final File reportFile = new File(System.getenv("FIRMCOV_REPORT"));
    private final String goal = System.getenv("FIRMCOV_GOAL");

    private Records report;
    private Forks forks;
    private JavaModules javaModules;
    private LaterTests laterTests;

    /** Maven makes it. */
    public Spy() {}

    @Override
    public void init(Context context) throws IOException {
        report = new Records(reportFile);
        report.add("started").flush();

        Path folder = reportFile.toPath().getParent();
        Reflected container = new Reflected(context).call("getData").call("get", "plexus");
        forks = new Forks(report, folder, container);
        javaModules = new JavaModules(report, folder);
        laterTests = new LaterTests(report);
    }

    @Override
    public synchronized void onEvent(Object event) {
        if (!event.getClass().getName().endsWith("ExecutionEvent")) {
            return;
        }
        try {
            handle(new Reflected(event));
        } catch (IOException | ReflectiveOperationException | RuntimeException cause) {
            // Maven would only log it, and go on.
            report.add("fault", cause);
        }
        report.flush();
    }

    @Override
    public void close() {}

    private void handle(Reflected event) throws IOException, ReflectiveOperationException {
        String type = event.call("getType").text();
        if (type.equals("SessionStarted")) {
            prepare(event.call("getSession").call("getProjects").items());
        } else if (type.equals("MojoStarted")) {
            configure(
                    event.call("getSession"),
                    event.call("getProject"),
                    event.call("getMojoExecution"));
        } else if (type.equals("ProjectSucceeded") && goal.equals("launch")) {
            laterTests.reportThoseNotStarted(event.call("getProject"));
        }
    }

    private void prepare(List<Reflected> projects) {
        for (Reflected project : projects) {
            Modules.describe(project, report);
            if (goal.equals("describe")) {
                Plugins.dropAll(project);
            } else {
                Plugins.dropUnwanted(project);
            }
        }
    }

    private void configure(Reflected session, Reflected project, Reflected execution)
            throws IOException, ReflectiveOperationException {
        String plugin = execution.call("getArtifactId").text();
        String pluginGoal = execution.call("getGoal").text();
        Mojo mojo = new Mojo(session, execution);

        if (LaterTests.runsTests(plugin, pluginGoal)) {
            laterTests.noteStarted(project, execution);
            javaModules.prepare(session, project, mojo);
            if (plugin.equals("maven-failsafe-plugin")) {
                javaModules.prepareOwnJar(project, mojo);
            }
            forks.capture(session, project, mojo);
        } else if (plugin.equals("maven-compiler-plugin")) {
            javaModules.prepare(session, project, mojo);
            Plugins.relaxCompiler(mojo);
        } else if (plugin.equals("maven-failsafe-plugin")) {
            mojo.set("failIfNoTests", "false");
        } else if (plugin.equals("jacoco-maven-plugin")) {
            mojo.set("skip", "true");
        } else if (plugin.startsWith("git-commit-id-")) {
            mojo.set("failOnNoGitDirectory", "false");
        }
        mojo.save();

        if (pluginGoal.equals("compile")) {
            addRuntime(Paths.get(project.call("getBuild").call("getOutputDirectory").text()));
        }
    }

    /** Among the output, the runtime is part of whatever is compiled there, a named module too. */
    private static void addRuntime(Path output) throws IOException {
        Path copies = Files.createDirectories(output.resolve("__firmcov"));
        for (File file : new File(System.getenv("FIRMCOV_RUNTIME"), "__firmcov").listFiles()) {
            // With a new time stamp, the modules that depend on this one would be compiled again.
            Files.copy(file.toPath(), copies.resolve(file.getName()),
                    StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
        }
    }
}
