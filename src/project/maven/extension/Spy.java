package __firmcov.maven;

import __firmcov.runner.Records;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.maven.eventspy.EventSpy;

/**
 * Fits a Maven build to probed sources, and reports its modules and its test JVMs.
 *
 * <p>It works on the effective model in memory, so parents and profiles are seen, and no POM is edited.
 */
public final class Spy implements EventSpy {
    /** Plugins that judge or reformat the sources, measure coverage themselves, or write outside the build. */
    private static final Pattern DROPPED_PLUGIN = Pattern.compile("(.*-)?(checkstyle|pmd|spotbugs|findbugs|rat"
            + "|license|enforcer|spotless|fmt|formatter|format|javaformat|googleformatter|prettier|impsort|sortpom"
            + "|tidy|rewrite|editorconfig|sniffer|forbiddenapis|modernizer|japicmp|revapi|clirr|cobertura|clover"
            + "|pitest|javadoc|githook|hook|hooks)(-.*)?");
    private static final Pattern DROPPED_GOAL = Pattern.compile("check|enforce|lint|format");
    private static final Pattern DROPPED_ARGUMENT =
            Pattern.compile("(?s)-Werror|-Xplugin:\\s*(ErrorProne|NullAway).*|-Xep.*");

    private final Path folder = Paths.get(System.getenv("FIRMCOV_REPORT")).getParent();
    private Records report;
    private Any container;

    /** Maven makes it. */
    public Spy() {}

    @Override
    public void init(Context context) throws IOException {
        report = new Records(new File(System.getenv("FIRMCOV_REPORT")));
        report.add("started").flush();
        container = new Any(context).call("getData").call("get", "plexus");
    }

    @Override
    public synchronized void onEvent(Object value) {
        if (!value.getClass().getName().endsWith("ExecutionEvent")) {
            return;
        }
        try {
            Any event = new Any(value);
            String type = event.call("getType").text();
            if (type.equals("SessionStarted")) {
                for (Any project : event.call("getSession").call("getProjects").items()) {
                    describe(project);
                    dropPlugins(project);
                }
            } else if (type.equals("MojoStarted")) {
                configure(event.call("getSession"), event.call("getProject"), event.call("getMojoExecution"));
            }
        } catch (IOException | RuntimeException cause) {
            // Maven would only log it, and go on.
            report.add("fault", cause);
        }
        report.flush();
    }

    @Override
    public void close() {}

    private void describe(Any project) {
        Any build = project.call("getBuild");
        Path base = Paths.get(project.call("getBasedir").text());
        report.add("module", project.call("getArtifactId").text());
        report.add("generated", build.call("getDirectory").text());
        report.add("output", build.call("getOutputDirectory").text());
        if (project.call("getPackaging").text().equals("pom")) {
            return;
        }
        String encoding = project.call("getProperties").call("get", "project.build.sourceEncoding").text();
        List<String> roots = new ArrayList<>();
        roots.add(build.call("getSourceDirectory").text());
        for (Any plugin : project.call("getBuildPlugins").items()) {
            String name = plugin.call("getArtifactId").text();
            for (Any execution : plugin.call("getExecutions").items()) {
                Any configuration = execution.call("getConfiguration");
                Collection<?> goals = (Collection<?>) execution.call("getGoals").value;
                Any added = new Any(null);
                if (name.equals("maven-compiler-plugin") && goals.contains("compile")) {
                    added = configuration.call("getChild", "compileSourceRoots");
                    String declared = configuration.call("getChild", "encoding").call("getValue").text();
                    encoding = declared.isEmpty() ? encoding : declared;
                } else if (name.equals("build-helper-maven-plugin") && goals.contains("add-source")) {
                    added = configuration.call("getChild", "sources");
                }
                roots.add(added.call("getValue").text());
                added.call("getChildren").items().forEach(root -> roots.add(root.call("getValue").text()));
            }
        }
        roots.stream().filter(root -> !root.isEmpty()).forEach(root -> report.add("root", base.resolve(root)));
        if (!encoding.isEmpty() && !encoding.contains("${")) {
            report.add("encoding", encoding);
        }
    }

    private static void dropPlugins(Any project) {
        for (Any plugin : project.call("getBuildPlugins").items()) {
            String name = plugin.call("getArtifactId").text();
            if (name.equals("maven-compiler-plugin")) {
                // Older versions of Error Prone bring their own javac.
                List<Object> needs = new ArrayList<>((List<?>) plugin.call("getDependencies").value);
                needs.removeIf(need -> new Any(need).call("getArtifactId").text().matches(".*error_?prone.*"));
                plugin.call("setDependencies", needs);
            }
            List<Object> kept = new ArrayList<>();
            for (Any execution : plugin.call("getExecutions").items()) {
                List<String> goals = new ArrayList<>();
                execution.call("getGoals").items().forEach(goal -> goals.add(goal.text()));
                // JaCoCo's agent goal stays, and is skipped, so that it defines the property that argLine may use.
                goals.removeIf(goal -> name.equals("jacoco-maven-plugin") ? !goal.startsWith("prepare-agent")
                        : DROPPED_PLUGIN.matcher(name).matches() || DROPPED_GOAL.matcher(goal).matches());
                execution.call("setGoals", goals);
                if (!goals.isEmpty() && !System.getenv("FIRMCOV_GOAL").equals("describe")) {
                    kept.add(execution.value);
                }
            }
            plugin.call("setExecutions", kept);
            plugin.call("flushExecutionMap");
        }
    }

    private void configure(Any session, Any project, Any execution) throws IOException {
        String goal = execution.call("getArtifactId").text() + ":" + execution.call("getGoal").text();
        Mojo mojo = new Mojo(session, execution);
        if (goal.equals("maven-surefire-plugin:test") || goal.equals("maven-failsafe-plugin:integration-test")) {
            captureFork(session, project, mojo, execution.call("getVersion").text());
        } else if (goal.startsWith("maven-compiler-plugin:")) {
            relax(mojo);
        } else if (goal.startsWith("jacoco-maven-plugin:")) {
            mojo.set("skip", "true");
        } else if (goal.startsWith("git-commit-id-")) {
            mojo.set("failOnNoGitDirectory", "false");
        }
        mojo.save();
        if (goal.endsWith(":compile")) {
            addRuntime(Paths.get(project.call("getBuild").call("getOutputDirectory").text()));
        }
    }

    /** Probed code breaks rules of style, and every error is wanted at once. */
    private static void relax(Mojo compiler) {
        compiler.set("failOnWarning", "false");
        compiler.remove("compilerArguments", "Werror");
        String argument = compiler.get("compilerArgument");
        if (DROPPED_ARGUMENT.matcher(argument).matches()) {
            compiler.remove("compilerArgument");
        } else if (argument.contains("-Werror")) {
            compiler.set("compilerArgument", argument.replace("-Werror", "").trim());
        }
        List<String> arguments = compiler.list("compilerArgs");
        arguments.removeIf(one -> one.isEmpty() || DROPPED_ARGUMENT.matcher(one).matches());
        if (compiler.get("compilerId").startsWith("javac")) {
            compiler.set("compilerId", "javac");
            arguments.add("-Xmaxerrs");
            arguments.add("100000");
        }
        compiler.set("compilerArgs", arguments);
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

    /** Has Surefire fork once, and start a script that keeps the fork's arguments. */
    private void captureFork(Any session, Any project, Mojo surefire, String version) throws IOException {
        Path java = testJvm(session, project, surefire);
        Path fork = Files.createTempDirectory(folder, "fork");
        Path script = Files.createDirectory(fork.resolve("bin")).resolve("java");
        try (InputStream text = Spy.class.getResourceAsStream("/java.sh")) {
            Files.copy(text, script);
        }
        script.toFile().setExecutable(true);
        Files.write(fork.resolve("real"), java.toString().getBytes(Charset.defaultCharset()));
        Path release = java.resolve("../../release").normalize();
        if (Files.isRegularFile(release)) {
            Files.copy(release, fork.resolve("release"));
        }
        if (version.startsWith("2.") || version.startsWith("3.0.0-M")) {
            Files.createFile(fork.resolve("old"));
        }
        report.add("launch", project.call("getArtifactId").text()).add("java", java).add("fork", fork);
        if (surefire.get("reuseForks").equals("false") || surefire.get("forkMode").matches("always|pertest")) {
            report.add("isolated");
        }
        surefire.list("excludedEnvironmentVariables").forEach(name -> report.add("unset", name));
        surefire.map("environmentVariables").forEach((name, value) -> report.add("env", name, value));

        surefire.set("jvm", script.toString());
        surefire.set("forkCount", "1");
        surefire.set("reuseForks", "true");
        surefire.set("useSystemClassLoader", "true");
        surefire.set("useManifestOnlyJar", "true");
        surefire.set("failIfNoTests", "false");
        surefire.set("failIfNoSpecifiedTests", "false");
        surefire.set("forkMode", "once");
        for (String name : new String[] {"forkNode", "parallel", "debugForkedProcess"}) {
            surefire.remove(name);
        }
    }

    /** As Surefire chooses: its own setting, then a toolchain, then Maven's JVM. */
    private Path testJvm(Any session, Any project, Mojo surefire) {
        String java = surefire.get("jvm");
        Map<String, String> wanted = surefire.map("jdkToolchain");
        boolean hasToolchain = project.call("getBuildPlugins").items().stream()
                .anyMatch(plugin -> plugin.call("getArtifactId").text().contains("toolchain"));
        if (java.isEmpty() && (hasToolchain || !wanted.isEmpty())) {
            Any toolchains = container.call("lookup", "org.apache.maven.toolchain.ToolchainManager");
            List<Any> found = wanted.isEmpty() ? new ArrayList<>()
                    : toolchains.call("getToolchains", session.value, "jdk", wanted).items();
            found.add(toolchains.call("getToolchainFromBuildContext", "jdk", session.value));
            java = found.get(0).call("findTool", "java").text();
        }
        return java.isEmpty() ? Paths.get(System.getProperty("java.home"), "bin", "java")
                : Paths.get(java).toAbsolutePath();
    }
}
