package __firmcov.maven;

import __firmcov.runner.Records;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Has Surefire fork {@code java.sh}, which keeps the fork's arguments and runs no test. */
final class Forks {
    /** Also with the second dollar sign that keeps Maven from evaluating it. */
    private static final Pattern FORK_NUMBER =
            Pattern.compile("\\$?\\$\\{surefire\\.(fork|thread)Number\\}");
    /** As {@code launch.rs} has it. */
    private static final String OPEN_FORK_NUMBER = "__firmcov_fork__";
    private static final String UNLIMITED_THREADS = "1000";

    private final Records report;
    private final Path scratchFolder;
    /** Maven's container of components. */
    private final Reflected container;

    Forks(Records report, Path scratchFolder, Reflected container) {
        this.report = report;
        this.scratchFolder = scratchFolder;
        this.container = container;
    }

    void capture(Reflected session, Reflected project, Mojo surefire) throws IOException {
        Path java = testJvm(session, project, surefire);
        Path folder = Files.createTempDirectory(scratchFolder, "forks");
        Path script = writeFakeJdk(folder, java, surefire.pluginVersion());

        report.add("launch", project.call("getArtifactId").text());
        report.add("java", java).add("forks-folder", folder);
        if (surefire.get("reuseForks").equals("false")
                || surefire.get("forkMode").matches("always|pertest")) {
            report.add("isolates-classes");
        }
        describeParallelism(surefire);
        keepForkNumbersOpen(session, project, surefire);
        surefire.list("excludedEnvironmentVariables").forEach(name -> report.add("unset", name));
        surefire.map("environmentVariables").forEach((key, value) -> report.add("set", key, value));

        // One fork for each provider, with all of the classes.
        surefire.set("jvm", script.toString());
        surefire.set("forkCount", "1");
        surefire.set("forkMode", "once");
        surefire.set("reuseForks", "true");
        surefire.set("useSystemClassLoader", "true");
        surefire.set("useManifestOnlyJar", "true");
        surefire.set("failIfNoTests", "false");
        surefire.set("failIfNoSpecifiedTests", "false");
        surefire.remove("forkNode");
        surefire.remove("parallel");
        surefire.remove("debugForkedProcess");
    }

    private void describeParallelism(Mojo surefire) throws IOException {
        boolean forksByThread = surefire.get("forkMode").equals("perthread");
        report.add("forks", surefire.get(forksByThread ? "threadCount" : "forkCount"));
        if (hasForkNumberInFile(surefire)) {
            report.add("one-jvm");
        }

        boolean isUnlimited = surefire.get("useUnlimitedThreads").equals("true");
        String threads = isUnlimited ? UNLIMITED_THREADS : "";
        for (String level : new String[] {"", "Methods", "Classes", "Suites"}) {
            if (threads.matches("0?")) {
                threads = surefire.get("threadCount" + level);
            }
        }
        String mode = surefire.get("parallel");
        if (!mode.isEmpty()) {
            report.add("parallel", mode, threads, surefire.get("perCoreThreadCount"));
        }
    }

    /** Surefire reads that file itself, and so gives the number of its one fork. */
    private static boolean hasForkNumberInFile(Mojo surefire) throws IOException {
        Path folder = Paths.get(surefire.get("basedir"));
        Path file = folder.resolve(surefire.get("systemPropertiesFile"));
        return Files.isRegularFile(file)
                && FORK_NUMBER.matcher(new String(Files.readAllBytes(file), "ISO-8859-1")).find();
    }

    /** Hides the placeholder from Surefire, so that firmcov can fill it in for each JVM. */
    private static void keepForkNumbersOpen(Reflected session, Reflected project, Mojo surefire) {
        surefire.replaceAll(FORK_NUMBER, OPEN_FORK_NUMBER);
        Reflected[] sources = {project.call("getProperties"), session.call("getUserProperties")};
        for (Reflected source : sources) {
            Properties properties = (Properties) source.value;
            for (String name : properties.stringPropertyNames()) {
                Matcher matcher = FORK_NUMBER.matcher(properties.getProperty(name));
                if (matcher.find()) {
                    properties.setProperty(name, matcher.replaceAll(OPEN_FORK_NUMBER));
                }
            }
        }
    }

    /** Surefire reads the JVM's version from the JDK's {@code release} file. Gives the script. */
    private static Path writeFakeJdk(Path folder, Path realJava, String surefireVersion)
            throws IOException {
        Path script = Files.createDirectory(folder.resolve("bin")).resolve("java");
        try (InputStream text = Forks.class.getResourceAsStream("/java.sh")) {
            Files.copy(text, script);
        }
        script.toFile().setExecutable(true);

        Files.write(folder.resolve("real"), realJava.toString().getBytes(Charset.defaultCharset()));
        Path release = realJava.resolve("../../release").normalize();
        if (Files.isRegularFile(release)) {
            Files.copy(release, folder.resolve("release"));
        }
        if (surefireVersion.startsWith("2.") || surefireVersion.startsWith("3.0.0-M")) {
            Files.createFile(folder.resolve("old"));
        }
        return script;
    }

    /** As Surefire chooses: its own setting, then a toolchain, then Maven's JVM. */
    private Path testJvm(Reflected session, Reflected project, Mojo surefire) {
        String java = surefire.get("jvm");
        if (java.isEmpty()) {
            java = toolchain(session, project, surefire).call("findTool", "java").text();
        }
        if (java.isEmpty()) {
            return Paths.get(System.getProperty("java.home"), "bin", "java");
        }
        return Paths.get(java).toAbsolutePath();
    }

    private Reflected toolchain(Reflected session, Reflected project, Mojo surefire) {
        Map<String, String> requirements = surefire.map("jdkToolchain");
        boolean hasPlugin = project.call("getBuildPlugins").items().stream()
                .anyMatch(plugin -> plugin.call("getArtifactId").text().contains("toolchain"));
        if (requirements.isEmpty() && !hasPlugin) {
            return Reflected.NULL;
        }

        Reflected manager = container.call("lookup", "org.apache.maven.toolchain.ToolchainManager");
        List<Reflected> found = new ArrayList<>();
        if (!requirements.isEmpty()) {
            found = manager.call("getToolchains", session.value, "jdk", requirements).items();
        }
        if (found.isEmpty()) {
            return manager.call("getToolchainFromBuildContext", "jdk", session.value);
        }
        return found.get(0);
    }
}
